//! Times what an editor waits for, on generated packs. Memory is read from Linux's `/proc`.

mod pack;

use std::process::Command;
use std::time::Instant;

use clap::Parser;
use turnwright_compiler::{Compiler, Sources};

#[derive(Parser)]
struct Arguments {
    /// The size of each pack. Each is measured in a process of its own
    #[arg(default_values_t = [10_000, 100_000])]
    lines: Vec<usize>,
    /// How many keystrokes to type in bodies
    #[arg(long, default_value_t = 10_000)]
    edits: usize,
}

/// Typed a character at a time, so that most states of the body are broken.
const TYPED: &str = "\n      if target.hp > amount { damage(self, target, roll(d4)) }";
const TYPED_AFTER: &str = "damage(self, target, amount)";

fn main() {
    let Arguments { lines, edits } = Arguments::parse();
    if let [lines] = lines[..] {
        return measure(lines, edits);
    }
    for lines in lines {
        let mut child = Command::new(std::env::current_exe().expect("the benchmark knows its own path"));
        assert!(child.args([lines.to_string(), format!("--edits={edits}")]).status().is_ok_and(|it| it.success()));
    }
}

fn milliseconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let (start, result) = (Instant::now(), work());
    (start.elapsed().as_secs_f64() * 1000.0, result)
}

fn megabytes(field: &str) -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find(|line| line.starts_with(field));
    let kilobytes = line.and_then(|line| line.split_whitespace().nth(1)?.parse::<u64>().ok());
    kilobytes.map_or("unknown".into(), |kilobytes| format!("{} MB", kilobytes / 1024))
}

fn report(what: &str, mut times: Vec<f64>, cold: f64) {
    times.sort_by(f64::total_cmp);
    let (median, slow) = (times[times.len() / 2], times[times.len() * 95 / 100]);
    println!("  {what:<34}{median:>9.2} ms   1/{:<5.0} of cold   95% under {slow:.2} ms", cold / median);
}

struct Session {
    compiler: Compiler,
    sources: Sources,
    original: Sources,
}

impl Session {
    /// Gives a file its first text with an insertion, and gives where that ends.
    fn insert(&mut self, file: usize, after: &str, text: &str) -> usize {
        let original = &self.original.root.files[file].text;
        let at = original.find(after).expect("each file has every anchor") + after.len();
        self.sources.root.files[file].text = [&original[..at], text, &original[at..]].concat().into();
        at + text.len()
    }

    /// The file for a round of edits, which is never the core.
    fn file(&self, round: usize) -> usize {
        1 + round * 7 % (self.sources.root.files.len() - 1)
    }

    /// The time from an insertion to its diagnostics, which must be none.
    fn edit(&mut self, round: usize, after: &str, text: &str) -> f64 {
        self.insert(self.file(round), after, text);
        let (time, diagnostics) = milliseconds(|| self.compiler.check(&self.sources));
        assert_eq!(diagnostics, []);
        time
    }

    fn keystroke(&mut self, index: usize) -> f64 {
        let length = index % TYPED.len() + 1;
        self.insert(self.file(index / TYPED.len()), TYPED_AFTER, &TYPED[..length]);
        let (time, diagnostics) = milliseconds(|| self.compiler.check(&self.sources));
        assert!(length < TYPED.len() || diagnostics.is_empty(), "{diagnostics:?}");
        time
    }

    fn completion(&mut self, round: usize, typed: &str, expected: &str) -> f64 {
        let file = self.file(round);
        let offset = self.insert(file, TYPED_AFTER, &format!("\n      {typed}"));
        let (time, completions) = milliseconds(|| {
            self.compiler.update(&self.sources);
            self.compiler.document(&self.sources.root.files[file].path).map(|document| document.completions(offset))
        });
        assert!(completions.is_some_and(|it| it.items.iter().any(|item| item.label == expected)));
        self.sources = self.original.clone();
        time
    }
}

fn measure(lines: usize, edits: usize) {
    let sources = pack::generate(lines);
    let count: usize = sources.root.files.iter().map(|file| file.text.lines().count()).sum();
    println!("{count} lines in {} files", sources.root.files.len());
    let cold = |_| {
        let mut compiler = Compiler::new();
        milliseconds(|| assert_eq!(compiler.check(&sources), [])).0
    };
    let cold = (0..3).map(cold).fold(f64::INFINITY, f64::min);
    println!("  {:<34}{cold:>9.2} ms   best of 3", "cold check");

    let mut session = Session { compiler: Compiler::new(), original: sources.clone(), sources };
    session.compiler.check(&session.sources);
    let mut times: Vec<_> = (0..edits / 10).map(|index| session.keystroke(index)).collect();
    let early = megabytes("VmRSS");
    times.extend((edits / 10..edits).map(|index| session.keystroke(index)));
    let late = megabytes("VmRSS");
    report("keystroke in a body", times, cold);
    report("edit and complete a member", (0..40).map(|it| session.completion(it, "target.", "hp")).collect(), cold);
    report("edit and complete a statement", (0..40).map(|it| session.completion(it, "", "amount")).collect(), cold);
    let reads = |round| session.edit(round, "when bearer.hp > 3", " and bearer.mod.con > 0");
    report("edit of what a modifier reads", (0..5).map(reads).collect(), cold);
    let signature = |round| session.edit(round, "bonus: Int", ", _extra: Int = 0");
    report("edit of a signature", (0..5).map(signature).collect(), cold);
    println!(
        "  memory after {} keystrokes {early}, after {edits} {late}, at its peak {}",
        edits / 10,
        megabytes("VmHWM")
    );
}
