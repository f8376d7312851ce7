//! What only the whole pack shows about movement types and areas.

use turnwright_runtime::limits;
use turnwright_runtime::pack::*;

use super::Linker;
use crate::check::PackItem;
use crate::diagnostic::Code;

/// Merges `own` into `rows`: each replaces the row with the same key, or else is appended.
fn overlay<K: Clone + PartialEq>(rows: &mut Vec<(K, FunctionId)>, own: &[(K, FunctionId)]) {
    for row in own {
        match rows.iter_mut().find(|(key, _)| *key == row.0) {
            Some(inherited) => inherited.1 = row.1,
            None => rows.push(row.clone()),
        }
    }
}

impl Linker<'_> {
    /// Gives each movement type the lines of its ancestors, except `preferred`.
    pub(super) fn inherit_movements(&mut self) {
        let mut parents = vec![None; self.pack.movements.len()];
        let mut places = Vec::new();
        for declaration in self.declarations {
            for item in &declaration.unit.items {
                if let &PackItem::Movement { index, parent, .. } = item {
                    parents[index as usize] = parent.map(|parent| parent as usize);
                    places.push((index as usize, declaration.place(declaration.name().span)));
                }
            }
        }
        let written = self.pack.movements.clone();
        for (index, place) in places {
            let line: Vec<_> =
                std::iter::successors(Some(index), |&it| parents[it]).take(limits::LINEAGE + 1).collect();
            let mut whole = Movement { name: written[index].name.clone(), ..Movement::default() };
            if line.len() > limits::LINEAGE {
                let message =
                    format!("`{}` leads back to itself, or makes a line of over {} types", whole.name, limits::LINEAGE);
                self.report(Code::Cycle, place, message);
                continue;
            }
            for own in line.into_iter().rev().map(|it| &written[it]) {
                whole.settings.retain(|(setting, _)| *setting != Setting::Preferred);
                whole.requires.extend(&own.requires);
                overlay(&mut whole.prices, &own.prices);
                overlay(&mut whole.tiers, &own.tiers);
                overlay(&mut whole.settings, &own.settings);
            }
            self.pack.movements[index] = whole;
        }
    }

    /// `inside` and `terrain` mean nothing without an `area`.
    pub(super) fn check_areas(&mut self) {
        let lacks_area = |declaration: &&super::Linked| {
            let items = declaration.unit.items.iter();
            let named =
                items.filter_map(|item| if let PackItem::Class(_, class) = item { Some(&**class) } else { None });
            named.chain(&declaration.unit.own_classes).any(|class| {
                let mut above = class.parent.into_iter().flat_map(|parent| self.pack.lineage(parent));
                !(class.is_kind || class.insides.is_empty() && class.terrain.is_empty())
                    && class.area.is_none()
                    && !above.any(|it| self.pack.classes[it].area.is_some())
            })
        };
        for declaration in Vec::from_iter(self.declarations.iter().filter(lacks_area)) {
            self.suppress_if(declaration.syntax.broken, |it| {
                let message = "this has `inside` or `terrain`, but does not say where";
                it.report(Code::Incomplete, declaration.place(declaration.name().span), message).help =
                    Some("add a line such as `area burst(bearer, 2)`".into());
            });
        }
    }
}
