//! The game as one player may see it: with no trace of the tokens that the GM has concealed.
//!
//! Whatever refers to such a token is withheld, unless the reference can be blanked. References
//! are found through serde, so a new kind of output is safe without being listed here.

use std::sync::Arc;

use serde::Serialize;

use super::{Event, Happening, Output, Prompt, Question, QuestionKind, Refusal, Sender, Turns, World};
use crate::pack::{ColumnId, EventId, Phase, Type, builtin};
use crate::sorting::OrderBy;
use crate::wire::mentions;
use crate::{Breakdown, Fault, FaultKind, Reaction, Skip, Text, Timeline, TokenId, Value};

const UNNAMED: &str = "someone";

impl World {
    /// Whether a token is concealed from a reader. The GM sees all, and players see their own.
    pub fn hides(&self, token: TokenId, reader: &Sender) -> bool {
        let Sender::Player(player) = reader else { return false };
        self.state.knows(token)
            && self.state.get(token, builtin::CONCEALED) != 0
            && self.state.token(token).owner.as_ref() != Some(player)
    }

    fn hidden_in(&self, value: &impl Serialize, reader: &Sender) -> Option<TokenId> {
        let mentioned = if *reader == Sender::Gm { Vec::new() } else { mentions(value) };
        mentioned.into_iter().find(|&token| self.hides(token, reader))
    }

    /// Refuses whatever names a concealed token, just as if there were no such token.
    pub(crate) fn check_seen(&self, value: &impl Serialize, reader: &Sender) -> Result<(), Refusal> {
        let refuse = |token: TokenId| Err(Refusal::Invalid(format!("there is no token {}", token.0)));
        self.hidden_in(value, reader).map_or(Ok(()), refuse)
    }

    pub fn tokens_for(&self, reader: &Sender) -> Vec<TokenId> {
        self.tokens().filter(|&token| !self.hides(token, reader)).collect()
    }

    /// As [`outputs`](World::outputs). Of what lies inside one that is withheld, a player is given
    /// only what touches a token that they can see.
    pub fn outputs_for(&self, reader: &Sender) -> Vec<Output> {
        if *reader == Sender::Gm {
            return self.outputs().to_vec();
        }
        let (mut shown, mut withheld_at) = (Vec::new(), None);
        // Those already delivered still decide what the rest lie inside.
        for (index, output) in self.run.outputs.iter().enumerate() {
            withheld_at = withheld_at.filter(|&depth| output.depth > depth);
            let (mentioned, mut happening) = (mentions(&output.happening), output.happening.clone());
            self.mask_happening(&mut happening, reader);
            let is_public = mentioned.is_empty() && withheld_at.is_none();
            let is_theirs = match &happening {
                Happening::Problem { to, .. } => to.as_ref() == Some(reader),
                Happening::Skipped(_) if withheld_at.is_some() => false,
                _ => is_public || mentioned.iter().any(|&token| !self.hides(token, reader)),
            };
            if !is_theirs || self.hidden_in(&happening, reader).is_some() {
                withheld_at.get_or_insert(output.depth);
            } else if index >= self.fresh {
                shown.push(Output { happening, ..*output });
            }
        }
        shown
    }

    /// The open prompts that a reader may answer.
    pub fn prompts_for(&self, reader: &Sender) -> Vec<Prompt> {
        let mut prompts: Vec<_> = self.prompts().filter(|prompt| prompt.is_for(reader)).cloned().collect();
        prompts.iter_mut().for_each(|prompt| self.mask_question(&mut prompt.question, reader));
        prompts
    }

    pub fn timeline_for(&mut self, reader: &Sender) -> Result<Timeline, Refusal> {
        let mut timeline = self.timeline()?;
        for effect in &mut timeline.effects {
            if effect.source.take_if(|source| self.hides(*source, reader)).is_some() {
                effect.starter = Sender::Gm;
            }
            effect.until.retain(|until| self.hidden_in(until, reader).is_none());
        }
        timeline.effects.retain(|effect| self.hidden_in(effect, reader).is_none());
        Ok(timeline)
    }

    pub fn turns_for(&self, reader: &Sender) -> Option<Turns> {
        let mut turns = self.turns()?;
        turns.acting.take_if(|acting| self.hides(*acting, reader));
        turns.seats.retain(|seat| !self.hides(seat.token, reader));
        Some(turns)
    }

    pub fn breakdown_for(
        &mut self,
        reader: &Sender,
        token: TokenId,
        column: ColumnId,
        against: Option<TokenId>,
    ) -> Result<Breakdown, Refusal> {
        self.check_seen(&(token, against), reader)?;
        let mut breakdown = self.breakdown(token, column, against)?;
        self.mask_breakdown(&mut breakdown, reader);
        Ok(breakdown)
    }

