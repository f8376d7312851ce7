//! Whether one reactor's trigger matches, check by check, and if not, why not.

use super::{Reaction, Skip};
use crate::fault::{Fault, Outcome};
use crate::heap::Heap;
use crate::machine::Machine;
use crate::pack::{Check, EventId, Filter, Holder, NONE, Relation, Test, Trigger, Word, builtin};
use crate::state::State;
use crate::stats::Bearing;
use crate::{InstanceId, TokenId};

/// An event as it stands, and who plays a part in it.
#[derive(Clone)]
pub(crate) struct Occasion {
    pub record: Word,
    pub source: Option<TokenId>,
    pub target: Option<TokenId>,
    /// A list, or [`NONE`].
    targets: Word,
}

impl Occasion {
    #[inline]
    pub fn targets<'a>(&self, heap: &'a Heap) -> impl Iterator<Item = TokenId> + use<'a> {
        let listed = if self.targets == NONE { &[] } else { heap.list(self.targets) };
        listed.iter().map(|&word| TokenId(word as u32)).chain(self.target)
    }

    /// Then bystanders do not notice the event, and [few](super::concealed) of their rules answer it.
    #[inline]
    pub fn is_concealed(&self, state: &State) -> bool {
        self.source.is_some_and(|source| state.get(source, builtin::CONCEALED) != 0)
    }
}

/// With the position of the check.
pub(super) enum Verdict {
    Passes,
    Fails(usize),
    Faults(usize, Box<Fault>),
}

impl Reaction {
    #[inline]
    pub(super) fn arguments(self, occasion: &Occasion) -> [Word; 3] {
        self.with(occasion.record)
    }

    #[inline]
    pub(crate) fn with(self, record: Word) -> [Word; 3] {
        [self.reactor.map_or(NONE, TokenId::word), self.instance.map_or(NONE, InstanceId::word), record]
    }
}

impl<'w> Machine<'w> {
    #[inline]
    pub(crate) fn occasion(&self, event: EventId, record: Word) -> Occasion {
        let cast = &self.rules.casts[event];
        let field = |index: Option<u32>| index.map_or(NONE, |index| self.run.heap.field(record, index));
        let (source, target) = (TokenId::from_word(field(cast.source)), TokenId::from_word(field(cast.target)));
        Occasion { record, source, target, targets: field(cast.targets) }
    }

