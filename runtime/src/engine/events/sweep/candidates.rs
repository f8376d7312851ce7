//! Intersects each live trigger's sets, a page at a time, without looking at any one reactor.
//!
//! Where the processor has wider registers, each function here runs as a copy that takes a whole set in one step.

use std::hint::select_unpredictable;

use multiversion::multiversion;
use turnwright_pack::{Relation, Word};

use super::SweptEvent;
use super::clauses::Bindings;
use super::shared::LiveTriggers;
use crate::data::{TokenId, all_if, bits};
use crate::engine::reader::Reader;
use crate::program::Relations;
use crate::program::plan::{Around, BoundTerm, CandidateSets, NearbyCount, TriggerPlan, UnionPart};
use crate::store::{PageLanes, Row, Set, Store};

/// One block's candidates on a page.
pub(super) struct Candidates {
    /// The triggers that have any.
    pub triggers: u64,
    pub sets: [Set; 64],
}

/// Fills in the candidates of each block. Gives the work that it took beyond a step for each set.
#[multiversion(targets(
    "x86_64+avx512f+avx512vl+avx512bw+avx512dq+avx512vpopcntdq+avx512vbmi2+bmi1+bmi2+popcnt",
    "x86_64+avx2+bmi1+bmi2+popcnt"
))]
pub(super) fn find_candidates(
    reader: &Reader,
    event: &SweptEvent,
    page: usize,
    live: &[LiveTriggers],
    by_range: &mut [Set; 64],
    found: &mut [Candidates],
) -> usize {
    let (store, &SweptEvent { channel, context, source, .. }) = (reader.store, event);
    let (kept, lanes) = (&store.masks().pages[page][..], store.lanes(page));
    let related = &store.related(source)[page];
    // With no source, row 0 stands in. Other clauses rule out the triggers that have a range.
    let (lane_position, margin) = (store.lane_position(source.unwrap_or_default()), store.bodies().margin);
    let mut widest = Set::EMPTY;
    for range in bits(channel.ranges) {
        widest = lanes.within(lane_position, range as i32 - 1 + margin);
        by_range[range] = widest;
    }

    let source = source.map_or(Set::EMPTY, |source| Set::of(page, source)) & *lanes.present;
    let mut targets = Set::EMPTY;
    context.targets(&reader.vm.heap).for_each(|target| targets = targets | Set::of(page, store.row(target)));
    let targets = targets & *lanes.present;
    let bystanders = *lanes.present & !(source | targets) & Set::full_if(!context.is_concealed(store));
    let has_parties = !(source | targets).is_empty();
    // In the order of `EventRole`.
    let mut by_roles = [Set::EMPTY; 16];
    for (role, tokens) in [source & !targets, source & targets, targets & !source, bystanders].into_iter().enumerate() {
        for roles in 0..1 << role {
            by_roles[1 << role | roles] = by_roles[roles] | tokens;
        }
    }

    let mut work = 0;
    for ((block, live), Candidates { triggers, sets }) in channel.blocks.iter().zip(live).zip(found) {
        let mut hits = 0;
        for bit in
            bits(live.triggers & (block.bystanders | all_if(has_parties)) & !(block.ranged & all_if(widest.is_empty())))
        {
            let CandidateSets { kept: ids, relations, roles, range } = &block.candidate_sets[bit];
            let standing = (related.by(*relations) | source) & by_roles[usize::from(*roles) % 16];
            let near = standing & by_range[usize::from(*range) % 64];
            sets[bit] = ids.iter().fold(near, |all, &id| all & kept[id as usize]);
            hits |= u64::from(!sets[bit].is_empty()) << bit;
        }
        for bit in bits(hits & live.narrowed) {
            work += narrow(reader, event, page, &block.triggers[bit], &mut sets[bit]);
            hits ^= u64::from(sets[bit].is_empty()) << bit;
        }
        *triggers = hits;
    }
    work
}

