//! `turnwright completions`: writes the script that completes commands in a shell.

use anyhow::Result;
use clap::CommandFactory;

use crate::{Cli, Verdict, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    shell: clap_complete::Shell,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), env!("CARGO_BIN_NAME"), &mut script);
    terminal::write(&String::from_utf8(script)?)?;
    Ok(Verdict::Sound)
}
