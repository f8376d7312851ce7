//! The stat graph turned round: for each thing that can change, what must follow.

use rustc_hash::FxHashMap;

use crate::pack::*;
use crate::sorting::OrderBy;

pub(crate) struct Wiring {
    pub graph: Graph,
    /// The columns, each after all that it depends on. A column's rank is its position here.
    pub order: Vec<ColumnId>,
    pub columns: Table<ColumnId, ColumnWiring>,
    pub classes: Table<ClassId, ClassWiring>,
    /// The pools that each event refills.
    pub refills: Table<EventId, Vec<ColumnId>>,
    /// The conditions that have wards.
    pub warding: Vec<(ColumnId, ClassId)>,
    /// The dependents of inputs other than columns.
    pub others: FxHashMap<Input, Vec<Dependent>>,
    /// Whether [`Input::Anything`] is among those.
    pub any_reads_anything: bool,
    pub any_wards: bool,
    pub any_areas: bool,
    /// The classes that have [`ClassWiring::decisions`].
    pub deciding: Vec<ClassId>,
}

#[derive(Default)]
pub(crate) struct ColumnWiring {
    pub rank: u32,
    pub dependents: Vec<Dependent>,
    /// Whether any class has a modifier for it.
    pub is_modified: bool,
    /// The conditions whose modifiers alter it.
    pub conditions: Vec<(ColumnId, ClassId)>,
    /// The pools whose maximum it is.
    pub bounds: Vec<ColumnId>,
    /// Whether an activation listens for its changes.
    pub watched: bool,
}

