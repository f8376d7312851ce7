//! A program, together with the back end that runs it.

use std::sync::{Arc, OnceLock};

use turnwright_pack::{
    ActivationId, ClassId, Column, ColumnId, ColumnKind, EventId, FunctionId, LoadError, Pack, Place, ScriptId, Type,
    builtin, checksum,
};

use super::Backend;
use crate::data::Location;
use crate::program::Program;
use crate::program::plan::Unindexed;

/// Rules that are ready to play. Cheap to clone, and shared by any number of worlds and threads.
#[derive(Clone)]
pub struct Rules(Arc<Shared>);

struct Shared {
    /// Native code points into the pack, so this is dropped before the program is.
    backend: Option<Box<dyn Backend>>,
    program: Arc<Program>,
    /// The pack as a file and its checksum, once a save has needed them.
    file: OnceLock<(Vec<u8>, u64)>,
}

impl Rules {
    /// Verifies a pack, to run on the interpreter.
    pub fn load(pack: Pack) -> Result<Rules, LoadError> {
        Ok(Rules::new(Program::new(pack)?, None))
    }

    /// Verifies a pack, to run on the back end that `compile` makes of it and its pure functions.
    #[doc(hidden)]
    pub fn load_with(
        pack: Pack,
        compile: impl FnOnce(&Pack, &[FunctionId]) -> Result<Box<dyn Backend>, String>,
    ) -> Result<Rules, LoadError> {
        let program = Program::new(pack)?;
        let pure: Vec<_> = program.is_pure.ids().filter(|&id| program.is_pure[id]).collect();
        let backend = compile(&program.pack, &pure).map_err(LoadError::Backend)?;
        Ok(Rules::new(program, Some(backend)))
    }

    fn new(program: Program, backend: Option<Box<dyn Backend>>) -> Rules {
        Rules(Arc::new(Shared { backend, program: Arc::new(program), file: OnceLock::new() }))
    }

    #[inline]
    pub fn pack(&self) -> &Pack {
        &self.0.program.pack
    }

    #[inline]
    pub(crate) fn program(&self) -> &Arc<Program> {
        &self.0.program
    }

    #[inline]
    pub(crate) fn backend(&self) -> Option<&dyn Backend> {
        self.0.backend.as_deref()
    }

    /// Tells this pack from any other, for saves.
    pub(crate) fn fingerprint(&self) -> String {
        format!("{:016x}", self.file().1)
    }

    /// As a save of format 1 has it. It matches only if the source and the code compiled from it are both the same.
    pub(crate) fn format_1_fingerprint(&self) -> String {
        format!("{:016x}", checksum(&self.pack().to_format_1_bytes()))
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.file().0
    }

    fn file(&self) -> &(Vec<u8>, u64) {
        self.0.file.get_or_init(|| {
            let bytes = self.pack().to_bytes();
            let sum = checksum(&bytes);
            (bytes, sum)
        })
    }

    /// A stat, a pool, a condition or a property such as `at`.
    pub fn column(&self, name: &str) -> Option<ColumnId> {
        self.program().variant(builtin::STATS, name).map(|word| ColumnId(word as u32))
    }

    /// What a modifier of `name` alters: one stat, a whole family, or with `speed.*`, each number so named.
    pub fn targets(&self, name: &str) -> Vec<ColumnId> {
        if let Some(column) = self.column(name) {
            return vec![column];
        }
        let is_wildcard = name.ends_with(".*");
        let start = format!("{}.", name.strip_suffix(".*").unwrap_or(name));
        let fits = |column: &Column| match column.kind {
            ColumnKind::Stat { .. } => column.name.starts_with(&start) && (!is_wildcard || column.ty == Type::Int),
            _ => false,
        };
        self.pack().columns.entries().filter(|(_, column)| fits(column)).map(|(id, _)| id).collect()
    }

    pub fn event(&self, name: &str) -> Option<EventId> {
        self.pack().events.find(|event| *event.name == *name)
    }

    /// An item, a buff, a duration or a template.
    pub fn class(&self, name: &str) -> Option<ClassId> {
        self.program().class_named(name)
    }

    /// A general or scene activation, or `holder.name` for one inside an item or an effect.
    pub fn activation(&self, name: &str) -> Option<ActivationId> {
        self.program().activation_named(name)
    }

    pub fn function(&self, name: &str) -> Option<FunctionId> {
        self.pack().functions.find(|function| function.name.as_deref() == Some(name))
    }

    pub fn scene(&self, name: &str) -> Option<ScriptId> {
        self.pack().scripts.find(|script| !script.is_test && *script.name == *name)
    }

    pub fn locate(&self, place: Place) -> Location {
        self.program().locate(place)
    }

    /// The checks that run as code for each candidate, in the order of their activations.
    pub fn unindexed(&self) -> Vec<Unindexed> {
        self.program().unindexed()
    }
}
