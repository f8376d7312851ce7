//! The case files pass, and the runner can tell when they do not.

use serde_json::{Value, json};
use turnwright_tests::{conformance, repository};

fn cases(name: &str) -> String {
    std::fs::read_to_string(repository("tests/cases").join(name)).unwrap()
}

#[test]
fn dispatch() {
    assert_eq!(conformance::run(&cases("dispatch.json")).unwrap().to_string(), "220 passed, 0 failed");
}

#[test]
fn each_wrong_expectation_fails() {
    let file: Value = serde_json::from_str(&cases("dispatch.json")).unwrap();
    let stranger = json!([{"reactor": "Z", "activation": "z", "item": null}]);
    let wrongs = [
        ("fired", json!([])),
        ("cancelled", json!(true)),
        ("preempted", stranger),
        ("skipped", json!([])),
        ("distances", json!({})),
    ];
    for (field, wrong) in wrongs {
        let mut case = file["cases"][0].clone();
        case["expect"][field] = wrong;
        let report = conformance::run(&json!({"format": file["format"], "cases": [case]}).to_string()).unwrap();
        assert!(report.passed == 0 && report.failures[0].contains(&format!("`{field}` should be")), "{report}");
    }
}
