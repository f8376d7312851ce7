//! A player's effect reaches a token that is not theirs only once its owner or the GM has said yes.

use std::sync::Arc;

use turnwright_pack::Operation;

use super::viewer::Viewer;
use crate::data::{HostModifier, InstanceId, Outcome, Player, TokenId, Value, phrase, phrases};
use crate::engine::Engine;
use crate::engine::effects::{EffectPatch, Made, NewEffect};
use crate::engine::prompts::{Question, QuestionKind};
use crate::engine::reader::Reader;

impl Engine<'_> {
    /// Whether the player may go on to start the effect.
    pub(crate) fn consent_to_start(&mut self, player: &Player, new: &NewEffect) -> Outcome<bool> {
        let Some(bearer) = new.bearer else { return Ok(true) };
        let class = new.buff.as_ref().and_then(|buff| self.pack.classes.get(buff.class));
        let name = new.terms.details.name.clone().or(class.map(|class| class.label.clone())).unwrap_or_default();
        let mut terms = new.buff.iter().map(|buff| ("buff", self.describe_made(buff))).collect::<Vec<_>>();
        terms.extend(self.describe_terms(&new.terms));
        let made = new.buff.iter().chain(&new.terms.decided_by);
        self.consent(player, bearer, made, phrases::CONSENT_TO_START, name, terms)
    }

    /// Whether the player may go on to change the effect.
    pub(crate) fn consent_to_edit(&mut self, player: &Player, id: InstanceId, patch: &EffectPatch) -> Outcome<bool> {
        let Some(bearer) = self.store.require_instance(id)?.bearer else { return Ok(true) };
        let terms = self.describe_terms(patch);
        self.consent(player, bearer, patch.decided_by.iter(), phrases::CONSENT_TO_EDIT, self.store.label(id), terms)
    }

    fn consent<'m>(
        &mut self,
        player: &Player,
        bearer: TokenId,
        made: impl Iterator<Item = &'m Made>,
        question: &str,
        name: Arc<str>,
        terms: Vec<(&str, Value)>,
    ) -> Outcome<bool> {
        let mut reaches_others = false;
        for made in made {
            reaches_others |= self.can_reach_others(player, made)?;
        }
        if Viewer::new(self.store, player).owns(bearer) && !reaches_others {
            return Ok(true);
        }
        let terms = Value::Record(terms.into_iter().map(|(name, value)| (name.into(), value)).collect());
        let values =
            [("player", (&**player).into()), ("effect", (&*name).into()), ("bearer", bearer.into()), ("terms", terms)];
        let to = Some(bearer).filter(|_| !reaches_others);
        let answers = self.ask(vec![Question { to, text: phrase(question, values), kind: QuestionKind::Confirm }])?;
        Ok(answers == [Value::Bool(true)])
    }

    /// Whether a buff or a duration has an area, runs code as it starts or ends, or is given another's token.
    fn can_reach_others(&mut self, player: &Player, made: &Made) -> Outcome<bool> {
        if self.pack.classes.get(made.class).is_none() {
            return Ok(false);
        }
        let mut classes = self.program.ancestry(made.class);
        let mut reaches = classes.any(|class| class.area.or(class.on_start).or(class.on_end).is_some());
        for (argument, _) in self.reader().typed_arguments(made)? {
            argument.visit(&mut |part| {
                let token = match *part {
                    Value::Token(token) => Some(token),
                    Value::Instance { id, .. } => self.store.instance(id).and_then(|instance| instance.bearer),
                    _ => None,
                };
                reaches |= token.is_some_and(|token| !Viewer::new(self.store, player).owns(token));
            });
        }
        Ok(reaches)
    }

    fn describe_made(&self, made: &Made) -> Value {
        let name = self.pack.classes.get(made.class).map_or("", |class| &class.name);
        match &made.arguments[..] {
            [] => name.into(),
            arguments => Value::List(vec![name.into(), Value::Record(arguments.to_vec())]),
        }
    }

    /// All that the terms would do, so that nobody agrees to a harmless name.
    fn describe_terms(&self, terms: &EffectPatch) -> Vec<(&'static str, Value)> {
        let EffectPatch { details, started, duration, decided_by, links, categories, conditions, modifiers } = terms;
        let column = |id: &_| self.pack.columns.get(*id).map_or("", |column| &column.name);
        let modifier = |HostModifier { target, operation, amount, .. }: &HostModifier| {
            let amount =
                amount.plus.iter().fold(amount.dice.to_string(), |sum, stat| format!("{sum} + {}", column(stat)));
            let target = column(target);
            Value::from(match operation {
                Operation::Set => format!("set {target} to {amount}"),
                Operation::Add | Operation::AddDice => format!("add {amount} to {target}"),
                Operation::Percent => format!("add {amount}% to {target}"),
                Operation::Multiply => format!("multiply {target} by {amount}%"),
                Operation::Floor => format!("floor {target} at {amount}"),
                Operation::Cap => format!("cap {target} at {amount}"),
            })
        };
        let all = [
            ("name", details.name.as_deref().map(Value::from)),
            ("modifiers", modifiers.as_ref().map(|all| Value::List(all.iter().map(modifier).collect()))),
            ("conditions", conditions.as_ref().map(|all| Vec::from_iter(all.iter().map(column)).into())),
            ("categories", categories.as_ref().map(|all| Vec::from_iter(all.iter().map(|it| &**it)).into())),
            ("from round", started.map(|round| round.to_string().into())),
            ("lasts", duration.map(Value::Duration)),
            ("decided by", decided_by.as_ref().map(|made| self.describe_made(made))),
            ("links", links.as_ref().map(|all| all.len().to_string().into())),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}

impl Reader<'_, '_> {
    /// The arguments as the rules will read them, each with its name. Those that the class lacks are left out.
    pub(crate) fn typed_arguments(&mut self, made: &Made) -> Outcome<Vec<(Value, Arc<str>)>> {
        let fields = self.pack.classes.get(made.class).map_or(&[][..], |class| &class.fields);
        let mut typed = Vec::new();
        for (name, value) in &made.arguments {
            let Some(field) = fields.iter().find(|field| field.name == *name) else { continue };
            let word = self.encode(value, &field.ty)?;
            typed.push((self.decode(word, &field.ty)?, name.clone()));
        }
        Ok(typed)
    }
}
