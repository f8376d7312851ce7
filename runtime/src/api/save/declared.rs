//! What a save knows of the rules that it was played with, so that it can follow an edit to them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use turnwright_pack::{Class, Identity, Origins, Rename, Sort};

use super::first_values::VariableOwner;
use super::renames::Renames;
use super::snapshot::{Values, save_values};
use crate::engine::{Engine, Game, Rules};
use crate::store::{Change, Store, Stored, Token};

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Declared {
    /// The first values of the scene's variables.
    pub(super) scene: Values,
    pub(super) token: Values,
    /// For each item and template that is in use. An effect's parameters come from whatever applied it.
    pub(super) classes: BTreeMap<Arc<str>, Values>,
    /// The `renamed` and `removed` lines. Format 1 does not record them.
    #[serde(default)]
    pub renames: Option<Vec<Rename>>,
    /// Which pack declared each name that is not the root's own.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) origins: Origins,
    /// The unnamed parts that the state refers to, and their siblings.
    #[serde(default)]
    pub(super) unnamed: Vec<Identity>,
    /// A compiled pack of format 1 describes no such parts, so only their labels are known.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) labels: BTreeMap<Arc<str>, Arc<str>>,
}

impl Declared {
    /// Works the first values out on a lone token, in a game of its own.
    pub fn of(rules: &Rules, store: &Store) -> Declared {
        let mut declared = Declared { renames: Some(Renames::to_record(rules.pack())), ..Declared::default() };
        let Ok(mut game) = Game::new(rules, store.seed(), store.map().own_grid) else { return declared };
        let engine = &mut game.engine();
        unset_scene_variables(engine);
        declared.scene = fixed_values(engine, VariableOwner::Scene);

        let token = engine.store.next_token();
        engine.store.restore(Change::Token(Some(Box::new(Token::blank(rules.pack(), "".into(), None)))));
        declared.token = fixed_values(engine, VariableOwner::Token(token));

        let in_use = BTreeSet::from_iter(store.instances().filter_map(|id| Some(store.instance(id)?.class)));
        let mark = engine.store.mark();
        for class in in_use {
            let Class { name, sort, .. } = &rules.pack().classes[class];
            engine.begin();
            if matches!(sort, Sort::Item | Sort::Template)
                && let Ok(id) = engine.draft(class, Some(token), None)
            {
                declared.classes.insert(name.clone(), fixed_values(engine, VariableOwner::Instance(id)));
            }
            engine.abandon();
            engine.store.roll_back(mark);
        }
        declared
    }
}

/// The owner's first values. One that is rolled is the game's own from the start, and so is left out.
/// So is one that faults here, as those do that read a rolled one.
fn fixed_values(engine: &mut Engine, owner: VariableOwner) -> Values {
    for (position, function) in owner.initialisers(engine) {
        engine.begin();
        let before = engine.store.counters().dice_drawn();
        match owner.first_value(engine, position, function) {
            Ok(value) if engine.store.counters().dice_drawn() == before => _ = owner.set(engine, position, value),
            _ => engine.abandon(),
        }
    }
    save_values(engine.store, owner.fields(engine), owner.values(engine.store))
}

pub(super) fn unset_scene_variables(engine: &mut Engine) {
    for index in 0..engine.pack.scene_variables.len() as u32 {
        engine.store.restore(Change::Variable { token: None, index, value: Stored::Unset });
    }
}
