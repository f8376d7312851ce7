//! Works out from an undo log which parts of a snapshot may have changed. It may select too much, but never too little.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use turnwright_pack::{ColumnId, Input, Sort, builtin};

use super::snapshot::Selection;
use crate::data::{Edge, InstanceId, Player, Sender, TokenId};
use crate::engine::secrets::Viewer;
use crate::program::Whose;
use crate::store::{Change, Store, Until};

pub(super) struct Dirty<'a> {
    sender: &'a Sender,
    selection: Selection,
    /// What has changed, as the rules' dependencies name it.
    inputs: BTreeSet<Input>,
    /// The tokens that have come or gone, or of which the viewer may now know more or less.
    reshown: BTreeSet<TokenId>,
    /// Whether the table has been opened or closed.
    is_all_reshown: bool,
    has_map_changed: bool,
    /// How each token and instance that the log touches appears in other things, after the command.
    mentions: BTreeMap<Mentioned, Mention>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mentioned {
    Token(TokenId),
    Instance(InstanceId),
}

/// All that decides how a variable, an effect or an area that refers to something reads to the viewer.
#[derive(Default, PartialEq)]
struct Mention {
    is_named: bool,
    /// A player reads the private fields of the effects that their tokens caused.
    is_owned: bool,
    /// An effect that a rule started is said to be started by its source's owner.
    owner: Option<Player>,
    /// A label that names a concealed token says "someone", even to the GM.
    is_concealed: bool,
    name: Arc<str>,
}

