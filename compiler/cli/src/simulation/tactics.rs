//! What a token does with its turn and how it answers, unless the pack says.

use turnwright_runtime::pack::{ColumnKind, builtin};
use turnwright_runtime::{Act, ActionView, Command, Question, QuestionKind, Refusal, Sender, TokenId, Value};

use super::fight::Fight;

/// Stops a turn whose actions keep changing the actor's pools without using them up.
const MOST_ACTIONS: usize = 20;

impl Fight<'_> {
    /// If no activation answers `tactics`, the token takes `default` actions for as long as they cost it something.
    pub(super) fn take_turn(&mut self, token: TokenId) -> Result<(), Refusal> {
        if let Some(event) = self.arena.tactics
            && self.send(Command::raise(event, [("source", token.into())]))?
        {
            return Ok(());
        }
        for _ in 0..MOST_ACTIONS {
            let menu = self.world.actions(&Sender::Gm, Some(token))?;
            let mut acts = Vec::new();
            for view in menu.iter().filter(|view| view.is_default && view.denial.is_none()) {
                acts.extend(self.aim(token, view)?);
            }
            let Some(act) = acts.into_iter().next() else { break };
            let before = self.pools(token)?;
            self.send(Command::Act(Box::new(act)))?;
            if self.pools(token)? == before || !self.is_standing(token)? {
                break;
            }
        }
        Ok(())
    }

    fn pools(&mut self, token: TokenId) -> Result<Vec<Value>, Refusal> {
        let columns = self.arena.rules.pack().columns.entries();
        let pools = columns.filter(|(_, column)| matches!(column.kind, ColumnKind::Pool { .. }));
        pools.map(|(pool, _)| self.world.get(token, pool)).collect()
    }

    /// None if the action needs a target and no enemy is among the options.
    fn aim(&mut self, actor: TokenId, view: &ActionView) -> Result<Option<Act>, Refusal> {
        let mut act = Act { actor: Some(actor), action: view.name.clone(), holder: view.holder, ..Act::default() };
        for parameter in &view.parameters {
            let Some(options) = parameter.options.as_ref().filter(|it| matches!(it[..], [Value::Token(_), ..])) else {
                if parameter.is_required {
                    return Ok(None);
                }
                continue;
            };
            let ranked = self.ranked(actor, options)?;
            let wanted = ranked.into_iter().filter(|&(_, rank)| rank > 0).map(|(index, _)| options[index].clone());
            let wanted: Vec<_> = wanted.take(parameter.most.unwrap_or(1) as usize).collect();
            let Some(first) = wanted.first().cloned() else { return Ok(None) };
            act.arguments.push((parameter.name.clone(), if parameter.most.is_some() { wanted.into() } else { first }));
        }
        Ok(self.world.denial(&Sender::Gm, &act)?.is_none().then_some(act))
    }

    /// Each option's position and rank, best first. Without `preference`, a standing enemy ranks above zero, and higher if nearer.
    fn ranked(&mut self, who: TokenId, options: &[Value]) -> Result<Vec<(usize, i32)>, Refusal> {
        let mut ranked = Vec::new();
        for (index, option) in options.iter().enumerate() {
            let rank = match (option, self.arena.preference) {
                (Value::Token(_), Some(function)) => self.world.call(function, &[who.into(), option.clone()])?,
                (&Value::Token(other), None) => self.threat(who, other)?.into(),
                _ => Value::None,
            };
            ranked.push((index, if let Value::Int(rank) = rank { rank } else { 0 }));
        }
        ranked.sort_by_key(|&(_, rank)| std::cmp::Reverse(rank));
        Ok(ranked)
    }

    fn threat(&mut self, who: TokenId, other: TokenId) -> Result<i32, Refusal> {
        let sides = (self.side(who)?, self.side(other)?);
        let is_enemy = self.are_hostile(sides.0, sides.1) && self.is_standing(other)?;
        Ok(match (self.world.get(who, builtin::AT)?, self.world.get(other, builtin::AT)?) {
            (Value::Cell(here), Value::Cell(there)) if is_enemy => {
                i32::MAX - i32::from(here.x.abs_diff(there.x).max(here.y.abs_diff(there.y)))
            }
            _ => 0,
        })
    }

    /// Offers are accepted, questions get a yes, dice are rolled, and the most is chosen.
    pub(super) fn answer(&mut self, question: &Question) -> Result<Value, Refusal> {
        Ok(match (&question.kind, question.to, self.arena.will_accept) {
            (QuestionKind::Offer(offer), Some(who), Some(function)) => {
                let label = &self.arena.rules.pack().activations[offer.activation].label;
                self.world.call(function, &[who.into(), Value::from(&**label)])?
            }
            (QuestionKind::Offer(_) | QuestionKind::Confirm | QuestionKind::Roll(_), ..) => true.into(),
            (&QuestionKind::Number { most, .. }, ..) => most.into(),
            (QuestionKind::Choose { options, up_to }, Some(who), _) => {
                let best = self.ranked(who, options)?.into_iter().map(|(index, _)| Value::Int(index as i32));
                let best: Vec<_> = best.take(up_to.unwrap_or(1) as usize).collect();
                if up_to.is_some() { best.into() } else { best[0].clone() }
            }
            (kind, ..) => kind.default_answer(),
        })
    }
}
