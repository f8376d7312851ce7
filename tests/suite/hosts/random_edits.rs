//! Random ordinary edits between a save and its load. Each game carries on rightly or is refused.
//!
//! The rules are made from a model in which every part has a number of its own, so the model can say
//! what should have become of it.

use std::cell::{Cell, RefCell};

use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::json;
use turnwright_runtime::protocol::Session;
use turnwright_tests::seeded;

use super::{ASH, Client};

/// The declared names, by role. Few of each, so that many parts look alike.
const NAMES: [&str; 11] = ["jump", "rest", "shout", "ac", "speed", "gold", "fame", "armour", "light", "ward", "ring"];
const EVENTS: std::ops::Range<usize> = 0..3;
const STATS: usize = 3;
const POOLS: usize = 5;
const BUFFS: usize = 7;
const ACTION: usize = 9;
const ITEM: usize = 10;

#[derive(Clone, Debug, PartialEq)]
enum Form {
    Inline {
        label: String,
    },
    /// Applies a buff that adds to a stat, until an event.
    Buff,
    /// Adds to a pool on an event, once.
    Activation,
}

#[derive(Clone, Debug)]
struct Part {
    id: usize,
    form: Form,
    event: usize,
    /// Which of the two stats, pools or buffs.
    target: usize,
    amount: usize,
}

impl Part {
    /// Another part with the same heading in its stead could not be told from an edit to this one.
    fn has_heading_of(&self, other: &Part) -> bool {
        self.form == other.form
            && match self.form {
                Form::Inline { .. } => true,
                Form::Buff => self.target == other.target,
                Form::Activation => self.event == other.event,
            }
    }

    fn adds_to_stat(&self) -> usize {
        match self.form {
            Form::Inline { .. } => self.amount,
            Form::Buff => 1_000,
            Form::Activation => 0,
        }
    }
}

#[derive(Clone)]
struct Model {
    names: [String; NAMES.len()],
    parts: Vec<Part>,
    renames: String,
    /// The last number that was used for an id, an amount or a name.
    serial: usize,
}

impl Model {
    fn fresh(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }

    fn insert(&mut self, at: usize, choice: usize) {
        let label = ["Ward", "Glow", "Haze"][choice / 24 % 3].into();
        let form = [Form::Inline { label }, Form::Buff, Form::Activation, Form::Activation][choice % 4].clone();
        let id = self.fresh();
        let part = Part { id, form, event: choice / 4 % 3, target: choice / 12 % 2, amount: id };
        self.parts.insert(at % (self.parts.len() + 1), part);
    }

    fn edit(&mut self, (kind, at, choice): (u8, usize, usize)) {
        let index = at % self.parts.len();
        let serial = self.fresh();
        match kind {
            0 | 1 => self.insert(at, choice),
            2 if self.parts.len() > 1 => _ = self.parts.remove(index),
            3 => {
                let part = self.parts.remove(index);
                self.parts.insert(choice % (self.parts.len() + 1), part);
            }
            4 => self.parts[index].amount = serial,
            5 if self.parts[index].form != Form::Buff && self.parts[index].form != Form::Activation => {
                self.parts[index].form = Form::Inline { label: format!("Label {serial}") };
            }
            _ => {
                let name = &mut self.names[choice % NAMES.len()];
                self.renames += &format!("renamed {name} to {name}_x\n");
                *name += "_x";
            }
        }
    }

    fn rules(&self) -> String {
        let names = &self.names;
        let mut rules = format!("event dawn\n{}", self.renames);
        EVENTS.for_each(|event| rules += &format!("event {}(source: Token)\n", names[event]));
        for target in 0..2 {
            let [stat, pool, buff] = [STATS, POOLS, BUFFS].map(|first| &names[first + target]);
            rules += &format!("stat {stat} = 0\npool {pool}\nbuff {buff} {{\nstacks freely\nadd 1000 to {stat}\n}}\n");
        }
        let mut statements = String::new();
        let mut activations = String::new();
        for Part { form, event, target, amount, .. } in &self.parts {
            let [stat, pool, buff] = [STATS, POOLS, BUFFS].map(|first| &names[first + target]);
            let event = &names[*event];
            match form {
                Form::Inline { label } => {
                    statements +=
                        &format!("apply \"{label}\" to self until {event} by self {{ add {amount} to {stat} }}\n");
                }
                Form::Buff => statements += &format!("apply {buff} to self until {event} by self\n"),
                Form::Activation => {
                    activations +=
                        &format!("activation {{\non {event} by self\nonce per dawn\ndo {{ {pool} += {amount} }}\n}}\n");
                }
            }
        }
        format!(
            "{rules}action {} {{ do {{\n{statements}}} }}\nitem {} {{\n{activations}}}\n",
            names[ACTION], names[ITEM]
        )
    }
}

