//! `turnwright check`: finds the mistakes in packs.

use std::path::PathBuf;

use anyhow::Result;

use crate::report::human::Renderer;
use crate::terminal::{count, say};
use crate::{Verdict, packs};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files and folders of rules
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let (packs, mut errors, mut warnings) = (packs::all(&arguments.paths)?, 0, 0);
    for pack in &packs {
        let mut renderer = Renderer::new(&pack.compilation.texts);
        for diagnostic in &pack.compilation.diagnostics {
            say!("{}", renderer.diagnostic(diagnostic)?)?;
            *if diagnostic.is_error() { &mut errors } else { &mut warnings } += 1;
        }
    }
    say!("Checked {}: {}, {}", count(packs.len(), "pack"), count(errors, "error"), count(warnings, "warning"))?;
    Ok(Verdict::sound_if(errors == 0))
}
