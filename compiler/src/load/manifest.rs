//! `turnwright.toml`, which names a pack and the packs that it depends on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::{Error, files};

pub const MANIFEST: &str = "turnwright.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Manifest {
    pub name: Option<String>,
    /// Whether each file under it is a pack on its own.
    pub standalone: bool,
    /// By the name that `use` calls each.
    pub dependencies: BTreeMap<String, Spanned<Dependency>>,
    #[serde(skip)]
    pub folder: PathBuf,
    #[serde(skip)]
    text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as `{ path = \"../core\" }`")]
pub(super) struct Dependency {
    pub path: String,
}

impl Manifest {
    /// The nearest in or above a folder.
    pub fn above(folder: &Path) -> Result<Option<Manifest>, Error> {
        folder.ancestors().find_map(|folder| Manifest::within(folder).transpose()).transpose()
    }

    pub fn within(folder: &Path) -> Result<Option<Manifest>, Error> {
        let path = folder.join(MANIFEST);
        if !path.exists() {
            return Ok(None);
        }
        let empty = Manifest { folder: folder.into(), text: files::read(&path)?, ..Manifest::default() };
        match toml::from_str(&empty.text) {
            Ok(manifest) => Ok(Some(Manifest { folder: empty.folder, text: empty.text, ..manifest })),
            Err(error) => Err(empty.error(error.span().unwrap_or_default().start, error.message().trim().into())),
        }
    }

    pub fn error(&self, offset: usize, message: String) -> Error {
        Error::Invalid { path: self.folder.join(MANIFEST), line: files::line_at(self.text.as_bytes(), offset), message }
    }
}
