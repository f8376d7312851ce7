//! Records what a command makes happen.
//!
//! Events and rolls are recorded as words, on a heap of their own. They become [`Happening`]s, with
//! names and labels, only when somebody reads them.

mod happening;
mod scopes;
mod words;

use std::collections::BTreeMap;
use std::mem::{replace, take};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use turnwright_pack::{ActionId, EventId, NONE, Type, Word};

use happening::OUTPUT_BYTES;
pub use happening::{Happening, Output};
pub(crate) use scopes::{Scope, ScopeId, ScopeKind};
pub(crate) use words::{PackWords, Stage, needs_result};

use super::Engine;
use super::dice::{RollOrigin, RollPurpose};
use crate::data::{DiceTerm, InstanceId, Outcome, TokenId, Value};
use crate::program::Program;
use crate::store::{Heap, HeapMark, Instance, Label, Walk};

#[derive(Default)]
pub(crate) struct Recorder {
    /// Whether events are recorded without their fields, in a simulation that nobody watches.
    pub omits_fields: bool,
    records: Vec<Recorded>,
    heap: Heap,
    /// The label of each item and effect on the heap, as it was when recorded.
    labels: Vec<Label>,
    /// The bytes that the records and scopes count as, towards the command's limit.
    bytes: usize,
    /// For each answer that has been read, how many outputs came before it.
    answers: Vec<usize>,

    /// Each comes after its parent.
    scopes: Vec<Scope>,
    /// The one that new outputs lie in.
    current: Option<ScopeId>,
    /// This token and those after it were made by the command.
    first_new_token: Option<TokenId>,
    /// Whether a token was concealed before a change, by how many outputs came before that change.
    concealments: BTreeMap<(TokenId, usize), bool>,
    /// The items and effects that have ended and left the store.
    departed: FxHashMap<InstanceId, Arc<Instance>>,
}

struct Recorded {
    depth: u32,
    scope: Option<ScopeId>,
    fact: Fact,
}

enum Fact {
    Event {
        report: EventReport,
        event: EventId,
        fields: Copied,
        ending: Ending,
        /// How many outputs there were when it ended.
        end: u32,
    },
    Roll {
        dice: Word,
        faces: Word,
        total: Word,
        origin: RollOrigin,
    },
    /// One that holds no event or dice, and so has nothing to decode.
    Ready(Happening),
}

/// An event's record on the recorder's heap.
#[derive(Clone, Copy)]
struct Copied {
    record: Word,
    first_label: u32,
}

/// What came of an event that was raised.
#[derive(Clone, Copy)]
enum Ending {
    /// It has not finished, or a question interrupted it.
    Untold,
    /// Its fields stayed as they were raised or amended.
    Unchanged,
    Changed(Copied),
}

/// Where an event began, among a command's outputs and its questions.
#[derive(Clone, Copy)]
pub(crate) struct Opening {
    position: usize,
    questions: usize,
}

/// Why an event's fields are output.
#[derive(Clone, Copy)]
pub(crate) enum EventReport {
    Raised,
    Amended,
    Finished,
    Delegated(ActionId),
}

/// An output with nothing decoded, for a simulator that reads millions of them.
#[non_exhaustive]
pub enum Brief<'a> {
    Raised(EventId),
    Amended,
    Delegated,
    Rolled,
    Other(&'a Happening),
}

/// How far a command's outputs have got.
#[derive(Clone, Copy)]
pub(crate) struct OutputMark {
    pub outputs: usize,
    heap: HeapMark,
    labels: usize,
    bytes: usize,
    scopes: usize,
    concealments: usize,
    questions: usize,
}

