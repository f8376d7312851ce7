//! Intersects each live trigger's sets, a page at a time, without looking at any one reactor.
//!
//! Where the processor has wider registers, each function here runs as a copy that takes a whole set in one step.

use std::hint::select_unpredictable;

use multiversion::multiversion;

use super::clauses::Scope;
use super::{Event, Live};
use crate::TokenId;
use crate::dispatch::plan::{Around, Crowd, Entry, Part, Recipe, Term};
use crate::machine::Machine;
use crate::pack::{Relation, Word};
use crate::state::{Lanes, Relations, Row, Set, State, all_if, bits};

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
pub(super) fn find(
    machine: &Machine,
    event: &Event,
    page: usize,
    live: &[Live],
    by_range: &mut [Set; 64],
    found: &mut [Candidates],
) -> usize {
    let (state, &Event { channel, occasion, source, .. }) = (&*machine.state, event);
    let (kept, lanes) = (&state.masks.pages[page][..], state.lanes(page));
    let related = &state.related(source)[page];
    // With no source, a range is moot.
    let (spot, margin) = (state.spot(source.unwrap_or_default()), state.bulk().margin);
    let mut widest = Set::EMPTY;
    for range in bits(channel.ranges) {
        widest = lanes.within(spot, range as i32 - 1 + margin);
        by_range[range] = widest;
    }

    let source = source.map_or(Set::EMPTY, |source| Set::of(page, source)) & *lanes.present;
    let mut targets = Set::EMPTY;
    occasion.targets(&machine.run.heap).for_each(|target| targets = targets | Set::of(page, state.row(target)));
    let targets = targets & *lanes.present;
    let bystanders = *lanes.present & !(source | targets) & Set::full_if(!occasion.is_concealed(state));
    let has_parties = !(source | targets).is_empty();
    // In the order of `Role`.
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
            let Recipe { kept: ids, relations, roles, range } = &block.recipes[bit];
            let standing = (related.by(*relations) | source) & by_roles[usize::from(*roles) % 16];
            let near = standing & by_range[usize::from(*range) % 64];
            sets[bit] = ids.iter().fold(near, |all, &id| all & kept[id as usize]);
            hits |= u64::from(!sets[bit].is_empty()) << bit;
        }
        for bit in bits(hits & live.narrowed) {
            work += narrow(machine, event, page, &block.entries[bit], &mut sets[bit]);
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
fn narrow(machine: &Machine, event: &Event, page: usize, entry: &Entry, set: &mut Set) -> usize {
    let (state, record) = (&*machine.state, event.occasion.record);
    for parts in &entry.unions {
        let mut all = Set::EMPTY;
        for part in parts {
            all = all
                | match part {
                    Part::Kept(id) => state.masks.pages[page][*id as usize],
                    Part::Shared(clause) => Set::full_if(machine.holds(clause, &mut Scope::of_event(record))),
                    Part::Around(part) => around(machine, event, page, part),
                };
        }
        *set = *set & all;
    }
    for &([first, second], bound) in &entry.bounds {
        let (first, second) = (words_of(state, first, event.source), words_of(state, second, event.source));
        set.retain(page, |row| bound.admits([first.0[first.1 * row.index()], second.0[second.1 * row.index()]]));
    }
    let mut work = 0;
    for &Crowd { least, holds, reach, relations } in if event.is_exact { &entry.crowds[..] } else { &[] } {
        work += set.len() as usize * state.pages();
        set.retain(page, |row| (i64::from(count_near(state, row, reach, relations)) >= least) == holds);
    }
    work
}

/// A term's words, and the step between rows: the source's word stands still. With no source, it is moot.
#[inline(always)]
fn words_of(state: &State, term: Term, source: Option<Row>) -> (&[Word], usize) {
    let start = select_unpredictable(term.is_sources, source.map_or(0, Row::index), 0);
    (&state.columns().column(term.column)[start..], usize::from(!term.is_sources))
}

#[inline(always)]
fn around(machine: &Machine, event: &Event, page: usize, part: &Around) -> Set {
    let (record, mut all) = (event.occasion.record, Set::EMPTY);
    let reach = part.reach.map(|reach| reach.with(|column| machine.state.masks.highest[column]));
    let one = [machine.run.heap.field(record, part.field)];
    let (state, lanes) = (&*machine.state, machine.state.lanes(page));
    for &centre in if part.is_list { machine.list_in(record, part.field) } else { &one } {
        let centre = TokenId::from_word(centre).map(|token| state.row(token));
        all = all | near_and_related(state, lanes, page, centre, reach, part.relations);
    }
    // The opposite of too many would be too few.
    if part.holds { all } else { !all | Set::full_if(reach.is_some() && !event.is_exact) }
}

/// The present tokens that are in reach and have a wanted relation, and some further off unless the index is exact.
#[inline(always)]
pub(super) fn near_and_related(
    state: &State,
    lanes: Lanes,
    page: usize,
    centre: Option<Row>,
    reach: Option<i32>,
    wanted: Relations,
) -> Set {
    let related = state.related(centre)[page].by(wanted.others());
    let Some(centre) = centre else {
        return *lanes.present & related & Set::full_if(reach.is_none());
    };
    let near = match reach {
        Some(reach) => lanes.within(state.spot(centre), reach.saturating_add(state.bulk().margin)),
        None => *lanes.present,
    };
    let itself = Set::of(page, centre);
    near & if wanted.has(Relation::Itself) { related | itself } else { related & !itself }
}

/// How many are [`near_and_related`] to a present token, on all pages, where the index is exact.
#[inline(always)]
pub(super) fn count_near(state: &State, centre: Row, reach: u8, wanted: Relations) -> u32 {
    let (spot, related, mut count) = (state.spot(centre), state.related(Some(centre)), 0);
    for (page, related) in related.iter().enumerate() {
        count += (state.lanes(page).within(spot, reach.into()) & related.by(wanted.others())).len();
    }
    count + u32::from(wanted.has(Relation::Itself)) - u32::from(related[centre.page()].by(wanted.others()).has(centre))
}
