//! The stat graph reversed: for each thing that can change, what must be worked out again.

use rustc_hash::FxHashSet;
use turnwright_pack::intrinsics::Intrinsic;
use turnwright_pack::{
    ActivationId, Class, ClassId, ColumnId, ColumnKind, Dependency, EventId, Footprints, FunctionId, Graph, Holder,
    Input, Instruction, Lineage, Pack, Party, Policy, Sort, Table, Test, Trigger, Word, builtin, sort_columns,
};

use super::{Dependents, Summary, Whose};

pub(crate) struct StatDependencies {
    pub graph: Graph,
    /// The columns that are derived and stored, each after all that it depends on.
    pub order: Vec<ColumnId>,
    pub columns: Table<ColumnId, ColumnDependencies>,
    pub classes: Table<ClassId, ClassDependencies>,
    /// The pools that each event refills.
    pub refills: Table<EventId, Vec<ColumnId>>,
    /// The conditions that have wards.
    pub warding: Vec<(ColumnId, ClassId)>,
    /// The conditions that alter the fields of items.
    pub field_conditions: Vec<(ColumnId, ClassId)>,
    /// The dependents of inputs other than columns.
    others: [Dependents; Input::KINDS],
    /// The rolled stats, which are worked out each time that they are read.
    pub rolled: Vec<ColumnId>,
    /// All that their formulas read.
    pub rolled_inputs: FxHashSet<Input>,
    /// What rolled stats, items' modified fields and dormancy read beyond their own token, and for whom. None of them is
    /// stored, so this is how a host is told that one has changed.
    pub unstored: Vec<(Input, Whose)>,
    pub any_wards: bool,
    pub any_areas: bool,
    /// The classes that have [`ClassDependencies::decisions`].
    pub deciding: Vec<ClassId>,
}

#[derive(Default)]
pub(crate) struct ColumnDependencies {
    /// Its position in [`StatDependencies::order`]. None for a column that is stored, or that is rolled.
    pub rank: Option<u32>,
    pub dependents: Dependents,
    /// Its value with no modifier and no base given, if that is the same for every token.
    pub constant: Option<Word>,
    /// The conditions whose modifiers alter it.
    pub conditions: Vec<(ColumnId, ClassId)>,
    /// The pools whose maximum it is.
    pub bounds: Vec<ColumnId>,
    /// Whether an activation listens for its changes.
    pub is_watched: bool,
    /// Whether one listens only for a host's edits to it, which costs the rules' own changes nothing.
    pub is_watched_for_edits: bool,
}

#[derive(Default)]
pub(crate) struct ClassDependencies {
    /// What its own and its ancestors' modifiers alter.
    pub targets: Vec<ColumnId>,
    pub summary: Summary,
    /// Whether anything is [`Whose::OwnIfBearing`] this class.
    pub reads_bearer: bool,
    /// What reads the items or effects that are of this class, or of one descended from it.
    pub dependents: Dependents,
    pub lapses: bool,
    pub has_area: bool,
    /// Whether its area may be terrain to a token.
    pub has_terrain: bool,
    /// Whether any of its `inside` blocks has wards.
    pub wards_inside: bool,
    /// Whether it is an `inside` block itself.
    pub is_inside: bool,
    /// Its own and its ancestors' `ends if`.
    pub decisions: Vec<ActivationId>,
    /// Whether the world lists its bearers: for its decisions, for [`Whose::Bearers`], or for an action that it offers others.
    pub is_indexed: bool,
}

impl ClassDependencies {
    #[inline]
    pub fn modifies(&self, column: ColumnId) -> bool {
        self.summary.targets.may_have(column) && self.targets.binary_search(&column).is_ok()
    }
}

