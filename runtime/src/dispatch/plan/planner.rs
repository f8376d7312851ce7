//! Builds the plan, putting each clause and each check in the cheapest place that can answer it.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::clauses::{Atom, Clause, Literal, Party, Slot, given};
use super::paths::{self, Reading};
use super::shared::note;
use super::*;
use crate::pack::builtin::Cast;
use crate::rules::Layout;
use crate::state::all_if;

const RELATIONS: [Relation; 4] = [Relation::Itself, Relation::Ally, Relation::Hostile, Relation::Neutral];

struct Planner<'a> {
    pack: &'a Pack,
    footprints: &'a Footprints,
    layouts: &'a Table<ClassId, Layout>,
    plan: Plan,
    held: Table<ClassId, Vec<Bits>>,
    /// Whether an instance of the class, or of a descendant, can be dormant; and can be unusable.
    can_sleep: Table<ClassId, bool>,
    can_run_out: Table<ClassId, bool>,
    has_subclasses: Table<ClassId, bool>,
    /// Functions with the same code are read once, and the first stands for all.
    readings: FxHashMap<Shape<'a>, (FunctionId, Rc<Reading>)>,
}

type Shape<'a> = (&'a [Type], &'a [Instruction]);

/// A trigger being placed.
struct Placing<'c> {
    channel: &'c mut Channel,
    block: Block,
    bits: Bits,
    entry: Entry,
    /// The event's field that holds the source.
    source: Option<u32>,
    /// Clauses on the reactor's relation to the source and its distance from it.
    tabled: Vec<Clause>,
    anchor: Option<Anchor>,
    reads: Vec<ColumnId>,
    leftovers: Vec<(usize, Hindrance)>,
}

impl Plan {
    pub fn new(pack: &Pack, footprints: &Footprints, layouts: &Table<ClassId, Layout>) -> Plan {
        let mut stages: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (id, activation) in pack.activations.entries() {
            // Within one token: templates, items, effects, conditions, then general activations.
            let precedence = holder(activation).map_or(u8::MAX, |class| pack.classes[class].sort as u8);
            for (trigger, index) in activation.triggers.iter().zip(0..).filter(|(it, _)| it.phase != Phase::Act) {
                let reaction = Reaction { reactor: None, activation: id, instance: None, trigger: index, precedence };
                stages.entry((trigger.event, trigger.phase, trigger.stage)).or_default().push(reaction);
            }
        }
        let mut planner = Planner::new(pack, footprints, layouts);
        for ((event, phase, _), reactions) in stages {
            let channel = planner.channel(event, phase, reactions);
            planner.plan.routes[event].push(planner.plan.channels.len());
            planner.plan.channels.push(channel);
        }
        let Planner { mut plan, held, .. } = planner;
        // Whatever answers a group answers each action in it, and does so first.
        let own = plan.routes.clone();
        for (id, action) in pack.actions.entries() {
            for group in pack.groups(id).skip(1) {
                plan.routes[action.event].splice(..0, own[pack.actions[group].event].iter().copied());
            }
        }
        for id in pack.classes.ids() {
            let triggers = |&class: &ClassId| held[class].iter().map(move |bits| (class, bits.clone()));
            plan.classes[id] = layouts[id].lineage.iter().flat_map(triggers).collect();
        }
        plan
    }
}

fn holder(activation: &Activation) -> Option<ClassId> {
    if let Holder::Class(class) = activation.holder { Some(class) } else { None }
}

fn add(list: &mut Vec<Bits>, bits: &Bits) {
    match list.last_mut().filter(|last| (last.channel, last.block) == (bits.channel, bits.block)) {
        Some(last) if last.mask & bits.mask != 0 => {}
        Some(last) => {
            last.mask |= bits.mask;
            last.distant.extend(&bits.distant);
        }
        None => list.push(bits.clone()),
    }
}

