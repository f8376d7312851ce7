//! Stats and conditions, which are derived, and pools, which are stored.

mod edit;
mod fields;
mod stages;
mod templates;
mod write;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use turnwright_pack::{ColumnId, ColumnKind, Modifier, NONE, Operation, Party, Type, Word, builtin, number};

pub(crate) use edit::HostEdit;
use stages::combine;
use templates::sets_base;

use crate::data::{Dice, InstanceId, Outcome, TokenId, Value};
use crate::engine::reader::Reader;
use crate::eval::{Budgets, Environment};
use crate::store::Attachment;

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

/// One modifier's operand in a value. All but added dice have only a flat amount.
struct Operand {
    from: Attachment,
    operation: Operation,
    amount: Option<Dice>,
    bonus: Option<u32>,
    dormant: Option<Dormancy>,
}

type Operands = SmallVec<[Operand; 4]>;

/// One reading of a column.
#[derive(Clone, Copy)]
struct StatQuery {
    token: TokenId,
    column: ColumnId,
    other: Option<TokenId>,
    /// Whether to keep the operands that are dormant.
    explaining: bool,
}

impl Reader<'_, '_> {
    /// The number that a stat or a condition comes to. Most have no modifier, and need only their base.
    #[inline]
    pub(crate) fn derive(&mut self, token: TokenId, column: ColumnId, other: Option<TokenId>) -> Outcome<Word> {
        let dependencies = &self.program.dependencies.columns[column];
        if dependencies.rank.is_some()
            && !self.store.may_modify(token, column)
            && !other.is_some_and(|other| self.store.may_modify(other, column))
        {
            if let Some(word) = self.store.token(token).given.get(&column).copied().or(dependencies.constant) {
                return Ok(word);
            } else if let ColumnKind::Stat { formula, member, .. } = self.pack.columns[column].kind {
                return self.as_condition(|reader| reader.call(formula, &[token.word(), member as Word]));
            }
        }
        Ok(self.resolve(token, column, other)?.flat)
    }

    /// Works out a stat or a condition afresh.
    pub(crate) fn resolve(&mut self, token: TokenId, column: ColumnId, other: Option<TokenId>) -> Outcome<Dice> {
        self.as_condition(|reader| {
            let base = reader.base(token, column)?;
            if !reader.store.may_modify(token, column)
                && !other.is_some_and(|other| reader.store.may_modify(other, column))
            {
                return Ok(base);
            }
            let mut operands = Operands::new();
            reader.add_operands(StatQuery { token, column, other, explaining: false }, &mut operands)?;
            reader.combine_column(column, base, &mut operands, |_| Arc::default())
        })
    }

    /// A `Set` on a condition is a `grant ... despite immunity`, which beats the caps that immunities are.
    fn combine_column(
        &self,
        column: ColumnId,
        base: Dice,
        operands: &mut [Operand],
        label: impl Fn(Attachment) -> Arc<str>,
    ) -> Outcome<Dice> {
        if matches!(self.pack.columns[column].kind, ColumnKind::Condition(_))
            && let Some(winner) = operands.iter().find(|it| it.operation == Operation::Set && it.dormant.is_none())
        {
            let winner = label(winner.from);
            for immunity in operands.iter_mut().filter(|it| it.operation == Operation::Cap) {
                immunity.dormant.get_or_insert_with(|| Dormancy::Beaten(winner.clone()));
            }
        }
        combine(base, operands, label)
    }

