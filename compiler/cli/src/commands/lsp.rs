//! `turnwright lsp`

use anyhow::Result;

use crate::Verdict;

#[derive(clap::Args)]
pub struct Arguments {
    /// Talk over standard input and output, as it always does. Some editors pass this
    #[arg(long)]
    stdio: bool,
}

/// The protocol asks for an exit code of 1 when the editor leaves without a shutdown.
pub fn run(_: Arguments) -> Result<Verdict> {
    Ok(Verdict::sound_if(turnwright_lsp::run()?))
}
