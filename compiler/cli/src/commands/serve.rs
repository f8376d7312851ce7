//! `turnwright serve`: the protocol as lines of JSON on standard input and output.

use std::collections::VecDeque;
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, bail};
use turnwright_runtime::pack::Pack;
use turnwright_runtime::protocol::{self, Session};

use super::build::EXTENSION;
use crate::packs::{self, Engine};
use crate::{Verdict, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// Rules or compiled packs to load first, as packs 0, 1 and so on
    packs: Vec<PathBuf>,
    /// What runs the rules; all give the same results
    #[arg(long, value_enum, default_value_t = Engine::Auto)]
    engine: Engine,
    /// Print the protocol's JSON Schema, and stop
    #[arg(long, conflicts_with = "packs")]
    schema: bool,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    if arguments.schema {
        return terminal::write(&protocol::schema()).map(|()| Verdict::Sound);
    }
    // Messages that arrive while a host function waits for its answer.
    let early = Arc::new(Mutex::new(VecDeque::new()));
    let queue = early.clone();
    let ask = move |call: &str| {
        let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
        ask(call, &mut queue).ok().flatten().unwrap_or_else(|| r#"{"fail": "the host has gone"}"#.into())
    };
    let mut session = Session::default()
        .with_engine(arguments.engine.loader())
        .with_compiler(turnwright_compiler::compile_files)
        .with_peer(ask);
    for path in &arguments.packs {
        read_pack(path)
            .and_then(|pack| Ok(session.add_pack(pack)?))
            .with_context(|| format!("cannot load `{}`", path.display()))?;
    }
    loop {
        let waiting = early.lock().unwrap_or_else(PoisonError::into_inner).pop_front();
        let Some(message) = waiting.map_or_else(read_line, |line| Ok(Some(line)))? else { return Ok(Verdict::Sound) };
        write_line(&session.handle_bytes(&message))?;
    }
}

fn read_pack(path: &Path) -> Result<Pack> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION)) {
        return Ok(Pack::from_bytes(&std::fs::read(path)?)?);
    }
    // Standard output is the protocol's alone, so the errors are not shown here.
    let Some(pack) = packs::one(path)?.compilation.pack else { bail!("it has errors, which `turnwright check` shows") };
    Ok(pack)
}

fn ask(call: &str, early: &mut VecDeque<Vec<u8>>) -> Result<Option<String>> {
    write_line(call)?;
    while let Some(line) = read_line()? {
        if protocol::is_host_answer(&String::from_utf8_lossy(&line)) {
            return Ok(Some(
                String::from_utf8(line).unwrap_or_else(|_| r#"{"fail": "its answer is not UTF-8"}"#.into()),
            ));
        }
        early.push_back(line);
    }
    Ok(None)
}

/// The next line that is not blank.
fn read_line() -> Result<Option<Vec<u8>>> {
    for line in io::stdin().lock().split(b'\n') {
        let line = line.context("cannot read the input")?;
        if !String::from_utf8_lossy(&line).trim().is_empty() {
            return Ok(Some(line));
        }
    }
    Ok(None)
}

/// Written as it is: the terminal's writer would strip what looks like a style.
fn write_line(line: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(format!("{line}\n").as_bytes()).and_then(|()| out.flush()).context("cannot write the output")
}
