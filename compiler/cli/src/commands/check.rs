//! `turnwright check`: finds the mistakes in packs.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;

use crate::packs::{self, Compiled};
use crate::report::human::Renderer;
use crate::report::{self, lines, located, sarif};
use crate::terminal::{count, say, write};
use crate::{Verdict, watch};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files and folders of rules
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Fail if there is a warning
    #[arg(long)]
    deny_warnings: bool,
    /// Check again whenever a file changes
    #[arg(long)]
    watch: bool,
    /// Also say which checks of activations fall off the dispatcher's indexes, and why
    #[arg(long, conflicts_with = "format")]
    plan: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// With the lines of source
    Human,
    /// One line each
    Short,
    /// One array of diagnostics
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let job = |packs: &[Compiled]| check(packs, &arguments);
    if arguments.watch { watch::watch(&arguments.paths, job) } else { job(&packs::all(&arguments.paths)?) }
}

fn check(packs: &[Compiled], arguments: &Arguments) -> Result<Verdict> {
    let (mut seen, mut all, mut errors) = (HashSet::new(), Vec::new(), 0);
    for Compiled { compilation, .. } in packs {
        let mut renderer = Renderer::new(&compilation.texts);
        for (diagnostic, located) in compilation.diagnostics.iter().zip(located::locate(compilation)) {
            // A mistake in a dependency is found again by each pack that uses it.
            if !seen.insert(lines::short(&located)) {
                continue;
            }
            match arguments.format {
                Format::Human => say!("{}", renderer.diagnostic(diagnostic)?)?,
                Format::Short => say!("{}", lines::short(&located))?,
                Format::Github => say!("{}", lines::github(&located))?,
                Format::Json | Format::Sarif => {}
            }
            errors += usize::from(diagnostic.is_error());
            all.push(located);
        }
    }
    if arguments.plan {
        packs.iter().try_for_each(report::plan::show)?;
    }
    let warnings = all.len() - errors;
    let is_denied = arguments.deny_warnings && warnings > 0;
    match arguments.format {
        Format::Json => write(&report::json(&all)?)?,
        Format::Sarif => write(&report::json(&sarif::log(&all))?)?,
        Format::Short => {}
        Format::Human | Format::Github => {
            let (errors, warnings) = (count(errors, "error"), count(warnings, "warning"));
            say!(
                "Checked {}: {errors}, {warnings}{}",
                count(packs.len(), "pack"),
                if is_denied { " (denied)" } else { "" }
            )?;
        }
    }
    Ok(Verdict::sound_if(errors == 0 && !is_denied))
}
