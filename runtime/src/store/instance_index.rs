//! Finds instances by their deadlines, their bearers and their areas.

use std::collections::BTreeSet;
use std::mem::take;
use std::ops::RangeInclusive;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use turnwright_pack::{ClassId, Sort, builtin};

use super::Store;
use super::area_index::AreaIndex;
use super::edit::{Earlier, Version};
use super::instance::{Extra, Life, Until};
use crate::data::{InstanceId, TokenId};
use crate::program::Summary;

#[derive(Clone, Default)]
pub(super) struct InstanceIndex {
    /// Drafts have theirs here too.
    deadlines: BTreeSet<(Until, InstanceId)>,
    /// How many of those are the end of an event. There are usually none, and every event must ask.
    event_deadlines: usize,
    /// The effects that have yet to start, by their round.
    scheduled: BTreeSet<(u32, InstanceId)>,
    /// How many instances end with each that has any. Few do, and each of a changed token's must ask.
    child_counts: FxHashMap<InstanceId, u32>,
    /// The running instances of each indexed class that has any, sorted by class.
    bearers: Vec<(ClassId, BTreeSet<(TokenId, InstanceId)>)>,
    areas: AreaIndex,
    /// How many of those have a class with terrain.
    terrain_areas: usize,
}

impl InstanceIndex {
    fn add_deadline(&mut self, until: Until, id: InstanceId) {
        match (self.deadlines.insert((until, id)), until) {
            (true, Until::Event(_)) => self.event_deadlines += 1,
            (true, Until::Parent(parent)) => *self.child_counts.entry(parent).or_default() += 1,
            _ => {}
        }
    }

    fn remove_deadline(&mut self, until: Until, id: InstanceId) {
        match (self.deadlines.remove(&(until, id)), until) {
            (true, Until::Event(_)) => self.event_deadlines -= 1,
            (true, Until::Parent(parent)) => {
                if let Some(count @ 2..) = self.child_counts.remove(&parent) {
                    self.child_counts.insert(parent, count - 1);
                }
            }
            _ => {}
        }
    }

    #[inline]
    fn position_of(&self, class: ClassId) -> Result<usize, usize> {
        self.bearers.binary_search_by_key(&class, |entry| entry.0)
    }

    fn add_bearer(&mut self, class: ClassId, entry: (TokenId, InstanceId)) {
        match self.position_of(class) {
            Ok(position) => _ = self.bearers[position].1.insert(entry),
            Err(position) => self.bearers.insert(position, (class, [entry].into())),
        }
    }

    fn remove_bearer(&mut self, class: ClassId, entry: (TokenId, InstanceId)) {
        let Ok(position) = self.position_of(class) else { return };
        self.bearers[position].1.remove(&entry);
        if self.bearers[position].1.is_empty() {
            self.bearers.remove(position);
        }
    }
}

/// What a running instance is to its bearer.
#[derive(Clone, Copy, PartialEq)]
struct Attached<'a> {
    bearer: TokenId,
    class: ClassId,
    improvised: Option<Improvised<'a>>,
}

impl<'a> Attached<'a> {
    fn of(version: Version<'a>) -> Option<Attached<'a>> {
        let bearer = version.bearer.filter(|_| version.life == Life::Running)?;
        Some(Attached { bearer, class: version.class, improvised: Improvised::of(version.extra) })
    }
}

/// The modifiers and grants that an instance has besides those of its class.
#[derive(Clone, Copy)]
struct Improvised<'a>(&'a Extra);

impl PartialEq for Improvised<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.modifiers == other.0.modifiers && self.0.conditions == other.0.conditions
    }
}