impl Recorder {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.records.clear();
        self.heap.release(HeapMark::default());
        self.labels.clear();
        self.bytes = 0;
        self.answers.clear();
        self.scopes.clear();
        self.current = None;
        self.first_new_token = None;
        if !self.concealments.is_empty() || !self.departed.is_empty() {
            self.concealments.clear();
            self.departed.clear();
        }
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.records.len()
    }

    pub fn note_answer(&mut self) {
        self.answers.push(self.records.len());
    }

    /// The position of the first output after the last answer that came before this one. A wait can end only there.
    pub fn resumption(&self, output: usize) -> usize {
        self.answers[..self.answers.partition_point(|&position| position <= output)].last().copied().unwrap_or(0)
    }

    /// The position after the outputs of an event that has ended.
    pub fn end_of(&self, raised: usize) -> usize {
        if let Fact::Event { end, .. } = self.records[raised].fact { end as usize } else { raised }
    }

    pub fn briefs(&self, first: usize) -> impl Iterator<Item = Brief<'_>> {
        self.records[first..].iter().map(|recorded| match &recorded.fact {
            &Fact::Event { report: EventReport::Raised, event, .. } => Brief::Raised(event),
            Fact::Ready(Happening::Raised { event, .. }) => Brief::Raised(*event),
            Fact::Event { report: EventReport::Amended | EventReport::Finished, .. } => Brief::Amended,
            Fact::Event { report: EventReport::Delegated(_), .. } => Brief::Delegated,
            Fact::Roll { .. } => Brief::Rolled,
            Fact::Ready(happening) => Brief::Other(happening),
        })
    }

    /// The outputs from a position on. They have no numbers, causes or words yet.
    pub fn decode(&self, program: &Program, first: usize) -> Vec<Output> {
        let mut outputs: Vec<Output> = Vec::with_capacity(self.records.len() - first);
        for Recorded { depth, scope, fact } in &self.records[first..] {
            let happening = self.happening(program, fact);
            let result = match (fact, &happening) {
                (Fact::Event { ending: Ending::Unchanged, .. }, Happening::Raised { fields, .. }) => {
                    Some(fields.clone())
                }
                (&Fact::Event { ending: Ending::Changed(copy), event, .. }, _) => {
                    Some(self.fields(program, event, copy))
                }
                _ => None,
            };
            if let (Happening::Amended { fields, .. }, Some(scope)) = (&happening, scope)
                && let raised = self.scopes[scope.0 as usize].first_output
                && let Some(Recorded { fact: Fact::Event { ending: Ending::Unchanged, .. }, .. }) =
                    self.records.get(raised)
                && let Some(output) = raised.checked_sub(first).and_then(|index| outputs.get_mut(index))
            {
                output.result = Some(fields.clone());
            }
            outputs.push(Output { depth: *depth, result, ..happening.into() });
        }
        outputs
    }

    fn fields(&self, program: &Program, event: EventId, copy: Copied) -> Value {
        let mut labels = self.labels[copy.first_label as usize..].iter();
        let label = |_| labels.next().map(|label| label.text(program)).unwrap_or_default();
        self.heap.decode_copy(&program.pack, copy.record, &Type::Event(event), label)
    }

    fn happening(&self, program: &Program, fact: &Fact) -> Happening {
        match *fact {
            Fact::Ready(ref happening) => happening.clone(),
            Fact::Roll { dice, faces, total, ref origin } => Happening::Rolled {
                dice: self.heap.dice(dice),
                faces: self.heap.list(faces).to_vec(),
                total,
                by: origin.by,
                purpose: origin.purpose.text(program),
            },
            Fact::Event { report, event, fields, .. } => {
                let fields = self.fields(program, event, fields);
                match report {
                    EventReport::Raised => Happening::Raised { event, fields },
                    EventReport::Amended => Happening::Amended { event, fields },
                    EventReport::Finished => Happening::Finished { event, fields },
                    EventReport::Delegated(action) => Happening::Delegated { action, fields },
                }
            }
        }
    }

    /// Replaces the outputs with some that lie in no event or rule. Players are told only the plain facts among them.
    pub fn retell(&mut self, outputs: Vec<Output>) {
        let departed = take(&mut self.departed);
        self.clear();
        self.departed = departed;
        self.scopes.push(Scope::SECRET);
        let scope = Some(ScopeId(0));
        self.records.extend(outputs.into_iter().map(|it| Recorded {
            depth: it.depth,
            scope,
            fact: Fact::Ready(it.happening),
        }));
    }
}

