//! A verified pack, with all that can be worked out from it before any game starts. Nothing here ever changes.

mod actions;
mod classes;
mod dependencies;
mod dependents;
mod marks;
mod origins;
pub(crate) mod plan;
mod reaction;
mod relations;
mod summary;

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use turnwright_pack::builtin::RoleFields;
use turnwright_pack::{
    ActivationId, Analysis, Class, ClassId, Column, ColumnId, ColumnKind, Enum, EnumId, EventId, Field, FunctionId,
    LoadError, Narration, Pack, Period, Place, Relation, Side, Sort, Table, Trigger, Type, Variable, Word, builtin,
    verify,
};

use actions::ActionIndex;
pub(crate) use actions::{ActionRule, functions_of};
use classes::ClassLayout;
use dependencies::StatDependencies;
pub(crate) use dependents::{Dependent, Dependents, Whose};
use marks::Marks;
use origins::OriginIndex;
use plan::Plan;
pub use reaction::Reaction;
pub(crate) use relations::{Others, Relations};
pub(crate) use summary::Summary;

use crate::data::{Location, Outcome, Stop};

pub(crate) struct Program {
    pub pack: Pack,
    pub is_pure: Table<FunctionId, bool>,
    /// How to find who reacts to each event.
    pub plan: Plan,
    pub dependencies: StatDependencies,
    pub actions: ActionIndex,
    pub marks: Marks,
    pub role_fields: Table<EventId, RoleFields>,
    /// For each event, those of it and its action groups that restart a limit or refill a pool.
    pub resets: Table<EventId, Vec<EventId>>,
    pub classes: Table<ClassId, ClassLayout>,
    /// The class of each variant of [`builtin::ITEM_KINDS`].
    pub items: Vec<ClassId>,
    /// For each side, what each other side is to it.
    pub relations: Vec<Vec<Relation>>,
    /// The prelude's stat and pool of these names.
    pub span: ColumnId,
    pub travelled: ColumnId,
    /// For each event, the positions of its own `narrate` lines.
    narrations: Table<EventId, Vec<usize>>,
    variants: Table<EnumId, FxHashMap<Arc<str>, Word>>,
    class_names: FxHashMap<Arc<str>, ClassId>,
    activation_names: FxHashMap<Arc<str>, ActivationId>,
    /// Built on the first save, as nothing else reads it.
    origins: OnceLock<OriginIndex>,
}

impl Program {
    /// Verifies the pack. Everything that runs it afterwards trusts it.
    pub fn new(pack: Pack) -> Result<Program, LoadError> {
        let Analysis { footprints, graph } = verify(&pack).map_err(LoadError::Damaged)?;
        let classes = ClassLayout::of_all(&pack);
        let actions = ActionIndex::new(&pack, &classes);
        let dependencies = StatDependencies::new(&pack, &footprints, graph).map_err(LoadError::Damaged)?;
        let items = pack.classes.entries().filter(|(_, class)| class.sort == Sort::Item);
        let items: FxHashMap<_, _> = items.map(|(id, class)| (&class.name, id)).collect();
        let names = |family: &Enum| family.variants.iter().map(|variant| variant.name.clone()).zip(0..).collect();
        let sides = || 0..pack.sides.len() as u32;
        let mut narrations: Table<EventId, Vec<_>> = pack.events.iter().map(|_| Vec::new()).collect();
        pack.narrations.iter().enumerate().for_each(|(position, line)| narrations[line.event].push(position));
        Ok(Program {
            narrations,
            span: pack.span(),
            travelled: pack.travelled(),
            marks: Marks::new(&pack),
            origins: OnceLock::new(),
            is_pure: footprints.iter().map(|footprint| footprint.acts_at.is_none()).collect(),
            plan: Plan::new(&pack, &footprints, &classes),
            role_fields: pack.events.iter().map(|event| RoleFields::of(&event.fields)).collect(),
            resets: resets(&pack, &actions, &dependencies),
            items: pack.enums[builtin::ITEM_KINDS].variants.iter().map(|kind| items[&kind.name]).collect(),
            relations: sides().map(|a| sides().map(|b| relation(&pack.sides, a, b)).collect()).collect(),
            variants: pack.enums.iter().map(names).collect(),
            class_names: pack.classes.entries().map(|(id, it)| (it.name.clone(), id)).collect(),
            activation_names: pack.activations.entries().map(|(id, it)| (it.name.clone(), id)).collect(),
            actions,
            dependencies,
            classes,
            pack,
        })
    }

    pub fn origins(&self) -> &OriginIndex {
        self.origins.get_or_init(|| OriginIndex::new(&self.pack.origins))
    }

    pub fn variant(&self, family: EnumId, name: &str) -> Option<Word> {
        self.variants[family].get(name).copied()
    }

    pub fn class_named(&self, name: &str) -> Option<ClassId> {
        self.class_names.get(name).copied()
    }

