//! Keeps each viewer's recent outputs, as they were given, for a viewer who reconnects.
//!
//! They are kept as JSON because only then are they final: after an undo or a reload, their ids mean other things.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::plain::{plain_fields, shown};
use super::replies;
use crate::api::World;
use crate::api::json::{Json, to_json};
use crate::data::Sender;
use crate::limits;

#[derive(Default)]
pub(super) struct Backlog {
    viewers: BTreeMap<Sender, Batches>,
}

/// For each command, oldest first: the number of its last output, and the list of its outputs.
#[derive(Default)]
struct Batches {
    lists: VecDeque<(u64, Json)>,
    bytes: usize,
}

/// A list of outputs that is ready for a host.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub(super) struct Outputs(#[cfg_attr(feature = "schema", schemars(with = "Vec<replies::Output>"))] pub Json);

plain_fields! {
    Outputs {}
}

impl Backlog {
    /// The last command's outputs for a viewer, which are kept from now on.
    pub fn latest(&mut self, world: &World, viewer: &Sender) -> Outputs {
        let outputs = replies::outputs(world, viewer);
        let last = outputs.last().map(|output| output.number);
        let list = shown(world, outputs);
        if let Some(last) = last {
            self.viewers.entry(viewer.clone()).or_default().keep(last, &list);
        }
        Outputs(list)
    }

    /// Counts a viewer among those who are following the game.
    pub fn join(&mut self, viewer: &Sender) {
        self.viewers.entry(viewer.clone()).or_default();
    }

    /// Keeps the last command's outputs for all who follow the game, as they may need them to answer a prompt.
    /// The sender's have been kept already.
    pub fn keep_for_all(&mut self, world: &World, sender: &Sender) {
        self.join(&Sender::Gm);
        for viewer in Vec::from_iter(self.viewers.keys().filter(|viewer| *viewer != sender).cloned()) {
            self.latest(world, &viewer);
        }
    }

    /// A viewer's outputs from a number on, as far back as they are kept.
    pub fn since(&mut self, world: &World, viewer: &Sender, first: u64) -> Outputs {
        #[derive(Deserialize)]
        struct Numbered {
            number: u64,
        }
        self.latest(world, viewer);
        let lists = self.viewers.get(viewer).into_iter().flat_map(|batches| &batches.lists);
        let outputs = lists
            .filter(|(last, _)| *last >= first)
            .flat_map(|(_, list)| serde_json::from_str::<Vec<Json>>(list.get()).expect("it was written as a list"));
        let is_wanted = |output: &Json| serde_json::from_str(output.get()).is_ok_and(|it: Numbered| it.number >= first);
        Outputs(to_json(&Vec::from_iter(outputs.filter(is_wanted))))
    }
}

impl Batches {
    fn keep(&mut self, last: u64, list: &Json) {
        if self.lists.back().is_some_and(|(kept, _)| *kept == last) {
            return;
        }
        self.bytes += list.get().len();
        while self.bytes > limits::BACKLOG
            && let Some((_, oldest)) = self.lists.pop_front()
        {
            self.bytes -= oldest.get().len();
        }
        self.lists.push_back((last, list.clone()));
    }
}
