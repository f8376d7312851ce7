//! Effects that a host starts, makes up or edits, checked as compiled ones are.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Details;
use crate::fault::{Outcome, Stop};
use crate::host::Sender;
use crate::machine::Machine;
use crate::pack::{ClassId, ColumnId, ColumnKind, Id, Input, Operation, Sort, Type, Variable, Word, builtin};
use crate::state::{Extra, Life};
use crate::wire::Fields;
use crate::{Dice, Duration, InstanceId, TokenId, Until, Value};

/// A declared buff or duration, with the values of its parameters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Made {
    pub class: ClassId,
    #[serde(default, with = "Fields")]
    pub arguments: Vec<(Arc<str>, Value)>,
}

impl From<ClassId> for Made {
    fn from(class: ClassId) -> Made {
        Made { class, arguments: Vec::new() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct NewEffect {
    /// Without one, the effect is made up on the spot, and needs a name.
    pub buff: Option<Made>,
    /// Without one, the effect is only a marker on the timeline.
    pub bearer: Option<TokenId>,
    pub source: Option<TokenId>,
    pub terms: EffectPatch,
}

/// What to set on an effect. What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct EffectPatch {
    pub details: Details,
    /// The clock's round when it starts. Until a later one comes, the effect is listed and does nothing.
    pub started: Option<u32>,
    /// Rounds count from when it started. This and `decided_by` replace all its earlier durations.
    pub duration: Option<Duration>,
    pub decided_by: Option<Made>,
    pub links: Option<Vec<Link>>,
    /// The rest are only for an effect that is made up. Categories may be in any letter case.
    pub categories: Option<Vec<Arc<str>>>,
    pub conditions: Option<Vec<ColumnId>>,
    pub modifiers: Option<Vec<HostModifier>>,
}

/// Something whose going ends the effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Link {
    Token(TokenId),
    Effect(InstanceId),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct HostModifier {
    pub target: ColumnId,
    pub operation: Operation,
    pub amount: Amount,
    pub bonus: Option<Arc<str>>,
}

/// A number, or for [`Operation::AddDice`] dice, plus some of the bearer's stats.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Amount {
    pub dice: Dice,
    pub plus: Vec<ColumnId>,
}

impl From<i32> for Amount {
    fn from(flat: i32) -> Amount {
        Amount { dice: flat.into(), plus: Vec::new() }
    }
}

fn refuse_if(flawed: bool, message: impl Into<String>) -> Outcome {
    if flawed { Err(Stop::invalid(message)) } else { Ok(()) }
}

impl Machine<'_> {
    pub(crate) fn start_for_host(&mut self, new: &NewEffect, starter: &Sender) -> Outcome<InstanceId> {
        let bearer = new.bearer.map(|token| self.present(token)).transpose()?;
        let source = new.source.map(|token| self.known(token)).transpose()?;
        let id = match &new.buff {
            Some(buff) => self.draft_made(buff, Sort::Effect, bearer, source)?,
            None => self.draft(builtin::EFFECT, bearer, source)?,
        };
        self.edit(id, |effect| effect.extra_mut().starter = Some(starter.clone()))?;
        self.patch(id, &new.terms)?;
        let standing = self.start(id, new.terms.duration.is_some() || new.terms.decided_by.is_some())?;
        self.end_if_overdue(standing).map(|()| standing)
    }

    pub(crate) fn edit_for_host(&mut self, id: InstanceId, patch: &EffectPatch) -> Outcome {
        self.patch(id, patch)?;
        self.follow_parents(vec![id])?;
        match self.instance(id)?.life {
            Life::Scheduled => self.schedule(id).and_then(|()| self.start_scheduled()),
            _ => self.start_durations(id).and_then(|()| self.end_if_overdue(id)),
        }
    }

    fn draft_made(
        &mut self,
        made: &Made,
        sort: Sort,
        bearer: Option<TokenId>,
        source: Option<TokenId>,
    ) -> Outcome<InstanceId> {
        let class = self.pack.classes.get(made.class).filter(|class| class.sort == sort && !class.is_kind);
        let class = class.ok_or_else(|| {
            Stop::invalid(if sort == Sort::Effect { "that is not a buff" } else { "that is not a duration" })
        })?;
        refuse_if(bearer.is_none(), format!("`{}` needs a token to be on", class.name))?;
        let id = self.draft(made.class, bearer, source)?;
        for (name, value) in &made.arguments {
            let index = class.fields.iter().position(|field| field.name == *name);
            let index = index.ok_or_else(|| Stop::invalid(format!("`{}` has no parameter `{name}`", class.name)))?;
            let word = self.encode(value, &class.fields[index].ty)?;
            self.set_variable(Variable::Instance(made.class, index as u32), id.word(), word)?;
        }
        Ok(id)
    }