    pub fn activation_named(&self, name: &str) -> Option<ActivationId> {
        self.activation_names.get(name).copied()
    }

    /// The lines that may tell an event, in the order in which they are tried. An action's own come before its groups'.
    pub fn narrations_of(&self, event: EventId) -> impl Iterator<Item = &Narration> {
        let positions = with_groups(&self.pack, &self.actions, event).flat_map(|event| &self.narrations[event]);
        positions.map(|&position| &self.pack.narrations[position])
    }

    pub fn locate(&self, place: Place) -> Location {
        Location::of(&self.pack, place)
    }

    /// Where a function's code begins.
    #[cold]
    pub fn start_of(&self, function: FunctionId) -> Option<Location> {
        self.pack.functions[function].places.first().map(|&place| self.locate(place))
    }

    #[inline]
    pub fn is_a(&self, class: ClassId, ancestor: ClassId) -> bool {
        let (own, theirs) = (&self.classes[class].lineage, &self.classes[ancestor].lineage);
        own.len().checked_sub(theirs.len()).is_some_and(|steps_up| own[steps_up] == ancestor)
    }

    /// The class, then its ancestors.
    #[inline]
    pub fn ancestry(&self, class: ClassId) -> impl DoubleEndedIterator<Item = &Class> {
        self.classes[class].lineage.iter().map(|&id| &self.pack.classes[id])
    }

    /// The fields of an instance of the class, in the order in which it stores them.
    pub fn class_fields(&self, class: ClassId) -> impl Iterator<Item = &Field> {
        self.ancestry(class).rev().flat_map(|class| &class.fields)
    }

    /// Where a class's field lies among those of an instance.
    #[inline]
    pub fn position_of(&self, field: Variable) -> usize {
        let Variable::Instance(class, index) = field else { unreachable!("verified to be the field of a class") };
        self.classes[class].first_field + index as usize
    }

    #[inline]
    pub fn trigger(&self, reaction: Reaction) -> &Trigger {
        &self.pack.activations[reaction.activation].triggers[reaction.trigger as usize]
    }

    #[inline]
    pub fn type_of(&self, variable: Variable) -> &Type {
        self.pack.variable(variable).map_or(&Type::Never, |field| &field.ty)
    }

    /// The declaration of a column that a host has named.
    #[inline]
    pub fn require_column(&self, column: ColumnId) -> Outcome<&Column> {
        self.pack.columns.get(column).ok_or_else(|| Stop::invalid("that stat, pool or condition is not of these rules"))
    }

    /// Refuses a condition that has parameters, as granting it would give it no value.
    pub fn require_plain_condition(&self, column: ColumnId) -> Outcome {
        match self.require_column(column)? {
            Column { kind: ColumnKind::Condition(class), name, .. }
                if self.pack.classes[*class].additions.needs_value =>
            {
                Err(Stop::invalid(format!("`{name}` needs a value, so it must be applied with its arguments")))
            }
            _ => Ok(()),
        }
    }

    /// The class, if it is an item or a template as `sort` says, and one can be made of it.
    pub fn require_class(&self, class: ClassId, sort: Sort) -> Outcome<ClassId> {
        let what = if sort == Sort::Item { "an item" } else { "a template" };
        match self.pack.classes.get(class) {
            Some(declared) if declared.sort == sort && declared.has_instances() => Ok(class),
            Some(declared) => Err(Stop::invalid(format!("`{}` is not {what}", declared.name))),
            None => Err(Stop::invalid(format!("that is not {what} of these rules"))),
        }
    }

    /// The category of a name, in any letter case.
    pub fn require_category(&self, name: &str) -> Outcome<u32> {
        let mut categories = self.pack.enums[builtin::CATEGORIES].variants.iter();
        let position = categories.position(|category| category.name.to_lowercase() == name.to_lowercase());
        position.map(|index| index as u32).ok_or_else(|| Stop::invalid(format!("there is no category called `{name}`")))
    }
}

fn resets(pack: &Pack, actions: &ActionIndex, dependencies: &StatDependencies) -> Table<EventId, Vec<EventId>> {
    let limits = pack.activations.iter().flat_map(|it| &it.triggers).flat_map(|trigger| &trigger.limits);
    let periods = FxHashSet::from_iter(limits.map(|limit| limit.period));
    let resets = |&event: &EventId| periods.contains(&Period::Event(event)) || !dependencies.refills[event].is_empty();
    pack.events.ids().map(|event| with_groups(pack, actions, event).filter(resets).collect()).collect()
}

/// An event, and if it is an action's, those of that action's groups.
fn with_groups(pack: &Pack, actions: &ActionIndex, event: EventId) -> impl Iterator<Item = EventId> {
    let groups = actions.of_event[event].into_iter().flat_map(|action| pack.groups(action).skip(1));
    std::iter::once(event).chain(groups.map(|group| pack.actions[group].event))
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
