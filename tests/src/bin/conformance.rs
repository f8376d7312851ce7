//! Runs a file of conformance cases on both engines.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use turnwright_tests::conformance;

/// Runs a file of cases through `.rules` text, on both engines.
#[derive(Parser)]
struct Arguments {
    /// A file in one of the formats of `tests/cases`.
    file: PathBuf,
}

fn main() -> ExitCode {
    let file = Arguments::parse().file;
    match std::fs::read_to_string(&file).map_err(Into::into).and_then(|json| conformance::run(&json)) {
        Ok(report) => {
            println!("{report}");
            ExitCode::from(u8::from(!report.failures.is_empty()))
        }
        Err(error) => {
            eprintln!("cannot read {}: {error}", file.display());
            ExitCode::from(2)
        }
    }
}
