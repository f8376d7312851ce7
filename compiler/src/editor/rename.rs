//! Renaming, which is tried out on a copy first and refused if it would change what the pack means.

use std::collections::HashSet;
use std::ops::Range;

use turnwright_grammar::is_name;

use super::{Document, Kind, Location};
use crate::database::PackFiles;
use crate::{Compiler, Diagnostic, Package, SourceFile, Sources, link};

impl Document<'_> {
    /// The name at an offset, or why it cannot be renamed.
    pub fn prepare_rename(self, offset: usize) -> Result<Range<usize>, String> {
        let (site, mention) = self.mention_at(offset).ok_or("there is no name here")?;
        let name = site.source(mention.span);
        match mention.definition {
            _ if mention.kind == Kind::Pack => Err("a pack is named in `turnwright.toml`".into()),
            None => Err(format!("`{name}` is built in")),
            Some(it) if it.site.document.is_embedded() => Err(format!("`{name}` belongs to the standard library")),
            Some(_) => Ok(site.in_file(mention.span)),
        }
    }

    /// The places to write the new name, or why that would go wrong.
    pub fn rename(self, offset: usize, name: &str) -> Result<Vec<Location>, String> {
        let written = self.prepare_rename(offset)?;
        let is_stat = self.mention_at(offset).is_some_and(|(_, mention)| mention.kind == Kind::Stat);
        if !(is_name(name) || is_stat && name.split('.').all(is_name)) {
            return Err(format!("`{name}` cannot be a name"));
        }
        let places: Vec<_> = self.references(offset).into_iter().map(|reference| reference.location).collect();
        let mut trial = Compiler::new();
        let after = trial.check(&self.renamed(&places, name));
        // An error's place moves, so errors are told apart by their file and code.
        let key = |it: &Diagnostic| (it.labels[0].file.clone(), it.code);
        let known: HashSet<_> = link::check(self.db, self.project).iter().map(key).collect();
        if let Some(error) = after.iter().find(|it| it.is_error() && !known.contains(&key(it))) {
            return Err(format!("that would break `{}`: {}", error.labels[0].file, error.message));
        }
        let earlier = places.iter().filter(|it| it.file == *self.path() && it.bytes.start < written.start);
        let moved = earlier.fold(written.start, |start, it| start + name.len() - it.bytes.len());
        let count = trial.document(self.path()).map_or(0, |document| document.references(moved).len());
        if count == places.len() { Ok(places) } else { Err(format!("`{name}` already means something else there")) }
    }

    fn renamed(self, places: &[Location], name: &str) -> Sources {
        let package = |pack: &PackFiles| {
            let files = pack.files.iter().map(|file| {
                let (path, mut text) = (file.path(self.db).clone(), file.text(self.db).to_string());
                let own = places.iter().rev().filter(|place| place.file == path);
                own.for_each(|place| text.replace_range(place.bytes.clone(), name));
                SourceFile { path, text: text.into() }
            });
            Package { name: pack.name.clone(), files: files.collect() }
        };
        let dependencies = self.project.available(self.db).iter().map(package).collect();
        let lints = self.project.lints(self.db).clone();
        Sources { root: package(self.project.root(self.db)), dependencies, lints, ..Sources::default() }
    }
}
