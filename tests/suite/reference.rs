//! The reference leaves nothing out.

use turnwright_compiler::Code;
use turnwright_runtime::pack::intrinsics::Intrinsic;
use turnwright_tests::{pack, repository};

#[test]
fn every_built_in_is_listed() {
    let page = std::fs::read_to_string(repository("docs/language/builtins.md")).unwrap();
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
    let listed: Vec<_> = page.split('`').skip(1).step_by(2).flat_map(|code| code.split(|it| !is_in_name(it))).collect();

    let prelude = pack("");
    let variants = prelude.enums.iter().flat_map(|it| &it.variants).map(|it| &*it.name);
    let missing: Vec<_> = (Intrinsic::ALL.iter().map(|it| it.signature().name.trim_start_matches('.')))
        .chain(prelude.functions.iter().filter_map(|it| it.name.as_deref()))
        .chain(prelude.events.iter().map(|it| &*it.name))
        .chain(prelude.records.iter().map(|it| &*it.name))
        .chain(prelude.classes.iter().map(|it| &*it.name))
        .chain(prelude.enums.iter().map(|it| &*it.name))
        .chain(variants)
        .filter(|name| !name.is_empty() && name.chars().all(is_in_name) && !listed.contains(name))
        .collect();
    assert!(missing.is_empty(), "add these to docs/language/builtins.md: {missing:?}");
}

#[test]
fn every_code_is_explained_with_a_mistake_and_its_fix() {
    for code in Code::ALL {
        let (name, explanation) = (code.name(), code.explanation());
        let is_whole = explanation.contains(&format!("[{name}]")) && explanation.matches("```rules").count() >= 2;
        assert!(is_whole, "compiler/diagnostics.md needs `## {name}: {}`, with a mistake and its fix", code.title());
    }
}
