//! Runs pure code: conditions, formulas, gates, searches and queries.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use turnwright_pack::{ColumnId, FunctionId, Pack, Site, Variable, Word};

use crate::data::{InstanceId, Outcome, Text, TokenId};
use crate::engine::events::sweep::Sweep;
use crate::engine::host::HostLink;
use crate::engine::intrinsics::{Call, Implementation, implementation};
use crate::engine::prompts::Deputy;
use crate::engine::secrets::PlayerKnowledge;
use crate::engine::space::Frontier;
use crate::engine::stats::HostEdit;
use crate::engine::time::Trial;
use crate::engine::{Backend, Caller};
use crate::eval::{Batch, Budgets, Environment, Vm, interpret_batch};
use crate::program::Program;
use crate::store::{Region, Store};

/// Runs pure code. It has only a shared reference to the store, so it cannot change the game.
///
/// `'p` is the life of the rules, and `'w` that of the loan from the game.
pub(crate) struct Reader<'p, 'w> {
    pub pack: &'p Pack,
    pub program: &'p Program,
    backend: Option<&'p dyn Backend>,
    pub store: &'w Store,
    pub vm: &'w mut Vm,
    pub(super) work: &'w mut Workspace,
}

/// All that pure code may write to besides the heap. None of it is the state of the game.
#[derive(Default)]
pub(super) struct Workspace {
    pub host: HostLink,
    /// Set while code runs for a player, and may read only what they know.
    pub knowledge: Option<Box<PlayerKnowledge>>,
    /// Set while a turn is being tried, to see whether it can be skipped.
    pub trial: Option<Box<Trial>>,
    /// The fields of items whose modifiers are being worked out.
    pub open_fields: Vec<(TokenId, Variable)>,
    /// Set while the change that rules are answering is a host's edit.
    pub host_edit: Option<HostEdit>,
    /// Set in a simulation, where it answers every question.
    pub deputy: Option<Box<dyn Deputy>>,
    /// Set while a simulation notes each area in which the rules look for tokens.
    pub areas_searched: Option<Vec<Region>>,
    /// While an output is narrated, the labels that it has for its items and effects, which may have changed or ended since.
    pub labels: FxHashMap<InstanceId, Arc<str>>,
    // These are kept only to reuse their memory.
    pub sweep: Option<Box<Sweep>>,
    pub frontier: Frontier,
    pub scratch: Vec<Word>,
}

impl Workspace {
    /// Whether something must see each read that code makes, which only the interpreter can show it.
    #[inline(always)]
    pub fn is_watched(&self) -> bool {
        self.knowledge.is_some() | self.trial.is_some()
    }
}

impl<'p, 'w> Reader<'p, 'w> {
    #[inline(always)]
    pub(super) fn new(
        program: &'p Program,
        backend: Option<&'p dyn Backend>,
        store: &'w Store,
        vm: &'w mut Vm,
        work: &'w mut Workspace,
    ) -> Self {
        Reader { pack: &program.pack, program, backend, store, vm, work }
    }

    #[inline(always)]
    pub(super) fn reborrow(&mut self) -> Reader<'p, '_> {
        Reader { vm: self.vm, work: self.work, ..*self }
    }

    #[inline(always)]
    pub(super) fn usable_backend(&self) -> Option<&'p dyn Backend> {
        self.backend.filter(|_| !self.work.is_watched())
    }

    /// The result of a function that gives one word, run as a condition.
    #[inline]
    pub fn evaluate(&mut self, function: FunctionId, arguments: &[Word]) -> Outcome<Word> {
        let result = self.as_condition(|reader| reader.call(function, arguments));
        result.map_err(|stop| stop.working_at(|| self.program.start_of(function)))
    }

    /// Likewise for one that gives a text.
    pub fn evaluate_text(&mut self, function: FunctionId, arguments: &[Word]) -> Outcome<Text> {
        self.as_condition(|reader| reader.call(function, arguments).map(|word| reader.vm.heap.text(word).clone()))
    }

    /// The tokens that pass a check. They share one condition's fuel, so a fault says nothing of any one of them.
    pub fn evaluate_batch(&mut self, check: FunctionId, batch: Batch) -> Outcome<u64> {
        self.as_condition(|reader| match reader.usable_backend() {
            Some(backend) => backend.run_batch(Caller::reading(reader), check, batch),
            None => interpret_batch(reader, check, batch),
        })
    }

    #[inline(never)]
    pub(super) fn watch_intrinsic(&mut self, site: &Site, arguments: &[Word]) -> Outcome<Word> {
        self.work.trial.iter_mut().for_each(|trial| trial.note_intrinsic(site.intrinsic));
        self.guess_intrinsic(site, arguments)
    }

    /// Runs an intrinsic with nothing watching.
    #[inline(always)]
    pub fn run_intrinsic(&mut self, site: &Site, arguments: &[Word]) -> Outcome<Word> {
        match implementation(site.intrinsic) {
            Implementation::Reads(run) => run(self, Call::new(site, arguments)),
            // Pure code is verified to act only by opening scopes, and those matter only to outputs.
            Implementation::Acts(_) => Ok(0),
        }
    }
}

impl<'p> Environment<'p> for Reader<'p, '_> {
    #[inline(always)]
    fn pack(&self) -> &'p Pack {
        self.pack
    }

    #[inline(always)]
    fn vm(&mut self) -> &mut Vm {
        self.vm
    }

    #[inline(always)]
    fn column(&mut self, token: TokenId, column: ColumnId) -> Outcome<Word> {
        if !self.work.is_watched() {
            return Ok(self.store.get(token, column));
        }
        self.work.trial.iter_mut().for_each(|trial| trial.note_column(column));
        self.guess_column(token, column)
    }

    #[inline]
    fn intrinsic(&mut self, site: &Site, arguments: &[Word]) -> Outcome<Word> {
        if self.work.is_watched() { self.watch_intrinsic(site, arguments) } else { self.run_intrinsic(site, arguments) }
    }

    #[inline]
    fn call(&mut self, function: FunctionId, arguments: &[Word]) -> Outcome<Word> {
        let backend = self.usable_backend();
        Caller::reading(self).run(backend, function, arguments)
    }
}
