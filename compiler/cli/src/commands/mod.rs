//! The subcommands, a file each.

mod check;
mod test;

use anyhow::Result;

use crate::Verdict;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find the mistakes in packs
    Check(check::Arguments),
    /// Run the tests in packs
    Test(test::Arguments),
}

impl Command {
    pub fn run(self) -> Result<Verdict> {
        match self {
            Command::Check(arguments) => check::run(arguments),
            Command::Test(arguments) => test::run(arguments),
        }
    }
}
