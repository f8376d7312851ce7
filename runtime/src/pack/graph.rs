//! Which stats and conditions are worked out from which.

use std::collections::BTreeMap;

use super::*;

/// A reason to work out a column again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dependency {
    pub input: Input,
    /// The input may belong to another token, or to none.
    pub foreign: bool,
    /// It matters only to those who bear this class.
    pub via: Option<ClassId>,
    pub place: Place,
}

pub type Graph = Table<ColumnId, Vec<Dependency>>;

/// Columns that each depend on the next, and the last on the first, at these places.
pub type Cycle = Vec<(ColumnId, Place)>;

impl Pack {
    /// What a function of a bearer and an instance, or a formula, depends on.
    pub fn dependencies(&self, footprints: &Footprints, id: FunctionId, via: Option<ClassId>) -> Vec<Dependency> {
        let place = self.functions[id].places.last().copied().unwrap_or_default();
        let depend = |read: &Read| Dependency { input: read.input, foreign: read.of.is_none(), via, place };
        footprints[id].reads.iter().map(depend).collect()
    }

    pub fn graph(&self, footprints: &Footprints) -> Graph {
        let mut graph: Graph = self.columns.iter().map(|_| Vec::new()).collect();
        let mut conditions = BTreeMap::new();
        for (id, column) in self.columns.entries() {
            match column.kind {
                ColumnKind::Stat { formula, .. } => graph[id] = self.dependencies(footprints, formula, None),
                ColumnKind::Condition(class) => drop(conditions.insert(class, id)),
                _ => {}
            }
        }
        // What decides whether a class's members are in force, wards aside.
        let working = |id: ClassId, via: Option<ClassId>, place: Place| {
            let guards = self.lineage(id).flat_map(|class| &self.classes[class].works);
            let held = conditions.get(&id).map(|&column| Input::Column(column));
            let held = held.map(|input| Dependency { input, foreign: false, via, place });
            guards.flat_map(|guard| self.dependencies(footprints, guard.function, via)).chain(held).collect::<Vec<_>>()
        };
        let members = |id| self.lineage(id).map(|class| &self.classes[class]);
        let wards: Vec<(ClassId, &Ward)> = self
            .classes
            .ids()
            .flat_map(|id| members(id).flat_map(|class| &class.wards).map(move |w| (id, w)))
            .collect();

        for id in self.classes.ids().filter(|&id| !self.classes[id].is_kind) {
            let via = (!conditions.contains_key(&id)).then_some(id);
            for modifier in members(id).flat_map(|class| &class.modifiers).filter(|m| m.party == Party::Alone) {
                let place = self.functions[modifier.value].places.last().copied().unwrap_or_default();
                let mut found = working(id, via, place);
                let mut functions = vec![modifier.value];
                functions.extend(modifier.when.as_ref().map(|guard| guard.function));
                for &(holder, ward) in
                    wards.iter().filter(|(_, ward)| via.is_some() && self.is_warded(id, ward.against))
                {
                    found.extend(working(holder, via, place));
                    functions.extend(ward.when.as_ref().map(|guard| guard.function));
                }
                found.extend(functions.into_iter().flat_map(|function| self.dependencies(footprints, function, via)));
                modifier.targets.iter().for_each(|&target| graph[target].extend(&found));
            }
        }
        graph
    }

    pub fn is_warded(&self, class: ClassId, against: Warded) -> bool {
        match against {
            Warded::Category(category) => self.lineage(class).any(|id| self.classes[id].categories.contains(&category)),
            Warded::Class(ancestor) => self.descends(class, ancestor),
        }
    }
}

/// The columns with each after all that it depends on, and the cycles that make this impossible.
pub fn sort_columns(graph: &Graph) -> (Vec<ColumnId>, Vec<Cycle>) {
    #[derive(Clone, Copy, PartialEq)]
    enum Mark {
        New,
        Open,
        InCycle,
        Done,
    }
    let mut marks: Table<ColumnId, Mark> = graph.iter().map(|_| Mark::New).collect();
    let (mut order, mut cycles) = (Vec::new(), Vec::new());
    for root in graph.ids() {
        // Each open column, and how many of its dependencies have been followed.
        let mut path = Vec::from_iter((marks[root] == Mark::New).then_some((root, 0)));
        while let Some((column, followed)) = path.last_mut() {
            if *followed == 0 {
                marks[*column] = Mark::Open;
            }
            let Some(dependency) = graph[*column].get(*followed) else {
                marks[*column] = Mark::Done;
                order.push(*column);
                path.pop();
                continue;
            };
            *followed += 1;
            match dependency.input {
                Input::Column(next) if marks[next] == Mark::New => path.push((next, 0)),
                Input::Column(next) if marks[next] == Mark::Open => {
                    marks[next] = Mark::InCycle;
                    let steps = path.iter().skip_while(|(column, _)| *column != next);
                    cycles.push(steps.map(|&(column, followed)| (column, graph[column][followed - 1].place)).collect());
                }
                _ => {}
            }
        }
    }
    (order, cycles)
}