impl StatDependencies {
    pub fn new(pack: &Pack, footprints: &Footprints, graph: Graph) -> Result<StatDependencies, String> {
        let (mut order, cycles) = sort_columns(&graph);
        if let Some(cycle) = cycles.first() {
            return Err(format!("`{}` depends on itself", pack.columns[cycle[0].0].name));
        }
        order.retain(|&id| {
            matches!(pack.columns[id].kind, ColumnKind::Stat { rolled: false, .. } | ColumnKind::Condition(_))
        });
        let mut dependencies = StatDependencies {
            columns: pack.columns.iter().map(|_| ColumnDependencies::default()).collect(),
            classes: pack.classes.iter().map(|_| ClassDependencies::default()).collect(),
            refills: pack.events.iter().map(|_| Vec::new()).collect(),
            warding: Vec::new(),
            field_conditions: Vec::new(),
            others: Default::default(),
            rolled: Vec::new(),
            rolled_inputs: FxHashSet::default(),
            unstored: Vec::new(),
            any_wards: pack.classes.iter().any(|class| !class.wards.is_empty()),
            any_areas: pack.classes.iter().any(|class| class.area.is_some()),
            deciding: Vec::new(),
            order,
            graph: Graph::default(),
        };
        for id in pack.classes.ids() {
            dependencies.add_class(pack, footprints, id);
        }
        dependencies.add_decisions(pack);
        dependencies.index_shared_actions(pack);
        for inside in pack.classes.iter().flat_map(|class| &class.insides) {
            dependencies.classes[inside.class].is_inside = true;
        }
        if dependencies.any_areas {
            for column in [builtin::AT, builtin::ELEVATION, builtin::SIDE, builtin::PRESENT, pack.span()] {
                dependencies.columns[column].dependents.add(Whose::Own, None);
            }
        }
        for (rank, id) in dependencies.order.clone().into_iter().enumerate() {
            dependencies.columns[id].rank = Some(rank as u32);
        }
        for id in pack.columns.ids() {
            dependencies.add_column(pack, footprints, id, &graph[id]);
        }
        for trigger in pack.activations.iter().flat_map(|it| &it.triggers) {
            match trigger.watches {
                Some(stat) if needs_host_edit(pack, trigger) => dependencies.columns[stat].is_watched_for_edits = true,
                Some(stat) => dependencies.columns[stat].is_watched = true,
                None => {}
            }
        }
        dependencies.unstored.sort();
        dependencies.unstored.dedup();

        Ok(StatDependencies { graph, ..dependencies })
    }

    /// What must follow a change to an input other than a column.
    #[inline(always)]
    pub fn of(&self, input: Input) -> &Dependents {
        &self.others[input.kind()]
    }

    fn add_class(&mut self, pack: &Pack, footprints: &Footprints, id: ClassId) {
        self.classes[id].summary = Summary::of(pack, id);
        for class in pack.lineage(id).map(|class| &pack.classes[class]) {
            let dependencies = &mut self.classes[id];
            dependencies.targets.extend(class.modifiers.iter().flat_map(|modifier| &modifier.targets));
            dependencies.lapses |= !class.lasts_while.is_empty();
            dependencies.has_area |= class.area.is_some();
            dependencies.has_terrain |= !class.terrain.is_empty();
            dependencies.wards_inside |=
                class.insides.iter().any(|inside| !pack.classes[inside.class].wards.is_empty());
        }
        // A condition owns nothing, so only through its wards can it put anything to sleep.
        let is_condition = pack.classes[id].sort == Sort::Condition;
        for function in deciding_functions(pack, id)
            .into_iter()
            .filter(|_| !is_condition || self.classes[id].summary.has_wards)
            .collect::<Vec<_>>()
        {
            let depended_on = pack.dependencies(footprints, function, (!is_condition).then_some(id));
            depended_on.iter().for_each(|on| self.depend(None, on));
        }
        for function in unstored_functions(pack, id) {
            let depended_on = pack.dependencies(footprints, function, (!is_condition).then_some(id));
            depended_on.iter().for_each(|on| self.depend_unstored(on));
        }
        self.classes[id].targets.sort();
        self.classes[id].targets.dedup();
    }

    fn add_decisions(&mut self, pack: &Pack) {
        let own = pack.own_decisions();
        for id in pack.classes.ids() {
            let dependencies = &mut self.classes[id];
            dependencies.decisions.extend(pack.lineage(id).flat_map(|class| &own[class]));
            dependencies.decisions.sort();
            if !dependencies.decisions.is_empty() {
                dependencies.is_indexed = true;
                self.deciding.push(id);
            }
        }
    }

    fn index_shared_actions(&mut self, pack: &Pack) {
        let shared = pack.actions.iter().filter(|action| action.is_for_others());
        let holders = FxHashSet::from_iter(
            shared.filter_map(|action| if let Holder::Class(class) = action.holder { Some(class) } else { None }),
        );
        for id in pack.classes.ids() {
            self.classes[id].is_indexed |= pack.lineage(id).any(|class| holders.contains(&class));
        }
    }

