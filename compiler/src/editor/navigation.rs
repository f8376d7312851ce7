//! Definition, references and highlights.

use serde::Serialize;

use super::mentions::Definition;
use super::{Document, Kind, Location, Site};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Reference {
    pub location: Location,
    pub is_declaration: bool,
}

impl Document<'_> {
    /// Where the name at an offset is declared. For a `use`, the start of that pack.
    pub fn definition(self, offset: usize) -> Option<Location> {
        let (site, mention) = self.mention_at(offset)?;
        if mention.kind == Kind::Pack {
            let pack = self.project.available(self.db).iter().find(|pack| *pack.name == *site.source(mention.span))?;
            return Some(Location { file: pack.files.first()?.path(self.db).clone(), bytes: 0..0 });
        }
        mention.definition.map(|definition| definition.site.location(definition.span))
    }

    /// In this pack and those that it uses.
    pub fn references(self, offset: usize) -> Vec<Reference> {
        self.references_where(offset, |_| true)
    }

    /// The references in this file.
    pub fn highlights(self, offset: usize) -> Vec<Reference> {
        self.references_where(offset, |site| site.document.file == self.file)
    }

    fn references_where(self, offset: usize, wanted: impl Fn(&Site) -> bool) -> Vec<Reference> {
        let Some(definition) = self.mention_at(offset).and_then(|(_, it)| it.definition) else { return Vec::new() };
        let word = definition.site.source(definition.span).split('.').next().unwrap_or_default();
        let may_see = |site: &Site| definition.kind != Kind::Local || site.declaration == definition.site.declaration;
        self.sites_with(word).filter(may_see).filter(wanted).flat_map(|site| references_in(site, definition)).collect()
    }
}

fn references_in<'db>(site: Site<'db>, definition: Definition<'db>) -> impl Iterator<Item = Reference> {
    let mentions = site.mentions(&site.notes()).into_iter().filter(move |it| it.definition == Some(definition));
    mentions.map(move |mention| Reference {
        location: site.location(mention.span),
        is_declaration: Definition { site, span: mention.span, ..definition } == definition,
    })
}
