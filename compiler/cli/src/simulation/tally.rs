//! Counts over many fights. They are whole numbers, so they add up the same in any order and on any number of threads.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use turnwright_runtime::Rules;

use super::fight::{Record, action_of, side_name};

type Counts<K = Arc<str>> = BTreeMap<K, u64>;

/// How many fights came to each number.
pub type Histogram = Counts<u64>;

/// What `--format json` writes, and `--merge` reads.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Study {
    pub seeds: Vec<Range<u64>>,
    /// One, or two that were played on the same seeds.
    pub variants: Vec<Tally>,
    /// For each variant, the fights that each side won in it and not in the other.
    pub won_only: [Counts; 2],
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tally {
    pub name: String,
    /// Tells one version of the rules from another.
    pub rules: String,
    pub wins: Counts,
    pub rounds: Histogram,
    /// For each pool and side, how much it fell in a fight. A fight in which it did not is left out.
    pub losses: BTreeMap<Arc<str>, BTreeMap<Arc<str>, Histogram>>,
    /// How often each activation fired and each action was taken, by label.
    pub uses: Counts,
}

fn add<K: Ord>(counts: &mut Counts<K>, more: impl IntoIterator<Item = (K, u64)>) {
    more.into_iter().for_each(|(key, count)| *counts.entry(key).or_default() += count);
}

impl Tally {
    fn note(&mut self, rules: &Rules, record: &Record) {
        let pack = rules.pack();
        add(&mut self.wins, record.winner.clone().map(|side| (side, 1)));
        add(&mut self.rounds, [(record.rounds.into(), 1)]);
        for (&(pool, side), &loss) in &record.losses {
            let sides = self.losses.entry(pack.columns[pool].name.clone()).or_default();
            add(sides.entry(side_name(rules, side)).or_default(), [(loss, 1)]);
        }
        add(&mut self.uses, record.fired.iter().map(|(&id, &count)| (pack.activations[id].label.clone(), count)));
        let taken = record.taken.iter().filter_map(|(&event, &count)| Some((action_of(rules, event)?, count)));
        add(&mut self.uses, taken.map(|(action, count)| (pack.action_name(action).label.clone(), count)));
    }

    fn absorb(&mut self, other: Tally) {
        add(&mut self.wins, other.wins);
        add(&mut self.rounds, other.rounds);
        add(&mut self.uses, other.uses);
        for (pool, sides) in other.losses {
            for (side, histogram) in sides {
                add(self.losses.entry(pool.clone()).or_default().entry(side).or_default(), histogram);
            }
        }
    }

    pub fn fights(&self) -> u64 {
        self.rounds.values().sum()
    }
}

impl Study {
    /// Takes in one seed's fight in each variant.
    pub fn note(&mut self, fights: &[(&Rules, Record)]) {
        self.variants.iter_mut().zip(fights).for_each(|(tally, (rules, record))| tally.note(rules, record));
        if let [(_, first), (_, second)] = fights
            && first.winner != second.winner
        {
            for (counts, record) in self.won_only.iter_mut().zip([first, second]) {
                add(counts, record.winner.clone().map(|side| (side, 1)));
            }
        }
    }

    pub fn absorb(mut self, other: Study) -> Study {
        self.variants.iter_mut().zip(other.variants).for_each(|(own, theirs)| own.absorb(theirs));
        self.won_only.iter_mut().zip(other.won_only).for_each(|(own, theirs)| add(own, theirs));
        self
    }

    /// Joins a run of the same scenes and rules on other seeds.
    pub fn merge(mut self, other: Study) -> Result<Study> {
        let identity =
            |study: &Study| study.variants.iter().map(|it| (it.name.clone(), it.rules.clone())).collect::<Vec<_>>();
        ensure!(identity(&self) == identity(&other), "it is of another scene, or of other rules");
        self.seeds.extend(other.seeds.iter().cloned());
        self.seeds.sort_by_key(|seeds| seeds.start);
        if let Some([_, later]) = self.seeds.array_windows().find(|[earlier, later]| later.start < earlier.end) {
            anyhow::bail!("seed {} would be counted twice", later.start);
        }
        self.seeds.dedup_by(|later, earlier| {
            let touches = earlier.end == later.start;
            earlier.end = if touches { later.end } else { earlier.end };
            touches
        });
        Ok(self.absorb(other))
    }
}
