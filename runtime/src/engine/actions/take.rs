//! Takes an action: asks for the missing arguments, checks the gates again, and performs it.

use turnwright_pack::{ActionId, Type, Word, action_field, option_type};

use super::attempt::Attempt;
use super::request::Decision;
use super::{Act, action_fields, parameter_value};
use crate::data::{Denial, DenialKind, FaultKind, Outcome, Sender, Stop, Text, TokenId, Value, phrase, phrases};
use crate::engine::Engine;
use crate::engine::events::Raised;
use crate::engine::outputs::{Happening, ScopeKind};
use crate::engine::prompts::{Question, QuestionKind};
use crate::engine::reader::Reader;
use crate::engine::secrets::Viewer;

impl<'p> Engine<'p> {
    /// Takes an action for a host. Gives its event, unless a GM's edit has made it impossible.
    pub fn act(&mut self, act: &Act, sender: &Sender) -> Outcome<Option<Raised>> {
        let denied = |denial| Stop::from(FaultKind::Denied(Box::new(denial)));
        let attempt = self.as_known_to(sender.player(), |reader| reader.requested(act, sender))?.map_err(denied)?;
        let action = attempt.action;
        match self.take(attempt, sender, act.force)? {
            Ok(record) => Ok(Some(Raised { event: self.pack.actions[action].event, record })),
            // Refusing the command would take the GM's edit back with it.
            Err(denial) if self.journal.is_edited() => {
                self.output(Happening::Denied { actor: act.actor, action, denial: Box::new(denial) }).map(|()| None)
            }
            Err(denial) => Err(denied(denial)),
        }
    }

    /// Takes an action for the rules, and gives its event unless it was refused or cancelled.
    pub fn take_action(&mut self, action: ActionId, fields: &[Word]) -> Outcome<Option<Word>> {
        let taken = match self.reader().choose_attempt(action, fields, &Sender::Gm, false)? {
            Ok(attempt) => self.take(attempt, &Sender::Gm, false)?,
            Err(denial) => Err(denial),
        };
        match taken {
            Ok(record) => Ok((!self.is_cancelled(record)).then_some(record)),
            // A test that goes on after a refusal would fail later, and less clearly.
            Err(denial) if self.is_testing() && self.events.in_progress().len() == 0 => {
                let label = &self.pack.action_name(action).label;
                Err(FaultKind::Expectation(format!("{label} was refused: {}", self.store.render_text(&denial.reason)))
                    .into())
            }
            Err(denial) => {
                let actor = TokenId::from_word(fields[action_field::SOURCE as usize]);
                let denied = Happening::Denied { actor, action, denial: Box::new(denial.clone()) };
                self.output_denial(actor, &denial, |reader| reader.refusal(action, fields), denied).map(|()| None)
            }
        }
    }

    /// Puts an action to its actor's player, if it can be taken, and takes it if they accept.
    pub fn offer_action(&mut self, action: ActionId, fields: &[Word], text: Option<Text>) -> Outcome<Option<Word>> {
        let mut reader = self.reader();
        let Ok(attempt) = reader.choose_attempt(action, fields, &Sender::Gm, false)? else { return Ok(None) };
        let Some(original) = reader.actor_rules(&attempt)?.original() else { return Ok(None) };
        let text = text.map_or_else(|| reader.plain_offer(action, fields), Ok)?;
        if self.would_give_away(attempt.actor, &text) {
            return Ok(None);
        }
        match self.ask(vec![Question { to: attempt.actor, text, kind: QuestionKind::Offer(original) }])?[..] {
            [Value::Bool(true)] => self.take_action(action, fields),
            _ => Ok(None),
        }
    }

    /// The output is for the GM alone, unless the actor's player would come to the same denial by `work_out`.
    fn output_denial(
        &mut self,
        actor: Option<TokenId>,
        denial: &Denial,
        work_out: impl FnOnce(&mut Reader<'p, '_>) -> Outcome<Option<Denial>>,
        happening: Happening,
    ) -> Outcome {
        let player = self.store.player_of(actor);
        if player.is_some() && self.as_known_to(player.as_ref(), work_out).is_ok_and(|it| it.as_ref() == Some(denial)) {
            self.output(happening)
        } else {
            self.within_scope(ScopeKind::Secret(None), |engine| engine.output(happening))
        }
    }

    /// The attempt has passed its gates as the sender knows the world, unless it is forced.
    fn take(&mut self, attempt: Attempt, sender: &Sender, force: bool) -> Outcome<Result<Word, Denial>> {
        let hidden = sender.player().map(|player| self.hidden_from(player)).unwrap_or_default();
        let mut attempt = self.without_tokens(&hidden, |reader| reader.with_defaults(&attempt))?;
        let mut is_checked = *sender == Sender::Gm && !force;
        while let Some(&field) = attempt.unbound.first() {
            // Each option was checked as it was listed, but not each list of them, and for a player only as they know it.
            let fields = action_fields(self.pack, attempt.action);
            let is_list = |&field: &u32| fields[field as usize].ty.present().element().is_some();
            is_checked &= self.store.player_of(attempt.actor).is_none();
            is_checked &= !attempt.unbound.iter().any(is_list);
            let outer = self.events.preparing.replace((attempt.action, attempt.actor));
            let asked = self.ask_for_argument(&attempt, sender, force);
            self.events.preparing = outer;
            is_checked &= !self.journal.is_edited();
            attempt = match asked? {
                Some(Ok(attempt)) => self.without_tokens(&hidden, |reader| reader.with_defaults(&attempt))?,
                Some(Err(denial)) => return Ok(Err(denial)),
                None => return Ok(Err(self.lacking(&attempt, phrases::MISSING, field))),
            };
        }
        // The GM may have changed things while the player chose.
        if let Some(denial) = self.denial_if_removed(&attempt)? {
            return Ok(Err(denial));
        }
        match if is_checked { None } else { self.denial_for(&attempt, sender)? } {
            Some(denial) if force => {
                let Attempt { actor, action, .. } = attempt;
                let forced = Happening::Forced { actor, action, denial: Box::new(denial.clone()) };
                self.output_denial(actor, &denial, |reader| reader.denial(&attempt), forced)?;
            }
            Some(denial) => return Ok(Err(denial)),
            None => {}
        }
        self.perform(&attempt).map(|()| Ok(attempt.record))
    }

