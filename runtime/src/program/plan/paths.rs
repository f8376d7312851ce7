//! Turns a check's code into clauses, by following every path through it and through its calls.
//!
//! So the plan depends on what a condition means, and not on how its author arranged it.

use turnwright_pack::{FunctionId, Pack};

use super::clauses::{Clause, Literal, Operand};
use super::report::Hindrance;
use super::symbolic::{End, Symbol};

/// A check with more paths or steps than these is left as code.
const MOST_PATHS: usize = 64;
const MOST_STEPS: usize = 20_000;

/// What the planner has learnt of one check.
#[derive(Default)]
pub struct CheckAnalysis {
    /// The check passes only if all of these hold.
    pub clauses: Vec<Clause>,
    /// Why the clauses are not the whole of it. With none, it passes whenever they hold.
    pub hindrance: Option<Hindrance>,
    /// Its arithmetic cannot overflow while these operands are no further than this from zero.
    pub limits: Vec<(Operand, i64)>,
}

#[derive(Default)]
pub struct Path {
    choices: Vec<bool>,
    made: usize,
    /// What must be so for it to be taken.
    literals: Vec<Literal>,
    /// The first step on it that was not understood, and so may fault.
    pub hindrance: Option<Hindrance>,
}

pub struct Explorer<'a> {
    pub pack: &'a Pack,
    pub path: Path,
    pub limits: Vec<(Operand, i64)>,
    pub depth: usize,
    pub in_loop: bool,
    steps: usize,
}

pub fn read(pack: &Pack, function: FunctionId) -> CheckAnalysis {
    let mut explorer = Explorer { pack, path: Path::default(), limits: Vec::new(), depth: 0, in_loop: false, steps: 0 };
    let paths = explorer.explore(|it| it.call(function, vec![Symbol::Reactor, Symbol::Unknown, Symbol::Event]));
    let Some(paths) = paths else {
        return CheckAnalysis { hindrance: Some(Hindrance::Intricate), ..CheckAnalysis::default() };
    };
    let (clauses, is_whole) = clauses(&paths, |end| *end != End::Returns(Symbol::truth(false)));
    let hindrance = paths.iter().find_map(|(path, _)| path.hindrance.clone());
    let hindrance = hindrance.or((!is_whole).then_some(Hindrance::Intricate));
    let limits = if clauses.is_empty() && hindrance.is_some() { Vec::new() } else { explorer.limits };
    CheckAnalysis { clauses, hindrance, limits }
}

/// Clauses that hold on every path that passes, and whether they rule out all the others.
pub fn clauses<T>(paths: &[(Path, T)], passes: impl Fn(&T) -> bool) -> (Vec<Clause>, bool) {
    let (passing, failing): (Vec<_>, Vec<_>) = paths.iter().partition(|(_, end)| passes(end));
    let is_implied =
        |clause: &Clause| passing.iter().all(|(path, _)| clause.iter().any(|literal| path.literals.contains(literal)));
    let mut clauses = Vec::<Clause>::new();
    let mut is_whole = true;
    for (path, _) in failing {
        let mut clause: Clause = path.literals.iter().cloned().map(Literal::negated).collect();
        if clauses.iter().any(|known| known.iter().all(|literal| clause.contains(literal))) {
            continue;
        } else if !is_implied(&clause) {
            is_whole = false;
            continue;
        }
        for position in (0..clause.len()).rev() {
            let literal = clause.remove(position);
            if !is_implied(&clause) {
                clause.insert(position, literal);
            }
        }
        clauses.push(clause);
    }
    (clauses, is_whole)
}

impl Explorer<'_> {
    /// Runs `walk` once for each way that its choices can go, unless there are too many.
    pub fn explore<T>(&mut self, mut walk: impl FnMut(&mut Self) -> T) -> Option<Vec<(Path, T)>> {
        let outer = std::mem::take(&mut self.path);
        let mut paths = Vec::new();
        let is_finished = loop {
            let end = walk(self);
            let mut choices = self.path.choices.clone();
            let untried = choices.iter().rposition(|&choice| !choice);
            choices.truncate(untried.unwrap_or(0));
            choices.push(true);
            paths.push((std::mem::replace(&mut self.path, Path { choices, ..Path::default() }), end));
            if untried.is_none() || paths.len() == MOST_PATHS || !self.spend(0) {
                break untried.is_none() && self.spend(0);
            }
        };
        self.path = outer;
        is_finished.then_some(paths)
    }

    /// Counts some steps, and returns whether the analysis is still within `MOST_STEPS`.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps;
        self.steps <= MOST_STEPS
    }

    /// Picks a branch: false on this walk, and true on a later one.
    pub fn choose(&mut self) -> bool {
        let path = &mut self.path;
        if path.made == path.choices.len() {
            path.choices.push(false);
        }
        path.made += 1;
        path.choices[path.made - 1]
    }

    /// Whether a literal holds on this path.
    pub fn decide(&mut self, literal: Literal) -> bool {
        let known = self.path.literals.iter().find(|known| known.atom == literal.atom);
        literal.given(|_| None).or(known.map(|known| known.holds == literal.holds)).unwrap_or_else(|| {
            let holds = self.choose();
            self.path.literals.push(if holds { literal } else { literal.negated() });
            holds
        })
    }

    pub fn mark_unindexed(&mut self, hindrance: Hindrance) {
        self.path.hindrance.get_or_insert(hindrance);
    }
}