    fn add_column(&mut self, pack: &Pack, footprints: &Footprints, id: ColumnId, depended_on: &[Dependency]) {
        match &pack.columns[id].kind {
            ColumnKind::Engine => return,
            &ColumnKind::Stat { rolled: true, formula, .. } => {
                self.rolled.push(id);
                self.rolled_inputs.extend(footprints[formula].reads.iter().map(|read| read.input));
                return depended_on.iter().for_each(|on| self.depend_unstored(on));
            }
            &ColumnKind::Stat { formula, .. } => self.columns[id].constant = pack.functions[formula].constant(),
            ColumnKind::Pool { maximum, refills, .. } => {
                maximum.iter().for_each(|&maximum| self.columns[maximum].bounds.push(id));
                refills.iter().for_each(|&event| self.refills[event].push(id));
            }
            &ColumnKind::Condition(class) => {
                self.columns[id].constant = Some(false.into());
                self.classes[class]
                    .targets
                    .iter()
                    .for_each(|&target| self.columns[target].conditions.push((id, class)));
                if self.classes[class].summary.alters_items {
                    self.field_conditions.push((id, class));
                }
                if self.classes[class].summary.has_wards {
                    self.warding.push((id, class));
                    self.columns[id].dependents.add(Whose::Own, None);
                }
            }
        }
        depended_on.iter().for_each(|on| self.depend(Some(id), on));
    }

    fn depend_unstored(&mut self, on: &Dependency) {
        if on.foreign {
            on.via.into_iter().for_each(|class| self.classes[class].is_indexed = true);
            self.unstored.push((on.input, on.via.map_or(Whose::Everyone, Whose::Bearers)));
        }
    }

    fn depend(&mut self, column: Option<ColumnId>, on: &Dependency) {
        let whose = match (on.foreign, on.via) {
            (false, Some(class)) => {
                self.classes[class].reads_bearer = true;
                Whose::OwnIfBearing(class)
            }
            (false, None) => Whose::Own,
            (true, None) => Whose::Everyone,
            (true, Some(class)) => {
                self.classes[class].is_indexed = true;
                Whose::Bearers(class)
            }
        };
        match (on.input, on.class) {
            (Input::Column(input), _) => &mut self.columns[input].dependents,
            (_, Some(class)) => &mut self.classes[class].dependents,
            (input, None) => &mut self.others[input.kind()],
        }
        .add(whose, column);
    }
}

/// The functions that decide whether a class's instances are dormant or make others so, and how they alter items.
fn unstored_functions(pack: &Pack, id: ClassId) -> Vec<FunctionId> {
    let classes = || pack.lineage(id).map(|class| &pack.classes[class]);
    let on_items = || classes().flat_map(|class| &class.modifiers).filter(|it| matches!(it.party, Party::Item { .. }));
    let wards = classes().flat_map(|class| &class.wards).flat_map(|ward| &ward.when);
    let guards = classes().flat_map(|class| &class.works).chain(wards).chain(on_items().flat_map(|it| &it.when));
    guards.map(|guard| guard.function).chain(on_items().map(|modifier| modifier.value)).collect()
}

/// The functions that decide whether a class's instances last, work, ward and outrank one another, and where they lie.
fn deciding_functions(pack: &Pack, id: ClassId) -> Vec<FunctionId> {
    let classes = || pack.lineage(id).map(|class| &pack.classes[class]);
    let modifiers = classes().flat_map(|class| &class.modifiers).filter(|modifier| modifier.party == Party::Alone);
    let strength = match classes().find_map(|class| class.stacking.as_ref()).map(|stacking| &stacking.policy) {
        Some(&Policy::Strongest(Some(function))) => vec![function],
        Some(Policy::Strongest(None)) => modifiers.map(|modifier| modifier.value).collect(),
        _ => Vec::new(),
    };
    classes().flat_map(Class::guards).chain(strength).chain(classes().find_map(|class| class.area)).collect()
}

/// Whether `is_host_edit()` is, by itself, one of a trigger's conditions.
fn needs_host_edit(pack: &Pack, trigger: &Trigger) -> bool {
    trigger.checks.iter().any(|check| {
        let Test::Code(function) = check.test else { return false };
        match &pack.functions[function].code[..] {
            [Instruction::Intrinsic { site, .. }, Instruction::Return { .. }, ..] => {
                site.intrinsic == Intrinsic::IsHostEdit
            }
            _ => false,
        }
    })
}
