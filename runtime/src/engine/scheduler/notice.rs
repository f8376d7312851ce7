//! Works out what a change has put out of date, from the program's stat dependencies.

use turnwright_pack::Input;

use super::Scheduler;
use crate::data::{InstanceId, TokenId};
use crate::program::{Dependent, Dependents};
use crate::store::{Change, Earlier, Extra, Life, ParentState, Store, Version};

impl Scheduler {
    /// The change has been made already, and `inverse` takes it back.
    #[inline(always)]
    pub fn notice(&mut self, store: &Store, inverse: &Change) {
        let dependencies = &store.program().dependencies;
        let is_read = |token, column| {
            !dependencies.columns[column].dependents.is_empty()
                || !dependencies.of(Input::Anything).is_empty()
                || improvised_may_change(store, token)
        };
        match *inverse {
            Change::Column { token, column, .. } if !is_read(token, column) => {}
            Change::Counters(_) => {}
            _ => self.mark_readers(store, inverse),
        }
    }

    fn mark_readers(&mut self, store: &Store, inverse: &Change) {
        let dependencies = &store.program().dependencies;
        let mut mark = |token, dependents| {
            self.mark_all(store, token, dependents);
            token
        };
        let token = match *inverse {
            Change::Column { token, column, .. } => mark(Some(token), &dependencies.columns[column].dependents),
            Change::Given { token, column, .. } => return self.mark_stale(store, token, column),
            Change::Variable { token: None, .. }
            | Change::Tile(..)
            | Change::Map(_)
            | Change::Wall(_)
            | Change::Sight(_) => mark(None, dependencies.of(Input::SceneVariables)),
            Change::Variable { token, .. } => mark(token, dependencies.of(Input::TokenVariables)),
            Change::Clock(ref old) => {
                store.clock().changes_from(old).for_each(|input| _ = mark(None, dependencies.of(input)));
                None
            }
            Change::Instance(id, ref old) => match self.mark_affected(store, id, Earlier::Whole(old.as_deref())) {
                None => return,
                bearer => bearer,
            },
            Change::Edit(id, ref edit) => match self.mark_affected(store, id, Earlier::Undoing(edit)) {
                None => return,
                bearer => bearer,
            },
            Change::Token(_)
            | Change::SkipTokensTo(_)
            | Change::Known(..)
            | Change::Owner(..)
            | Change::Profile(..)
            | Change::Revealed(..)
            | Change::Open(_)
            | Change::Dice(..)
            | Change::Counters(_)
            | Change::Uses(..)
            | Change::Whole(_) => return,
        };
        self.mark_all(store, token, dependencies.of(Input::Anything));
        // A condition with wards may have just gone, and so woken an effect.
        let has_lost_wards = || {
            let is_warding = |column| dependencies.warding.iter().any(|&(warding, _)| warding == column);
            matches!(*inverse, Change::Column { column, .. } if is_warding(column))
        };
        if let Some(token) = token.filter(|&token| store.token(token).summary.has_improvised)
            && (improvised_may_change(store, token) || has_lost_wards())
        {
            self.mark_improvised(store, token);
        }
    }

