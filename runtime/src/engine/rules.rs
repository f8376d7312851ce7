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
    backend: Option<Box<dyn Backend>>,
    program: Arc<Program>,
    /// The pack as a file and its checksum, once a save has needed them.
    file: OnceLock<(Vec<u8>, u64)>,
}

/// A pack that has been verified, for a back end to keep.
#[derive(Clone)]
pub struct VerifiedPack(Arc<Program>);

impl VerifiedPack {
    #[inline]
    pub fn pack(&self) -> &Pack {
        &self.0.pack
    }

    /// Whether it neither rolls, asks nor writes. Such a function calls only others like it.
    pub fn is_pure(&self, function: FunctionId) -> bool {
        self.0.is_pure[function]
    }
}

impl Rules {
    /// Verifies a pack, to run on the interpreter.
    pub fn load(pack: Pack) -> Result<Rules, LoadError> {
        Ok(Rules::new(Arc::new(Program::new(pack)?), None))
    }

    /// Verifies a pack, to run on the back end that `make` gives for it.
    #[doc(hidden)]
    pub fn load_with(
        pack: Pack,
        make: impl FnOnce(VerifiedPack) -> Result<Box<dyn Backend>, String>,
    ) -> Result<Rules, LoadError> {
        let program = Arc::new(Program::new(pack)?);
        let backend = make(VerifiedPack(program.clone())).map_err(LoadError::Backend)?;
        Ok(Rules::new(program, Some(backend)))
    }

    fn new(program: Arc<Program>, backend: Option<Box<dyn Backend>>) -> Rules {
        Rules(Arc::new(Shared { backend, program, file: OnceLock::new() }))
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
