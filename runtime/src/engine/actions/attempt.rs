//! One try at an action: who takes it, through what, and with which arguments so far.

use smallvec::SmallVec;
use turnwright_pack::{Action, ActionId, ActionParameter, ClassId, Holder, NONE, Pack, Sort, Type, Word, action_field};

use super::action_fields;
use crate::data::{InstanceId, Outcome, TokenId};
use crate::engine::reader::Reader;
use crate::engine::values::Words;
use crate::store::{Attachment, Heap, Store};

pub(super) struct Attempt {
    pub action: ActionId,
    pub actor: Option<TokenId>,
    /// The item, effect or condition that offers the action, unless every token has it.
    pub holder: Option<Attachment>,
    pub record: Word,
    /// The fields that have no value yet, which no code may read.
    pub unbound: SmallVec<[u32; 12]>,
    /// The fields that are known to be among their options, which a search need not list again.
    pub vetted: SmallVec<[u32; 4]>,
}

/// A derived one would copy the lists one element at a time.
impl Clone for Attempt {
    fn clone(&self) -> Attempt {
        Attempt { unbound: SmallVec::from_slice(&self.unbound), vetted: SmallVec::from_slice(&self.vetted), ..*self }
    }
}

impl Attempt {
    /// The same attempt with one more argument, in a record of its own.
    pub fn with(&self, pack: &Pack, heap: &mut Heap, field: u32, word: Word) -> Outcome<Attempt> {
        let record = heap.copy_record(self.record, action_fields(pack, self.action).len())?;
        heap.set_field(record, field, word);
        let mut attempt = Attempt { record, ..self.clone() };
        attempt.unbound.retain(|other| *other != field);
        Ok(attempt)
    }

    /// Whether it is taken with no cost and no limit.
    pub fn is_free(&self, heap: &Heap) -> bool {
        heap.field(self.record, action_field::FREE) == 1
    }
}

/// A token and an instance that a function runs as, which are its `self` and its `this`.
pub(super) type Runner = (Option<TokenId>, Option<InstanceId>);

