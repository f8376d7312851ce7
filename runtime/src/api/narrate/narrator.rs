//! Gives each output of a command its level, its words and its place in the telling.
//!
//! It is handed one reader's version of the outputs, and judges by nothing else.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use turnwright_pack::{ColumnId, ColumnKind, EventId, Holder, Level, Sort, builtin};

use crate::api::world::World;
use crate::data::{InstanceId, Text, TokenId, Value};
use crate::engine::outputs::{Happening, Output, PackWords, Stage, needs_result};
use crate::engine::prompts::QuestionKind;
use crate::program::Reaction;

/// An output that has no number yet.
pub(in crate::api) struct Narrated {
    /// Where it was recorded.
    pub position: usize,
    /// Likewise for its cause.
    pub cause: Option<usize>,
    pub output: Output,
}

/// Takes the last command's outputs, with none for each that the reader is not told. Gives them in the order of telling.
pub(in crate::api) fn narrate(world: &World, outputs: Vec<Option<Output>>) -> Vec<Narrated> {
    let opens = |position: usize| {
        matches!(&outputs[position], Some(Output { happening: Happening::Raised { .. } | Happening::Fired(_), .. }))
    };
    let causes = world.game.outputs.causes(opens);
    let mut narrator = Narrator {
        world,
        pack_words: PackWords::new(world.store()),
        outputs: &outputs,
        told: outputs
            .iter()
            .map(|it| it.as_ref().map_or((Level::Trace, None), |it| (it.level, it.text.clone())))
            .collect(),
        causes,
        named: FxHashSet::default(),
        echoed: FxHashSet::default(),
        quiet: FxHashMap::default(),
    };
    narrator.find_echoes();
    for position in 0..narrator.outputs.len() {
        // Of the outputs that the host has had already, only events bear on how the new ones are told.
        if position < world.delivery.first_new && narrator.event_at(position).is_none() {
            continue;
        }
        narrator.told[position] =
            narrator.tell(position).map_or((Level::Trace, None), |(level, text)| (level, Some(text)));
    }
    narrator.raise_firings();
    let places = Vec::from_iter((0..outputs.len()).map(|position| narrator.place(position)));
    let Narrator { told, causes, .. } = narrator;
    let narrated = outputs.into_iter().zip(told).zip(causes).enumerate();
    let mut narrated = Vec::from_iter(narrated.filter_map(|(position, ((output, (level, text)), cause))| {
        Some(Narrated { position, cause, output: Output { level, text, ..output? } })
    }));
    narrated.sort_by_key(|it| places[it.position]);
    narrated
}

/// Outputs go by the positions at which they were recorded.
struct Narrator<'w> {
    world: &'w World,
    pack_words: PackWords<'w>,
    outputs: &'w [Option<Output>],
    /// The level and the words of each.
    told: Vec<(Level, Option<Text>)>,
    causes: Vec<Option<usize>>,
    /// The labels that the story has had for each token, under each outermost cause.
    named: FxHashSet<(usize, TokenId, Arc<str>)>,
    /// The starts and ends of effects that bring a condition of the same name, which tells them.
    echoed: FxHashSet<usize>,
    /// The effects whose start was not part of the story, each with its outermost cause.
    quiet: FxHashMap<InstanceId, usize>,
}

