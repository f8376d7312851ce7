//! A verified pack, with all that can be worked out before any game starts.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::actions::ActionIndex;
use crate::backend::Backend;
use crate::dispatch::Plan;
use crate::fault::Location;
use crate::pack::builtin::{self, Cast};
use crate::pack::*;
use crate::secrets::Marks;
use crate::stats::Wiring;

/// Rules that are ready to play. Cheap to clone, and shared by any number of worlds and threads.
#[derive(Clone)]
pub struct Rules(pub(crate) Arc<Loaded>);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    #[error("this is not a compiled pack; `turnwright build` makes one")]
    NotAPack,
    #[error("the pack is of format {format}, and this version of Turnwright reads up to {}", Pack::FORMAT)]
    Newer { format: u32 },
    #[error("the pack is truncated")]
    Truncated,
    #[error("the pack is damaged: {0}")]
    Damaged(String),
    #[error("the engine could not compile the pack: {0}")]
    Backend(String),
}

pub(crate) struct Loaded {
    pub pack: Pack,
    pub backend: Option<Box<dyn Backend>>,
    pub is_pure: Table<FunctionId, bool>,
    pub plan: Plan,
    pub wiring: Wiring,
    pub actions: ActionIndex,
    pub marks: Marks,
    pub casts: Table<EventId, Cast>,
    pub classes: Table<ClassId, Layout>,
    /// The class of each variant of [`builtin::ITEM_KINDS`].
    pub items: Vec<ClassId>,
    /// For each side, what each other side is to it.
    pub relations: Vec<Vec<Relation>>,
    /// The prelude's stat and pool of these names.
    pub span: ColumnId,
    pub travelled: ColumnId,
    variants: Table<EnumId, FxHashMap<Arc<str>, Word>>,
    class_names: FxHashMap<Arc<str>, ClassId>,
    activation_names: FxHashMap<Arc<str>, ActivationId>,
    /// The pack as a file and its checksum, once a save has needed them.
    file: OnceLock<(Vec<u8>, u64)>,
}

pub(crate) struct Layout {
    /// The class, then its ancestors.
    pub lineage: Vec<ClassId>,
    /// Where its own fields start among an instance's.
    pub first_field: usize,
    /// The column of a condition.
    pub column: Option<ColumnId>,
}

impl Rules {
    /// Verifies a pack, to run on the interpreter.
    pub fn load(pack: Pack) -> Result<Rules, LoadError> {
        Ok(Rules(Arc::new(Loaded::new(pack)?)))
    }

    /// Verifies a pack, to run on the engine that `compile` makes of it and its pure functions.
    #[doc(hidden)]
    pub fn load_with(
        pack: Pack,
        compile: impl FnOnce(&Pack, &[FunctionId]) -> Result<Box<dyn Backend>, String>,
    ) -> Result<Rules, LoadError> {
        let mut loaded = Loaded::new(pack)?;
        let pure: Vec<_> = loaded.is_pure.ids().filter(|&id| loaded.is_pure[id]).collect();
        loaded.backend = Some(compile(&loaded.pack, &pure).map_err(LoadError::Backend)?);
        Ok(Rules(Arc::new(loaded)))
    }

    pub fn pack(&self) -> &Pack {
        &self.0.pack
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
        self.0.variant(builtin::STATS, name).map(|word| ColumnId(word as u32))
    }

    /// What a modifier of `name` alters: one stat, a whole family, or with `speed.*`, each number so named.
    pub fn targets(&self, name: &str) -> Vec<ColumnId> {
        if let Some(column) = self.column(name) {
            return vec![column];
        }
        let (start, is_wildcard) = (format!("{}.", name.strip_suffix(".*").unwrap_or(name)), name.ends_with(".*"));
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
        self.0.class_names.get(name).copied()
    }

