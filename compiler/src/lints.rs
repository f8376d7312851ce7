//! How much each kind of warning matters: for a pack by its manifest, and for a declaration by the line above it.

use std::collections::BTreeMap;
use std::ops::Range;

use salsa::Database as Db;
use turnwright_grammar::ast::{DeclarationKind, LintLevel};

use crate::check::Finding;
use crate::database::{self, File, Project};
use crate::diagnostic::{Code, Diagnostic};
use crate::symbols::Origin;

/// A warning that is not here has the level [`LintLevel::Warn`].
pub type Lints = BTreeMap<Code, LintLevel>;

/// Each warning, with the name that `allow`, `warn` and `deny` know it by, such as `never_fires`.
fn all() -> impl Iterator<Item = (String, Code)> {
    let name = |code: Code| {
        let words = format!("{code:?}").chars().fold(String::new(), |name, letter| {
            let gap = if letter.is_uppercase() && !name.is_empty() { "_" } else { "" };
            format!("{name}{gap}{letter}")
        });
        words.to_lowercase()
    };
    Code::ALL.iter().filter(|code| !code.is_error()).map(move |&code| (name(code), code))
}

/// The warning of that name, or else a message that lists them.
pub fn named(name: &str) -> Result<Code, String> {
    all().find_map(|(known, code)| (known == name).then_some(code)).ok_or_else(|| {
        let names: Vec<_> = all().map(|(name, _)| format!("`{name}`")).collect();
        format!("there is no lint called `{name}`, only {}", names.join(", "))
    })
}

/// What the `allow`, `warn` and `deny` lines of a file say.
#[derive(Default, PartialEq, Eq)]
pub struct Levels {
    /// The byte range of each declaration that has such a line, and its levels.
    declarations: Vec<(Range<usize>, Lints)>,
    pub mistakes: Vec<(Origin, Finding)>,
}

#[salsa::tracked]
pub fn levels(db: &dyn Db, file: File) -> Levels {
    let (mut levels, mut pending) = (Levels::default(), Lints::new());
    let declarations = &database::parse(db, file).declarations;
    for declaration in declarations {
        let (syntax, start) = (declaration.syntax(db), declaration.offset(db) as usize);
        let DeclarationKind::Lint { level, names } = &syntax.kind else {
            if !pending.is_empty() {
                levels.declarations.push((start..start + syntax.text.len(), std::mem::take(&mut pending)));
            }
            continue;
        };
        let mut refuse =
            |code, span, message| levels.mistakes.push((declaration.origin(), Finding::new(code, span, message)));
        for name in names.iter().filter(|_| !syntax.broken) {
            match named(&name.text) {
                Err(message) => refuse(Code::UnknownName, name.span, message),
                Ok(_) if declarations.last() == Some(declaration) => {
                    refuse(Code::Misplaced, name.span, "this line belongs above the declaration that it is for".into());
                }
                Ok(_) if !syntax.docs.is_empty() => {
                    refuse(Code::Misplaced, name.span, "this line belongs above the `///` comment".into());
                }
                Ok(code) => _ = pending.insert(code, *level),
            }
        }
    }
    levels
}

/// Drops the warnings that are allowed, and makes errors of those that are denied.
pub fn apply(db: &dyn Db, project: Project, diagnostics: &mut Vec<Diagnostic>) {
    let files: BTreeMap<_, _> = project.root(db).files.iter().map(|&file| (file.path(db), file)).collect();
    diagnostics.retain_mut(|diagnostic| {
        let (code, place) = (diagnostic.code, &diagnostic.labels[0]);
        let own = files.get(&place.file).into_iter().flat_map(|&file| &levels(db, file).declarations);
        let own = own.filter(|(bytes, _)| bytes.contains(&place.bytes.start)).map(|(_, lints)| lints);
        let level = own.chain([project.lints(db)]).find_map(|lints| lints.get(&code));
        diagnostic.is_denied = level == Some(&LintLevel::Deny);
        level != Some(&LintLevel::Allow)
    });
}
