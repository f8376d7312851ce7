//! Plays a script of protocol messages, for `tests/shells/bench.js`.
//!
//! The script, on standard input, is a message a line. A blank one ends a lap, and prints its seconds and the bytes of
//! its replies. The argument is `load` or `load_strictly`, the JIT's, for a session in this process, or else a
//! `turnwright` executable, whose `serve` gets each message once it has replied to the last.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use turnwright_runtime::protocol::Session;

fn play(mut send: impl FnMut(&str) -> io::Result<String>) -> io::Result<()> {
    let (script, mut laps) = (io::read_to_string(io::stdin())?, String::new());
    for lap in script.split_terminator("\n\n") {
        let (messages, start) = (Vec::from_iter(lap.lines()), Instant::now());
        let bytes = messages.into_iter().map(|message| Ok(send(message)?.len())).sum::<io::Result<usize>>()?;
        laps += &format!("{} {bytes}\n", start.elapsed().as_secs_f64());
    }
    io::stdout().write_all(laps.as_bytes())
}

fn main() -> io::Result<()> {
    let session = Session::default().with_compiler(turnwright_compiler::compile_files);
    let mut session = match std::env::args().nth(1).as_deref() {
        None | Some("load") => session.with_engine(turnwright_jit::load),
        Some("load_strictly") => session.with_engine(turnwright_jit::load_strictly),
        Some(executable) => return serve(executable),
    };
    play(|line| Ok(session.handle(line)))
}

fn serve(executable: &str) -> io::Result<()> {
    let mut server = Command::new(executable).arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = server.stdin.take().zip(server.stdout.take()).expect("both are piped");
    let mut replies = BufReader::new(output).lines();
    play(move |line| {
        input.write_all(format!("{line}\n").as_bytes())?;
        replies.next().unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()))
    })?;
    server.wait().map(drop)
}
