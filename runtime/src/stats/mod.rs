//! Stats and conditions, which are derived, and pools, which are stored.

mod pools;
mod refresh;
mod stages;
mod wiring;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use wiring::Wiring;

use crate::fault::Outcome;
use crate::machine::Machine;
use crate::pack::{ClassId, ColumnId, ColumnKind, Modifier, NONE, Operation, Party, Word, builtin};
use crate::sorting::OrderBy;
use crate::{Dice, InstanceId, TokenId, Value};

/// How a stat or a condition came to its value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Breakdown {
    pub token: TokenId,
    #[serde(rename = "stat")]
    pub column: ColumnId,
    pub base: Value,
    pub contributions: Vec<Contribution>,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Contribution {
    /// The item, effect or condition that it comes from.
    pub label: Arc<str>,
    pub instance: Option<InstanceId>,
    /// Who caused the effect.
    pub source: Option<TokenId>,
    pub operation: Operation,
    /// None for a dormant modifier whose value cannot be worked out.
    pub amount: Value,
    pub bonus: Option<Arc<str>>,
    pub dormant: Option<Dormancy>,
}

/// Why a modifier, an item or an effect does nothing for now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Dormancy {
    #[error("a stronger one is running")]
    Outranked,
    #[error("suppressed by {0}")]
    Suppressed(Arc<str>),
    #[error("it belongs to {0}, which is dormant")]
    Parent(Arc<str>),
    #[error("it has yet to start")]
    Scheduled,
    #[error("`{0}` is false")]
    Unless(Arc<str>),
    /// Another of its type of bonus, or another `set`, floor or cap, wins.
    #[error("beaten by {0}")]
    Beaten(Arc<str>),
    #[error("it counts only against another token")]
    Situational,
}

/// What has members: an instance, or a condition.
#[derive(Clone, Copy)]
pub(crate) struct Bearing {
    pub bearer: TokenId,
    pub class: ClassId,
    pub instance: Option<InstanceId>,
}

impl Bearing {
    pub fn arguments(self, third: Word) -> [Word; 3] {
        [self.bearer.word(), self.instance.map_or(NONE, InstanceId::word), third]
    }
}

/// One modifier's part in a value. All but added dice have only a flat amount.
struct Part {
    from: Bearing,
    operation: Operation,
    amount: Option<Dice>,
    bonus: Option<u32>,
    dormant: Option<Dormancy>,
}

/// One reading of a column.
#[derive(Clone, Copy)]
struct Reading {
    token: TokenId,
    column: ColumnId,
    other: Option<TokenId>,
    /// Whether to keep the parts that are dormant.
    explaining: bool,
}