    pub(crate) fn breakdown(&mut self, token: TokenId, column: ColumnId, other: Option<TokenId>) -> Outcome<Breakdown> {
        let pack = self.pack;
        let value = |dice: Dice, operation| match dice {
            _ if !dice.terms.is_empty() => Value::Dice(dice),
            _ if operation == Operation::AddDice => Value::Int(dice.flat),
            _ => Value::scalar(pack, dice.flat, &pack.columns[column].ty),
        };
        self.as_condition(|reader| {
            let base = reader.base(token, column)?;
            let mut operands = reader.operands(StatQuery { token, column, other, explaining: true })?;
            let total =
                reader.combine_column(column, base.clone(), &mut operands, |from| reader.store.label_of(from))?;
            operands.sort_by_key(|operand| operand.operation);
            let contribution = |operand: Operand| Contribution {
                label: reader.store.label_of(operand.from),
                instance: operand.from.instance,
                source: operand.from.instance.and_then(|id| reader.store.instance(id)?.source),
                operation: operand.operation,
                amount: operand.amount.map_or(Value::None, |amount| value(amount, operand.operation)),
                bonus: operand.bonus.map(|bonus| pack.enums[builtin::BONUSES].variants[bonus as usize].label.clone()),
                dormant: operand.dormant,
            };
            let contributions = operands.into_iter().map(contribution).collect();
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
        Ok(self.immunity(token, column)?.is_some())
    }

    fn immunity(&mut self, token: TokenId, column: ColumnId) -> Outcome<Option<Attachment>> {
        if !self.store.may_modify(token, column) {
            return Ok(None);
        }
        Ok(self.modifiers_in_force(token, column)?.find(|it| it.1 == Operation::Cap).map(|(from, _)| from))
    }

    /// Where each modifier that now counts for a column comes from, and what it does.
    fn modifiers_in_force(
        &mut self,
        token: TokenId,
        column: ColumnId,
    ) -> Outcome<impl Iterator<Item = (Attachment, Operation)> + use<>> {
        let query = StatQuery { token, column, other: None, explaining: false };
        Ok(self.as_condition(|reader| reader.operands(query))?.into_iter().map(|it| (it.from, it.operation)))
    }

    fn base(&mut self, token: TokenId, column: ColumnId) -> Outcome<Dice> {
        Ok(match (self.store.token(token).given.get(&column), &self.pack.columns[column].kind) {
            (_, ColumnKind::Engine | ColumnKind::Pool { .. }) => self.store.get(token, column).into(),
            (Some(&given), _) => given.into(),
            (None, ColumnKind::Condition(_)) => Dice::default(),
            (None, &ColumnKind::Stat { formula, member, rolled }) => {
                let word = self.call(formula, &[token.word(), member as Word])?;
                if rolled { self.vm.heap.dice(word) } else { word.into() }
            }
        })
    }

    fn operands(&mut self, query: StatQuery) -> Outcome<Operands> {
        let mut operands = Operands::new();
        self.add_operands(query, &mut operands).map(|()| operands)
    }

    fn add_operands(&mut self, query: StatQuery, operands: &mut Operands) -> Outcome {
        self.gather(query, query.token, operands)?;
        query.other.filter(|&other| other != query.token).map_or(Ok(()), |other| self.gather(query, other, operands))
    }

    /// Adds the operands that come from what `bearer` bears.
    fn gather(&mut self, query: StatQuery, bearer: TokenId, operands: &mut Operands) -> Outcome {
        let dependencies = &self.program.dependencies;
        for &(condition, class) in &dependencies.columns[query.column].conditions {
            if self.store.get(bearer, condition) != 0 {
                self.gather_declared(query, Attachment { bearer, class, instance: None }, operands)?;
            }
        }
        let improvising = bearer == query.token && self.store.token(bearer).summary.has_improvised;
        let attached = &self.store.token(bearer).attached;
        self.vm.burn(attached.len())?;
        if !self.store.token(bearer).summary.targets.may_have(query.column) {
            return Ok(());
        }
        for &(id, class) in attached {
            let from = Attachment { bearer, class, instance: Some(id) };
            let modifies = dependencies.classes[class].modifies(query.column);
            // A player's view of a stat leaves out what the other token has that they do not know of.
            if modifies && (bearer == query.token || self.is_known(id)) {
                self.gather_declared(query, from, operands)?;
            }
            if improvising {
                self.gather_improvised(query, from, operands)?;
            }
        }
        Ok(())
    }

    fn gather_declared(&mut self, query: StatQuery, from: Attachment, operands: &mut Operands) -> Outcome {
        let dormancy = self.dormancy(from)?;
        let replaced = if dormancy.is_none() { self.replaced_templates(query, from)? } else { 0 };
        for (depth, class) in self.program.ancestry(from.class).rev().enumerate() {
            for modifier in &class.modifiers {
                if modifier.targets.contains(&query.column) && (depth >= replaced || !sets_base(modifier)) {
                    self.gather_one(query, from, modifier, &dormancy, operands)?;
                }
            }
        }
        Ok(())
    }

    fn gather_one(
        &mut self,
        query: StatQuery,
        from: Attachment,
        modifier: &Modifier,
        dormancy: &Option<Dormancy>,
        operands: &mut Operands,
    ) -> Outcome {
        let own = from.bearer == query.token;
        let (other, mut dormant) = match (modifier.party, query.other) {
            (Party::Alone, _) if own => (Some(NONE), dormancy.clone()),
            (Party::Against, Some(other)) if own => (Some(other.word()), dormancy.clone()),
            (Party::Against, None) => (None, Some(Dormancy::Situational)),
            (Party::Of, Some(other)) if other == from.bearer => (Some(query.token.word()), dormancy.clone()),
            _ => return Ok(()),
        };
        let arguments = other.map(|other| from.arguments(other));
        if let (None, Some(guard), Some(arguments)) = (&dormant, &modifier.when, &arguments)
            && self.call(guard.function, arguments)? == 0
        {
            dormant = Some(Dormancy::Unless(guard.text.clone()));
        }
        let amount = match (arguments, &dormant) {
            (Some(arguments), None) => Some(self.amount(modifier, &arguments)?),
            _ if !query.explaining => return Ok(()),
            _ => arguments.and_then(|arguments| self.amount(modifier, &arguments).ok()),
        };
        operands.push(Operand { from, operation: modifier.operation, amount, bonus: modifier.bonus, dormant });
        Ok(())
    }

    pub(crate) fn amount(&mut self, modifier: &Modifier, arguments: &[Word]) -> Outcome<Dice> {
        let word = self.call(modifier.value, arguments)?;
        Ok(if self.pack.functions[modifier.value].returns == Type::Dice {
            self.vm.heap.dice(word)
        } else {
            word.into()
        })
    }

    fn gather_improvised(&mut self, query: StatQuery, from: Attachment, operands: &mut Operands) -> Outcome {
        let Some(extra) = from.instance.and_then(|id| self.store.instance(id)?.extra()) else { return Ok(()) };
        let mut found = SmallVec::<[_; 1]>::from_iter(extra.conditions.contains(&query.column).then_some((
            Operation::Floor,
            1.into(),
            None,
        )));
        for modifier in extra.modifiers.iter().filter(|modifier| modifier.target == query.column) {
            let stats = modifier.amount.plus.iter().map(|&stat| i64::from(self.store.get(from.bearer, stat)));
            let flat = number(stats.sum::<i64>() + i64::from(modifier.amount.dice.flat))?;
            let bonus = modifier.bonus.as_ref().and_then(|name| self.program.variant(builtin::BONUSES, name));
            found.push((
                modifier.operation,
                Dice { flat, ..modifier.amount.dice.clone() },
                bonus.map(|word| word as u32),
            ));
        }
        for (operation, amount, bonus) in found {
            let dormant = self.dormancy(from)?;
            if dormant.is_none() || query.explaining {
                operands.push(Operand { from, operation, amount: Some(amount), bonus, dormant });
            }
        }
        Ok(())
    }
}