    /// Marks what an instance modifies. Returns its bearer, unless it was not running before the change or after it.
    fn mark_affected(&mut self, store: &Store, id: InstanceId, earlier: Earlier) -> Option<TokenId> {
        let dependencies = &store.program().dependencies;
        let versions = Version::around(earlier, store.instance(id));
        let running = || versions.into_iter().flatten().filter(|version| version.life == Life::Running);
        let (bearer, class) = running().find_map(|version| Some((version.bearer?, version.class)))?;

        for &ancestor in &store.program().classes[class].lineage {
            self.mark_all(store, Some(bearer), &dependencies.classes[ancestor].dependents);
        }
        self.mark_all(store, Some(bearer), dependencies.of(Input::Attached));
        let traits = &dependencies.classes[class];
        let warded = if traits.summary.has_wards { &store.token(bearer).attached[..] } else { &[] };
        let warded = warded.iter().flat_map(|&(_, class)| &dependencies.classes[class].targets);
        warded.chain(&traits.targets).for_each(|&column| self.mark_stale(store, bearer, column));

        if traits.summary.has_wards {
            self.mark_improvised(store, bearer);
        }

        let mut is_dirty = traits.lapses || traits.has_area || traits.is_inside || traits.summary.has_wards;
        for version in running() {
            is_dirty |= version.outranked || version.inherited != ParentState::Awake;
            version.extra.iter().flat_map(|it| it.targets()).for_each(|column| self.mark_stale(store, bearer, column));
            for &occupant in version.area().iter().flat_map(|area| &area.occupants) {
                self.mark_all(store, Some(occupant), dependencies.of(Input::Area));
            }
        }
        if is_dirty {
            self.mark_dirty(store, bearer);
        }
        Some(bearer)
    }

    /// Marks what a token's made-up effects modify, which the program's dependencies do not know of.
    #[inline]
    pub fn mark_improvised(&mut self, store: &Store, token: TokenId) {
        if store.token(token).summary.has_improvised {
            let extras = store.token(token).attached.iter().filter_map(|&(id, _)| store.instance(id)?.extra());
            extras.flat_map(Extra::targets).for_each(|column| self.mark_stale(store, token, column));
        }
    }

    /// `token` is the one that has changed, if any has.
    #[inline(always)]
    fn mark_all(&mut self, store: &Store, token: Option<TokenId>, dependents: &Dependents) {
        if !dependents.is_empty() {
            token.into_iter().for_each(|token| self.mark_own(store, token, dependents));
            if !(dependents.bearers.is_empty() && dependents.everyone.is_empty()) {
                self.mark_others(store, dependents);
            }
        }
    }

    fn mark_own(&mut self, store: &Store, token: TokenId, dependents: &Dependents) {
        self.mark(store, token, &dependents.own);
        let classes = &store.program().dependencies.classes;
        let attached = if dependents.own_if_bearing.is_empty() { &[] } else { &store.token(token).attached[..] };
        for (_, class) in attached.iter().filter(|(_, class)| classes[*class].reads_bearer) {
            dependents.own_if_bearing.get(class).into_iter().for_each(|it| self.mark(store, token, it));
        }
    }

    fn mark_others(&mut self, store: &Store, Dependents { bearers, everyone, .. }: &Dependents) {
        if !everyone.is_empty() {
            store.present().for_each(|token| self.mark(store, token, everyone));
        }
        // In a large pack nobody bears most classes, and in a large world most that are borne read nothing of this.
        let mut mark_bearers = |class, it: &[_]| store.bearers(class).for_each(|token| self.mark(store, token, it));
        if store.borne_classes().len() < bearers.len() {
            let borne = store.borne_classes().filter_map(|class| bearers.get_key_value(&class));
            borne.for_each(|(&class, dependents)| mark_bearers(class, dependents));
        } else {
            bearers.iter().for_each(|(&class, dependents)| mark_bearers(class, dependents));
        }
    }

    #[inline]
    fn mark(&mut self, store: &Store, token: TokenId, dependents: &[Dependent]) {
        for &dependent in dependents {
            match dependent {
                Some(column) => self.mark_stale(store, token, column),
                None => self.mark_dirty(store, token),
            }
        }
    }
}

/// Whether any change to a token may alter what its made-up effects do: they read its values, or a ward may.
#[inline]
pub(super) fn improvised_may_change(store: &Store, token: TokenId) -> bool {
    let summary = &store.token(token).summary;
    let mut warding = store.program().dependencies.warding.iter();
    summary.has_improvised
        && (summary.improvised_reads_bearer
            || summary.has_wards
            || warding.any(|&(condition, _)| store.get(token, condition) != 0))
}
