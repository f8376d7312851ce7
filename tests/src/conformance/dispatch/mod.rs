//! Cases of one trigger in one scene: who fires, in what order, and which filter stops the rest.

mod play;
mod rules;

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use turnwright_runtime::Rules;

use super::{Case, Failure};

pub(super) fn read(json: &str) -> Result<Vec<Box<dyn Case>>, Failure> {
    #[derive(Deserialize)]
    struct File {
        cases: Vec<Scene>,
    }

    Ok(serde_json::from_str::<File>(json)?.cases.into_iter().map(|case| Box::new(case) as _).collect())
}

impl Case for Scene {
    fn id(&self) -> &str {
        &self.id
    }

    fn rules(&self) -> String {
        rules::write(self)
    }

    fn play(&self, rules: &Rules) -> Result<(), Failure> {
        let (expected, found) = (&self.expect, play::outcome(self, rules)?);
        super::expect("fired", &expected.fired, &found.fired)?;
        super::expect("cancelled", &expected.cancelled, &found.cancelled)?;
        super::expect("preempted", &expected.preempted, &found.preempted)?;
        super::expect("skipped", &expected.skipped, &found.skipped)?;
        super::expect("distances", &expected.distances, &found.distances)
    }
}

#[derive(Deserialize)]
struct Scene {
    id: String,
    grid: String,
    combat: bool,
    tokens: Vec<Token>,
    activations: Vec<Activation>,
    trigger: Trigger,
    expect: Outcome,
}

#[derive(Deserialize)]
struct Token {
    id: String,
    at: (i32, i32),
    disposition: String,
    invisible: bool,
    statuses: Vec<String>,
    provoke_immune: bool,
    reaction_left: bool,
    items: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    id: String,
    lid: String,
    destroyed: bool,
    disabled: bool,
    uses: Option<Uses>,
    loaded: Option<bool>,
    charged: Option<bool>,
    per_round: Option<PerRound>,
}

#[derive(Deserialize)]
struct Uses {
    value: i32,
}

#[derive(Deserialize)]
struct PerRound {
    used: i32,
    limit: i32,
}

#[derive(Deserialize)]
struct Activation {
    name: String,
    item_lid: Option<String>,
    triggers: Vec<String>,
    only_on_source_match: bool,
    out_of_combat: bool,
    trigger_self: bool,
    trigger_other: bool,
    trigger_target: bool,
    check_reaction: bool,
    require_can_provoke: bool,
    check_usage: bool,
    dispositions: Vec<String>,
    max_distance: Option<i32>,
    auto: bool,
    cancels: bool,
}

#[derive(Deserialize)]
struct Trigger {
    #[serde(rename = "type")]
    name: String,
    custom: bool,
    phase: String,
    source: Option<String>,
    targets: Vec<String>,
    item: Option<String>,
    action_name: Option<String>,
}

#[derive(Default, Deserialize)]
struct Outcome {
    fired: Vec<Entry>,
    cancelled: bool,
    preempted: Vec<Entry>,
    skipped: BTreeSet<Entry>,
    /// From the source to each token.
    distances: BTreeMap<String, i32>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct Entry {
    reactor: String,
    activation: String,
    item: Option<String>,
    /// How it fired, or which filter skipped it.
    #[serde(rename = "mode", alias = "filter", default)]
    note: String,
}
