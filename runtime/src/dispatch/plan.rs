//! Sorts each trigger's checks by how cheaply they can be answered for many tokens at once.
//!
//! The triggers of one stage are bits, 64 to a block. For each token a block's candidates are the
//! meet of three masks: what the event allows, what the token's standing and distance allow, and
//! what the token owns and has not been found to fail. Only the survivors run any further code.

use std::collections::BTreeMap;

use crate::pack::*;
use crate::rules::Layout;

/// Distances from this one up share a row of a channel's table.
pub(super) const FAR: u8 = 31;
/// A token's key is its standing times this, plus its distance.
pub(super) const DISTANCES: u8 = FAR + 1;

pub(crate) struct Plan {
    pub(super) channels: Vec<Channel>,
    /// For each event, its channels in the order that they run.
    pub(super) routes: Table<EventId, Vec<usize>>,
    pub(super) columns: Table<ColumnId, ColumnBits>,
    /// For each class, the triggers that it or an ancestor holds.
    pub(super) classes: Table<ClassId, Vec<(ClassId, Bits)>>,
    pub(super) lineages: Table<ClassId, Vec<ClassId>>,
}

/// Some triggers in one block.
#[derive(Clone, Copy)]
pub(super) struct Bits {
    pub channel: usize,
    pub block: usize,
    pub mask: u64,
}

#[derive(Default)]
pub(super) struct ColumnBits {
    /// Their remembered checks read the column.
    pub read: Vec<Bits>,
    /// A token has these while the column is true.
    pub held: Vec<Bits>,
}

/// The triggers of one stage of one phase of one event.
pub(super) struct Channel {
    pub phase: Phase,
    pub scene: Vec<Entry>,
    pub blocks: Vec<Block>,
    /// For each key, a mask for each block.
    pub table: Vec<u64>,
    /// Whether one activation has two triggers here.
    pub has_twins: bool,
}

#[derive(Default)]
pub(super) struct Block {
    pub entries: Vec<Entry>,
    /// Checks that read neither reactor nor instance, and the triggers that have each.
    pub shared: Vec<(FunctionId, u64)>,
    /// The triggers that can fire for a token that is neither source nor target.
    pub bystanders: u64,
    /// The triggers with checks in [`Entry::remembered`].
    pub remembering: u64,
}

pub(super) struct Entry {
    pub activation: ActivationId,
    pub trigger: u32,
    /// Each instance of this class reacts separately.
    pub instances: Option<ClassId>,
    /// Within one token: templates, items, effects, conditions, then general activations.
    pub precedence: u8,
    /// Checks that read only the reactor's own columns.
    pub remembered: Vec<FunctionId>,
    pub rest: Vec<Test>,
}

impl Plan {
    pub fn new(pack: &Pack, footprints: &Footprints, layouts: &Table<ClassId, Layout>) -> Plan {
        let mut stages: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (id, activation) in pack.activations.entries() {
            for (trigger, index) in activation.triggers.iter().zip(0..) {
                stages.entry((trigger.event, trigger.phase, trigger.stage)).or_default().push((id, index));
            }
        }
        let plan = Plan {
            channels: Vec::new(),
            routes: pack.events.iter().map(|_| Vec::new()).collect(),
            columns: pack.columns.iter().map(|_| ColumnBits::default()).collect(),
            classes: pack.classes.iter().map(|_| Vec::new()).collect(),
            lineages: layouts.iter().map(|layout| layout.lineage.clone()).collect(),
        };
        let mut planner = Planner::new(pack, footprints, layouts, plan);
        for ((event, phase, _), triggers) in stages {
            let channel = planner.channel(phase, &triggers);
            planner.plan.routes[event].push(planner.plan.channels.len());
            planner.plan.channels.push(channel);
        }
        let Planner { mut plan, held, .. } = planner;
        for id in pack.classes.ids() {
            let inherited =
                layouts[id].lineage.iter().flat_map(|&class| held[class].iter().map(move |&bits| (class, bits)));
            plan.classes[id] = inherited.collect();
        }
        plan
    }
}

struct Planner<'a> {
    pack: &'a Pack,
    footprints: &'a Footprints,
    layouts: &'a Table<ClassId, Layout>,
    plan: Plan,
    held: Table<ClassId, Vec<Bits>>,
    /// Whether an instance of the class, or of a descendant, can be dormant; and can be unusable.
    can_sleep: Table<ClassId, bool>,
    can_run_out: Table<ClassId, bool>,
}

fn add(list: &mut Vec<Bits>, bits: Bits) {
    match list.last_mut() {
        Some(last) if (last.channel, last.block) == (bits.channel, bits.block) => last.mask |= bits.mask,
        _ => list.push(bits),
    }
}