#[multiversion(targets(
    "x86_64+avx512f+avx512vl+avx512bw+avx512dq+avx512vpopcntdq+avx512vbmi2+bmi1+bmi2+popcnt",
    "x86_64+avx2+bmi1+bmi2+popcnt"
))]
fn narrow(reader: &Reader, event: &SweptEvent, page: usize, plan: &TriggerPlan, set: &mut Set) -> usize {
    let (store, record) = (reader.store, event.context.record);
    for parts in &plan.unions {
        let mut all = Set::EMPTY;
        for part in parts {
            all = all
                | match part {
                    UnionPart::Kept(id) => store.masks().pages[page][*id as usize],
                    UnionPart::Shared(clause) => Set::full_if(reader.holds(clause, &mut Bindings::of_event(record))),
                    UnionPart::Around(part) => around(reader, event, page, part),
                };
        }
        *set = *set & all;
    }
    for &([first, second], bound) in &plan.bounds {
        let (first, second) = (words_of(store, first, event.source), words_of(store, second, event.source));
        set.retain(page, |row| bound.admits([first.0[first.1 * row.index()], second.0[second.1 * row.index()]]));
    }
    let mut work = 0;
    for &NearbyCount { least, holds, reach, relations } in if event.is_exact { &plan.nearby_counts[..] } else { &[] } {
        work += set.len() as usize * store.pages();
        set.retain(page, |row| (i64::from(count_near(store, row, reach, relations)) >= least) == holds);
    }
    work
}

/// A term's words, and the step from one row's word to the next. The step is 0 for a column of the source, which is the
/// same for every reactor. With no source, row 0 stands in.
#[inline(always)]
fn words_of(store: &Store, term: BoundTerm, source: Option<Row>) -> (&[Word], usize) {
    let start = select_unpredictable(term.of_source, source.map_or(0, Row::index), 0);
    (&store.columns().column(term.column)[start..], usize::from(!term.of_source))
}

#[inline(always)]
fn around(reader: &Reader, event: &SweptEvent, page: usize, part: &Around) -> Set {
    let (record, mut all) = (event.context.record, Set::EMPTY);
    let reach = part.reach.map(|reach| reach.with(|column| reader.store.masks().highest[column]));
    let one = [reader.vm.heap.field(record, part.field)];
    let (store, lanes) = (reader.store, reader.store.lanes(page));
    for &centre in if part.is_list { reader.list_in(record, part.field) } else { &one } {
        let centre = TokenId::from_word(centre).map(|token| store.row(token));
        all = all | near_and_related(store, lanes, page, centre, reach, part.relations);
    }
    // An inexact set may hold extra tokens, so its complement could miss a match. Keep everyone in that case.
    if part.holds { all } else { !all | Set::full_if(reach.is_some() && !event.is_exact) }
}

/// The present tokens that are in reach and have a wanted relation, and some further off unless the index is exact.
#[inline(always)]
pub(super) fn near_and_related(
    store: &Store,
    lanes: PageLanes,
    page: usize,
    centre: Option<Row>,
    reach: Option<i32>,
    wanted: Relations,
) -> Set {
    let related = store.related(centre)[page].by(wanted.others());
    let Some(centre) = centre else {
        return *lanes.present & related & Set::full_if(reach.is_none());
    };
    let near = match reach {
        Some(reach) => lanes.within(store.lane_position(centre), reach.saturating_add(store.bodies().margin)),
        None => *lanes.present,
    };
    let itself = Set::of(page, centre);
    near & if wanted.has(Relation::Itself) { related | itself } else { related & !itself }
}

/// How many are [`near_and_related`] to a present token, on all pages, where the index is exact.
#[inline(always)]
pub(super) fn count_near(store: &Store, centre: Row, reach: u8, wanted: Relations) -> u32 {
    let (lane_position, related, mut count) = (store.lane_position(centre), store.related(Some(centre)), 0);
    for (page, related) in related.iter().enumerate() {
        count += (store.lanes(page).within(lane_position, reach.into()) & related.by(wanted.others())).len();
    }
    count + u32::from(wanted.has(Relation::Itself)) - u32::from(related[centre.page()].by(wanted.others()).has(centre))
}
