//! The text of a pack, and of the packs that it may use.

use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// As diagnostics show it. No two files have the same.
    pub path: Arc<str>,
    pub text: Arc<str>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Package {
    /// What `use` calls it.
    pub name: Arc<str>,
    /// In declaration order.
    pub files: Vec<SourceFile>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sources {
    pub root: Package,
    /// What `use` can name, besides the standard library.
    pub dependencies: Vec<Package>,
    /// The levels of the root's warnings.
    pub lints: crate::Lints,
    /// What the compiled pack calls each file, by its path. A file that is not here goes by its path.
    pub names: BTreeMap<Arc<str>, Arc<str>>,
}

/// A text without a byte order mark, and with a line feed for each line end.
pub(crate) fn normalize(text: &str) -> String {
    text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n").replace('\r', "\n")
}

impl Sources {
    /// A pack of files that are not on disk, each a path and a text. They go in order of path, as they would there.
    pub fn from_texts<'a>(texts: impl IntoIterator<Item = (&'a str, &'a str)>) -> Sources {
        let file = |(path, text): (&str, &str)| SourceFile { path: path.into(), text: text.into() };
        let mut files: Vec<_> = texts.into_iter().map(file).collect();
        files.sort_by(|a, b| a.path.split('/').cmp(b.path.split('/')));
        files.dedup_by(|a, b| a.path == b.path);
        Sources { root: Package { name: "".into(), files }, ..Sources::default() }
    }

    /// The same with no byte order marks and with line feeds for line ends, as files that are read from disk are.
    pub fn normalized(&self) -> Sources {
        let mut sources = self.clone();
        for file in sources.dependencies.iter_mut().chain([&mut sources.root]).flat_map(|it| &mut it.files) {
            file.text = normalize(&file.text).into();
        }
        sources
    }

    /// A pack of one file.
    pub fn single(path: &str, text: &str) -> Sources {
        let files = vec![SourceFile { path: path.into(), text: text.into() }];
        Sources { root: Package { name: path.into(), files }, ..Sources::default() }
    }
}
