//! Pairs the unnamed parts of one declaration, as they were, with those that it has now.
//!
//! The tests run from the strictest to the loosest, and each takes the pairs that it is sure of out
//! of play. So a part that was edited is still found once its unedited siblings are accounted for.

use std::collections::{BTreeMap, BTreeSet};

use turnwright_pack::{Form, Identity};

use super::renames::Renames;

/// What became of one old part. The numbers are positions in the list of new parts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Pairing {
    /// It is as it was, or only its numbers differ.
    Same(usize),
    /// More than that differs, and nothing else could be it.
    Edited(usize),
    /// Any of these could be it. With none, it has gone.
    Unsure(Vec<usize>),
}

/// The texts that parts are compared by.
pub(super) struct Traits {
    form: Form,
    heading: String,
    context: String,
    body: String,
    /// The body without its numbers.
    shape: String,
}

impl Traits {
    pub fn new(identity: &Identity, renames: &Renames) -> Traits {
        let body = renames.respell(&identity.body);
        Traits {
            form: identity.form,
            heading: renames.respell(&identity.heading),
            context: renames.respell(&identity.context),
            shape: body.chars().filter(|it| !it.is_ascii_digit() && *it != '-').collect(),
            body,
        }
    }

    fn reads_as(&self, other: &Traits) -> bool {
        self.heading == other.heading && self.body == other.body
    }
}

type Key = fn(&Traits) -> [&str; 3];

const IDENTICAL: Key = |it| [&it.heading, &it.body, &it.context];
const MOVED: Key = |it| [&it.heading, &it.body, ""];
const RENUMBERED: Key = |it| [&it.heading, &it.shape, &it.context];
const RENUMBERED_AND_MOVED: Key = |it| [&it.heading, &it.shape, ""];
const HEADING_AND_CONTEXT: Key = |it| [&it.heading, "", &it.context];
const HEADING: Key = |it| [&it.heading, "", ""];
const BODY: Key = |it| ["", &it.body, ""];
const SHAPE: Key = |it| ["", &it.shape, ""];

struct PairingTest {
    /// What the two parts must agree on.
    key: Key,
    /// A part outside the pair that agrees with either on this could just as well be its partner.
    rival: Option<Key>,
    verdict: fn(usize) -> Pairing,
}

const TESTS: [PairingTest; 7] = [
    PairingTest { key: IDENTICAL, rival: None, verdict: Pairing::Same },
    PairingTest { key: MOVED, rival: None, verdict: Pairing::Same },
    PairingTest { key: RENUMBERED, rival: Some(BODY), verdict: Pairing::Same },
    PairingTest { key: RENUMBERED_AND_MOVED, rival: Some(BODY), verdict: Pairing::Same },
    PairingTest { key: HEADING_AND_CONTEXT, rival: Some(SHAPE), verdict: Pairing::Edited },
    PairingTest { key: HEADING, rival: Some(SHAPE), verdict: Pairing::Edited },
    PairingTest { key: BODY, rival: Some(HEADING), verdict: Pairing::Edited },
];

/// How many candidates are worth naming in a refusal.
const MOST_CANDIDATES: usize = 4;

type Groups<'t> = BTreeMap<[&'t str; 3], Vec<usize>>;

/// The old parts or the new, and which of them have no partner yet.
struct Parts<'t> {
    parts: &'t [Traits],
    free: BTreeSet<usize>,
}

impl<'t> Parts<'t> {
    fn new(parts: &'t [Traits]) -> Parts<'t> {
        Parts { parts, free: (0..parts.len()).collect() }
    }

    fn groups(&self, key: Key) -> Groups<'t> {
        let mut groups = Groups::new();
        self.free.iter().for_each(|&index| groups.entry(key(&self.parts[index])).or_default().push(index));
        groups
    }

    /// Whether it cannot matter which of these is chosen.
    fn are_alike(&self, group: &[usize]) -> bool {
        group.iter().all(|&index| self.parts[index].reads_as(&self.parts[group[0]]))
    }
}

/// One pairing for each old part. All the parts have one owner and one form.
pub(super) fn pair(old: &[Traits], new: &[Traits]) -> Vec<Pairing> {
    let mut pairings = vec![None; old.len()];
    let mut olds = Parts::new(old);
    let mut news = Parts::new(new);
    set_aside_shuffled(&mut olds, &news, &mut pairings);
    for test in &TESTS {
        for (was, is) in sure_pairs(test, &olds, &news) {
            pairings[was] = Some((test.verdict)(is));
            olds.free.remove(&was);
            news.free.remove(&is);
        }
    }
    let unpaired = [HEADING, SHAPE].map(|key| (key, news.groups(key)));
    let copies = Parts::new(new).groups(MOVED);
    let leftover = |part: &Traits| {
        let candidates = unpaired.iter().filter_map(|(key, groups)| groups.get(&key(part)));
        let candidates = BTreeSet::from_iter(candidates.flat_map(|group| group.iter().take(MOST_CANDIDATES)).copied());
        match copies.get(&MOVED(part)) {
            Some(copies) if candidates.is_empty() && part.form != Form::Activation => Pairing::Same(copies[0]),
            // Two counts of uses cannot be merged, as two running copies of one effect can.
            Some(copies) => Pairing::Unsure(candidates.into_iter().chain([copies[0]]).collect()),
            None => Pairing::Unsure(candidates.into_iter().collect()),
        }
    };
    pairings.into_iter().zip(old).map(|(pairing, part)| pairing.unwrap_or_else(|| leftover(part))).collect()
}

fn sure_pairs(test: &PairingTest, olds: &Parts, news: &Parts) -> Vec<(usize, usize)> {
    let new_groups = news.groups(test.key);
    let rivals = test.rival.map(|key| (key, olds.groups(key), news.groups(key)));
    let mut pairs = Vec::new();
    for (key, was) in olds.groups(test.key) {
        let Some(is) = new_groups.get(&key) else { continue };
        let has_rival = rivals.as_ref().is_some_and(|(key, old_rivals, new_rivals)| {
            let is_outside = |rivals: Option<&Vec<usize>>, group: &[usize]| {
                rivals.into_iter().flatten().any(|rival| group.binary_search(rival).is_err())
            };
            is_outside(new_rivals.get(&key(&olds.parts[was[0]])), is)
                || is_outside(old_rivals.get(&key(&news.parts[is[0]])), &was)
        });
        if was.len() <= is.len() && olds.are_alike(&was) && news.are_alike(is) && !has_rival {
            pairs.extend(was.into_iter().zip(is.iter().copied()));
        }
    }
    pairs
}

/// Refuses to pair parts that differ only in their numbers, if one now has the numbers that another had.
///
/// From `add 1` and `add 2` to `add 2` and `add 3`, either both have grown, or one has grown and changed places.
fn set_aside_shuffled(olds: &mut Parts, news: &Parts, pairings: &mut [Option<Pairing>]) {
    let new_groups = news.groups(RENUMBERED);
    for (key, was) in olds.groups(RENUMBERED) {
        let Some(is) = new_groups.get(&key).filter(|is| is.len() == was.len()) else { continue };
        let bodies = was.iter().zip(is).map(|(&was, &is)| (&olds.parts[was].body, &news.parts[is].body));
        let (gone, come): (BTreeSet<_>, BTreeSet<_>) = bodies.filter(|(was, is)| was != is).unzip();
        if gone != come && !gone.is_disjoint(&come) {
            for index in was {
                pairings[index] = Some(Pairing::Unsure(is.iter().copied().take(MOST_CANDIDATES).collect()));
                olds.free.remove(&index);
            }
        }
    }
}