    pub(crate) fn trigger(&self, reaction: Reaction) -> &'w Trigger {
        &self.pack.activations[reaction.activation].triggers[reaction.trigger as usize]
    }

    pub(super) fn bearing(&self, reaction: Reaction) -> Option<Bearing> {
        let Holder::Class(holder) = self.pack.activations[reaction.activation].holder else { return None };
        let class = reaction.instance.and_then(|id| self.state.instance(id)).map_or(holder, |instance| instance.class);
        Some(Bearing { bearer: reaction.reactor?, class, instance: reaction.instance })
    }

    #[inline]
    pub(super) fn relation_to_source(&self, occasion: &Occasion, token: TokenId) -> Relation {
        occasion.source.map_or(Relation::Neutral, |source| self.state.relation(self.rules, source, token))
    }

    /// A false check beats a faulting one, whatever their order.
    pub(super) fn judge(&mut self, reaction: Reaction, occasion: &Occasion) -> Verdict {
        let mut verdict = Verdict::Passes;
        for (index, check) in self.trigger(reaction).checks.iter().enumerate() {
            match (self.test(check.test, reaction, occasion), &verdict) {
                (Ok(false), _) => return Verdict::Fails(index),
                (Err(stop), Verdict::Passes) => {
                    let stop = stop.at(self.rules.locate(check.place)).caused_by(|| self.describe(reaction));
                    verdict = Verdict::Faults(index, Box::new(stop.into_fault()));
                }
                _ => {}
            }
        }
        verdict
    }

    #[inline]
    pub(crate) fn test(&mut self, test: Test, reaction: Reaction, occasion: &Occasion) -> Outcome<bool> {
        let passes = self.if_known(|machine| match test {
            Test::Code(function) => Ok(machine.evaluate(function, &reaction.arguments(occasion))? != 0),
            _ => machine.test_built_in(test, reaction, occasion),
        })?;
        // A player must allow that a check passes if it turns on a secret.
        Ok(passes.unwrap_or(true))
    }

    fn test_built_in(&mut self, test: Test, reaction: Reaction, occasion: &Occasion) -> Outcome<bool> {
        let roles = self.trigger(reaction).roles;
        let targeted = |machine: &Self, token| occasion.targets(&machine.run.heap).any(|target| target == token);
        Ok(match (test, reaction.reactor, self.bearing(reaction)) {
            (Test::Limit(index), ..) => self.uses_left(reaction, index, occasion)? > 0,
            (Test::Role, Some(token), _) => {
                roles.admits_any_side(self.relation_to_source(occasion, token), targeted(self, token))
            }
            (Test::Side, Some(token), _) => {
                roles.admits(self.relation_to_source(occasion, token), targeted(self, token))
            }
            (Test::Working, _, Some(bearing)) => self.dormancy(bearing)?.is_none(),
            (Test::Usable, _, Some(bearing)) => self.unusable(bearing)?.is_none(),
            _ => true,
        })
    }

    /// Why it does not match, unless it does.
    pub(super) fn why_not(&mut self, reaction: Reaction, occasion: &Occasion) -> Option<Skip> {
        let (index, fault) = match self.judge(reaction, occasion) {
            Verdict::Passes => return None,
            Verdict::Fails(index) => (index, None),
            Verdict::Faults(index, fault) => (index, Some(fault)),
        };
        let Check { filter, text, place, .. } = self.trigger(reaction).checks[index].clone();
        let check = &self.trigger(reaction).checks[index];
        let detail = self.if_known(|machine| machine.detail(check, reaction, occasion)).ok().flatten().flatten();
        Some(Skip { reaction, filter, clause: text, location: self.rules.locate(place), detail, fault })
    }

    /// The values behind a failed check.
    fn detail(&mut self, check: &Check, reaction: Reaction, occasion: &Occasion) -> Outcome<Option<crate::Text>> {
        if let Some(values) = check.values {
            return self.purely(|machine| {
                machine.call(values, &reaction.arguments(occasion)).map(|word| Some(machine.text(word)))
            });
        }
        let relation = reaction.reactor.map(|token| self.relation_to_source(occasion, token));
        let detail = match (check.test, self.bearing(reaction)) {
            (Test::Working, Some(bearing)) => self.dormancy(bearing)?.map(|why| why.to_string()),
            (Test::Usable, Some(bearing)) => self.unusable(bearing)?.map(|guard| format!("`{}` is false", guard.text)),
            (Test::Role | Test::Side, _) => Some(String::from(match relation {
                Some(relation) if self.trigger(reaction).roles.admits(relation, true) => "it is not a target",
                Some(relation) if self.trigger(reaction).roles.admits(relation, false) => "it is a target",
                _ if occasion.source.is_none() => "the event has no source",
                Some(Relation::Itself) => "the source is the reactor itself",
                Some(Relation::Ally) => "the source is an ally",
                Some(Relation::Hostile) => "the source is hostile",
                _ => "the source is neutral",
            })),
            _ => None,
        };
        Ok(detail.map(|detail| detail.as_str().into()))
    }

    /// Judges every reactor's every trigger in a channel, with no help from the plan's masks.
    pub(super) fn judge_all(&mut self, index: usize, occasion: &Occasion) -> Vec<Result<Reaction, Skip>> {
        let channel = &self.rules.plan.channels[index];
        let mut candidates = channel.scene.clone();
        let is_party = |&token: &TokenId| occasion.targets(&self.run.heap).chain(occasion.source).any(|it| it == token);
        for token in self.state.present() {
            let borne = &self.state.token(token).borne;
            let notices = !occasion.is_concealed(self.state) || is_party(&token);
            let first = candidates.len();
            for &(reaction, holder) in &channel.reactions {
                let reaction = reaction.by(token);
                let Some(holder) = holder else {
                    candidates.extend((notices && self.is_held(reaction)).then_some(reaction));
                    continue;
                };
                let may_react =
                    |id| notices || self.answers_unseen(Reaction { instance: Some(id), ..reaction }, holder, occasion);
                let instances = borne.iter().filter(|&&(id, class)| self.rules.is_a(class, holder) && may_react(id));
                candidates.extend(instances.map(|&(id, _)| Reaction { instance: Some(id), ..reaction }));
            }
            super::sweep::order(&mut candidates[first..]);
        }
        let mut results = Vec::new();
        for twins in candidates.chunk_by(Reaction::is_same_rule) {
            let skips: Vec<_> = twins.iter().map_while(|&it| self.why_not(it, occasion)).collect();
            match twins.get(skips.len()) {
                Some(&matched) => results.push(Ok(matched)),
                None => results.extend(skips.into_iter().map(Err)),
            }
        }
        results.retain(|result| !matches!(result, Err(Skip { filter: Filter::Scope, fault: None, .. })));
        results
    }

    /// Whether the reactor is still there, and still has what holds the activation.
    pub(super) fn is_held(&self, reaction: Reaction) -> bool {
        let condition = self.bearing(reaction).and_then(|it| Some((it.bearer, self.rules.classes[it.class].column?)));
        reaction.reactor.is_none_or(|token| self.state.is_present(token))
            && reaction.instance.is_none_or(|id| self.state.running(id).is_some())
            && condition.is_none_or(|(token, column)| self.state.get(token, column) != 0)
    }
}
