//! The text of a pack, and of the packs that it may use.

use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// As diagnostics show it. No two files have the same.
    pub path: Arc<str>,
    pub text: Arc<str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Package {
    /// What `use` calls it.
    pub name: Arc<str>,
    /// In declaration order.
    pub files: Vec<SourceFile>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sources {
    pub root: Package,
    /// What `use` can name, besides the standard library.
    pub dependencies: Vec<Package>,
}

impl Sources {
    /// A pack of one file.
    pub fn single(path: &str, text: &str) -> Sources {
        let files = vec![SourceFile { path: path.into(), text: text.into() }];
        Sources { root: Package { name: path.into(), files }, dependencies: Vec::new() }
    }
}
