//! Items, effects and durations.

use super::Call;
use crate::fault::{Outcome, Stop};
use crate::machine::Machine;
use crate::pack::{ColumnId, Operation, Sort, Warded, Word, builtin};
use crate::state::Life;
use crate::{Duration, Edge, EndReason, InstanceId, Positivity, Sender, TokenId, Until, Value};

/// A duration descends from `Effect`, but rules never see it as one.
fn borne<'a>(machine: &'a Machine, call: Call) -> impl Iterator<Item = InstanceId> + use<'a> {
    let (rules, wanted) = (machine.rules, call.class());
    let matches = move |class| rules.is_a(class, wanted) && rules.pack.classes[class].sort != Sort::Duration;
    machine.state.token(call.token(0)).borne.iter().filter(move |(_, class)| matches(*class)).map(|&(id, _)| id)
}

pub fn all(machine: &mut Machine, call: Call) -> Outcome<Word> {
    machine.burn(machine.state.token(call.token(0)).borne.len())?;
    let found: Vec<_> = borne(machine, call).map(InstanceId::word).collect();
    machine.run.heap.add_list(found)
}

/// The one in force, if several compete.
pub fn first(machine: &mut Machine, call: Call) -> Outcome<Option<InstanceId>> {
    machine.burn(machine.state.token(call.token(0)).borne.len())?;
    Ok(borne(machine, call).min_by_key(|&id| machine.state.instance(id).is_some_and(|instance| instance.outranked)))
}

pub fn narrow(machine: &mut Machine, call: Call) -> Outcome<Option<InstanceId>> {
    let instance = machine.state.instance(call.instance(0));
    Ok(instance.filter(|instance| machine.rules.is_a(instance.class, call.class())).map(|_| call.instance(0)))
}

pub fn give(machine: &mut Machine, call: Call) -> Outcome<InstanceId> {
    machine.give(call.token(0), machine.rules.items[call[1] as usize])
}

pub fn kind(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let name = &machine.pack.classes[machine.instance(call.instance(0))?.class].name;
    machine
        .rules
        .variant(builtin::ITEM_KINDS, name)
        .ok_or_else(|| Stop::invalid("that item is of no kind that can be given"))
}

pub fn running(machine: &mut Machine, call: Call) -> Outcome<bool> {
    Ok(machine.state.running(call.instance(0)).is_some())
}

pub fn working(machine: &mut Machine, call: Call) -> Outcome<bool> {
    let dormancy = machine.bearing_of(call.instance(0)).filter(|_| machine.state.running(call.instance(0)).is_some());
    dormancy.map_or(Ok(false), |bearing| Ok(machine.dormancy(bearing)?.is_none()))
}

pub fn usable(machine: &mut Machine, call: Call) -> Outcome<bool> {
    match (working(machine, call)?, machine.bearing_of(call.instance(0))) {
        (true, Some(bearing)) => Ok(machine.unusable(bearing)?.is_none()),
        _ => Ok(false),
    }
}

pub fn mark_used(machine: &mut Machine, call: Call) -> Outcome {
    machine.bearing_of(call.instance(0)).map_or(Ok(()), |bearing| machine.run_on_use(bearing))
}

pub fn bearer(machine: &mut Machine, call: Call) -> Outcome<TokenId> {
    machine.instance(call.instance(0))?.bearer.ok_or_else(|| Stop::invalid("that effect is on no token"))
}

pub fn source(machine: &mut Machine, call: Call) -> Outcome<Option<TokenId>> {
    Ok(machine.instance(call.instance(0))?.source)
}

pub fn charges(machine: &mut Machine, call: Call) -> Outcome<Word> {
    Ok(machine.state.instance(machine.charge_holder(call.instance(0))).and_then(|holder| holder.charges).unwrap_or(0))
}

pub fn rounds_left(machine: &mut Machine, call: Call) -> Outcome<Option<Word>> {
    Ok(machine.rounds_left(call.instance(0)).map(|rounds| rounds.min(Word::MAX as u32) as Word))
}

pub fn is_positive(machine: &mut Machine, call: Call) -> Outcome<bool> {
    Ok(machine.positivity(machine.instance(call.instance(0))?) == Positivity::Positive)
}

pub fn is_negative(machine: &mut Machine, call: Call) -> Outcome<bool> {
    Ok(machine.positivity(machine.instance(call.instance(0))?) == Positivity::Negative)
}

pub fn children(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let mut children = machine.state.children(call.instance(0));
    machine.burn(children.len())?;
    children.retain(|&id| machine.state.running(id).is_some() && machine.sort_of(id) == Some(Sort::Effect));
    machine.run.heap.add_list(children.into_iter().map(InstanceId::word))
}

fn count_of_rounds(machine: &Machine, word: Word) -> Outcome<Word> {
    match machine.duration(word) {
        Duration::Rounds(rounds) => Ok(crate::pack::number(i64::from(rounds))?),
        _ => Err(Stop::invalid("an effect's time can change only by rounds, minutes or hours")),
    }
}

pub fn extend(machine: &mut Machine, call: Call) -> Outcome {
    machine.shift_deadlines(call.instance(0), count_of_rounds(machine, call[1])?)
}

pub fn shorten(machine: &mut Machine, call: Call) -> Outcome {
    machine.shift_deadlines(call.instance(0), -count_of_rounds(machine, call[1])?)
}