    /// As [`event`](World::event), for a reader who may name only the tokens that they can see.
    pub fn event_for(&mut self, reader: &Sender, id: EventId, fields: &[(Arc<str>, Value)]) -> Result<Event, Refusal> {
        let event = self.event(id, fields)?;
        let mut machine = self.machine();
        let record = machine.event_record(id, fields)?;
        let typed = machine.decode(record, &Type::Event(id))?;
        self.check_seen(&typed, reader).map(|()| event)
    }

    pub fn explain_for(
        &mut self,
        reader: &Sender,
        event: &Event,
        phase: Phase,
    ) -> Result<Vec<Result<Reaction, Skip>>, Refusal> {
        let mut verdicts = self.explain(event, phase)?;
        verdicts.iter_mut().filter_map(|it| it.as_mut().err()).for_each(|skip| self.mask_skip(skip, reader));
        verdicts.retain(|verdict| self.hidden_in(verdict, reader).is_none());
        Ok(verdicts)
    }

    pub(crate) fn render_text_for(&self, text: &Text, reader: &Sender) -> String {
        let mut text = text.clone();
        self.mask_text(&mut text, reader);
        self.render_text(&text)
    }

    fn mask_happening(&self, happening: &mut Happening, reader: &Sender) {
        match happening {
            Happening::Said(text) | Happening::Cancelled { reason: Some(text), .. } => self.mask_text(text, reader),
            Happening::Skipped(skip) => self.mask_skip(skip, reader),
            Happening::Answered { question, .. } => self.mask_question(question, reader),
            Happening::Denied { denial, .. } | Happening::Forced { denial, .. } => {
                self.mask_text(&mut denial.reason, reader)
            }
            Happening::Shown(breakdown) => self.mask_breakdown(breakdown, reader),
            Happening::Problem { fault, .. } => self.mask_fault(fault, reader),
            _ => {}
        }
    }

    pub(super) fn mask_text(&self, text: &mut Text, reader: &Sender) {
        if *reader != Sender::Gm {
            Arc::make_mut(&mut text.values).iter_mut().for_each(|(_, value)| self.mask(value, reader));
        }
    }

    fn mask(&self, value: &mut Value, reader: &Sender) {
        match value {
            Value::Text(text) => self.mask_text(text, reader),
            Value::List(values) => values.iter_mut().for_each(|value| self.mask(value, reader)),
            Value::Record(fields) => fields.iter_mut().for_each(|(_, value)| self.mask(value, reader)),
            _ if self.hidden_in(value, reader).is_some() => {
                *value = self.unnamed(&self.render(value), reader)[..].into()
            }
            _ => {}
        }
    }

    fn mask_question(&self, question: &mut Question, reader: &Sender) {
        self.mask_text(&mut question.text, reader);
        if let QuestionKind::Choose { options, .. } = &mut question.kind {
            options.iter_mut().for_each(|option| self.mask(option, reader));
        }
    }

    fn mask_skip(&self, skip: &mut Skip, reader: &Sender) {
        skip.detail.iter_mut().for_each(|detail| self.mask_text(detail, reader));
        skip.fault.iter_mut().for_each(|fault| self.mask_fault(fault, reader));
    }

    fn mask_breakdown(&self, breakdown: &mut Breakdown, reader: &Sender) {
        for contribution in &mut breakdown.contributions {
            contribution.source.take_if(|source| self.hides(*source, reader));
        }
    }

    fn mask_fault(&self, fault: &mut Fault, reader: &Sender) {
        if *reader != Sender::Gm {
            fault.causes.clear();
        }
        if let FaultKind::Invalid(message) | FaultKind::Expectation(message) = &mut fault.kind {
            *message = self.unnamed(message, reader);
        }
    }

    #[cold]
    pub(crate) fn mask_refusal(&self, mut refusal: Refusal, reader: &Sender) -> Refusal {
        match &mut refusal {
            Refusal::Invalid(message) => *message = self.unnamed(message, reader),
            Refusal::Denied(denial) => self.mask_text(&mut denial.reason, reader),
            Refusal::Fault(fault) => self.mask_fault(fault, reader),
            _ => {}
        }
        refusal
    }

    /// Words that already have names in them, less those of the concealed tokens.
    fn unnamed(&self, words: &str, reader: &Sender) -> String {
        let hidden = self.state.columns().tokens().iter().copied().filter(|&token| self.hides(token, reader));
        let mut names: Vec<_> = hidden.map(|token| self.name(token)).filter(|name| !name.is_empty()).collect();
        names.order_by(|name| std::cmp::Reverse(name.len()));
        names.iter().fold(words.to_owned(), |words, name| words.replace(&**name, UNNAMED))
    }
}