    fn patch(&mut self, id: InstanceId, patch: &EffectPatch) -> Outcome {
        self.patch_time(id, patch)?;
        let effect = self.instance(id)?;
        let mut extra = effect.extra().cloned().unwrap_or_default();
        let (new, old) = (patch.details.clone(), extra.details);
        extra.details = Details {
            name: new.name.or(old.name),
            description: new.description.or(old.description),
            link: new.link.or(old.link),
            colour: new.colour.or(old.colour),
            positivity: new.positivity.or(old.positivity),
            seen_by: new.seen_by.or(old.seen_by),
        };
        let alters = patch.conditions.is_some() || patch.modifiers.is_some();
        let is_declared = effect.class != builtin::EFFECT;
        refuse_if(is_declared && (alters || patch.categories.is_some()), "a declared buff does what its rules say")?;
        refuse_if(alters && effect.bearer.is_none(), "modifiers and conditions need a token to be on")?;
        if let Some(categories) = &patch.categories {
            extra.categories = categories.iter().map(|name| self.category(name)).collect::<Outcome<_>>()?;
        }
        extra.conditions = patch.conditions.clone().unwrap_or(extra.conditions);
        extra.modifiers = patch.modifiers.clone().unwrap_or(extra.modifiers);
        self.check_extra(id, effect.bearer, &extra)?;
        self.edit(id, |effect| effect.extra = Some(Arc::new(extra)))?;
        refuse_if(self.state.label(self.rules, id).trim().is_empty(), "an effect needs a name")?;
        self.refresh()
    }

    pub(crate) fn check_extra(&self, id: InstanceId, bearer: Option<TokenId>, extra: &Extra) -> Outcome {
        for &condition in &extra.conditions {
            let column = self.column(condition)?;
            refuse_if(
                !matches!(column.kind, ColumnKind::Condition(_)),
                format!("`{}` is not a condition", column.name),
            )?;
        }
        extra.modifiers.iter().try_for_each(|modifier| self.check_modifier(modifier))?;
        bearer.map_or(Ok(()), |bearer| self.check_cycles(bearer, id, &extra.modifiers))
    }

    fn patch_time(&mut self, id: InstanceId, patch: &EffectPatch) -> Outcome {
        let effect = self.instance(id)?.clone();
        let started = patch.started.unwrap_or(effect.started);
        let is_put_off = effect.life == Life::Running && started > self.state.clock().round;
        refuse_if(is_put_off, "an effect that has started cannot be put off to a later round")?;
        refuse_if(started >= Word::MAX as u32, "the clock never reaches that round")?;
        self.edit(id, |effect| effect.started = started)?;
        let (mut links, mut deadlines): (Vec<_>, Vec<_>) = effect.until.iter().partition(|until| until.is_link());
        for until in &mut deadlines {
            if let Until::Round { round, .. } = until {
                *round = round.saturating_sub(effect.started).saturating_add(started);
            }
        }
        if patch.duration.is_some() || patch.decided_by.is_some() {
            // A count of rounds keeps its place in the order.
            let anchor = deadlines
                .iter()
                .find_map(|until| if let Until::Round { anchor, .. } = until { Some(*anchor) } else { None });
            deadlines = Vec::from_iter(self.deadline(patch.duration.unwrap_or(Duration::Indefinite), id)?);
            if let ([Until::Round { anchor: new, .. }], Some(old)) = (&mut deadlines[..], anchor) {
                *new = old;
            }
            self.drop_durations(id)?;
        }
        if let Some(made) = &patch.decided_by {
            let duration = self.draft_made(made, Sort::Duration, effect.bearer, effect.source)?;
            self.last_until(duration, Until::Parent(id))?;
            self.complete(duration)?;
        }
        if let Some(given) = &patch.links {
            let given = given.iter().map(|&link| self.check_link(id, link)).collect::<Outcome<_>>()?;
            let is_inside = self.rules.wiring.classes[effect.class].is_inside;
            refuse_if(is_inside && given != links, "what comes of being in an area ends with that area alone")?;
            links = given;
        }
        self.edit(id, |effect| effect.until = [deadlines, links].concat())
    }

