//! The diagnostics that need no linking, cached for each file.

use std::ops::Range;
use std::sync::Arc;

use salsa::Database as Db;
use turnwright_grammar::ast::DeclarationKind;
use turnwright_grammar::{ErrorKind, SyntaxError};

use super::unused::{self, Usage};
use crate::check::Finding;
use crate::database::{self, Declaration, File, Project};
use crate::diagnostic::{Code, Diagnostic, Label, SEARCHES};
use crate::outline::name_of;
use crate::symbols::{Layer, Origin};

#[derive(Debug, PartialEq, Eq)]
pub struct Report {
    findings: Vec<(Origin, Finding)>,
    pub usage: Arc<Usage>,
}

#[salsa::tracked]
pub fn report(db: &dyn Db, project: Project, file: File, layer: Layer) -> Report {
    let (symbols, is_root) = (database::symbols(db, project), database::layers(db, project).is_root(layer));
    let mut findings = Vec::new();
    let mut usage = Usage::default();
    for declaration in database::in_use(db, project, file, layer) {
        let (origin, unit) = (declaration.origin(), database::unit(db, project, declaration, layer));
        // Only the root pack gets warnings, as its author cannot act on the others.
        let own = unit.findings.iter().filter(|finding| is_root || finding.code.is_error()).cloned();
        findings.extend(own.chain(check_use(db, project, declaration)).map(|finding| (origin, finding)));
        usage.situations.add(origin, unit, is_root);
        if is_root {
            usage.add(symbols, origin, declaration.syntax(db), unit);
        }
    }
    Report { findings, usage: usage.into() }
}

fn check_use(db: &dyn Db, project: Project, declaration: Declaration) -> Option<Finding> {
    let DeclarationKind::Use(name) = &declaration.syntax(db).kind else { return None };
    let layers = database::layers(db, project);
    if let Some(near) = layers.unknown_packs.get(&name.text) {
        let mut finding =
            Finding::new(Code::UnknownPack, name.span, format!("there is no pack called `{}`", name.text));
        finding
            .help("name its folder under `[dependencies]` in `turnwright.toml`")
            .suggest(&name.text, near.as_deref());
        return Some(finding);
    }
    let is_circular = layers.circular.contains(&declaration.origin());
    is_circular.then(|| Finding::new(Code::Cycle, name.span, format!("`{}` uses this pack in turn", name.text)))
}

/// Each file's syntax errors and findings.
pub fn local_diagnostics(db: &dyn Db, project: Project) -> Vec<Diagnostic> {
    let (mut diagnostics, mut errors) = (Vec::new(), 0);
    for (file, layer) in database::layers(db, project).each_file() {
        diagnostics.extend(database::parse(db, file).errors.iter().map(|error| syntax_error(file.path(db), error)));
        let findings = &report(db, project, file, layer).findings;
        for (origin, finding) in findings.iter().chain(&crate::lints::levels(db, file).mistakes) {
            let is_error = finding.code.is_error();
            errors += usize::from(is_error);
            let suggested = (is_error && errors <= SEARCHES)
                .then(|| database::findings_with_suggestions(db, project, Declaration::of(*origin), layer));
            let advised = suggested.into_iter().flatten().find(|it| (it.code, it.span) == (finding.code, finding.span));
            diagnostics.push(locate(db, *origin, advised.unwrap_or(finding)));
        }
    }
    diagnostics
}

pub fn unused_diagnostics(db: &dyn Db, project: Project) -> impl Iterator<Item = Diagnostic> {
    unused::unused(db, project).iter().map(|(origin, finding)| locate(db, *origin, finding))
}

pub fn locate(db: &dyn Db, origin: Origin, finding: &Finding) -> Diagnostic {
    let label = |declaration: Declaration, bytes: Range<usize>, message: &str| {
        let offset = declaration.offset(db) as usize;
        let file = declaration.file(db).path(db).clone();
        Label { file, bytes: offset + bytes.start..offset + bytes.end, message: message.into() }
    };
    let related = finding.related.as_ref().map(|(origin, message)| {
        let other = Declaration::of(*origin);
        label(other, name_of(&other.syntax(db).kind).map_or(0..0, |name| name.span.range()), message)
    });
    let first = label(Declaration::of(origin), finding.span.range(), &finding.label);
    let Finding { code, message, help, fix, .. } = finding.clone();
    Diagnostic { code, message, labels: [first].into_iter().chain(related).collect(), help, fix, is_denied: false }
}

fn syntax_error(file: &Arc<str>, error: &SyntaxError) -> Diagnostic {
    let code = match error.kind {
        ErrorKind::Missing => Code::Missing,
        ErrorKind::Unexpected => Code::Unexpected,
        ErrorKind::Unclosed => Code::Unclosed,
        ErrorKind::Lookalike => Code::Lookalike,
        ErrorKind::BadLiteral => Code::BadLiteral,
        ErrorKind::Limit => Code::Limit,
    };
    let SyntaxError { span, message, help, fix, .. } = error.clone();
    let labels = vec![Label { file: file.clone(), bytes: span.range(), message: String::new() }];
    Diagnostic { code, message, labels, help, fix, is_denied: false }
}