impl Machine<'_> {
    /// Works out a stat or a condition afresh.
    pub(crate) fn resolve(&mut self, token: TokenId, column: ColumnId, other: Option<TokenId>) -> Outcome<Dice> {
        self.purely(|machine| {
            let base = machine.base(token, column)?;
            let mut parts = machine.parts(Reading { token, column, other, explaining: false })?;
            stages::combine(base, &mut parts, |_| Arc::default())
        })
    }

    pub(crate) fn breakdown(&mut self, token: TokenId, column: ColumnId, other: Option<TokenId>) -> Outcome<Breakdown> {
        let pack = self.pack;
        let value = |dice: Dice, operation| match dice {
            _ if !dice.terms.is_empty() => Value::Dice(dice),
            _ if operation == Operation::AddDice => Value::Int(dice.flat),
            _ => pack.scalar(dice.flat, &pack.columns[column].ty),
        };
        self.purely(|machine| {
            let base = machine.base(token, column)?;
            let mut parts = machine.parts(Reading { token, column, other, explaining: true })?;
            let total = stages::combine(base.clone(), &mut parts, |from| machine.label_of(from))?;
            parts.order_by(|part| part.operation);
            let contribution = |part: Part| Contribution {
                label: machine.label_of(part.from),
                instance: part.from.instance,
                source: part.from.instance.and_then(|id| machine.state.instance(id)?.source),
                operation: part.operation,
                amount: part.amount.map_or(Value::None, |amount| value(amount, part.operation)),
                bonus: part.bonus.map(|bonus| pack.enums[builtin::BONUSES].variants[bonus as usize].label.clone()),
                dormant: part.dormant,
            };
            let contributions = parts.into_iter().map(contribution).collect();
            Ok(Breakdown {
                token,
                column,
                base: value(base, Operation::Set),
                contributions,
                value: value(total, Operation::Set),
            })
        })
    }

    /// Whether something in force caps the condition at false.
    pub(crate) fn is_immune(&mut self, token: TokenId, column: ColumnId) -> Outcome<bool> {
        let parts = self.purely(|machine| machine.parts(Reading { token, column, other: None, explaining: false }))?;
        Ok(parts.iter().any(|part| part.operation == Operation::Cap))
    }

    pub(crate) fn label_of(&self, from: Bearing) -> Arc<str> {
        from.instance.map_or_else(|| self.pack.classes[from.class].label.clone(), |id| self.state.label(self.rules, id))
    }

    fn base(&mut self, token: TokenId, column: ColumnId) -> Outcome<Dice> {
        Ok(match (self.state.token(token).given.get(&column), &self.pack.columns[column].kind) {
            (_, ColumnKind::Engine | ColumnKind::Pool { .. }) => self.state.get(token, column).into(),
            (Some(&given), _) => given.into(),
            (None, ColumnKind::Condition(_)) => Dice::default(),
            (None, &ColumnKind::Stat { formula, member, rolled }) => {
                let word = self.call(formula, &[token.word(), member as Word])?;
                if rolled { self.dice(word) } else { word.into() }
            }
        })
    }

    fn parts(&mut self, reading: Reading) -> Outcome<Vec<Part>> {
        let mut parts = Vec::new();
        self.gather(reading, reading.token, &mut parts)?;
        if let Some(other) = reading.other.filter(|&other| other != reading.token) {
            self.gather(reading, other, &mut parts)?;
        }
        Ok(parts)
    }

    /// Adds the parts that come from what `bearer` bears.
    fn gather(&mut self, reading: Reading, bearer: TokenId, parts: &mut Vec<Part>) -> Outcome {
        let wiring = &self.rules.wiring;
        for &(condition, class) in &wiring.columns[reading.column].conditions {
            if self.state.get(bearer, condition) != 0 {
                self.gather_declared(reading, Bearing { bearer, class, instance: None }, parts)?;
            }
        }
        let improvising = bearer == reading.token && self.state.token(bearer).improvised > 0;
        for index in 0..self.state.token(bearer).borne.len() {
            let (id, class) = self.state.token(bearer).borne[index];
            let from = Bearing { bearer, class, instance: Some(id) };
            self.burn(1)?;
            if wiring.classes[class].targets.binary_search(&reading.column).is_ok() {
                self.gather_declared(reading, from, parts)?;
            }
            if improvising {
                self.gather_improvised(reading, from, parts)?;
            }
        }
        Ok(())
    }

    fn gather_declared(&mut self, reading: Reading, from: Bearing, parts: &mut Vec<Part>) -> Outcome {
        let asleep = self.dormancy(from)?;
        let modifiers = self.rules.ancestry(from.class).rev().flat_map(|class| &class.modifiers);
        for modifier in modifiers.filter(|modifier| modifier.targets.contains(&reading.column)) {
            let own = from.bearer == reading.token;
            let (other, mut dormant) = match (modifier.party, reading.other) {
                (Party::Alone, _) if own => (Some(NONE), asleep.clone()),
                (Party::Against, Some(other)) if own => (Some(other.word()), asleep.clone()),
                (Party::Against, None) => (None, Some(Dormancy::Situational)),
                (Party::Of, Some(other)) if other == from.bearer => (Some(reading.token.word()), asleep.clone()),
                _ => continue,
            };
            let arguments = other.map(|other| from.arguments(other));
            if let (None, Some(guard), Some(arguments)) = (&dormant, &modifier.when, &arguments)
                && self.call(guard.function, arguments)? == 0
            {
                dormant = Some(Dormancy::Unless(guard.text.clone()));
            }
            let amount = match (arguments, &dormant) {
                (Some(arguments), None) => Some(self.amount(modifier, &arguments)?),
                _ if !reading.explaining => continue,
                _ => arguments.and_then(|arguments| self.amount(modifier, &arguments).ok()),
            };
            parts.push(Part { from, operation: modifier.operation, amount, bonus: modifier.bonus, dormant });
        }
        Ok(())
    }

    pub(crate) fn amount(&mut self, modifier: &Modifier, arguments: &[Word]) -> Outcome<Dice> {
        let word = self.call(modifier.value, arguments)?;
        Ok(if self.pack.functions[modifier.value].returns == crate::pack::Type::Dice {
            self.dice(word)
        } else {
            word.into()
        })
    }

    fn gather_improvised(&mut self, reading: Reading, from: Bearing, parts: &mut Vec<Part>) -> Outcome {
        let Some(extra) = from.instance.and_then(|id| self.state.instance(id)?.extra.clone()) else { return Ok(()) };
        let mut found =
            Vec::from_iter(extra.conditions.contains(&reading.column).then_some((Operation::Floor, 1.into(), None)));
        for modifier in extra.modifiers.iter().filter(|modifier| modifier.target == reading.column) {
            let stats = modifier.amount.plus.iter().map(|&stat| i64::from(self.state.get(from.bearer, stat)));
            let flat = crate::pack::number(stats.sum::<i64>() + i64::from(modifier.amount.dice.flat))?;
            let bonus = modifier.bonus.as_ref().and_then(|name| self.rules.variant(builtin::BONUSES, name));
            found.push((
                modifier.operation,
                Dice { flat, ..modifier.amount.dice.clone() },
                bonus.map(|word| word as u32),
            ));
        }
        for (operation, amount, bonus) in found {
            let dormant = self.dormancy(from)?;
            if dormant.is_none() || reading.explaining {
                parts.push(Part { from, operation, amount: Some(amount), bonus, dormant });
            }
        }
        Ok(())
    }
}