impl Engine<'_> {
    #[inline(always)]
    pub fn output(&mut self, happening: Happening) -> Outcome {
        self.record(happening.size(), Fact::Ready(happening))
    }

    /// Outputs the fields of an event as they stand.
    #[inline(always)]
    pub fn output_event(&mut self, report: EventReport, event: EventId, record: Word) -> Outcome {
        let (fields, size) = self.copy_event(event, record)?;
        self.record(OUTPUT_BYTES + size, Fact::Event { report, event, fields, ending: Ending::Untold, end: 0 })
    }

    /// The copy comes with the bytes that it will take once it is decoded.
    #[inline(always)]
    fn copy_event(&mut self, event: EventId, record: Word) -> Outcome<(Copied, usize)> {
        let nothing = Copied { record: NONE, first_label: 0 };
        if self.outputs.omits_fields { Ok((nothing, 0)) } else { self.copy_whole_event(event, record) }
    }

    fn copy_whole_event(&mut self, event: EventId, record: Word) -> Outcome<(Copied, usize)> {
        let Recorder { heap: copies, labels, .. } = &mut *self.outputs;
        let first_label = labels.len() as u32;
        let (heap, fuel) = self.vm.heap_and_fuel();
        let mut walk = Walk::new(self.pack, heap, fuel, |id| labels.push(self.store.lazy_label(id)));
        let record = walk.copy(record, &Type::Event(event), copies)?;
        Ok((Copied { record, first_label }, walk.size()))
    }

    #[inline]
    pub fn output_opening(&mut self, event: EventId, record: Word) -> Outcome<Opening> {
        let opening = Opening { position: self.outputs.count(), questions: self.journal.questions_put() };
        self.output_event(EventReport::Raised, event, record).map(|()| opening)
    }

    /// Notes what came of an event. `has_changed` is whether its fields differ from those last output.
    ///
    /// After a question the host may have the opening already, so any news needs an output of its own.
    #[inline]
    pub fn output_ending(&mut self, opening: Opening, event: EventId, record: Word, has_changed: bool) -> Outcome {
        let count = self.outputs.count() as u32;
        let result = if self.journal.questions_put() != opening.questions {
            if !self.is_cancelled(record) && (has_changed || needs_result(self.program, event)) {
                self.output_event(EventReport::Finished, event, record)?;
                // It stands beside the opening, and not inside it.
                self.outputs.records[count as usize].depth -= 1;
            }
            Ending::Untold
        } else if has_changed {
            let (fields, size) = self.copy_event(event, record)?;
            self.vm.reserve(size)?;
            self.outputs.bytes += size;
            Ending::Changed(fields)
        } else {
            Ending::Unchanged
        };
        if let Some(Recorded { fact: Fact::Event { ending, end, .. }, .. }) =
            self.outputs.records.get_mut(opening.position)
        {
            (*ending, *end) = (result, count);
        }
        Ok(())
    }

    pub fn output_roll(
        &mut self,
        terms: &[DiceTerm],
        flat: Word,
        faces: &[Word],
        total: Word,
        origin: RollOrigin,
    ) -> Outcome {
        let stated = if let RollPurpose::Stated(text) = &origin.purpose { text.size() } else { 0 };
        let size = OUTPUT_BYTES + size_of_val(faces) + stated;
        let dice = self.outputs.heap.add_dice(terms, flat)?;
        let faces = self.outputs.heap.add_list(faces.iter().copied())?;
        self.record(size, Fact::Roll { dice, faces, total, origin })
    }

    /// `size` is what it will take once it is decoded.
    #[inline(always)]
    fn record(&mut self, size: usize, fact: Fact) -> Outcome {
        self.vm.reserve(size)?;
        self.outputs.bytes += size;
        self.outputs.records.push(Recorded { depth: self.events.depth(), scope: self.outputs.current, fact });
        Ok(())
    }

    pub fn mark_outputs(&self) -> OutputMark {
        let Recorder { records, heap, labels, bytes, scopes, concealments, .. } = &*self.outputs;
        OutputMark {
            outputs: records.len(),
            heap: heap.mark(),
            labels: labels.len(),
            bytes: *bytes,
            scopes: scopes.len(),
            concealments: concealments.len(),
            questions: self.journal.questions_put(),
        }
    }

    /// Whether the outputs since a mark can be dropped. They cannot if a question was put, as the host may have seen
    /// them, or if a change of concealment refers to their positions.
    pub fn can_forget_outputs(&self, mark: OutputMark) -> bool {
        self.journal.questions_put() == mark.questions && self.outputs.concealments.len() == mark.concealments
    }

    /// Drops the outputs since a mark. No scope that was opened since may still be in use.
    pub fn forget_outputs(&mut self, mark: OutputMark) {
        let outputs = &mut *self.outputs;
        outputs.records.truncate(mark.outputs);
        outputs.answers.truncate(outputs.answers.partition_point(|&position| position <= mark.outputs));
        outputs.heap.release(mark.heap);
        outputs.labels.truncate(mark.labels);
        outputs.scopes.truncate(mark.scopes);
        self.vm.unreserve(replace(&mut outputs.bytes, mark.bytes) - mark.bytes);
    }
}