impl<'a> Planner<'a> {
    fn new(pack: &'a Pack, footprints: &'a Footprints, layouts: &'a Table<ClassId, Layout>, plan: Plan) -> Self {
        let any_relative = |has: &dyn Fn(&Class) -> bool| {
            let mut found: Table<ClassId, bool> = pack.classes.iter().map(|_| false).collect();
            for layout in layouts.iter().filter(|layout| layout.lineage.iter().any(|&id| has(&pack.classes[id]))) {
                layout.lineage.iter().for_each(|&id| found[id] = true);
            }
            found
        };
        let any_wards = pack.classes.iter().any(|class| !class.wards.is_empty());
        let competes = |class: &Class| matches!(class.stacking, Some(Stacking { policy: Policy::Strongest(_), .. }));
        // Any effect may be given a parent, and sleep with it.
        let sleeps = |class: &Class| class.sort == Sort::Effect || !class.works.is_empty() || competes(class);
        Planner {
            can_sleep: any_relative(&|class| any_wards || sleeps(class)),
            can_run_out: any_relative(&|class| !class.usable.is_empty()),
            held: pack.classes.iter().map(|_| Vec::new()).collect(),
            pack,
            footprints,
            layouts,
            plan,
        }
    }

    fn channel(&mut self, phase: Phase, triggers: &[(ActivationId, u32)]) -> Channel {
        let (scene, borne): (Vec<_>, Vec<_>) =
            triggers.iter().partition(|(id, _)| self.pack.activations[*id].holder == Holder::Scene);
        let count = borne.len().div_ceil(64);
        let mut blocks: Vec<Block> = (0..count).map(|_| Block::default()).collect();
        let mut table = vec![0; 256 * count];
        for (position, &(id, index)) in borne.into_iter().enumerate() {
            let bits = Bits { channel: self.plan.channels.len(), block: position / 64, mask: 1 << (position % 64) };
            let trigger = &self.pack.activations[id].triggers[index as usize];
            let block = &mut blocks[bits.block];
            for relation in [Relation::Itself, Relation::Ally, Relation::Hostile, Relation::Neutral] {
                for (targeted, distance) in (0..DISTANCES).flat_map(|distance| [(false, distance), (true, distance)]) {
                    if admits(trigger, relation, targeted, distance) {
                        let key = Roles::standing(relation, targeted) * DISTANCES + distance;
                        table[usize::from(key) * count + bits.block] |= bits.mask;
                        block.bystanders |= if relation == Relation::Itself || targeted { 0 } else { bits.mask };
                    }
                }
            }
            let entry = self.entry(id, index, block, bits);
            block.entries.push(entry);
        }
        let bare = |&(activation, trigger): &(ActivationId, u32)| Entry::new(activation, trigger);
        let has_twins = triggers.windows(2).any(|pair| pair[0].0 == pair[1].0);
        Channel { phase, scene: scene.into_iter().map(bare).collect(), blocks, table, has_twins }
    }

    fn entry(&mut self, id: ActivationId, index: u32, block: &mut Block, bits: Bits) -> Entry {
        let activation = &self.pack.activations[id];
        let mut entry = Entry::new(id, index);
        let holder = if let Holder::Class(class) = activation.holder { Some(class) } else { None };
        match holder.map(|class| (class, self.layouts[class].column)) {
            None => add(&mut self.plan.columns[builtin::PRESENT].held, bits),
            Some((_, Some(condition))) => add(&mut self.plan.columns[condition].held, bits),
            Some((class, None)) => {
                add(&mut self.held[class], bits);
                entry.instances = Some(class);
            }
        }
        entry.precedence = holder.map_or(u8::MAX, |class| self.pack.classes[class].sort as u8);

        for check in &activation.triggers[index as usize].checks {
            match check.test {
                Test::Role | Test::Side => {}
                Test::Within(distance) if distance < FAR.into() => {}
                Test::Working if holder.is_none_or(|class| !self.can_sleep[class]) => {}
                Test::Usable if holder.is_none_or(|class| !self.can_run_out[class]) => {}
                Test::Code(function) if self.ignores(function, [0, 1]) && !self.footprints[function].asks_host() => {
                    match block.shared.iter_mut().find(|(other, _)| *other == function) {
                        Some((_, mask)) => *mask |= bits.mask,
                        None => block.shared.push((function, bits.mask)),
                    }
                }
                Test::Code(function) if self.ignores(function, [1, 2]) && self.own_columns(function).is_some() => {
                    for column in self.own_columns(function).unwrap_or_default() {
                        add(&mut self.plan.columns[column].read, bits);
                    }
                    block.remembering |= bits.mask;
                    entry.remembered.push(function);
                }
                test => entry.rest.push(test),
            }
        }
        entry
    }

    fn ignores(&self, function: FunctionId, parameters: [usize; 2]) -> bool {
        parameters.iter().all(|&parameter| self.pack.functions[function].registers[parameter] == Type::Unit)
    }

    /// What a function reads, if that is only columns of the reactor.
    fn own_columns(&self, function: FunctionId) -> Option<Vec<ColumnId>> {
        let own = |read: &Read| match *read {
            Read { input: Input::Column(column), of: Some(0) } => Some(column),
            _ => None,
        };
        self.footprints[function].reads.iter().map(own).collect()
    }
}

impl Entry {
    fn new(activation: ActivationId, trigger: u32) -> Entry {
        Entry { activation, trigger, instances: None, precedence: 0, remembered: Vec::new(), rest: Vec::new() }
    }
}

fn admits(trigger: &Trigger, relation: Relation, targeted: bool, distance: u8) -> bool {
    trigger.checks.iter().all(|check| match check.test {
        Test::Role => trigger.roles.admits_any_side(relation, targeted),
        Test::Side => trigger.roles.admits(relation, targeted),
        Test::Within(reach) => i32::from(distance) <= reach,
        _ => true,
    })
}