#[derive(Default)]
pub(crate) struct ClassWiring {
    /// What its own and its ancestors' modifiers alter.
    pub targets: Vec<ColumnId>,
    pub has_wards: bool,
    pub lapses: bool,
    pub has_area: bool,
    /// Whether any of its `inside` blocks has wards.
    pub wards_inside: bool,
    /// Whether it is an `inside` block itself.
    pub is_inside: bool,
    /// Its own and its ancestors' `ends if`.
    pub decisions: Vec<ActivationId>,
    /// Whether the world lists its bearers: for its decisions, or for [`Whose::Bearers`].
    pub is_indexed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Dependent {
    /// With none, it is the token's items and effects that need looking at.
    pub column: Option<ColumnId>,
    pub whose: Whose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Whose {
    Own,
    Bearers(ClassId),
    Everyone,
}

impl Wiring {
    pub fn new(pack: &Pack, footprints: &Footprints, graph: Graph) -> Result<Wiring, String> {
        let (order, cycles) = sort_columns(&graph);
        if let Some(cycle) = cycles.first() {
            return Err(format!("`{}` depends on itself", pack.columns[cycle[0].0].name));
        }
        let mut wiring = Wiring {
            columns: pack.columns.iter().map(|_| ColumnWiring::default()).collect(),
            classes: pack.classes.iter().map(|_| ClassWiring::default()).collect(),
            refills: pack.events.iter().map(|_| Vec::new()).collect(),
            warding: Vec::new(),
            others: FxHashMap::default(),
            any_reads_anything: false,
            any_wards: pack.classes.iter().any(|class| !class.wards.is_empty()),
            any_areas: pack.classes.iter().any(|class| class.area.is_some()),
            deciding: Vec::new(),
            order,
            graph: Graph::default(),
        };
        for id in pack.classes.ids() {
            wiring.wire_class(pack, footprints, id);
        }
        wiring.wire_decisions(pack);
        for inside in pack.classes.iter().flat_map(|class| &class.insides) {
            wiring.classes[inside.class].is_inside = true;
        }
        if wiring.any_areas {
            for column in [builtin::AT, builtin::ELEVATION, builtin::SIDE, builtin::PRESENT, pack.span()] {
                wiring.columns[column].dependents.push(Dependent { column: None, whose: Whose::Own });
            }
        }
        for (rank, id) in wiring.order.clone().into_iter().enumerate() {
            wiring.columns[id].rank = rank as u32;
        }
        for id in pack.columns.ids() {
            wiring.wire_column(pack, id, &graph[id]);
        }
        for stat in pack.activations.iter().flat_map(|it| &it.triggers).filter_map(|trigger| trigger.watches) {
            wiring.columns[stat].watched = true;
        }
        for dependents in wiring.columns.iter_mut().map(|it| &mut it.dependents).chain(wiring.others.values_mut()) {
            dependents.order_by(|&it| it);
            dependents.dedup();
        }
        for &target in wiring.classes.iter().flat_map(|class| &class.targets) {
            wiring.columns[target].is_modified = true;
        }
        Ok(Wiring { graph, any_reads_anything: wiring.others.contains_key(&Input::Anything), ..wiring })
    }

    fn wire_class(&mut self, pack: &Pack, footprints: &Footprints, id: ClassId) {
        for class in pack.lineage(id).map(|class| &pack.classes[class]) {
            let wiring = &mut self.classes[id];
            wiring.targets.extend(class.modifiers.iter().flat_map(|modifier| &modifier.targets));
            wiring.has_wards |= !class.wards.is_empty();
            wiring.lapses |= !class.lasts_while.is_empty();
            wiring.has_area |= class.area.is_some();
            wiring.wards_inside |= class.insides.iter().any(|inside| !pack.classes[inside.class].wards.is_empty());
        }
        // A condition owns nothing, so only through its wards can it put anything to sleep.
        let is_condition = pack.classes[id].sort == Sort::Condition;
        for function in
            standing(pack, id).into_iter().filter(|_| !is_condition || self.classes[id].has_wards).collect::<Vec<_>>()
        {
            let dependencies = pack.dependencies(footprints, function, (!is_condition).then_some(id));
            dependencies.iter().for_each(|on| self.depend(None, on));
        }
        self.classes[id].targets.order_by(|&it| it);
        self.classes[id].targets.dedup();
    }

    fn wire_decisions(&mut self, pack: &Pack) {
        let own = pack.own_decisions();
        for id in pack.classes.ids() {
            let wiring = &mut self.classes[id];
            wiring.decisions.extend(pack.lineage(id).flat_map(|class| &own[class]));
            wiring.decisions.order_by(|&it| it);
            if !wiring.decisions.is_empty() {
                wiring.is_indexed = true;
                self.deciding.push(id);
            }
        }
    }

    fn wire_column(&mut self, pack: &Pack, id: ColumnId, dependencies: &[Dependency]) {
        match &pack.columns[id].kind {
            ColumnKind::Engine | ColumnKind::Stat { rolled: true, .. } => return,
            ColumnKind::Stat { .. } => {}
            ColumnKind::Pool { maximum, refills, .. } => {
                maximum.iter().for_each(|&maximum| self.columns[maximum].bounds.push(id));
                refills.iter().for_each(|&event| self.refills[event].push(id));
            }
            &ColumnKind::Condition(class) => {
                self.classes[class]
                    .targets
                    .iter()
                    .for_each(|&target| self.columns[target].conditions.push((id, class)));
                if self.classes[class].has_wards {
                    self.warding.push((id, class));
                    self.columns[id].dependents.push(Dependent { column: None, whose: Whose::Own });
                }
            }
        }
        dependencies.iter().for_each(|on| self.depend(Some(id), on));
    }

    fn depend(&mut self, column: Option<ColumnId>, on: &Dependency) {
        let whose = match (on.foreign, on.via) {
            (false, _) => Whose::Own,
            (true, None) => Whose::Everyone,
            (true, Some(class)) => {
                self.classes[class].is_indexed = true;
                Whose::Bearers(class)
            }
        };
        match on.input {
            Input::Column(input) => &mut self.columns[input].dependents,
            input => self.others.entry(input).or_default(),
        }
        .push(Dependent { column, whose });
    }
}

/// The functions that decide whether a class's instances last, work, ward and outrank one another, and where they lie.
fn standing(pack: &Pack, id: ClassId) -> Vec<FunctionId> {
    let classes = || pack.lineage(id).map(|class| &pack.classes[class]);
    let modifiers = classes().flat_map(|class| &class.modifiers).filter(|modifier| modifier.party == Party::Alone);
    let strength = match classes().find_map(|class| class.stacking.as_ref()).map(|stacking| &stacking.policy) {
        Some(&Policy::Strongest(Some(function))) => vec![function],
        Some(Policy::Strongest(None)) => modifiers.map(|modifier| modifier.value).collect(),
        _ => Vec::new(),
    };
    classes().flat_map(Class::guards).chain(strength).chain(classes().find_map(|class| class.area)).collect()
}
