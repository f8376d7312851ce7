//! Joins the checked declarations into one pack, and finds the mistakes that only the whole shows.

mod analysis;
mod relocate;
mod tables;
mod unused;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Database as Db;
use turnwright_grammar::ast::{self, DeclarationKind, Span};
use turnwright_grammar::{ErrorKind, SyntaxError};
use turnwright_runtime::pack::*;

use crate::Compilation;
use crate::check::{Finding, Part, Unit};
use crate::database::{self, File, Layers, Project};
use crate::diagnostic::{Code, Diagnostic, Label};
use crate::outline::name_of;
use crate::symbols::{Origin, Symbols};
use relocate::Relocation;

/// One declaration, checked, and where it stands.
struct Linked<'db> {
    origin: Origin,
    file: u32,
    offset: u32,
    is_root: bool,
    syntax: &'db ast::Declaration,
    unit: &'db Unit,
}

impl Linked<'_> {
    fn place(&self, span: Span) -> Place {
        Place { file: self.file, start: self.offset + span.start, end: self.offset + span.end, line: 0 }
    }

    fn name(&self) -> ast::Name {
        name_of(&self.syntax.kind).unwrap_or(ast::Name { text: String::new(), span: Span::default() })
    }
}

struct Linker<'db> {
    symbols: &'db Symbols,
    declarations: &'db [Linked<'db>],
    by_origin: FxHashMap<Origin, &'db Linked<'db>>,
    pack: Pack,
    /// The names given so far to classes, activations and scripts that had none of their own.
    taken: FxHashMap<String, u32>,
    diagnostics: Vec<Diagnostic>,
}

pub fn link(db: &dyn Db, project: Project) -> Compilation {
    let (symbols, layers) = (database::symbols(db, project), database::layers(db, project));
    let files: Vec<File> = layers.files.iter().flatten().copied().collect();
    let indexes: FxHashMap<File, u32> = files.iter().copied().zip(0..).collect();
    let mut declarations = Vec::new();
    for (declaration, layer) in database::program(db, project) {
        let (syntax, is_root) = (declaration.syntax(db), layer as usize + 1 == layers.files.len());
        if is_root || !matches!(syntax.kind, DeclarationKind::Test { .. } | DeclarationKind::Scene { .. }) {
            let (file, unit) = (indexes[&declaration.file(db)], database::unit(db, project, declaration, layer));
            declarations.push(Linked {
                origin: declaration.origin(),
                file,
                offset: declaration.offset(db),
                is_root,
                syntax,
                unit,
            });
        }
    }
    let mut linker = Linker {
        symbols,
        declarations: &declarations,
        by_origin: declarations.iter().map(|it| (it.origin, it)).collect(),
        pack: tables::empty_pack(symbols, files.iter().map(|file| file.path(db).clone()).collect()),
        taken: FxHashMap::default(),
        diagnostics: Vec::new(),
    };
    for (&file, index) in files.iter().zip(0..) {
        database::parse(db, file).errors.iter().for_each(|error| linker.syntax_error(index, error));
    }
    let line_starts = |file: &File| file.text(db).match_indices('\n').map(|(index, _)| index as u32 + 1).collect();
    let line_starts: Vec<Vec<u32>> = files.iter().map(line_starts).collect();
    for declaration in &declarations {
        linker.check_use(declaration, layers);
        linker.add(declaration, &line_starts[declaration.file as usize]);
    }
    tables::name_functions(symbols, &mut linker.pack);
    linker.analyse();
    if !linker.has_errors() {
        linker.warn_of_unused();
    }
    let (is_sound, Linker { pack, mut diagnostics, .. }) = (!linker.has_errors(), linker);
    diagnostics.sort_by_key(|it| (it.labels[0].file.clone(), it.labels[0].bytes.start, it.code));
    let mut seen = FxHashSet::default();
    diagnostics.retain(|it| seen.insert((it.code, it.labels[0].file.clone(), it.labels[0].bytes.clone())));
    let texts: BTreeMap<_, _> = files.iter().map(|file| (file.path(db).clone(), file.text(db).clone())).collect();
    Compilation { diagnostics, pack: is_sound.then_some(pack), texts }
}

