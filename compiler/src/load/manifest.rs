//! `turnwright.toml`, which names a pack and the packs that it depends on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;
use turnwright_grammar::ast::LintLevel;

use super::git::{Reference, Source};
use super::{Error, files};
use crate::lints::{self, Lints};

pub const MANIFEST: &str = "turnwright.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Manifest {
    pub name: Option<String>,
    /// Whether each file under it is a pack on its own.
    pub standalone: bool,
    /// By the name that `use` calls each.
    pub dependencies: BTreeMap<String, Spanned<Dependency>>,
    lints: BTreeMap<String, Spanned<String>>,
    #[serde(skip)]
    pub folder: PathBuf,
    #[serde(skip)]
    text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as `{ path = \"../core\" }`")]
pub(super) struct Dependency {
    /// From the manifest, or with `git`, from the top of the repository.
    pub path: Option<String>,
    git: Option<String>,
    tag: Option<String>,
    branch: Option<String>,
    rev: Option<String>,
}

impl Dependency {
    /// None if it is not from git.
    pub fn source(&self) -> Result<Option<Source>, String> {
        let references = [
            self.tag.clone().map(Reference::Tag),
            self.branch.clone().map(Reference::Branch),
            self.rev.clone().map(Reference::Rev),
        ];
        let references: Vec<_> = references.into_iter().flatten().collect();
        match (&self.git, &references[..]) {
            (Some(url), [reference]) => Source::new(url, reference.clone()).map(Some),
            (Some(_), _) => Err("`git` needs exactly one of `tag`, `branch` and `rev`".into()),
            (None, []) if self.path.is_some() => Ok(None),
            (None, []) => Err("it needs a `path`, or a repository in `git`".into()),
            (None, _) => Err("a `tag`, a `branch` or a `rev` needs a repository in `git`".into()),
        }
    }

    /// What a message calls it.
    pub fn written(&self) -> &str {
        self.path.as_deref().or(self.git.as_deref()).unwrap_or_default()
    }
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
            Err(error) => {
                let offset = error.span().unwrap_or_default().start;
                let line =
                    empty.text.lines().nth(files::line_at(empty.text.as_bytes(), offset) - 1).unwrap_or_default();
                let odd = line.chars().find(|it| !it.is_ascii() && !it.is_alphanumeric());
                let odd = odd.map(|it| format!("; the line has the special character U+{:04X}", u32::from(it)));
                Err(empty.error(offset, format!("{}{}", error.message().trim(), odd.unwrap_or_default())))
            }
        }
    }

    pub fn lints(&self) -> Result<Lints, Error> {
        let read = |(name, level): (&String, &Spanned<String>)| {
            let refuse = |message| self.error(level.span().start, message);
            let level = match level.get_ref().as_str() {
                "allow" => LintLevel::Allow,
                "warn" => LintLevel::Warn,
                "deny" => LintLevel::Deny,
                other => return Err(refuse(format!("a level is `allow`, `warn` or `deny`, not `{other}`"))),
            };
            Ok((lints::named(name).map_err(refuse)?, level))
        };
        self.lints.iter().map(read).collect()
    }

    pub fn error(&self, offset: usize, message: String) -> Error {
        Error::Invalid { path: self.folder.join(MANIFEST), line: files::line_at(self.text.as_bytes(), offset), message }
    }
}
