//! Every pack in the repository checks with no warning, and passes its own tests on both engines.

use turnwright_compiler::{Sources, compile};
use turnwright_tests::{describe, failures, repository};

#[test]
fn language() {
    for entry in std::fs::read_dir(repository("tests/packs/language")).unwrap() {
        let path = entry.unwrap().path();
        let compilation = compile(&Sources::single(path.to_str().unwrap(), &std::fs::read_to_string(&path).unwrap()));
        assert!(compilation.diagnostics.is_empty(), "{}", describe(&compilation));
        let failures = failures(compilation.pack.unwrap());
        assert!(failures.is_empty(), "{}", failures.join("\n"));
    }
}
