//! Modifiers with `against` or `of`, on stats that no rule reads against a token.
//!
//! A host or another pack may still read them so, which is why this is only a warning.

use std::collections::BTreeSet;

use turnwright_grammar::ast::Name;
use turnwright_runtime::pack::ColumnId;

use crate::check::{Finding, Unit};
use crate::diagnostic::Code;
use crate::symbols::Origin;

/// What one file reads against a token, and its modifiers that count only in such a reading.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Situations {
    read: BTreeSet<(ColumnId, u32)>,
    modifiers: Vec<(Origin, Name, Vec<ColumnId>)>,
}

impl Situations {
    pub fn add(&mut self, origin: Origin, unit: &Unit, is_root: bool) {
        self.read.extend(&unit.read_against);
        if is_root {
            self.modifiers.extend(unit.situational.iter().map(|(name, stats)| (origin, name.clone(), stats.clone())));
        }
    }
}

pub fn never_counting(files: &[&Situations]) -> Vec<(Origin, Finding)> {
    let families: BTreeSet<_> = files.iter().flat_map(|file| &file.read).collect();
    let read: BTreeSet<_> = families.into_iter().flat_map(|&(first, count)| first.0..first.0 + count).collect();
    let warn = |(origin, name, _): &(Origin, Name, _)| {
        let message = format!("this never counts, as no rule reads `{}` against a token", name.text);
        let mut finding = Finding::new(Code::NeverCounts, name.span, message);
        finding.help(
            "modify the stat that is itself read with `against`; \
             if a host or another pack reads this one so, write `allow never_counts` above the declaration",
        );
        (*origin, finding)
    };
    let modifiers = files.iter().flat_map(|file| &file.modifiers);
    modifiers.filter(|(.., stats)| !stats.iter().any(|stat| read.contains(&stat.0))).map(warn).collect()
}
