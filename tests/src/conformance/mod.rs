//! Runs files of cases through real `.rules` text and commands, on both engines.
//!
//! A file's `format` picks the module that reads it. Each makes a [`Case`] of every case in it.

mod dispatch;
mod movement;

use std::collections::HashMap;
use std::fmt::{self, Debug};

use serde::Deserialize;
use turnwright_compiler::{Sources, compile};
use turnwright_runtime::Rules;

/// Why a case failed, or why a file could not be read.
pub type Failure = Box<dyn std::error::Error>;

trait Case {
    fn id(&self) -> &str;

    /// The case's game, as `.rules` text.
    fn rules(&self) -> String;

    /// Plays the case, and fails unless all goes as it expects.
    fn play(&self, rules: &Rules) -> Result<(), Failure>;
}

/// It prints a line for each failure, and then `N passed, M failed`.
#[derive(Default)]
pub struct Report {
    pub passed: usize,
    pub failures: Vec<String>,
}

/// Runs every case in the text of a file.
pub fn run(json: &str) -> Result<Report, Failure> {
    #[derive(Deserialize)]
    struct Header {
        format: String,
    }

    let json = json.trim_start_matches('\u{feff}');
    let cases = match serde_json::from_str::<Header>(json)?.format.as_str() {
        "dispatch-cases/1" => dispatch::read(json)?,
        "movement-cases/1" => movement::read(json)?,
        other => return Err(format!("there is no format called `{other}`").into()),
    };
    let (mut report, mut compiled) = (Report::default(), Compiled::new());
    for case in cases {
        match play_on_both_engines(&*case, &mut compiled) {
            Ok(()) => report.passed += 1,
            Err(failure) => report.failures.push(format!("{}: {failure}", case.id())),
        }
    }
    Ok(report)
}

/// Cases that have the same text share its rules.
type Compiled = HashMap<String, [(&'static str, Rules); 2]>;

fn play_on_both_engines(case: &dyn Case, compiled: &mut Compiled) -> Result<(), Failure> {
    let text = case.rules();
    if !compiled.contains_key(&text) {
        let mut compilation = compile(&Sources::single("case.rules", &text));
        let pack = compilation.pack.take().ok_or_else(|| format!("{}{text}", crate::describe(&compilation)))?;
        compiled.insert(text.clone(), crate::engines(pack));
    }
    for (engine, rules) in &compiled[&text] {
        case.play(rules).map_err(|failure| format!("on the {engine}, {failure}"))?;
    }
    Ok(())
}

fn expect<T: PartialEq + Debug>(what: &str, expected: &T, found: &T) -> Result<(), Failure> {
    if expected == found { Ok(()) } else { Err(format!("`{what}` should be {expected:?}, but is {found:?}").into()) }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.failures.iter().try_for_each(|failure| writeln!(f, "{failure}"))?;
        write!(f, "{} passed, {} failed", self.passed, self.failures.len())
    }
}