impl Linker<'_> {
    fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    fn label(&self, place: Place, message: impl Into<String>) -> Label {
        Label {
            file: self.pack.files[place.file as usize].clone(),
            bytes: place.start as usize..place.end as usize,
            message: message.into(),
        }
    }

    fn report(&mut self, code: Code, place: Place, message: impl Into<String>) -> &mut Diagnostic {
        let labels = vec![self.label(place, "")];
        self.diagnostics.push_mut(Diagnostic { code, message: message.into(), labels, help: None, fix: None })
    }

    fn syntax_error(&mut self, file: u32, error: &SyntaxError) {
        let code = match error.kind {
            ErrorKind::Missing => Code::Missing,
            ErrorKind::Unexpected => Code::Unexpected,
            ErrorKind::Unclosed => Code::Unclosed,
            ErrorKind::Lookalike => Code::Lookalike,
            ErrorKind::BadLiteral => Code::BadLiteral,
            ErrorKind::Limit => Code::Limit,
        };
        let diagnostic =
            self.report(code, Place { file, start: error.span.start, end: error.span.end, line: 0 }, &*error.message);
        (diagnostic.help, diagnostic.fix) = (error.help.clone(), error.fix.clone());
    }

    /// Warnings are for the pack in hand, whose author can act on them.
    fn finding(&mut self, declaration: &Linked, finding: &Finding) {
        let related = finding.related.as_ref().and_then(|(origin, message)| {
            let other = self.by_origin.get(origin)?;
            Some(self.label(other.place(other.name().span), message))
        });
        let labels = [self.label(declaration.place(finding.span), &finding.label)].into_iter().chain(related).collect();
        let Finding { code, message, help, fix, .. } = finding.clone();
        self.diagnostics.extend(
            Some(Diagnostic { code, message, labels, help, fix }).filter(|it| it.is_error() || declaration.is_root),
        );
    }

    fn check_use(&mut self, declaration: &Linked, layers: &Layers) {
        let DeclarationKind::Use(name) = &declaration.syntax.kind else { return };
        if let Some(near) = layers.lost.get(&name.text) {
            let mut finding =
                Finding::new(Code::UnknownPack, name.span, format!("there is no pack called `{}`", name.text));
            finding
                .help("name its folder under `[dependencies]` in `turnwright.toml`")
                .suggest(&name.text, near.as_deref());
            self.finding(declaration, &finding);
        } else if layers.circular.contains(&declaration.origin) {
            self.report(Code::Cycle, declaration.place(name.span), format!("`{}` uses this pack in turn", name.text));
        }
    }

    /// The name itself the first time, and then with a number.
    fn unique(&mut self, name: String, needs_number: bool) -> std::sync::Arc<str> {
        let count = self.taken.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 || needs_number { format!("{name}#{count}").into() } else { name.into() }
    }

    fn add(&mut self, declaration: &Linked, line_starts: &[u32]) {
        let unit = declaration.unit;
        unit.findings.iter().for_each(|finding| self.finding(declaration, finding));
        let moved = Relocation::new(self.symbols, &self.pack, declaration.file, declaration.offset, line_starts);
        for (id, function) in &unit.shared_functions {
            self.pack.functions[*id] = moved.function(function);
        }
        for function in &unit.own_functions {
            self.pack.functions.push(moved.function(function));
        }
        for class in &unit.own_classes {
            let name = self.unique(format!("{}#effect", declaration.name().text), true);
            self.pack.classes.push(Class { name, ..moved.class(class) });
        }
        for part in &unit.parts {
            match part {
                Part::Grid(grid) => self.pack.grid = *grid,
                Part::Side(index, side) => self.pack.sides[*index as usize] = side.clone(),
                Part::Column(id, kind) => self.pack.columns[*id].kind = moved.column(kind),
                Part::EventBody(id, body) => self.pack.events[*id].body = Some(moved.function_id(*body)),
                Part::HostFallback(id, body) => self.pack.host_functions[*id].fallback = Some(*body),
                Part::Class(id, class) => self.pack.classes[*id] = moved.class(class),
                Part::Script(script) => {
                    self.pack.scripts.push(Script {
                        place: moved.place(script.place),
                        body: moved.function_id(script.body),
                        ..script.clone()
                    });
                }
            }
        }
        for activation in &unit.activations {
            let mut activation = moved.activation(activation);
            let name = match activation.holder {
                Holder::Class(class) => format!("{}.{}", self.pack.classes[class].name, activation.name),
                _ => activation.name.to_string(),
            };
            activation.name = self.unique(name, activation.name.is_empty());
            if activation.label.is_empty() {
                activation.label = format!("the activation at line {}", activation.place.line).into();
            }
            self.pack.activations.push(activation);
        }
    }
}
