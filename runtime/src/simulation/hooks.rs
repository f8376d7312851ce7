//! What a pack tells a simulation, through declarations with agreed names.

use turnwright_pack::{ColumnId, EventId, FunctionId, Instruction, Pack, Relation, Type, Word};

use crate::data::{Outcome, TokenId};
use crate::engine::{Reader, Rules};
use crate::eval::Environment;

#[derive(Clone, Copy)]
pub(super) struct Hooks {
    pub is_defeated: Option<FunctionId>,
    pub is_slain: Option<FunctionId>,
    pub fighting_worth: Option<FunctionId>,
    pub fight_initiative: Option<FunctionId>,
    pub preference: Option<FunctionId>,
    pub will_accept: Option<FunctionId>,
    fight_health: Option<FunctionId>,
    pub tactics: Option<EventId>,
    pub after_fight: Option<EventId>,
}

impl Hooks {
    /// It fails if a function has one of the names, and cannot be called as a simulation would call it.
    pub fn of(rules: &Rules) -> Result<Hooks, String> {
        let find = |name: &str, parameters: &[Type], returns: Type, signature: &str| {
            let Some(id) = rules.function(name) else { return Ok(None) };
            let function = &rules.pack().functions[id];
            if function.parameter_types() != parameters || function.returns != returns {
                return Err(format!("a simulation calls `{name}`, which must be `fn {name}{signature}`"));
            }
            Ok(Some(id))
        };
        let pure = |name: &str, parameters: &[Type], returns: Type, signature: &str| match find(
            name, parameters, returns, signature,
        )? {
            Some(id) if !rules.program().is_pure[id] => {
                Err(format!("a simulation calls `{name}`, which must not roll, ask or change anything"))
            }
            found => Ok(found),
        };
        let (token, tokens) = ([Type::Token], [Type::Token, Type::Token]);
        let offer = [Type::Token, Type::Text];
        Ok(Hooks {
            is_defeated: pure("is_defeated", &token, Type::Bool, "(token: Token) -> Bool")?,
            is_slain: pure("is_slain", &token, Type::Bool, "(token: Token) -> Bool")?,
            fighting_worth: pure("fighting_worth", &token, Type::Int, "(token: Token) -> Int")?,
            fight_initiative: find("fight_initiative", &token, Type::Int, "(token: Token) -> Int")?,
            preference: pure("preference", &tokens, Type::Int, "(who: Token, option: Token) -> Int")?,
            will_accept: pure("will_accept", &offer, Type::Bool, "(who: Token, offer: Text) -> Bool")?,
            fight_health: pure("fight_health", &token, Type::Int, "(token: Token) -> Int")?,
            tactics: rules.event("tactics"),
            after_fight: rules.event("after_fight"),
        })
    }

    pub fn is_standing(&self, reader: &mut Reader, token: TokenId) -> Outcome<bool> {
        Ok(is_here(reader, token) && ask(reader, self.is_defeated, token)? == 0)
    }

    /// One that the rules have removed is gone for good.
    pub fn is_slain(&self, reader: &mut Reader, token: TokenId) -> Outcome<bool> {
        Ok(self.is_slain.is_some() && (!is_here(reader, token) || ask(reader, self.is_slain, token)? != 0))
    }

    pub fn worth(&self, reader: &mut Reader, token: TokenId) -> Outcome<Word> {
        ask(reader, self.fighting_worth, token)
    }

    /// How much one token wants to pick another. Without `preference`, a standing foe ranks above 0, and higher if nearer.
    pub fn rank(&self, reader: &mut Reader, who: TokenId, other: TokenId) -> Outcome<Word> {
        if let Some(preference) = self.preference {
            return reader.call(preference, &[who.word(), other.word()]);
        }
        let is_foe = reader.store.relation(who, other) == Relation::Hostile && self.is_standing(reader, other)?;
        Ok(if is_foe { Word::MAX - reader.store.distance(who, other) } else { 0 })
    }

    /// The pools whose loss is damage: those that `fight_health` names, or else `is_defeated`.
    pub fn health_pools(&self, pack: &Pack) -> Vec<ColumnId> {
        let code =
            self.fight_health.or(self.is_defeated).into_iter().flat_map(|function| &pack.functions[function].code);
        code.filter_map(|it| if let Instruction::Column { column, .. } = *it { Some(column) } else { None }).collect()
    }
}

fn is_here(reader: &Reader, token: TokenId) -> bool {
    reader.store.knows(token) && reader.store.is_present(token)
}

/// 0 if the pack has no such function.
fn ask(reader: &mut Reader, hook: Option<FunctionId>, token: TokenId) -> Outcome<Word> {
    hook.map_or(Ok(0), |function| reader.call(function, &[token.word()]))
}
