//! What the tests and the benchmarks share.

pub mod conformance;
pub mod fuzz;
pub mod ir;
pub mod map;
pub mod samples;
pub mod table;

use std::path::{Path, PathBuf};

use turnwright_compiler::{Compilation, Sources};
use turnwright_runtime::Rules;
use turnwright_runtime::pack::Pack;

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests are in a workspace").join(path)
}

/// For property tests that try the same cases every time.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() }
}

/// Each diagnostic on a line, as `path:line: code message`.
pub fn describe(compilation: &Compilation) -> String {
    let line = |diagnostic: &turnwright_compiler::Diagnostic| {
        let label = &diagnostic.labels[0];
        let number = compilation.texts[&label.file][..label.bytes.start].matches('\n').count() + 1;
        format!("{}:{number}: {} {}\n", label.file, diagnostic.code.name(), diagnostic.message)
    };
    compilation.diagnostics.iter().map(line).collect()
}

/// Compiles one file that must have no errors.
pub fn pack(text: &str) -> Pack {
    let compilation = turnwright_compiler::compile(&Sources::single("test.rules", text));
    let diagnostics = describe(&compilation);
    compilation.pack.unwrap_or_else(|| panic!("the rules have errors:\n{diagnostics}"))
}

/// A pack on each engine, with the engine's name.
pub fn engines(pack: Pack) -> [(&'static str, Rules); 2] {
    let interpreter = Rules::load(pack.clone()).expect("the compiler's packs verify");
    [("interpreter", interpreter), ("jit", turnwright_jit::load_strictly(pack).expect("the JIT compiles every pack"))]
}

/// Runs a pack's tests on both engines, and describes each that fails.
pub fn failures(pack: Pack) -> Vec<String> {
    let mut failures = Vec::new();
    for (engine, rules) in engines(pack) {
        for (id, test) in rules.pack().scripts.entries().filter(|(_, script)| script.is_test) {
            let report = rules.run_test(id, 0);
            let log = report.log.join("\n    ");
            failures.extend(report.fault.map(|fault| format!("{} ({engine}): {fault}\n    {log}", test.label)));
        }
    }
    failures
}
