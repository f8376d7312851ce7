//! Runs the `git` executable so that it asks nothing, runs no hook, and ends in time.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::source::allowed_protocols;

/// The variable that sets how many seconds one fetch may take.
const TIMEOUT: &str = "TURNWRIGHT_GIT_TIMEOUT";
const DEFAULT_SECONDS: u64 = 120;
const MAX_OUTPUT_BYTES: u64 = 64 << 20;

const SETTINGS: [&str; 5] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "credential.interactive=false",
    "gc.auto=0",
    "maintenance.auto=false",
];

const VARIABLES: [(&str, &str); 7] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("GCM_INTERACTIVE", "never"),
    // This sends each of ssh's questions to a program that fails, and leaves the user's own ssh command in place.
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_DEFAULT_HASH", "sha1"),
];

/// Inside a commit hook, these lead to the user's own repository.
const INHERITED: [&str; 8] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// A bare repository in a scratch folder, which lasts for one fetch.
pub struct Repository<'a> {
    scratch: &'a Path,
    started: Instant,
    allowed: Duration,
}

impl Repository<'_> {
    pub fn create(scratch: &Path) -> Result<Repository<'_>, String> {
        let seconds = match env::var(TIMEOUT) {
            Ok(text) => text.parse().map_err(|_| format!("`{TIMEOUT}` must be a number of seconds, not `{text}`"))?,
            Err(_) => DEFAULT_SECONDS,
        };
        let repository = Repository { scratch, started: Instant::now(), allowed: Duration::from_secs(seconds) };
        repository.run(&["init", "--quiet", "--bare", "--template="], "")?;
        Ok(repository)
    }

    /// Gives what git wrote, or why it failed.
    pub fn run(&self, arguments: &[&str], input: &str) -> Result<Vec<u8>, String> {
        self.try_run(arguments, input).map_err(|cause| cause.to_string())
    }

    fn try_run(&self, arguments: &[&str], input: &str) -> io::Result<Vec<u8>> {
        // These are files, as a pipe would stay open for as long as any program that git started.
        let file = || tempfile::tempfile_in(self.scratch);
        let [mut stdin, stdout, stderr] = [file()?, file()?, file()?];
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        let mut command = self.command();
        command.args(arguments).stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let mut child = command.spawn().map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => io::Error::other("`git` is not installed, or is not on the `PATH`"),
            _ => io::Error::other(format!("`git` cannot be run: {cause}")),
        })?;
        let status = self.wait(&mut child, [&stdout, &stderr]).inspect_err(|_| {
            let _ = child.kill().and_then(|()| child.wait());
        })?;
        if status.success() { contents(stdout) } else { Err(io::Error::other(complaint(&contents(stderr)?, status))) }
    }

    fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.current_dir(self.scratch).env("GIT_DIR", self.scratch.join("repository"));
        command.envs(VARIABLES).env("GIT_ALLOW_PROTOCOL", allowed_protocols());
        command.args(SETTINGS.into_iter().flat_map(|setting| ["-c", setting]));
        for name in INHERITED {
            command.env_remove(name);
        }
        command
    }

    fn wait(&self, child: &mut Child, outputs: [&File; 2]) -> io::Result<ExitStatus> {
        loop {
            let status = child.try_wait()?;
            if outputs.iter().any(|file| file.metadata().is_ok_and(|it| it.len() > MAX_OUTPUT_BYTES)) {
                return Err(io::Error::other(format!("it holds more than {} MB of rules", MAX_OUTPUT_BYTES >> 20)));
            } else if let Some(status) = status {
                return Ok(status);
            } else if self.started.elapsed() > self.allowed {
                let seconds = self.allowed.as_secs();
                return Err(io::Error::other(format!("git did not finish in {seconds} s; `{TIMEOUT}` can allow more")));
            }
            thread::sleep(Duration::from_millis(5));
        }
    }
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Git's first few lines, which name the cause. After a blank line it gives only general advice.
fn complaint(stderr: &[u8], status: ExitStatus) -> String {
    let text = String::from_utf8_lossy(stderr);
    let lines = text.trim().lines().take_while(|line| !line.trim().is_empty()).take(4);
    let lines: Vec<_> = lines.map(|line| line.trim().trim_start_matches("fatal: ")).collect();
    if lines.is_empty() { format!("git failed ({status})") } else { lines.join("; ") }
}
