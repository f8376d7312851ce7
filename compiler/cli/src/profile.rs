//! `--profile`: which rules take the time. It is an engine of its own, so the others pay nothing for it.

use std::cmp::Reverse;
use std::mem::take;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use turnwright_runtime::Rules;
use turnwright_runtime::backend::{Backend, Caller, Stop};
use turnwright_runtime::pack::{FunctionId, Pack, Word};

use crate::packs::Compiled;
use crate::terminal::plain;

const ROWS: usize = 25;

/// How many characters of a rule's source are shown.
const EXCERPT: usize = 60;

#[derive(Clone, Default)]
pub struct Profiler(Arc<Mutex<Times>>);

#[derive(Default)]
struct Times {
    /// One for each function of the pack.
    functions: Vec<Timed>,
    /// The time of the calls that the running function has made so far.
    in_callees: Duration,
}

#[derive(Default)]
struct Timed {
    /// Its file and line, and the start of that line.
    source: String,
    calls: u64,
    /// In its own code and the engine's work for it, and with all the rules that it led to.
    own: Duration,
    whole: Duration,
}

impl Profiler {
    fn times(&self) -> MutexGuard<'_, Times> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn load(&self, compiled: &Compiled, pack: &Pack) -> Result<Rules> {
        let rules = Rules::load_with(pack.clone(), |_| Ok(Box::new(self.clone())))?;
        let source = |function: &turnwright_runtime::pack::Function| {
            let place = rules.locate(*function.places.iter().min_by_key(|place| (place.file, place.start))?);
            let line = compiled.compilation.texts.get(&*place.file)?.lines().nth(place.line.checked_sub(1)? as usize)?;
            Some(format!("{}:{}  {}", place.file, place.line, String::from_iter(line.trim().chars().take(EXCERPT))))
        };
        let timed = |function| Timed { source: source(function).unwrap_or_default(), ..Timed::default() };
        self.times().functions = pack.functions.iter().map(timed).collect();
        Ok(rules)
    }

    /// A table of the rules whose own time is the longest.
    pub fn lines(&self) -> Vec<String> {
        let mut functions = take(&mut self.times().functions);
        functions.sort_by_key(|it| Reverse(it.own));
        let total: Duration = functions.iter().map(|it| it.own).sum();
        let percent = |time: Duration| 100.0 * time.div_duration_f64(total);
        let row = |it: &Timed| {
            format!("{:5.1}% {:6.1}% {:10}  {}", percent(it.own), percent(it.whole), it.calls, plain(&it.source))
        };
        let heading = [format!("\nThe rules took {total:.2?}."), "   Own   Whole      Calls  Rule".into()];
        heading.into_iter().chain(functions.iter().take(ROWS).filter(|it| it.calls > 0).map(row)).collect()
    }
}

impl Backend for Profiler {
    fn run(&self, mut caller: Caller, function: FunctionId, arguments: &[Word]) -> Result<Word, Stop> {
        let in_siblings = take(&mut self.times().in_callees);
        let start = Instant::now();
        let result = caller.interpret(function, arguments);
        let (whole, mut times) = (start.elapsed(), self.times());
        let own = whole.saturating_sub(times.in_callees);
        times.in_callees = in_siblings + whole;
        let timed = &mut times.functions[function.0 as usize];
        (timed.calls, timed.own, timed.whole) = (timed.calls + 1, timed.own + own, timed.whole + whole);
        result
    }
}
