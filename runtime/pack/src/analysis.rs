//! What follows from a pack as a whole. It can be far larger than the pack, so it is worked out on a budget.

use crate::limits;
use crate::*;

pub struct Analysis {
    pub footprints: Footprints,
    pub graph: Graph,
}

/// Where a pack went past [`limits::LINKS`].
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the rules read, alter and inherit more than {} things in all", limits::LINKS)]
pub enum Tangle {
    Function(FunctionId),
    Class(ClassId),
}

/// Counts the links made so far, against [`limits::LINKS`].
#[derive(Default)]
pub(crate) struct Links(usize);

impl Links {
    pub fn add(&mut self, count: usize, at: Tangle) -> Result<(), Tangle> {
        self.0 = self.0.saturating_add(count);
        if self.0 <= limits::LINKS { Ok(()) } else { Err(at) }
    }
}

impl Pack {
    /// Its tables and its functions must name only things that exist.
    pub fn analyse(&self) -> Result<Analysis, Tangle> {
        let mut links = Links::default();
        let footprints = self.footprints(&mut links)?;
        self.count_inherited(&footprints, &mut links)?;
        Ok(Analysis { graph: self.graph(&footprints, &mut links)?, footprints })
    }

    /// Each class's `ends if`, without those of its ancestors.
    pub fn own_decisions(&self) -> Table<ClassId, Vec<ActivationId>> {
        let mut own: Table<ClassId, Vec<_>> = self.classes.iter().map(|_| Vec::new()).collect();
        for (id, activation) in self.activations.entries() {
            if let (Purpose::Decide, Holder::Class(holder)) = (activation.purpose, activation.holder) {
                own[holder].push(id);
            }
        }
        own
    }

    /// Loading goes through the members of each class's ancestors.
    fn count_inherited(&self, footprints: &Footprints, links: &mut Links) -> Result<(), Tangle> {
        let decisions = self.own_decisions();
        let weigh = |(id, class): (ClassId, &Class)| {
            let strength = class.stacking.iter().filter_map(|stacking| match stacking.policy {
                Policy::Strongest(function) => function,
                _ => None,
            });
            let functions = class.guards().chain(class.modifiers.iter().map(|it| it.value)).chain(strength);
            let reads = functions.chain(class.area).map(|function| 1 + footprints[function].reads.len());
            let targets = class.modifiers.iter().map(|modifier| modifier.targets.len());
            let lists = [class.fields.len(), class.categories.len(), class.wards.len(), class.insides.len()];
            reads.chain(targets).chain(lists).chain([decisions[id].len()]).sum()
        };
        let weights: Table<ClassId, usize> = self.classes.entries().map(weigh).collect();
        for id in self.classes.ids() {
            links.add(self.lineage(id).map(|class| weights[class]).sum(), Tangle::Class(id))?;
        }
        Ok(())
    }
}
