//! What an item or an effect counts as: its categories, whether it is good or bad, and who started it.

use turnwright_pack::{Class, ClassId, ColumnKind, Positivity, Relation, Sort, Warded};

use super::Store;
use super::instance::{Extra, Instance};
use crate::data::{InstanceId, Sender, Value};

impl Store {
    pub(crate) fn matches_ward(&self, id: InstanceId, against: Warded) -> bool {
        self.instance(id).is_some_and(|instance| {
            let given = |extra: &Extra| extra.categories.iter().any(|&it| against == Warded::Category(it));
            self.pack().classes[instance.class].sort != Sort::Duration
                && (self.described_by(instance).any(|class| self.pack().warded_as(class).any(|it| it == against))
                    || instance.extra().is_some_and(given))
        })
    }

    /// Its class, and the condition that it is there to grant, whose categories and looks it shares.
    pub(super) fn described_by(&self, instance: &Instance) -> impl Iterator<Item = ClassId> {
        let condition = instance.sole_condition().and_then(|column| match self.pack().columns[column].kind {
            ColumnKind::Condition(class) => Some(class),
            _ => None,
        });
        std::iter::once(instance.class).chain(condition)
    }

    /// Who sent the command that made an effect, or for one that rules made, who plays its source.
    /// What an effect makes its own bearer bear belongs to whoever started that effect.
    pub(crate) fn starter(&self, mut id: InstanceId) -> Sender {
        while let Some(effect) = self.instance(id) {
            let is_imposed = |&parent: &InstanceId| {
                effect.source == effect.bearer && parent < id && self.sort_of(parent) == Some(Sort::Effect)
            };
            let explicit = effect.extra().and_then(|extra| extra.starter.clone());
            match (explicit, self.timed_by(id).or_else(|| effect.parents().find(is_imposed))) {
                (Some(starter), _) => return starter,
                (None, Some(parent)) => id = parent,
                (None, None) => {
                    let player = effect.source.and_then(|source| self.token(source).owner.clone());
                    return player.map_or(Sender::Gm, Sender::Player);
                }
            }
        }
        Sender::Gm
    }

    /// The declarations that say how an effect is shown, nearest first.
    pub fn describing(&self, effect: &Instance) -> impl Iterator<Item = &Class> {
        let classes = self.described_by(effect).flat_map(|class| self.program.ancestry(class));
        classes.filter(|class| class.parent.is_some() || class.sort == Sort::Condition)
    }

    pub(crate) fn positivity(&self, effect: &Instance) -> Positivity {
        let given = effect.extra().and_then(|extra| extra.details.positivity);
        let declared = |effect| self.describing(effect).find_map(|class| class.positivity);
        given.or_else(|| declared(effect)).or_else(|| declared(self.sharing_area(effect)?)).unwrap_or_default()
    }

    /// The owner of an `inside` block that is for its bearer or their allies, and so is as good or as bad as it is.
    fn sharing_area(&self, effect: &Instance) -> Option<&Instance> {
        let owner = self.instance(effect.parents().next()?)?;
        let mut blocks = self.program.ancestry(owner.class).flat_map(|class| &class.insides);
        let roles = blocks.find(|inside| inside.class == effect.class)?.roles;
        (roles.admits(Relation::Itself, false) || roles.admits(Relation::Ally, false)).then_some(owner)
    }

    /// Texts are the same if they read the same, however they were put together.
    pub(crate) fn is_same(&self, left: &Value, right: &Value) -> bool {
        match (left, right) {
            (Value::Text(_), Value::Text(_)) => self.render(left) == self.render(right),
            (Value::List(left), Value::List(right)) => {
                left.len() == right.len() && left.iter().zip(right).all(|(left, right)| self.is_same(left, right))
            }
            (Value::Record(left), Value::Record(right)) => {
                left.iter().zip(right).all(|((_, left), (_, right))| self.is_same(left, right))
            }
            _ => left == right,
        }
    }
}
