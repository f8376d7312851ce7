//! The values that declarations give, so that what still holds one can follow an edit to the rules.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Snapshot;
use super::snapshot::{Values, variables};
use crate::pack::Sort;
use crate::{Rules, World};

/// Effects are not here: their parameters come from whatever applied them.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Declared {
    scene: Values,
    token: Values,
    /// For each item and template that is in use.
    classes: BTreeMap<Arc<str>, Values>,
}

impl Declared {
    /// Works them out on a lone token, in a world of its own. Those that fault there are left out.
    pub fn of(rules: &Rules, snapshot: &Snapshot) -> Declared {
        let Ok(mut world) = World::new(rules, 0) else { return Declared::default() };
        let (mut machine, pack) = (world.machine(), rules.pack());
        let scene = variables(rules, &pack.scene_variables, &machine.state.scene);
        let Ok(token) = machine.new_token("".into(), None) else { return Declared { scene, ..Declared::default() } };

        let in_use = BTreeSet::from_iter(snapshot.instances.iter().map(|saved| &saved.class));
        let (mut classes, kept) = (BTreeMap::new(), machine.run.undo.len());
        for (class, declared) in pack.classes.entries() {
            if !matches!(declared.sort, Sort::Item | Sort::Template) || !in_use.contains(&declared.name) {
                continue;
            }
            machine.run.begin();
            if let Ok(id) = machine.draft(class, Some(token), None) {
                _ = machine.complete(id);
                let fields = rules.0.ancestry(class).rev().flat_map(|class| &class.fields);
                let stored = machine.state.instance(id).map_or(&[][..], |instance| &instance.fields);
                classes.insert(declared.name.clone(), variables(rules, fields, stored));
            }
            machine.run.abandon();
            machine.roll_back(kept);
        }
        Declared {
            scene,
            token: variables(rules, &pack.token_variables, &machine.state.token(token).variables),
            classes,
        }
    }
}

impl Snapshot {
    /// Drops each value that is still as it was declared, where the rules now say otherwise. It is then given afresh.
    pub fn follow(&mut self, old: &Declared, rules: &Rules) {
        let new = Declared::of(rules, self);
        let drop_stale = |values: &mut Values, old: &Values, new: &Values| {
            values.retain(|name, value| old.get(name) != Some(value) || new.get(name).is_none_or(|new| new == value));
        };
        drop_stale(&mut self.scene, &old.scene, &new.scene);
        self.tokens.iter_mut().for_each(|token| drop_stale(&mut token.variables, &old.token, &new.token));
        for saved in &mut self.instances {
            if let Some((old, new)) = old.classes.get(&saved.class).zip(new.classes.get(&saved.class)) {
                drop_stale(&mut saved.fields, old, new);
            }
        }
    }
}