impl Narrator<'_> {
    fn event_at(&self, position: usize) -> Option<(EventId, &Value)> {
        match &self.outputs[position].as_ref()?.happening {
            Happening::Raised { event, fields } => Some((*event, fields)),
            _ => None,
        }
    }

    /// Nearest first.
    fn causes_of(&self, position: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.causes[position], |&cause| self.causes[cause])
    }

    /// Whether no answer comes between two outputs. Only then may the later decide how the earlier is told, or that
    /// would depend on whether the command had waited.
    fn is_unbroken(&self, earlier: usize, later: usize) -> bool {
        self.world.game.outputs.resumption(later) <= earlier
    }

    /// The opening of the event that an output is about.
    fn opening_of(&self, position: usize, event: EventId) -> Option<usize> {
        self.causes_of(position).find(|&it| self.event_at(it).is_some_and(|(it, _)| it == event))
    }

    fn find_echoes(&mut self) {
        for position in 0..self.outputs.len() {
            let Some((builtin::CONDITION_GAINED | builtin::CONDITION_LOST, condition)) = self.event_at(position) else {
                continue;
            };
            let is_namesake = |&cause: &usize| {
                matches!(self.event_at(cause), Some((builtin::EFFECT_START | builtin::EFFECT_END, effect))
                    if subject(effect, "effect") == subject(condition, "condition"))
            };
            let effect = self.causes_of(position).find(is_namesake).filter(|&it| self.is_unbroken(it, position));
            self.echoed.extend(effect);
        }
    }

    fn tell(&mut self, position: usize) -> Option<(Level, Text)> {
        let outputs = self.outputs;
        let Output { happening, result, .. } = outputs[position].as_ref()?;
        match happening {
            // A pool's change has been told already, when it was written.
            Happening::Raised { event: builtin::STAT_CHANGE, fields } if self.world.is_pool_change(fields) => None,
            &Happening::Changed { token, column, from, to } => {
                let level = self.level_of(position, happening);
                let fields = self.world.as_stat_change(token, column, from, to);
                self.tell_event(builtin::STAT_CHANGE, &fields, Stage::Finished, level)
            }
            Happening::Raised { event, fields } => {
                let stage = match result.as_ref().and_then(|result| result.field("cancelled")) {
                    None => Stage::Begun,
                    Some(Value::Bool(true)) => Stage::Cancelled,
                    Some(_) => Stage::Finished,
                };
                let fields = result.as_ref().unwrap_or(fields);
                let level = self.level_of_event(position, *event, fields, stage);
                self.tell_event(*event, fields, stage, level)
            }
            Happening::Finished { event, fields } => {
                let level = if *event == builtin::MOVE { Level::Story } else { Level::Detail };
                let (level, text) = self.tell_event(*event, fields, Stage::Finished, level)?;
                let opening = self.opening_of(position, *event).map(|opening| &self.told[opening]);
                let is_repeat = opening.is_some_and(|it| it.0 <= level && it.1.as_ref() == Some(&text));
                (!is_repeat).then_some((level, text))
            }
            Happening::Amended { event, fields } => {
                let (_, raised) = self.event_at(self.opening_of(position, *event)?)?;
                Some((Level::Detail, self.world.amendment_sentence(*event, raised, fields)?))
            }
            other => Some((self.level_of(position, other), self.world.sentence(other)?)),
        }
    }

    /// In the pack's words if it has any that fit, and otherwise in the default sentence, at `level`.
    fn tell_event(&mut self, event: EventId, fields: &Value, stage: Stage, level: Level) -> Option<(Level, Text)> {
        let awaits_result = stage != Stage::Finished
            && !builtin::is_engine_event(event)
            && needs_result(self.world.rules().program(), event);
        let level = if awaits_result { level.max(Level::Detail) } else { level };
        match self.pack_words.tell(event, fields, stage).unwrap_or((level, None)) {
            (level, Some(words)) => Some((level, words)),
            (Level::Trace, None) => Some((Level::Trace, self.world.trace_event(event, fields)?[..].into())),
            (level, None) => Some((level, self.world.event_sentence(event, fields, stage)?)),
        }
    }

    /// The level of an event that the pack says nothing of.
    fn level_of_event(&mut self, position: usize, event: EventId, fields: &Value, stage: Stage) -> Level {
        let root = self.causes_of(position).last().unwrap_or(position);
        let is_story = match event {
            builtin::STEP | builtin::STAT_CHANGE | builtin::TURN_END | builtin::ROUND_END => return Level::Trace,
            builtin::AREA_ENTER | builtin::AREA_LEAVE | builtin::COMBAT_START => false,
            _ if builtin::is_engine_event(event) && stage == Stage::Cancelled => false,
            builtin::EFFECT_START | builtin::EFFECT_END => self.is_effect_news(position, root, event, fields),
            // The conditions that come with another go without saying.
            builtin::CONDITION_GAINED | builtin::CONDITION_LOST => {
                let effect =
                    self.causes_of(position).find(|it| self.echoed.contains(it)).and_then(|it| self.event_at(it));
                effect.is_none_or(|(_, effect)| {
                    effect.field("source") != fields.field("source")
                        || subject(effect, "effect") == subject(fields, "condition")
                })
            }
            _ => {
                self.named.extend(subject(fields, "action").map(|(actor, label)| (root, actor, label)));
                true
            }
        };
        if is_story { Level::Story } else { Level::Detail }
    }

    /// An effect is told once for all its parts, and not at all when the action of the same name has told it.
    fn is_effect_news(&mut self, position: usize, root: usize, event: EventId, fields: &Value) -> bool {
        let (Some((bearer, label)), Some(&Value::Instance { id, .. })) =
            (subject(fields, "effect"), fields.field("effect"))
        else {
            return false;
        };
        let is_same_kind =
            |(outer, fields): (EventId, &Value)| outer == event && fields.field("source") == Some(&bearer.into());
        let is_part = self.causes[position].and_then(|cause| self.event_at(cause)).is_some_and(is_same_kind);
        let is_told = is_part || self.echoed.contains(&position);
        if event == builtin::EFFECT_END {
            let is_child =
                matches!(fields.field("reason"), Some(Value::Name { name, .. }) if &**name == "parent_ended");
            return !is_told && !is_child && self.quiet.get(&id) != Some(&root);
        }
        let is_news = !is_told && self.named.insert((root, bearer, label));
        if !is_news {
            self.quiet.insert(id, root);
        }
        is_news
    }

    fn level_of(&self, position: usize, happening: &Happening) -> Level {
        let is_story = match happening {
            Happening::Skipped(_) => return Level::Trace,
            Happening::Changed { column, .. } if *column == self.world.rules().pack().travelled() => {
                return Level::Trace;
            }
            Happening::Changed { column, .. } => !self.refills_with_turns(*column) && !self.has_pack_words(position),
            Happening::Rolled { .. } => !self.has_pack_words(position),
            Happening::Fired(reaction) => self.is_offer(*reaction),
            Happening::Answered { question, answer } => match question.kind {
                // The firing tells that it was accepted, and the roll what came up.
                QuestionKind::Offer(_) => *answer != Value::Bool(true),
                QuestionKind::Roll(_) => false,
                _ => true,
            },
            Happening::Cancelled { event, reason } => {
                reason.is_some() || self.opening_of(position, *event).is_none_or(|it| self.told[it].0 == Level::Story)
            }
            Happening::Delegated { .. } => false,
            _ => true,
        };
        if is_story { Level::Story } else { Level::Detail }
    }

    /// Whether an output lies in an event or an action that the pack narrates, and so is only its detail.
    fn has_pack_words(&self, position: usize) -> bool {
        let mut events = self.causes_of(position).filter_map(|it| Some(self.event_at(it)?.0));
        events.any(|event| {
            !builtin::is_engine_event(event) && self.world.rules().program().narrations_of(event).next().is_some()
        })
    }

    fn refills_with_turns(&self, column: ColumnId) -> bool {
        let ColumnKind::Pool { refills, .. } = &self.world.rules().pack().columns[column].kind else { return false };
        refills.iter().any(|event| (builtin::ROUND_START..=builtin::TURN_END).contains(event))
    }

    /// A rule with a label joins the story if something in the story came of it.
    fn raise_firings(&mut self) {
        let mut has_story = vec![false; self.outputs.len()];
        for position in (0..self.outputs.len()).rev() {
            let (Some(output), (level, _)) = (&self.outputs[position], &mut self.told[position]) else { continue };
            if has_story[position] && matches!(output.happening, Happening::Fired(it) if is_labelled(self.world, it)) {
                *level = Level::Story;
            }
            let is_story = has_story[position] || *level == Level::Story;
            if let Some(cause) = self.causes[position].filter(|&it| self.is_unbroken(it, position)) {
                has_story[cause] |= is_story;
            }
        }
    }

    /// What came of an interrupted event is told after its last answer, and the roll or the offer that this settled. So it
    /// comes ahead of all that followed from it.
    fn place(&self, position: usize) -> (usize, usize) {
        match (&self.outputs[position], self.causes[position]) {
            (Some(Output { happening: Happening::Finished { .. }, .. }), Some(opening)) => {
                let resumed = self.world.game.outputs.resumption(position).max(opening + 1);
                // It never goes ahead of what the host has had already.
                let first_new = Some(self.world.delivery.first_new).filter(|&it| it <= position);
                let is_next = |&it: &usize| {
                    let happening = self.outputs[it].as_ref().map(|output| &output.happening);
                    !matches!(happening, None | Some(Happening::Answered { .. } | Happening::Rolled { .. }))
                        && !self.is_in_offer(it, opening)
                };
                ((resumed.max(first_new.unwrap_or(0))..position).find(is_next).unwrap_or(position), opening)
            }
            _ => (position, usize::MAX),
        }
    }

    /// Whether an output is, or lies in, the firing of an offer that was made during an event.
    fn is_in_offer(&self, position: usize, opening: usize) -> bool {
        let chain = std::iter::once(position).chain(self.causes_of(position)).take_while(|&it| it > opening);
        let mut happenings = chain.filter_map(|it| Some(&self.outputs[it].as_ref()?.happening));
        happenings.any(|happening| matches!(happening, Happening::Fired(reaction) if self.is_offer(*reaction)))
    }

    fn is_offer(&self, reaction: Reaction) -> bool {
        self.world.rules().pack().activations[reaction.activation].can_be_offered()
    }
}

/// An event's source, and the label of one of its fields.
fn subject(fields: &Value, name: &str) -> Option<(TokenId, Arc<str>)> {
    match (fields.field("source")?, fields.field(name)?) {
        (Value::Token(token), Value::Instance { label, .. } | Value::Name { label, .. }) => {
            Some((*token, label.clone()))
        }
        _ => None,
    }
}

/// Whether players know a rule by a label: its own, its item's or its effect's. A condition's rules go without saying.
fn is_labelled(world: &World, reaction: Reaction) -> bool {
    let pack = world.rules().pack();
    let activation = &pack.activations[reaction.activation];
    let has_label = match activation.holder {
        Holder::Class(class) => pack.classes[class].sort != Sort::Condition,
        Holder::General | Holder::Scene => !activation.name.contains('#'),
    };
    has_label && !activation.name.split(['.', ':']).any(|name| *name == *activation.label)
}
