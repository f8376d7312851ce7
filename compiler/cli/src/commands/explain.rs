//! `turnwright explain`: says what a diagnostic's code means.

use anyhow::{Context, Result};
use turnwright_compiler::Code;

use crate::Verdict;
use crate::terminal::{STRONG, paint, say};

#[derive(clap::Args)]
pub struct Arguments {
    /// Such as E0203; with none, all are listed
    code: Option<String>,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let heading = |code: &Code| format!("{}: {}", paint(STRONG, code.name()), code.title());
    match arguments.code {
        None => Code::ALL.iter().try_for_each(|code| say!("{}", heading(code)))?,
        Some(name) => {
            let code = Code::ALL.iter().find(|code| code.name().eq_ignore_ascii_case(&name));
            let code = code.with_context(|| format!("there is no code `{name}`; `turnwright explain` lists them"))?;
            say!("{}\n\n{}", heading(code), code.explanation())?;
        }
    }
    Ok(Verdict::Sound)
}
