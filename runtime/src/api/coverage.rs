//! Records what a pack's tests run. It is an engine of its own, so the others pay nothing for it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use turnwright_pack::{
    ClassId, Function, FunctionId, Lineage, LoadError, Pack, Place, Purpose, ScriptId, Table, Word, builtin,
};

use super::world::World;
use crate::data::{Stop, Value};
use crate::engine::outputs::Happening;
use crate::engine::{Backend, Caller, Rules};

/// Runs tests, and remembers what they reached.
pub struct Coverage {
    rules: Rules,
    tracer: Tracer,
    /// Whether the code at each place ran.
    code: Visits,
    /// Whether the activation at each place fired.
    activations: Visits,
    classes: BTreeSet<ClassId>,
}

/// What one test reaches.
pub struct Visited {
    /// Where each function that ran starts: its file's position in the pack, and its offset.
    functions: BTreeSet<(u32, usize)>,
    classes: BTreeSet<Arc<str>>,
}

impl Visited {
    /// Whether a function in a stretch of a file ran.
    pub fn ran(&self, file: u32, bytes: Range<usize>) -> bool {
        self.functions.range((file, bytes.start)..(file, bytes.end)).next().is_some()
    }

    /// Whether there was an instance of a class, or of one of its kind.
    pub fn made(&self, class: &str) -> bool {
        self.classes.contains(class)
    }
}

/// For each instruction, whether it has run.
#[derive(Clone)]
struct Tracer(Arc<Table<FunctionId, Vec<AtomicBool>>>);

impl Backend for Tracer {
    fn run(&self, mut caller: Caller, function: FunctionId, arguments: &[Word]) -> Result<Word, Stop> {
        caller.trace(function, arguments, |position| self.0[function][position].store(true, Relaxed))
    }
}

/// By file, start and end.
#[derive(Default)]
struct Visits(BTreeMap<(u32, usize, usize), bool>);

impl Visits {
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
        let tracer = Tracer(Arc::new(pack.functions.iter().map(flags).collect()));
        let mut activations = Visits::default();
        for activation in pack.activations.iter().filter(|activation| activation.purpose == Purpose::Rule) {
            activations.note(activation.place, false);
        }
        let rules = Rules::load_with(pack, |_| Ok(Box::new(tracer.clone())))?;
        Ok(Coverage { rules, tracer, code: Visits::default(), activations, classes: BTreeSet::new() })
    }

    /// Runs tests, only for what they reach.
    pub fn measure(&mut self, tests: impl IntoIterator<Item = ScriptId>, seed: u64) {
        let pack = self.rules.pack();
        for test in tests {
            let (fired, classes) = self.play(test, seed);
            fired.into_iter().for_each(|place| self.activations.note(place, true));
            self.classes.extend(classes);
        }
        for (id, function) in pack.functions.entries() {
            for (place, flag) in function.places.iter().zip(&self.tracer.0[id]) {
                self.code.note(*place, flag.load(Relaxed));
            }
        }
    }

    /// What one test reaches. It clears the record of what has run, so do not mix it with [`measure`](Self::measure).
    pub fn reached_by(&self, test: ScriptId, seed: u64) -> Visited {
        let (pack, (_, classes)) = (self.rules.pack(), self.play(test, seed));
        let was_entered = |id: FunctionId| self.tracer.0[id].first().is_some_and(|flag| flag.swap(false, Relaxed));
        let entered = pack.functions.entries().filter(|(id, _)| was_entered(*id));
        Visited {
            functions: entered.filter_map(|(_, it)| it.places.first()).map(|it| (it.file, it.start as usize)).collect(),
            classes: classes.into_iter().map(|class| pack.classes[class].name.clone()).collect(),
        }
    }

    /// Runs a test, and gives the places of the activations that fired, and the classes that had instances.
    fn play(&self, test: ScriptId, seed: u64) -> (Vec<Place>, Vec<ClassId>) {
        let (pack, mut places) = (self.rules.pack(), Vec::new());
        let Ok(world) = World::new(&self.rules, seed) else { return Default::default() };
        let performance = world.perform(test, false);
        // Instances that have ended are still there, as the command has not finished.
        let store = performance.world.store();
        let mut classes: Vec<_> = store.instances().filter_map(|id| Some(store.instance(id)?.class)).collect();
        for output in &performance.outputs {
            match &output.happening {
                Happening::Fired(fired) => places.push(pack.activations[fired.activation].place),
                Happening::Raised { event: builtin::CONDITION_GAINED, fields: Value::Record(fields) } => {
                    if let [.., (_, Value::Name { name, .. })] = &fields[..] {
                        classes.extend(self.rules.class(name));
                    }
                }
                _ => {}
            }
        }
        (places, classes.into_iter().flat_map(|class| pack.lineage(class)).collect())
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