    fn lacking(&self, attempt: &Attempt, template: &str, field: u32) -> Denial {
        DenialKind::Refused.because(template, [("parameter", parameter_value(self.pack, attempt.action, field))])
    }

    /// Why the sender cannot take the action. Tokens hidden from a player are ignored. A secret may still stop them,
    /// but is not given as the reason.
    fn denial_for(&mut self, attempt: &Attempt, sender: &Sender) -> Outcome<Option<Denial>> {
        let Some(player) = sender.player() else { return self.reader().denial(attempt) };
        if self.without_tokens(&self.hidden_from(player), |reader| reader.denial(attempt))?.is_none() {
            return Ok(None);
        }
        let known = self.as_known_to(Some(player), |reader| reader.denial(attempt))?;
        Ok(known.or_else(|| Some(DenialKind::Refused.because(phrases::UNAVAILABLE, []))))
    }

    /// Whose player chooses the arguments. The GM does if the action already concerns a token hidden from them.
    fn chooser(&mut self, attempt: &Attempt) -> Outcome<Option<TokenId>> {
        let Some(player) = self.store.player_of(attempt.actor) else { return Ok(attempt.actor) };
        let event = Type::Event(self.pack.actions[attempt.action].event);
        let given = self.reader().decode(attempt.record, &event)?.tokens();
        let sees_all = given.into_iter().all(|token| Viewer::new(self.store, &player).sees(token));
        Ok(self.safe_addressee(attempt.actor.filter(|_| sees_all), &Text::default()))
    }

    /// Works something out for a token's player to choose from, as they know the world.
    fn for_chooser<T>(
        &mut self,
        chooser: Option<TokenId>,
        work_out: impl Fn(&mut Reader<'p, '_>) -> Outcome<Option<T>>,
    ) -> Outcome<Option<T>> {
        let Some(player) = self.store.player_of(chooser) else { return work_out(&mut self.reader()) };
        // Options that are themselves private, such as a foe's items, are shown once the action is under way.
        match self.as_known_to(Some(&player), &work_out) {
            Ok(Some(known)) => Ok(Some(known)),
            _ => self.without_tokens(&self.hidden_from(&player), work_out),
        }
    }

    /// Has the next argument chosen. None if no argument that is left has options.
    fn ask_for_argument(&mut self, attempt: &Attempt, sender: &Sender, force: bool) -> Outcome<Option<Decision>> {
        let chooser = self.chooser(attempt)?;
        let Some((field, _)) = self.for_chooser(chooser, |reader| reader.next_choice(attempt))? else {
            return Ok(None);
        };
        let text = phrase(phrases::CHOOSE, [("parameter", parameter_value(self.pack, attempt.action, field))]);
        let ty = option_type(&action_fields(self.pack, attempt.action)[field as usize].ty);
        let work_out = |reader: &mut Reader<'p, '_>| match reader.options(attempt, field)? {
            Some(options) if !force => reader.viable(attempt, field, options).map(Some),
            options => Ok(options),
        };
        let list = |engine: &mut Self| {
            let is_whole = engine.denial_if_removed(attempt)?.is_none();
            let options = if is_whole { engine.for_chooser(chooser, work_out)? } else { None };
            options.filter(|options| !options.words.is_empty()).ok_or(Stop::NoChoice(None))
        };
        Ok(Some(match self.pick(chooser, text, ty, list) {
            Err(Stop::NoChoice(None)) => {
                let denial = self
                    .denial_if_removed(attempt)?
                    .map_or_else(|| self.denial_for(attempt, sender), |it| Ok(Some(it)))?;
                Err(denial.filter(|_| !force).unwrap_or_else(|| self.lacking(attempt, phrases::NO_OPTIONS, field)))
            }
            word => Ok(attempt.with(self.pack, &mut self.vm.heap, field, word?)?),
        }))
    }

    /// Why it cannot go on, if an edit has taken away its actor, what offers it, or one of its arguments.
    fn denial_if_removed(&mut self, attempt: &Attempt) -> Outcome<Option<Denial>> {
        let fields = if self.journal.has_taken_anything() { action_fields(self.pack, attempt.action) } else { &[] };
        for (declared, field) in fields.iter().zip(0..) {
            let word = self.vm.heap.field(attempt.record, field);
            if self.journal.has_taken(word, &declared.ty) {
                let value = self.reader().decode(word, &declared.ty)?;
                return Ok(Some(DenialKind::Refused.because(phrases::GONE, [("value", value)])));
            }
        }
        Ok(None)
    }
}