    fn check_link(&self, id: InstanceId, link: Link) -> Outcome<Until> {
        match link {
            Link::Token(token) => self.present(token).map(Until::Token),
            Link::Effect(parent) => {
                self.running_parent(parent)?;
                refuse_if(self.depends_on(parent, id), "an effect cannot end with one that ends with it")?;
                Ok(Until::Parent(parent))
            }
        }
    }

    pub(crate) fn running_parent(&self, parent: InstanceId) -> Outcome {
        refuse_if(self.state.running(parent).is_none(), "the effect that it is to end with is not running")
    }

    pub(crate) fn category(&self, name: &str) -> Outcome<u32> {
        let mut categories = self.pack.enums[builtin::CATEGORIES].variants.iter();
        let position = categories.position(|category| category.name.to_lowercase() == name.to_lowercase());
        position.map(|index| index as u32).ok_or_else(|| Stop::invalid(format!("there is no category called `{name}`")))
    }

    fn check_modifier(&self, modifier: &HostModifier) -> Outcome {
        let (column, Amount { dice, plus }) = (self.column(modifier.target)?, &modifier.amount);
        let name = &column.name;
        refuse_if(
            matches!(column.kind, ColumnKind::Pool { .. }),
            format!("`{name}` is a pool, which nothing modifies"),
        )?;
        refuse_if(!column.allows(modifier.operation), format!("`{name}` cannot be modified in that way"))?;
        dice.flaw().map_or(Ok(()), |flaw| Err(Stop::invalid(flaw)))?;
        refuse_if(!dice.terms.is_empty() && modifier.operation != Operation::AddDice, "dice can only be added")?;
        let values = if column.ty == Type::Bool { 2 } else { self.pack.variants(&column.ty) as Word };
        let fits = column.ty == Type::Int || plus.is_empty() && (0..values).contains(&dice.flat);
        refuse_if(!fits, format!("`{name}` cannot take that value"))?;
        for &stat in plus {
            let stat = self.column(stat)?;
            let is_rolled = matches!(stat.kind, ColumnKind::Stat { rolled: true, .. });
            refuse_if(stat.ty != Type::Int || is_rolled, format!("`{}` is not a number", stat.name))?;
        }
        let unknown = modifier.bonus.as_ref().filter(|name| self.rules.variant(builtin::BONUSES, name).is_none());
        unknown.map_or(Ok(()), |name| Err(Stop::invalid(format!("there is no type of bonus called `{name}`"))))
    }

    /// Refuses modifiers that would make a stat depend on itself, with those that the token has.
    fn check_cycles(&self, bearer: TokenId, id: InstanceId, modifiers: &[HostModifier]) -> Outcome {
        let ids =
            self.state.token(bearer).borne.iter().map(|&(id, _)| id).chain(self.state.scheduled().map(|(_, id)| id));
        let others = ids.filter(|&other| other != id).filter_map(|other| self.state.instance(other));
        let others =
            others.filter(|it| it.bearer == Some(bearer)).filter_map(|it| it.extra()).flat_map(|it| &it.modifiers);
        let all: Vec<_> = others.chain(modifiers).collect();
        for modifier in modifiers.iter().filter(|modifier| !modifier.amount.plus.is_empty()) {
            let (mut seen, mut pending) = (vec![false; self.pack.columns.len()], modifier.amount.plus.clone());
            while let Some(column) = pending.pop() {
                let name = &self.pack.columns[column].name;
                refuse_if(column == modifier.target, format!("`{name}` would depend on itself"))?;
                if !std::mem::replace(&mut seen[column.index()], true) {
                    let declared = self.rules.wiring.graph[column].iter();
                    pending.extend(
                        declared.filter_map(|on| if let Input::Column(input) = on.input { Some(input) } else { None }),
                    );
                    pending.extend(all.iter().filter(|it| it.target == column).flat_map(|it| &it.amount.plus));
                }
            }
        }
        Ok(())
    }
}
