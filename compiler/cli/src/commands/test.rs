//! `turnwright test`: runs the tests in packs.

use std::path::PathBuf;

use anyhow::Result;

use crate::Verdict;
use crate::packs::{self, Play};
use crate::report::human::Renderer;
use crate::terminal::{BAD, FAINT, GOOD, STRONG, paint, plain, say};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files and folders of rules
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose names contain this, in either case
    #[arg(short, long, value_name = "TEXT")]
    filter: Option<String>,
    #[command(flatten)]
    play: Play,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let filter = arguments.filter.unwrap_or_default().to_lowercase();
    let (mut passed, mut failed) = (0, 0);
    for compiled in packs::all(&arguments.paths)? {
        say!("{}", paint(STRONG, compiled.name()))?;
        let Some(pack) = compiled.sound()? else {
            failed += 1;
            continue;
        };
        let rules = arguments.play.engine.load(pack.clone())?;
        for (id, test) in pack.scripts.entries() {
            let is_named = compiled.was_named(&rules.locate(test.place).file);
            if !test.is_test || !is_named || !test.label.to_lowercase().contains(&filter) {
                continue;
            }
            let report = rules.run_test(id, arguments.play.seed);
            let Some(fault) = report.fault else {
                say!("  {}   {}", paint(GOOD, "ok"), plain(&test.label))?;
                passed += 1;
                continue;
            };
            failed += 1;
            say!("  {} {}", paint(BAD, "FAIL"), plain(&test.label))?;
            for line in report.log.iter().flat_map(|entry| entry.lines()) {
                say!("    {}", paint(FAINT, line))?;
            }
            say!("{}", Renderer::new(&compiled.compilation.texts).fault(&fault)?)?;
        }
    }
    say!("{passed} passed, {failed} failed")?;
    Ok(Verdict::sound_if(failed == 0))
}