impl<'a> Planner<'a> {
    fn new(pack: &'a Pack, footprints: &'a Footprints, layouts: &'a Table<ClassId, Layout>) -> Self {
        let marked = |classes: &mut dyn Iterator<Item = &ClassId>| {
            let mut found: Table<ClassId, bool> = pack.classes.iter().map(|_| false).collect();
            classes.for_each(|&id| found[id] = true);
            found
        };
        let any_relative = |has: &dyn Fn(&Class) -> bool| {
            let having = layouts.iter().filter(|layout| layout.lineage.iter().any(|&id| has(&pack.classes[id])));
            marked(&mut having.flat_map(|layout| &layout.lineage))
        };
        let any_wards = pack.classes.iter().any(|class| !class.wards.is_empty());
        let competes = |class: &Class| matches!(class.stacking, Some(Stacking { policy: Policy::Strongest(_), .. }));
        // Any effect may be given a parent, and sleep with it.
        let sleeps = |class: &Class| class.sort == Sort::Effect || !class.works.is_empty() || competes(class);
        let column = |_| ColumnBits { read: Vec::new(), held: Vec::new(), limit: u32::MAX };
        let plan = Plan {
            channels: Vec::new(),
            routes: pack.events.iter().map(|_| Vec::new()).collect(),
            columns: pack.columns.iter().map(column).collect(),
            classes: pack.classes.iter().map(|_| Vec::new()).collect(),
            distant: 0,
            leftovers: Vec::new(),
        };
        Planner {
            can_sleep: any_relative(&|class| any_wards || sleeps(class)),
            can_run_out: any_relative(&|class| !class.usable.is_empty()),
            has_subclasses: marked(&mut layouts.iter().flat_map(|layout| &layout.lineage[1..])),
            held: pack.classes.iter().map(|_| Vec::new()).collect(),
            readings: FxHashMap::default(),
            pack,
            footprints,
            layouts,
            plan,
        }
    }

    fn channel(&mut self, event: EventId, phase: Phase, reactions: Vec<Reaction>) -> Channel {
        let has_twins = reactions.windows(2).any(|pair| pair[0].activation == pair[1].activation);
        let (scene, mut borne): (Vec<_>, Vec<_>) =
            reactions.into_iter().partition(|it| self.pack.activations[it.activation].holder == Holder::Scene);
        borne.sort_by_key(|reaction| reaction.precedence);
        let mut channel = Channel {
            phase,
            scene: scene.into_iter().map(Entry::new).collect(),
            blocks: Vec::new(),
            table: vec![0; KEYS * borne.len().div_ceil(64)],
            reach: None,
            limits: Vec::new(),
            has_twins,
        };
        let source = Cast::of(&self.pack.events[event].fields).source;
        for reactions in borne.chunks(64) {
            let mut block = Block::default();
            for (position, &reaction) in reactions.iter().enumerate() {
                let (index, mask) = (channel.blocks.len(), 1 << position);
                let bits = Bits { channel: self.plan.channels.len(), block: index, mask, distant: Vec::new() };
                let (entry, (tabled, anchor, reads, leftovers)) = (Entry::new(reaction), Default::default());
                let channel = &mut channel;
                block = self.place(Placing { channel, block, bits, entry, source, tabled, anchor, reads, leftovers });
            }
            channel.blocks.push(block);
        }
        channel
    }

