//! Records what a pack's tests run. It is an engine of its own, so the others pay nothing for it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Happening, World};
use crate::backend::{Backend, Machine, Stop};
use crate::pack::{ClassId, Function, FunctionId, Lineage, Pack, Place, Purpose, ScriptId, Table, Word, builtin};
use crate::{LoadError, Rules, Value};

/// Runs tests, and remembers what they reached.
pub struct Coverage {
    rules: Rules,
    recorder: Recorder,
    /// Whether the code at each place ran.
    code: Marks,
    /// Whether the activation at each place fired.
    activations: Marks,
    classes: BTreeSet<ClassId>,
}

/// For each instruction, whether it has run.
#[derive(Clone)]
struct Recorder(Arc<Table<FunctionId, Vec<AtomicBool>>>);

impl Backend for Recorder {
    fn run(&self, machine: &mut Machine, function: FunctionId, arguments: &[Word]) -> Result<Word, Stop> {
        machine.interpret_observed(function, arguments, |position| self.0[function][position].store(true, Relaxed))
    }
}

/// By file, start and end.
#[derive(Default)]
struct Marks(BTreeMap<(u32, usize, usize), bool>);

impl Marks {
    fn note(&mut self, place: Place, is_reached: bool) {
        *self.0.entry((place.file, place.start as usize, place.end as usize)).or_default() |= is_reached;
    }

    fn any_within(&self, file: u32, bytes: Range<usize>) -> Option<bool> {
        let marks = self.0.range((file, bytes.start, 0)..(file, bytes.end, 0));
        marks.filter(|((.., end), _)| *end <= bytes.end).map(|(_, is_reached)| *is_reached).max()
    }
}

impl Coverage {
    pub fn new(pack: Pack) -> Result<Coverage, LoadError> {
        let flags = |function: &Function| function.code.iter().map(|_| AtomicBool::new(false)).collect();
        let recorder = Recorder(Arc::new(pack.functions.iter().map(flags).collect()));
        let mut activations = Marks::default();
        for activation in pack.activations.iter().filter(|activation| activation.purpose == Purpose::Rule) {
            activations.note(activation.place, false);
        }
        let rules = Rules::load_with(pack, |_, _| Ok(Box::new(recorder.clone())))?;
        Ok(Coverage { rules, recorder, code: Marks::default(), activations, classes: BTreeSet::new() })
    }

    /// Runs tests, only for what they reach.
    pub fn measure(&mut self, tests: impl IntoIterator<Item = ScriptId>, seed: u64) {
        let pack = self.rules.pack();
        for test in tests {
            let Ok(world) = World::new(&self.rules, seed) else { continue };
            let performance = world.perform(test, false);
            // Instances that have ended are still there, as the command has not finished.
            let state = &performance.world.state;
            let mut classes: Vec<_> = state.instances().filter_map(|id| Some(state.instance(id)?.class)).collect();
            for output in &performance.outputs {
                match &output.happening {
                    Happening::Fired(fired) => self.activations.note(pack.activations[fired.activation].place, true),
                    Happening::Raised { event: builtin::CONDITION_GAINED, fields } => {
                        if let Some(Value::Name { name, .. }) = fields.field("condition") {
                            classes.extend(self.rules.class(name));
                        }
                    }
                    _ => {}
                }
            }
            self.classes.extend(classes.into_iter().flat_map(|class| pack.lineage(class)));
        }
        for (id, function) in pack.functions.entries() {
            for (place, flag) in function.places.iter().zip(&self.recorder.0[id]) {
                self.code.note(*place, flag.load(Relaxed));
            }
        }
    }

    /// Whether any code in a stretch of a file ran. None if it holds no code.
    pub fn ran(&self, file: &str, bytes: Range<usize>) -> Option<bool> {
        self.code.any_within(self.file(file)?, bytes)
    }

    /// Whether any activation in a stretch of a file fired. None if it holds no activation.
    pub fn fired(&self, file: &str, bytes: Range<usize>) -> Option<bool> {
        self.activations.any_within(self.file(file)?, bytes)
    }

    /// Whether an effect or a duration was ever made, or a condition gained. None if there is no such thing.
    pub fn applied(&self, class: &str) -> Option<bool> {
        self.rules.class(class).map(|class| self.classes.contains(&class))
    }

    fn file(&self, path: &str) -> Option<u32> {
        self.rules.pack().files.iter().position(|file| **file == *path).map(|index| index as u32)
    }
}