impl<'a> Dirty<'a> {
    /// The store is as the command left it.
    pub fn after(inverses: &[Change], store: &Store, sender: &'a Sender) -> Dirty<'a> {
        let mut dirty = Dirty {
            sender,
            selection: Selection::default(),
            inputs: BTreeSet::new(),
            reshown: BTreeSet::new(),
            is_all_reshown: false,
            has_map_changed: false,
            mentions: BTreeMap::new(),
        };
        inverses.iter().for_each(|inverse| dirty.note(store, inverse));
        let tokens = dirty.reshown.iter().copied().map(Mentioned::Token);
        let things = tokens.chain(dirty.selection.instances.iter().copied().map(Mentioned::Instance));
        dirty.mentions = things.filter_map(|thing| Some((thing, dirty.mention(store, thing)?))).collect();
        dirty.add_dependents(store);
        dirty
    }

    /// The store is as it was before the command.
    pub fn finish(&mut self, store: &Store) -> Selection {
        // No index says what refers to a thing, so when it is concealed or revealed, all that could is looked at.
        let has_changed = |(&thing, after)| self.mention(store, thing).as_ref().is_some_and(|before| before != after);
        if self.is_all_reshown || self.mentions.iter().any(has_changed) {
            self.selection.add_references(store);
        }
        self.add_dependents(store);
        for (token, parts) in &mut self.selection.tokens {
            if self.is_all_reshown || self.reshown.contains(token) {
                *parts = Selection::whole_token(store.pack());
            }
            parts.columns.sort_unstable();
            parts.columns.dedup();
            parts.variables.sort_unstable();
            parts.variables.dedup();
        }
        std::mem::take(&mut self.selection)
    }

    /// None if it has yet to be made, so that nothing can refer to it.
    fn mention(&self, store: &Store, thing: Mentioned) -> Option<Mention> {
        let viewer = self.sender.player().map(|player| Viewer::new(store, player));
        match thing {
            Mentioned::Token(token) => store.knows(token).then(|| Mention {
                is_named: viewer.is_none_or(|viewer| viewer.sees(token)),
                is_owned: viewer.is_some_and(|viewer| viewer.owns(token)),
                owner: store.player_of(Some(token)),
                is_concealed: store.is_concealed(token),
                name: store.name(token),
            }),
            Mentioned::Instance(id) => store
                .has_issued(id)
                .then(|| Mention { is_named: viewer.is_none_or(|viewer| viewer.may_name(id)), ..Mention::default() }),
        }
    }

    fn note(&mut self, store: &Store, inverse: &Change) {
        match *inverse {
            Change::Column { token, column, .. } | Change::Given { token, column, .. } => {
                self.note_column(token, column);
            }
            Change::Variable { token: Some(token), index, .. } => {
                self.selection.tokens.entry(token).or_default().variables.push(index as usize);
                self.inputs.insert(Input::TokenVariables);
            }
            Change::Variable { token: None, index, .. } => {
                self.selection.scene.insert(index as usize);
                self.inputs.insert(Input::SceneVariables);
            }
            Change::Instance(id, _) | Change::Edit(id, _) => {
                self.selection.instances.insert(id);
                self.selection.areas.insert(id);
                self.inputs.extend([Input::Attached, Input::Area]);
            }
            Change::Revealed(_, ref shown, _) if self.sender.player() != Some(&shown.0) => {}
            Change::Owner(token, _) | Change::Profile(token, _) | Change::Revealed(token, ..) => self.reshow(token),
            Change::Open(_) => self.is_all_reshown |= self.sender.player().is_some(),
            // Who rolls the dice is no part of a snapshot.
            Change::Dice(..) => {}
            Change::Clock(ref old) => {
                self.inputs.extend(store.clock().changes_from(old));
                self.selection.has_seats |= self.inputs.contains(&Input::Order);
            }
            Change::Wall(ref wall) => {
                self.selection.walls.insert(wall.0.clone());
                self.has_map_changed = true;
                self.inputs.insert(Input::SceneVariables);
            }
            Change::Sight(_) => _ = self.inputs.insert(Input::SceneVariables),
            Change::Tile(cell, ref old) => {
                self.has_map_changed |= old.wall != store.map().ground(cell).wall;
                self.selection.tiles.insert(cell);
                self.inputs.insert(Input::SceneVariables);
            }
            Change::Map(_) => {
                self.has_map_changed = true;
                self.inputs.insert(Input::SceneVariables);
            }
            // A new token is noticed as it becomes present, and a forgotten one was in no snapshot.
            Change::Token(_) | Change::SkipTokensTo(_) | Change::Known(..) | Change::Whole(_) => {}
            Change::Counters(_) | Change::Uses(..) => {}
        }
    }

    fn note_column(&mut self, token: TokenId, column: ColumnId) {
        self.selection.tokens.entry(token).or_default().columns.push(column);
        self.inputs.insert(Input::Column(column));
        if matches!(column, builtin::PRESENT | builtin::CONCEALED) {
            self.reshow(token);
        }
    }

    fn reshow(&mut self, token: TokenId) {
        self.selection.tokens.entry(token).or_default();
        self.reshown.insert(token);
        self.selection.has_seats = true;
    }

    /// Adds what is worked out when it is read, from things that have changed. The undo log has no record of it.
    fn add_dependents(&mut self, store: &Store) {
        self.add_affected_tokens(store);
        self.add_rolled(store);
        self.add_attached(store);
        self.add_countdowns(store);
        self.add_linked(store);
        if self.has_map_changed {
            self.selection.areas.extend(store.instances());
        }
    }

    fn may_have_changed(&self, store: &Store, input: Input) -> bool {
        match input {
            Input::Anything => !self.inputs.is_empty(),
            Input::Column(column) if store.program().dependencies.rolled.binary_search(&column).is_ok() => {
                !self.inputs.is_empty()
            }
            input => self.inputs.contains(&input),
        }
    }

    /// On each selected token, the rolled stats that it may modify, or all if what their formulas read has changed.
    fn add_rolled(&mut self, store: &Store) {
        let dependencies = &store.program().dependencies;
        let is_any_stale = dependencies.rolled_inputs.iter().any(|&input| self.may_have_changed(store, input));
        for (&token, parts) in self.selection.tokens.iter_mut().filter(|(token, _)| store.knows(**token)) {
            parts.columns.extend(dependencies.rolled.iter().filter(|&&it| is_any_stale || store.may_modify(token, it)));
        }
    }

    /// The tokens whose rolled stats, items' fields or dormant effects may read something that has changed.
    fn add_affected_tokens(&mut self, store: &Store) {
        let dependencies = &store.program().dependencies;
        let mut tokens = Vec::new();
        for &(_, whose) in dependencies.unstored.iter().filter(|&&(input, _)| self.may_have_changed(store, input)) {
            match whose {
                Whose::Bearers(class) => tokens.extend(store.bearers(class)),
                _ => tokens.extend(store.present()),
            }
        }
        for instance in self.selection.areas.iter().filter_map(|&id| store.instance(id)) {
            tokens.extend(instance.bearer);
            tokens.extend(instance.area().iter().flat_map(|area| &area.occupants));
        }
        tokens.into_iter().for_each(|token| _ = self.selection.tokens.entry(token).or_default());
    }

    /// On each selected token, the effects, which may have gone dormant, and the items whose fields it may modify.
    fn add_attached(&mut self, store: &Store) {
        let classes = &store.program().classes;
        for &token in self.selection.tokens.keys().filter(|&&token| store.knows(token)) {
            let is_reshown = self.reshown.contains(&token);
            let alters_items = store.alters_items(token);
            for &(id, class) in &store.token(token).attached {
                let is_modified =
                    alters_items && classes[class].lineage.iter().any(|&it| !classes[it].modified_fields.is_empty());
                if is_reshown || is_modified || store.pack().classes[class].sort == Sort::Effect {
                    self.selection.instances.insert(id);
                }
                self.selection.areas.extend(is_reshown.then_some(id));
            }
            if is_reshown {
                self.selection.areas.extend(store.areas().around(token));
                // An effect that has yet to start is not among those attached.
                self.selection.instances.extend(store.scheduled().map(|(_, id)| id));
            }
        }
    }

    /// The effects and durations whose deadlines have come nearer.
    fn add_countdowns(&mut self, store: &Store) {
        let mut ranges = Vec::new();
        if self.inputs.contains(&Input::Clock) {
            let last = Until::Round { round: u32::MAX, anchor: Some(TokenId(u32::MAX)) };
            ranges.push(Until::Round { round: 0, anchor: None }..=last);
        }
        for (&token, parts) in &self.selection.tokens {
            if parts.columns.contains(&builtin::TURNS_TAKEN) {
                let last = Until::Turn { token, edge: Edge::End, count: u32::MAX };
                ranges.push(Until::Turn { token, edge: Edge::Start, count: 0 }..=last);
            }
        }
        self.selection.instances.extend(ranges.into_iter().flat_map(|range| store.deadlines(range)).map(|(_, id)| id));
    }

    /// An effect shows the deadlines and labels of its durations and its parents.
    fn add_linked(&mut self, store: &Store) {
        let mut pending = Vec::from_iter(self.selection.instances.iter().copied());
        while let Some(id) = pending.pop() {
            for linked in store.children(id).into_iter().chain(store.timed_by(id)) {
                if self.selection.instances.insert(linked) {
                    pending.push(linked);
                }
            }
        }
    }
}