    /// A general or scene activation, or `holder.name` for one inside an item or an effect.
    pub fn activation(&self, name: &str) -> Option<ActivationId> {
        self.0.activation_names.get(name).copied()
    }

    pub fn function(&self, name: &str) -> Option<FunctionId> {
        self.pack().functions.find(|function| function.name.as_deref() == Some(name))
    }

    pub fn scene(&self, name: &str) -> Option<ScriptId> {
        self.pack().scripts.find(|script| !script.is_test && *script.name == *name)
    }

    pub fn locate(&self, place: Place) -> Location {
        self.0.locate(place)
    }
}

impl Loaded {
    fn new(pack: Pack) -> Result<Loaded, LoadError> {
        let Analysis { footprints, graph } = verify(&pack).map_err(LoadError::Damaged)?;
        let layout = |id| {
            let lineage: Vec<_> = pack.lineage(id).collect();
            let first_field = lineage[1..].iter().map(|&class| pack.classes[class].fields.len()).sum();
            Layout { lineage, first_field, column: None }
        };
        let mut classes: Table<ClassId, Layout> = pack.classes.ids().map(layout).collect();
        for (id, column) in pack.columns.entries() {
            if let ColumnKind::Condition(class) = column.kind {
                classes[class].column = Some(id);
            }
        }
        let items = pack.classes.entries().filter(|(_, class)| class.sort == Sort::Item);
        let items: FxHashMap<_, _> = items.map(|(id, class)| (&class.name, id)).collect();
        let names = |family: &Enum| family.variants.iter().map(|variant| variant.name.clone()).zip(0..).collect();
        let sides = || 0..pack.sides.len() as u32;
        Ok(Loaded {
            backend: None,
            span: pack.span(),
            travelled: pack.travelled(),
            actions: ActionIndex::new(&pack),
            marks: Marks::new(&pack),
            is_pure: footprints.iter().map(|footprint| footprint.acts_at.is_none()).collect(),
            plan: Plan::new(&pack, &footprints, &classes),
            wiring: Wiring::new(&pack, &footprints, graph).map_err(LoadError::Damaged)?,
            casts: pack.events.iter().map(|event| Cast::of(&event.fields)).collect(),
            items: pack.enums[builtin::ITEM_KINDS].variants.iter().map(|kind| items[&kind.name]).collect(),
            relations: sides().map(|a| sides().map(|b| relation(&pack.sides, a, b)).collect()).collect(),
            variants: pack.enums.iter().map(names).collect(),
            class_names: pack.classes.entries().map(|(id, it)| (it.name.clone(), id)).collect(),
            activation_names: pack.activations.entries().map(|(id, it)| (it.name.clone(), id)).collect(),
            file: OnceLock::new(),
            classes,
            pack,
        })
    }

    pub fn variant(&self, family: EnumId, name: &str) -> Option<Word> {
        self.variants[family].get(name).copied()
    }

    pub fn locate(&self, place: Place) -> Location {
        let file = self.pack.files.get(place.file as usize).cloned().unwrap_or_default();
        Location { file, line: place.line, bytes: place.start as usize..place.end as usize }
    }

    #[inline]
    pub fn is_a(&self, class: ClassId, ancestor: ClassId) -> bool {
        class == ancestor || self.classes[class].lineage[1..].contains(&ancestor)
    }

    /// The class, then its ancestors.
    pub fn ancestry(&self, class: ClassId) -> impl DoubleEndedIterator<Item = &Class> {
        self.classes[class].lineage.iter().map(|&id| &self.pack.classes[id])
    }
}

fn relation(sides: &[Side], a: u32, b: u32) -> Relation {
    let (first, second) = (&sides[a as usize], &sides[b as usize]);
    if first.allies.contains(&b) || second.allies.contains(&a) {
        Relation::Ally
    } else if first.neutral || second.neutral {
        Relation::Neutral
    } else if a == b {
        Relation::Ally
    } else {
        Relation::Hostile
    }
}