    fn place(&mut self, mut it: Placing) -> Block {
        let Reaction { activation, trigger: index, .. } = it.entry.reaction;
        let holder = holder(&self.pack.activations[activation]);
        let trigger = &self.pack.activations[activation].triggers[index as usize];
        for (position, check) in trigger.checks.iter().enumerate() {
            match check.test {
                Test::Role | Test::Side => {}
                Test::Working if holder.is_none_or(|class| !self.can_sleep[class]) => {}
                Test::Usable if holder.is_none_or(|class| !self.can_run_out[class]) => {}
                Test::Code(function) => self.place_code(&mut it, position, function),
                test => it.entry.rest.push(test),
            }
        }
        let audience = match it.fill_table(trigger, &mut self.plan.distant) {
            Audience::Everyone if holder.is_some() => Audience::Holders,
            audience => audience,
        };
        for (check, hindrance) in it.leftovers {
            self.plan.leftovers.push(Leftover { activation, trigger: index, check, hindrance, audience });
        }
        it.reads.iter().for_each(|&column| add(&mut self.plan.columns[column].read, &it.bits));
        match holder.map(|class| (class, self.layouts[class].column)) {
            None => add(&mut self.plan.columns[builtin::PRESENT].held, &it.bits),
            Some((_, Some(condition))) => add(&mut self.plan.columns[condition].held, &it.bits),
            Some((class, None)) => {
                add(&mut self.held[class], &it.bits);
                (it.entry.instances, it.entry.has_subclasses) = (Some(class), self.has_subclasses[class]);
            }
        }
        if !it.entry.rest.is_empty() {
            it.block.particular |= it.bits.mask;
        }
        it.block.reactions.push((it.entry.reaction, it.entry.instances));
        it.block.entries.push(it.entry);
        it.block
    }

    fn place_code(&mut self, it: &mut Placing, position: usize, id: FunctionId) {
        let function = &self.pack.functions[id];
        let reading = self.readings.entry((&function.registers, &function.code));
        let (first, reading) = reading.or_insert_with(|| (id, paths::read(self.pack, id).into())).clone();
        reading.clauses.iter().for_each(|clause| it.place_clause(clause));
        for &(slot, limit) in &reading.limits {
            let limit = limit as u32;
            match slot {
                Slot::Column(_, column) => self.plan.columns[column].limit = self.plan.columns[column].limit.min(limit),
                Slot::Field(field) => match it.channel.limits.iter_mut().find(|(other, _)| *other == field) {
                    Some((_, least)) => *least = limit.min(*least),
                    None => it.channel.limits.push((field, limit)),
                },
                _ => {}
            }
        }

        let Some(hindrance) = reading.hindrance.clone() else { return };
        let ignores = |parameters: [usize; 2]| parameters.iter().all(|&index| function.registers[index] == Type::Unit);
        let own = |read: &Read| match *read {
            Read { input: Input::Column(column), of: Some(0) } => Some(column),
            _ => None,
        };
        match self.footprints[id].reads.iter().map(own).collect::<Option<Vec<_>>>() {
            _ if ignores([0, 1]) && !self.footprints[id].asks_host() => {
                note(&mut it.block.shared_code, first, it.bits.mask);
            }
            Some(columns) if ignores([1, 2]) => {
                it.reads.extend(columns);
                it.entry.own_code.push(id);
            }
            _ => {
                it.entry.rest.push(Test::Code(id));
                it.leftovers.push((position, hindrance));
            }
        }
    }
}

