//! Plays a script of protocol messages, for `tests/shells/bench.js`.
//!
//! The script, on standard input, is a message a line, and the clock starts at the blank one. They go to a session
//! in this process or, given a `turnwright` executable, to its `serve`, each waiting for the reply to the last.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use turnwright_runtime::protocol::Session;

fn play(mut send: impl FnMut(&str) -> io::Result<String>) -> io::Result<()> {
    let script = io::read_to_string(io::stdin())?;
    let (mut start, mut bytes) = (Instant::now(), 0);
    for line in script.lines() {
        if line.is_empty() { start = Instant::now() } else { bytes += send(line)?.len() }
    }
    writeln!(io::stdout(), r#"{{"seconds": {}, "bytes": {bytes}}}"#, start.elapsed().as_secs_f64())
}

fn main() -> io::Result<()> {
    let Some(executable) = std::env::args_os().nth(1) else {
        let mut session = Session::default().with_engine(turnwright_jit::load);
        return play(|line| Ok(session.handle(line)));
    };
    let mut server = Command::new(executable).arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = server.stdin.take().zip(server.stdout.take()).expect("both are piped");
    let mut replies = BufReader::new(output).lines();
    play(move |line| {
        input.write_all(format!("{line}\n").as_bytes())?;
        replies.next().unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()))
    })?;
    server.wait().map(drop)
}
