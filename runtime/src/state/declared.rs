//! What a save knows of the rules that it was played with, so that it can follow an edit to them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::snapshot::{Values, variables};
use super::{Change, Holder, State, Stored, Token};
use crate::machine::Machine;
use crate::pack::{ClassId, Identity, Rename, Sort};
use crate::save::Renames;
use crate::{Rules, World};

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
    /// The unnamed parts that the state refers to, and their siblings.
    #[serde(default)]
    pub(super) unnamed: Vec<Identity>,
    /// A compiled pack of format 1 describes no such parts, so only their labels are known.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) labels: BTreeMap<Arc<str>, Arc<str>>,
}

impl Declared {
    /// Works the first values out on a lone token, in a world of its own.
    pub fn of(rules: &Rules, state: &State) -> Declared {
        let mut declared = Declared { renames: Some(Renames::to_record(rules.pack())), ..Declared::default() };
        let Ok(mut world) = World::new(rules, state.seed) else { return declared };
        let mut machine = world.machine();
        machine.unset_scene_variables();
        declared.scene = machine.fixed_values(rules, Holder::Scene);

        let token = machine.state.next_token();
        let blank = Token::blank(rules.pack(), "".into(), None);
        machine.state.apply(machine.rules, Change::Token(Some(Box::new(blank))));
        declared.token = machine.fixed_values(rules, Holder::Token(token));

        let in_use: BTreeSet<ClassId> = state.instances.values().map(|instance| instance.class).collect();
        let kept = machine.run.undo.len();
        for class in in_use {
            let class_name = &rules.pack().classes[class].name;
            machine.run.begin();
            if matches!(rules.pack().classes[class].sort, Sort::Item | Sort::Template)
                && let Ok(id) = machine.draft(class, Some(token), None)
            {
                declared.classes.insert(class_name.clone(), machine.fixed_values(rules, Holder::Instance(id)));
            }
            machine.run.abandon();
            machine.roll_back(kept);
        }
        declared
    }
}

impl Machine<'_> {
    /// The holder's first values. One that is rolled is the game's own from the start, and so is left out.
    /// So is one that faults here, as those do that read a rolled one.
    fn fixed_values(&mut self, rules: &Rules, holder: Holder) -> Values {
        for (position, function) in self.initialisers(holder) {
            self.run.begin();
            let before = self.state.counters().dice_drawn();
            match self.first_value(holder, position, function) {
                Ok(value) if self.state.counters().dice_drawn() == before => _ = self.hold(holder, position, value),
                _ => self.run.abandon(),
            }
        }
        variables(rules, self.fields_of(holder), self.held(holder))
    }

    pub(super) fn unset_scene_variables(&mut self) {
        for index in 0..self.pack.scene_variables.len() as u32 {
            self.state.apply(self.rules, Change::Variable { token: None, index, value: Stored::Unset });
        }
    }
}