impl<'a> Improvised<'a> {
    fn of(extra: Option<&'a Extra>) -> Option<Improvised<'a>> {
        extra.filter(|it| it.targets().next().is_some()).map(Improvised)
    }

    fn add_to(self, summary: &mut Summary, class: ClassId) {
        self.0.targets().for_each(|column| summary.targets.add(column));
        summary.has_improvised = true;
        // A declared class may have a `works when`, and a modifier may add the bearer's stats.
        summary.improvised_reads_bearer |=
            class != builtin::EFFECT || self.0.modifiers.iter().any(|modifier| !modifier.amount.plus.is_empty());
    }
}

impl Store {
    /// Brings the indexes up to date with an instance that has just changed.
    pub(super) fn reindex(&mut self, id: InstanceId, earlier: Earlier) {
        let Store { program, instances, index, columns, tokens, masks, .. } = self;
        let versions = Version::around(earlier, instances.get(&id).map(Arc::as_ref));
        let versions = versions.map(|version| version.filter(|it| !matches!(it.life, Life::Ended(_))));

        let [was, is] = versions.map(|version| version.map_or(&[][..], |it| it.until));
        if was != is {
            was.iter().for_each(|&until| index.remove_deadline(until, id));
            is.iter().for_each(|&until| index.add_deadline(until, id));
        }

        let [was, is] = versions.map(|version| version.and_then(Version::area));
        if was.is_some() || is.is_some() {
            index.areas.replace(id, was, is);
            if versions.iter().flatten().any(|it| program.dependencies.classes[it.class].has_terrain) {
                index.terrain_areas = index.terrain_areas + usize::from(is.is_some()) - usize::from(was.is_some());
            }
        }

        let waits = |it: &Version| it.life == Life::Scheduled && program.pack.classes[it.class].sort == Sort::Effect;
        let [was, is] = versions.map(|version| version.filter(waits).map(|it| (it.started, id)));
        was.iter().for_each(|entry| _ = index.scheduled.remove(entry));
        index.scheduled.extend(is);

        let [was, is] = versions.map(|version| version.and_then(Attached::of));
        for (attached, is_added) in if was == is { [(None, false); 2] } else { [(was, false), (is, true)] } {
            let Some(Attached { bearer, class, improvised }) = attached else { continue };
            let (row, classes) = (columns.row(bearer), &program.dependencies.classes);
            let token = &mut tokens[row.index()];
            let position = token.attached.partition_point(|&(other, _)| other < id);
            if is_added {
                token.attached.insert(position, (id, class));
                token.summary.add(&classes[class].summary);
                improvised.inspect(|it| it.add_to(&mut token.summary, class));
                if classes[class].is_indexed {
                    index.add_bearer(class, (bearer, id));
                }
            } else {
                token.attached.remove(position);
                let had_improvised = take(&mut token.summary).has_improvised;
                for &(id, class) in &token.attached {
                    token.summary.add(&classes[class].summary);
                    if had_improvised && let Some(other) = Improvised::of(instances.get(&id).and_then(|it| it.extra()))
                    {
                        other.add_to(&mut token.summary, class);
                    }
                }
                index.remove_bearer(class, (bearer, id));
            }
            masks.attached_changed(program, row, class, &token.attached);
        }
    }

    /// The effects that have yet to start, with their rounds, soonest first.
    pub fn scheduled(&self) -> impl Iterator<Item = (u32, InstanceId)> {
        self.index.scheduled.iter().copied()
    }

    /// The deadlines in a range, including those of drafts.
    pub fn deadlines(&self, range: RangeInclusive<Until>) -> impl Iterator<Item = (Until, InstanceId)> {
        self.index.deadlines.range((*range.start(), InstanceId(0))..=(*range.end(), InstanceId(u32::MAX))).copied()
    }

    /// A quick test, which spares most searches of [`deadlines`](Store::deadlines).
    #[inline]
    pub(super) fn may_have_deadlines(&self, range: &RangeInclusive<Until>) -> bool {
        let deadlines = &self.index.deadlines;
        deadlines.first().is_some_and(|first| first.0 <= *range.end())
            && deadlines.last().is_some_and(|last| last.0 >= *range.start())
    }

    #[inline]
    pub fn has_event_deadlines(&self) -> bool {
        self.index.event_deadlines > 0
    }

    /// What ends with an instance, oldest first.
    #[inline]
    pub fn children(&self, parent: InstanceId) -> Vec<InstanceId> {
        if !self.index.child_counts.contains_key(&parent) {
            return Vec::new();
        }
        self.deadlines(Until::Parent(parent)..=Until::Parent(parent)).map(|(_, child)| child).collect()
    }

    /// The tokens that bear a class. It works only for classes that the program marks as indexed.
    pub fn bearers(&self, class: ClassId) -> impl Iterator<Item = TokenId> {
        let entry = self.index.position_of(class).ok().map(|position| &self.index.bearers[position]);
        entry.into_iter().flat_map(|(_, instances)| instances).map(|&(token, _)| token)
    }

    /// Likewise for a class or any that descends from it, in scene order and each token once.
    pub fn bearers_of_kind(&self, kind: ClassId) -> Vec<TokenId> {
        let entries = self.index.bearers.iter().filter(|(class, _)| self.program.is_a(*class, kind));
        let mut tokens = Vec::from_iter(entries.flat_map(|(_, instances)| instances).map(|&(token, _)| token));
        tokens.sort_unstable();
        tokens.dedup();
        tokens
    }

    /// The indexed classes that any token bears.
    #[inline]
    pub fn borne_classes(&self) -> impl ExactSizeIterator<Item = ClassId> {
        self.index.bearers.iter().map(|entry| entry.0)
    }

    /// Whether any area may be terrain to a token.
    #[inline]
    pub fn has_terrain(&self) -> bool {
        self.index.terrain_areas > 0
    }

    pub fn areas(&self) -> &AreaIndex {
        &self.index.areas
    }
}
