//! Intersects each live trigger's sets, a page at a time, without looking at any one reactor.
//!
//! Where the processor has wider registers, each function here runs as a copy that takes a whole set in one step.

use multiversion::multiversion;

use super::clauses::Scope;
use super::{Event, Live};
use crate::TokenId;
use crate::dispatch::plan::{Around, Entry, Part, Recipe};
use crate::machine::Machine;
use crate::pack::Relation;
use crate::state::{Lanes, Relations, Set, State, all_if, bits};

/// One block's candidates on a page.
pub(super) struct Candidates {
    /// The triggers that have any.
    pub triggers: u64,
    pub sets: [Set; 64],
}

/// Fills in the candidates of each block.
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
) {
    let (state, Event { channel, occasion, .. }) = (&*machine.state, event);
    let (kept, lanes) = (&state.masks.pages[page][..], state.lanes(page));
    let related = &state.related(occasion.source)[page];
    let source = occasion.source.map(|source| state.row(source));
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
            narrow(machine, event, page, &block.entries[bit], &mut sets[bit]);
            hits ^= u64::from(sets[bit].is_empty()) << bit;
        }
        *triggers = hits;
    }
}

#[multiversion(targets(
    "x86_64+avx512f+avx512vl+avx512bw+avx512dq+avx512vpopcntdq+avx512vbmi2+bmi1+bmi2+popcnt",
    "x86_64+avx2+bmi1+bmi2+popcnt"
))]
fn narrow(machine: &Machine, event: &Event, page: usize, entry: &Entry, set: &mut Set) {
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
    for (terms, bound) in &entry.bounds {
        // The source's word stands still while the reactor's moves. With no source, it is moot.
        let [first, second] = terms.map(|term| match (term.is_sources, event.occasion.source) {
            (true, Some(source)) => (&state.columns().column(term.column)[state.row(source).index()..], 0),
            _ => (state.columns().column(term.column), 1),
        });
        set.retain(page, |row| bound.admits([first.0[first.1 * row.index()], second.0[second.1 * row.index()]]));
    }
}

#[inline(always)]
fn around(machine: &Machine, event: &Event, page: usize, part: &Around) -> Set {
    let (record, mut all) = (event.occasion.record, Set::EMPTY);
    let reach = part.reach.map(|reach| reach.with(|column| machine.state.masks.highest[column]));
    let one = [machine.run.heap.field(record, part.field)];
    let (state, lanes) = (&*machine.state, machine.state.lanes(page));
    for &centre in if part.is_list { machine.list_in(record, part.field) } else { &one } {
        all = all | near_and_related(state, lanes, page, TokenId::from_word(centre), reach, part.relations);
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
    centre: Option<TokenId>,
    reach: Option<i32>,
    wanted: Relations,
) -> Set {
    let related = state.related(centre)[page].by(wanted.others());
    let Some(centre) = centre.map(|centre| state.row(centre)) else {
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
#[multiversion(targets(
    "x86_64+avx512f+avx512vl+avx512bw+avx512dq+avx512vpopcntdq+avx512vbmi2+bmi1+bmi2+popcnt",
    "x86_64+avx2+bmi1+bmi2+popcnt"
))]
pub(super) fn count_near(state: &State, centre: TokenId, reach: u8, wanted: Relations) -> u32 {
    let (related, centre) = (state.related(Some(centre)), state.row(centre));
    let (spot, mut count) = (state.spot(centre), 0);
    for (page, related) in related.iter().enumerate() {
        count += (state.lanes(page).within(spot, reach.into()) & related.by(wanted.others())).len();
    }
    count + u32::from(wanted.has(Relation::Itself)) - u32::from(related[centre.page()].by(wanted.others()).has(centre))
}
