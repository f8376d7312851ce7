//! A file's tests, and running them on the interpreter.

use std::ops::Range;

use serde::Serialize;
use turnwright_grammar::ast::DeclarationKind;
use turnwright_runtime::Rules;

use super::{Document, Location, Site};
use crate::link;

/// The seed for a test's dice, which is the same as that of `turnwright test`.
const SEED: u64 = 0;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Test {
    pub label: String,
    pub bytes: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TestRun {
    pub test: Test,
    pub failure: Option<Failure>,
    /// What happened, in words.
    pub log: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Failure {
    pub message: String,
    /// None if no rule is to blame.
    pub location: Option<Location>,
}

impl Document<'_> {
    pub fn tests(self) -> Vec<Test> {
        let test = |site: Site| match &site.syntax.kind {
            DeclarationKind::Test { label, .. } => Some(Test { label: label.clone(), bytes: site.bytes() }),
            _ => None,
        };
        self.sites().filter_map(test).collect()
    }

    /// Runs this file's tests, or those with one label. Fails if the pack has errors.
    pub fn run_tests(self, label: Option<&str>) -> Result<Vec<TestRun>, String> {
        let pack = link::compile(self.db, self.project).pack.ok_or("fix the pack's errors first")?;
        let rules = Rules::load(pack).map_err(|error| error.to_string())?;
        let run = |test: Test| {
            let pack = rules.pack();
            let script = pack.scripts.find(|script| {
                pack.files[script.place.file as usize] == *self.path()
                    && test.bytes.contains(&(script.place.start as usize))
            })?;
            let report = rules.run_test(script, SEED);
            let failure = report.fault.map(|fault| Failure {
                message: [fault.kind.to_string()].into_iter().chain(fault.causes).collect::<Vec<_>>().join("\n"),
                location: fault.location.map(|it| Location { file: it.file, bytes: it.bytes }),
            });
            Some(TestRun { test, failure, log: report.log })
        };
        Ok(self
            .tests()
            .into_iter()
            .filter(|test| label.is_none_or(|label| label == test.label))
            .filter_map(run)
            .collect())
    }
}
