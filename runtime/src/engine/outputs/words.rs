//! Runs a pack's `narrate` lines on the fields of an output.
//!
//! A line reads nothing but those fields. So it gives the same words however much later it runs, and when it runs on
//! a player's version of an output, it can tell them nothing more.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use turnwright_pack::{EventId, Level, NONE, Narration};

use crate::data::{InstanceId, Outcome, Text, Value};
use crate::engine::reader::{Reader, Workspace};
use crate::engine::values::Words;
use crate::eval::{Budgets, Environment, Vm};
use crate::limits;
use crate::program::Program;
use crate::store::Store;

/// How far an event had got when it had the fields that are being told.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Begun,
    Cancelled,
    Finished,
}

/// The pack's words for the outputs of one command, which share one query's limits.
pub(crate) struct PackWords<'w> {
    store: &'w Store,
    vm: Vm,
    work: Workspace,
    /// The size of all the words so far.
    bytes: usize,
}

/// Whether the pack has words for an event that can be told only once it has finished.
pub(crate) fn needs_result(program: &Program, event: EventId) -> bool {
    program.narrations_of(event).any(|line| line.needs_result)
}

impl<'w> PackWords<'w> {
    pub fn new(store: &'w Store) -> PackWords<'w> {
        let mut vm = Vm::default();
        vm.begin_query();
        PackWords { store, vm, work: Workspace::default(), bytes: 0 }
    }

    /// The level and the words of the first line that fits. One that faults, or that needs a field that is withheld,
    /// does not fit.
    pub fn tell(&mut self, event: EventId, fields: &Value, stage: Stage) -> Option<(Level, Option<Text>)> {
        let Value::Record(record) = fields else { return None };
        let mut lines = self.store.program().narrations_of(event).peekable();
        lines.peek()?;
        self.work.labels = labels(fields);
        let mut reader = Reader::new(self.store.program(), None, self.store, &mut self.vm, &mut self.work);
        let mut lines = lines.take_while(|_| self.bytes <= limits::COMMAND_MEMORY);
        let (level, words) =
            lines.find_map(|line| reader.as_condition(|reader| try_line(reader, line, record, stage)).ok()?)?;
        self.bytes += words.as_ref().map_or(0, Text::size);
        Some((level, words))
    }
}

fn try_line(
    reader: &mut Reader,
    line: &Narration,
    fields: &[(Arc<str>, Value)],
    stage: Stage,
) -> Outcome<Option<(Level, Option<Text>)>> {
    let pack = reader.pack;
    let declared = &pack.events[line.event].fields;
    reader.vm.burn(declared.len())?;
    let read = Vec::from_iter(line.functions().flat_map(|it| pack.functions[it].parameter_fields_read(declared.len())));
    let is_known = match stage {
        Stage::Begun => !line.needs_result,
        Stage::Cancelled => !line.needs_result || read.contains(&0),
        Stage::Finished => true,
    };
    let is_about =
        |stat| matches!(fields.get(2), Some((_, Value::Name { name, .. })) if *name == pack.columns[stat].name);
    if !is_known || !line.stat.is_none_or(is_about) {
        return Ok(None);
    }
    let mut words = Words::from_elem(NONE, declared.len());
    for index in read {
        words[index] = reader.encode(&fields[index].1, &declared[index].ty)?;
    }
    let record = [reader.vm.heap.add_record(&words)?];
    if line.when.map(|when| reader.call(when, &record)).transpose()? == Some(0) {
        return Ok(None);
    }
    let text = line.words.map(|words| reader.evaluate_text(words, &record)).transpose()?;
    Ok(Some((line.level, text)))
}

fn labels(fields: &Value) -> FxHashMap<InstanceId, Arc<str>> {
    let mut labels = FxHashMap::default();
    fields.visit(&mut |value| {
        if let Value::Instance { id, label } = value {
            labels.insert(*id, label.clone());
        }
    });
    labels
}