pub fn restart(machine: &mut Machine, call: Call) -> Outcome {
    machine.restart_effect(call.instance(0), machine.duration(call[1]))
}

pub fn spend_charge(machine: &mut Machine, call: Call) -> Outcome {
    let holder = machine.charge_holder(call.instance(0));
    if machine.state.running(holder).is_some() { machine.spend_charge(holder) } else { Ok(()) }
}

pub fn in_category(machine: &mut Machine, call: Call) -> Outcome<bool> {
    Ok(machine.matches_ward(call.instance(0), Warded::Category(call[1] as u32)))
}

fn condition(word: Word) -> ColumnId {
    ColumnId(builtin::FIRST_CONDITION.0 + word as u32)
}

pub fn grants(machine: &mut Machine, call: Call) -> Outcome<bool> {
    let (effect, condition) = (machine.instance(call.instance(0))?, condition(call[1]));
    let mut modifiers = machine.rules.ancestry(effect.class).flat_map(|class| &class.modifiers);
    Ok(effect.extra().is_some_and(|extra| extra.conditions.contains(&condition))
        || modifiers.any(|modifier| modifier.operation == Operation::Floor && modifier.targets.contains(&condition)))
}

pub fn is_immune(machine: &mut Machine, call: Call) -> Outcome<bool> {
    machine.burn(crate::limits::STEP_FUEL)?;
    machine.is_immune(call.token(0), condition(call[1]))
}

pub fn draft(machine: &mut Machine, call: Call) -> Outcome<InstanceId> {
    let id = machine.draft(call.class(), Some(call.token(0)), call.maybe_token(1))?;
    if let Some(seen_by) = machine.secret_audience() {
        machine.edit(id, |effect| effect.extra_mut().details.seen_by = Some(seen_by))?;
    }
    Ok(id)
}

/// The effect is named after the condition that it grants.
pub fn grant(machine: &mut Machine, call: Call) -> Outcome {
    let name = machine.pack.enums[builtin::CONDITIONS].variants[call[1] as usize].label.clone();
    machine.edit(call.instance(0), |effect| {
        effect.extra_mut().conditions.push(condition(call[1]));
        effect.extra_mut().details.name = Some(name);
    })?;
    machine.refresh()
}

pub fn last_for(machine: &mut Machine, call: Call) -> Outcome {
    machine.last_for(call.instance(0), machine.duration(call[1]))
}

pub fn last_while(machine: &mut Machine, call: Call) -> Outcome {
    machine.last_until(call.instance(0), Until::Parent(call.instance(1)))
}

pub fn last_while_present(machine: &mut Machine, call: Call) -> Outcome {
    machine.last_until(call.instance(0), Until::Token(call.token(1)))
}

pub fn start(machine: &mut Machine, call: Call) -> Outcome<InstanceId> {
    machine.start(call.instance(0), call[1] != 0)
}

pub fn end(machine: &mut Machine, call: Call) -> Outcome {
    match EndReason::ALL[call[1] as usize] {
        EndReason::Dispelled => machine.dispel(call.instance(0)),
        reason => machine.end(call.instance(0), reason),
    }
}

pub fn end_reason(machine: &mut Machine, call: Call) -> Outcome<Option<Word>> {
    Ok(match machine.state.instance(call.instance(0)).map(|instance| instance.life) {
        Some(Life::Ended(reason)) => Some(reason as Word),
        _ => None,
    })
}

pub fn cleanse(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let categories: Vec<_> = machine.elements(call[1])?.into_iter().map(|word| word as u32).collect();
    let (ended, _) = machine.cleanse(&Sender::Gm, call.token(0), &categories)?;
    machine.run.heap.add_list(ended.into_iter().map(InstanceId::word))
}

pub fn summon(machine: &mut Machine, call: Call) -> Outcome {
    if matches!(machine.instance(call.instance(0))?.life, Life::Ended(_)) {
        return machine.remove_token(call.token(1));
    }
    machine.edit(call.instance(0), |owner| owner.extra_mut().summons.push(call.token(1)))?;
    machine.refresh()
}

pub fn release(machine: &mut Machine, call: Call) -> Outcome {
    machine.edit(call.instance(0), |owner| owner.extra_mut().summons.retain(|&token| token != call.token(1)))?;
    machine.refresh()
}

fn add(machine: &mut Machine, duration: Duration) -> Outcome<Word> {
    machine.run.heap.add_boxed(Value::Duration(duration))
}

pub fn rounds(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let rounds = u32::try_from(call[0]).map_err(|_| Stop::invalid("a duration cannot be less than no time"))?;
    add(machine, Duration::Rounds(rounds))
}

pub fn until_turn(machine: &mut Machine, call: Call) -> Outcome<Word> {
    let edge = if call[1] == 0 { Edge::Start } else { Edge::End };
    add(machine, Duration::Turn { token: call.token(0), edge, nth: call[2].max(1) as u32 })
}

pub fn until_event_ends(machine: &mut Machine, _: Call) -> Outcome<Word> {
    add(machine, Duration::ThisEvent)
}

pub fn until_combat_ends(machine: &mut Machine, _: Call) -> Outcome<Word> {
    add(machine, Duration::Combat)
}

pub fn forever(machine: &mut Machine, _: Call) -> Outcome<Word> {
    add(machine, Duration::Indefinite)
}