impl<'w> Reader<'_, 'w> {
    /// An attempt through each thing that offers the action. `fields` has [`NONE`] for what is not given.
    pub(super) fn attempts(&mut self, action: ActionId, fields: &[Word]) -> Outcome<SmallVec<[Attempt; 1]>> {
        use action_field::{EFFECT, ITEM, SOURCE};

        let actor = TokenId::from_word(fields[SOURCE as usize]);
        let declared = &self.pack.actions[action];
        match (declared.holder, actor.filter(|&actor| self.store.is_present(actor))) {
            _ if !self.program.actions.plans[action].can_be_taken => Ok(SmallVec::new()),
            (Holder::Scene, _) | (Holder::General, Some(_)) => Ok([self.attempt(action, actor, None, fields)?].into()),
            (Holder::Class(class), Some(token)) => {
                let named = [ITEM, EFFECT].map(|field| fields[field as usize]).into_iter().find(|&word| word != NONE);
                let is_named = |it: &Attachment| named.is_none_or(|word| it.instance == Some(InstanceId(word as u32)));
                let holders = self.holders_for(class, declared, token)?.into_iter().filter(is_named);
                holders.map(|holder| self.attempt(action, actor, Some(holder), fields)).collect()
            }
            (_, None) => Ok(SmallVec::new()),
        }
    }

    /// The things of a class whose bearers stand to the actor as the action's `by` says.
    fn holders_for(&mut self, class: ClassId, action: &Action, actor: TokenId) -> Outcome<SmallVec<[Attachment; 2]>> {
        if !action.is_for_others() {
            return Ok(in_force(self.store, actor, class).collect());
        }
        let store = self.store;
        let mut bearers = match self.program.classes[class].column {
            Some(column) => store.tokens_with(column).collect(),
            None => store.bearers_of_kind(class),
        };
        self.vm.burn_searching(1 + bearers.len())?;
        bearers.retain(|&bearer| store.is_present(bearer) && action.by.admits(store.relation(actor, bearer), false));
        Ok(bearers.into_iter().flat_map(|bearer| in_force(store, bearer, class)).collect())
    }

    fn attempt(
        &mut self,
        action: ActionId,
        actor: Option<TokenId>,
        holder: Option<Attachment>,
        given: &[Word],
    ) -> Outcome<Attempt> {
        use action_field::{ACTION, EFFECT, FREE, ITEM, SOURCE};

        let plan = &self.program.actions.plans[action];
        let held = |sort| holder.and_then(|it| it.instance.filter(|_| self.pack.classes[it.class].sort == sort));
        let word = |field: u32| match (field, plan.parameter(field)) {
            (0, _) | (FREE, None) => false.into(),
            (ACTION, _) => action.0 as Word,
            (ITEM, _) => held(Sort::Item).map_or(NONE, InstanceId::word),
            (EFFECT, _) => held(Sort::Effect).map_or(NONE, InstanceId::word),
            (SOURCE, _) | (_, Some(ActionParameter { is_fixed: false, .. })) => given[field as usize],
            _ => NONE,
        };
        let words = Words::from_iter((0..given.len() as u32).map(word));
        let declared = action_fields(self.pack, action);
        let is_unbound = |&field: &u32| {
            let has_default = plan.parameter(field).is_some_and(|it| it.default.is_some());
            let is_optional = matches!(declared[field as usize].ty, Type::Optional(_));
            words[field as usize] == NONE && (has_default || !is_optional)
        };
        let unbound = (FREE..words.len() as u32).filter(is_unbound).collect();
        Ok(Attempt {
            action,
            actor,
            holder,
            record: self.vm.heap.add_record(&words)?,
            unbound,
            vetted: SmallVec::new(),
        })
    }

    /// An action's fields, with nothing given but the actor.
    pub(crate) fn blank_fields(&self, action: ActionId, actor: Option<TokenId>) -> Outcome<Words> {
        let mut words = Words::from_elem(NONE, action_fields(self.pack, action).len());
        words[action_field::SOURCE as usize] =
            actor.map_or(Ok(NONE), |actor| self.store.require_known(actor).map(TokenId::word))?;
        Ok(words)
    }

    /// Calls `found` with each token and instance that the code of `holder` runs as in this attempt.
    #[inline]
    pub(super) fn find_runners(&mut self, attempt: &Attempt, holder: Holder, mut found: impl FnMut(Runner)) -> Outcome {
        let program = self.program;
        // When a kind declares an action, one item's override must not apply to other items of that kind.
        let is_for_another = |class| matches!(program.pack.actions[attempt.action].holder, Holder::Class(kind) if program.is_a(class, kind));
        match (holder, attempt.holder, attempt.actor) {
            (Holder::Scene, ..) => found((None, None)),
            (Holder::Class(class), Some(it), _) if program.is_a(it.class, class) => {
                found((Some(it.bearer), it.instance))
            }
            (Holder::General, _, Some(actor)) => found((Some(actor), None)),
            (Holder::Class(class), _, Some(actor)) if !is_for_another(class) => {
                for attachment in in_force(self.store, actor, class) {
                    if self.dormancy(attachment)?.is_none() {
                        found((Some(actor), attachment.instance));
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// What a token has of a class, leaving out the copies that a stronger one stands in for.
#[inline]
fn in_force(store: &Store, bearer: TokenId, class: ClassId) -> impl Iterator<Item = Attachment> {
    let column = store.program().classes[class].column;
    let condition = column.filter(|&column| store.get(bearer, column) != 0);
    let is_in_force = |&(id, _): &(InstanceId, ClassId)| store.instance(id).is_some_and(|it| !it.outranked);
    let instances = store.attached_of(bearer, class).filter(is_in_force);
    let instances = instances.map(move |(id, class)| Attachment { bearer, class, instance: Some(id) });
    condition.map(|_| Attachment { bearer, class, instance: None }).into_iter().chain(instances)
}