/// Whether a new part has the heading that an old one has lost, which no reader could tell from an edit.
fn is_replacement(old: &Model, new: &Model) -> bool {
    let lost = old.parts.iter().filter(|was| !new.parts.iter().any(|is| is.id == was.id && is.form == was.form));
    let added = new.parts.iter().filter(|is| is.id > old.serial);
    lost.into_iter().any(|was| added.clone().any(|is| is.has_heading_of(was)))
}

/// The activations of these events have been spent before the save.
const SPENT: [usize; 2] = [0, 1];

/// Returns whether the game was carried over.
fn check(client: &mut Client, old: &Model, new: &Model) -> Result<bool, TestCaseError> {
    let pack = client.compile(&old.rules());
    client.enter("new_world", json!({ "pack": pack, "seed": 1 }));
    client.ok("add_token", json!({ "items": [old.names[ITEM]] }));
    SPENT.iter().for_each(|&event| _ = client.by_ash(&old.names[event]));
    client.ok("act", json!({ "action": old.names[ACTION], "actor": ASH }));
    let mut pools = [0, 1].map(|target| client.get(ASH, &old.names[POOLS + target]).as_u64().unwrap() as usize);

    let params = json!({ "pack": client.compile(&new.rules()), "save": client.ask("save") });
    let reply = client.reply(json!({ "method": "load", "params": params }));
    if let Some(error) = reply.get("error") {
        prop_assert!(error["message"].as_str().unwrap().contains("write `renamed \""), "{error}");
        return Ok(false);
    }
    client.world = reply["result"]["world"].as_u64();

    // An effect takes its new numbers. One whose `apply` has gone can only go on as it was.
    let mut running =
        Vec::from_iter(old.parts.iter().map(|was| new.parts.iter().find(|is| is.id == was.id).unwrap_or(was)));
    for event in std::iter::once(None).chain(EVENTS.map(Some)) {
        if let Some(event) = event {
            client.by_ash(&new.names[event]);
            running.retain(|part| part.event != event);
            let is_unspent = |part: &&Part| part.id > old.serial || !SPENT.contains(&event);
            let firing = new.parts.iter().filter(|part| part.form == Form::Activation && part.event == event);
            firing.filter(is_unspent).for_each(|part| pools[part.target] += part.amount);
        }
        for (target, pool) in pools.into_iter().enumerate() {
            let stat: usize = running.iter().filter(|it| it.target == target).map(|it| it.adds_to_stat()).sum();
            let found = [STATS, POOLS].map(|first| client.get(ASH, &new.names[first + target]));
            prop_assert_eq!(found, [stat, pool], "from\n{}\nto\n{}\n{}", old.rules(), new.rules(), reply);
        }
    }
    Ok(true)
}

#[test]
fn a_game_carries_on_rightly_or_is_refused_and_most_carry_on() {
    let tried = Cell::new(0);
    let carried = Cell::new(0);
    let client = RefCell::new(Client::of(Session::default()));
    let parts = prop::collection::vec(0..72_usize, 2..8);
    let edits = prop::collection::vec((0..7_u8, 0..64_usize, 0..72_usize), 1..5);
    let play = |(parts, edits): (Vec<usize>, Vec<_>)| {
        let mut old = Model { names: NAMES.map(String::from), parts: Vec::new(), renames: String::new(), serial: 0 };
        parts.into_iter().for_each(|choice| old.insert(0, choice));
        let mut new = old.clone();
        edits.into_iter().for_each(|edit| new.edit(edit));
        prop_assume!(!is_replacement(&old, &new));
        tried.set(tried.get() + 1);
        carried.set(carried.get() + u32::from(check(&mut client.borrow_mut(), &old, &new)?));
        Ok(())
    };
    TestRunner::new(seeded(300)).run(&(parts, edits), play).unwrap();
    println!("{} of {} games were carried over", carried.get(), tried.get());
    assert!(carried.get() * 4 > tried.get() * 3);
}
