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
fn movement() {
    assert_eq!(conformance::run(&cases("movement.json")).unwrap().to_string(), "373 passed, 0 failed");
}

#[test]
fn wrong_prices_and_tiers_fail() {
    let mut file: Value = serde_json::from_str(&cases("movement.json")).unwrap();
    let (mut path, mut speed) = (file["cases"][0].take(), file["speed_cases"][0].take());
    (path["expect"]["surcharge"], speed["expect"]["boost"]) = (json!(9), json!(9));
    let file = json!({"format": file["format"], "cases": [path], "speed_cases": [speed]});
    let report = conformance::run(&file.to_string()).unwrap().to_string();
    assert!(report.contains("`surcharge` should be 9") && report.ends_with("0 passed, 2 failed"), "{report}");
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