impl Placing<'_> {
    fn place_clause(&mut self, clause: &Clause) {
        let (clause, bit) = (clause.clone(), self.bits.mask);
        let shared: Clause = clause.iter().filter(|literal| literal.is_shared()).cloned().collect();
        if shared == clause {
            self.block.shared.add(clause, self.source, bit);
        } else if let Some(columns) = clause.iter().map(Literal::own_columns).collect::<Option<Vec<_>>>() {
            self.reads.extend(columns.concat());
            self.entry.own.add(clause, None);
        } else if clause.iter().all(|literal| self.fits_table(literal)) {
            self.tabled.push(clause);
        } else {
            match shared.is_empty() {
                true => self.block.paired |= bit,
                false => self.block.excuses.add(shared, self.source, bit),
            }
            self.anchor = self.anchor.or(anchor(&clause));
            self.entry.paired.add(clause, self.source);
        }
    }

    fn fits_table(&self, literal: &Literal) -> bool {
        let Atom::Between { terms, high, .. } = &literal.atom else { return false };
        match terms[..] {
            [(Slot::Relation(Party::Field(field)), _)] => Some(field) == self.source,
            [(Slot::Distance(Party::Field(field)), factor)] => {
                Some(field) == self.source && *high < factor * i64::from(FAR)
            }
            _ => false,
        }
    }

    fn admits(&self, trigger: &Trigger, relation: Relation, targeted: bool, distance: u8) -> bool {
        let value = |slot| Some(if let Slot::Distance(_) = slot { distance.into() } else { relation as i64 });
        let has_role = trigger.checks.iter().all(|check| match check.test {
            Test::Role => trigger.roles.admits_any_side(relation, targeted),
            Test::Side => trigger.roles.admits(relation, targeted),
            _ => true,
        });
        has_role && self.tabled.iter().all(|clause| given(clause, value) == Some(true))
    }

    /// Also sees to it that a sweep looks at every bystander for whom the trigger could fire.
    fn fill_table(&mut self, trigger: &Trigger, distant: &mut usize) -> Audience {
        let (blocks, bit) = (self.channel.table.len() / KEYS, self.bits.mask);
        let (mut afar, mut reach, mut has_bystanders) = ([false; 4], None, false);
        let anchorings = if self.anchor.is_some() { &[ANCHORED][..] } else { &[ANCHORED, 0] };
        for (relation, flag) in RELATIONS.into_iter().flat_map(|relation| [(relation, 0), (relation, TARGETED)]) {
            let is_bystander = relation != Relation::Itself && flag == 0;
            let admits_afar = self.admits(trigger, relation, flag != 0, FAR);
            afar[relation as usize] |= is_bystander && admits_afar;
            for distance in 0..=FAR {
                let admits = if self.tabled.is_empty() {
                    admits_afar
                } else {
                    self.admits(trigger, relation, flag != 0, distance)
                };
                for anchoring in anchorings {
                    self.channel.table[key(relation, distance | flag | anchoring) * blocks + self.bits.block] |=
                        all_if(admits) & bit;
                }
                has_bystanders |= is_bystander && admits;
                reach = reach.max((is_bystander && admits != admits_afar).then_some(distance.into()));
            }
        }
        self.channel.reach = self.channel.reach.max(reach);
        match self.anchor {
            _ if !has_bystanders => Audience::Parties,
            Some(anchor) => {
                self.block.add_anchor(anchor, bit);
                Audience::Nearby
            }
            None if afar == [false; 4] => Audience::Nearby,
            None => {
                self.block.distant |= bit;
                self.bits.distant.push((bit, *distant));
                self.entry.distant = Some(Distant { set: *distant, relations: afar });
                *distant += 1;
                Audience::Everyone
            }
        }
    }
}

impl Block {
    /// Anchors that differ only by a constant reach share the widest.
    fn add_anchor(&mut self, anchor: Anchor, bit: u64) {
        let kind = |it: &Anchor| (it.field, it.reach.scaled, it.relations);
        match self.anchors.iter_mut().find(|(other, _)| kind(other) == kind(&anchor)) {
            Some((other, triggers)) => {
                other.reach.constant = other.reach.constant.max(anchor.reach.constant);
                *triggers |= bit;
            }
            None => self.anchors.push((anchor, bit)),
        }
    }
}

/// Whom a clause keeps the reactor near.
fn anchor(clause: &Clause) -> Option<Anchor> {
    match (&clause[..], Reach::of(clause)) {
        (_, Some((Party::Field(field), reach))) => Some(Anchor { field, is_list: false, reach, relations: [true; 4] }),
        ([Literal { atom: Atom::AtLeast(_, group), holds: true }], _) => {
            Some(Anchor { field: group.list?, is_list: true, reach: group.reach?, relations: group.relations })
        }
        _ => None,
    }
}
