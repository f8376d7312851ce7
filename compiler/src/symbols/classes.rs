//! Items, buffs, conditions, durations and templates, and the kinds that they are of.

use turnwright_grammar::ast;
use turnwright_runtime::limits;
use turnwright_runtime::pack::builtin::{CONDITIONS, EFFECT, ITEM, ITEM_KINDS};

use super::collect::Entry;
use super::*;
use crate::outline::Form;

impl Symbols {
    pub(super) fn declare_class(
        &mut self,
        entry: Entry,
        signature: Signature,
        keyword: ast::Sort,
        stacks: bool,
        activations: Vec<String>,
    ) {
        let (sort, spaces, family): (_, &[_], _) = match keyword {
            ast::Sort::Kind => (Sort::Item, &[Space::Type], None),
            ast::Sort::Item => (Sort::Item, &[Space::Value], Some(ITEM_KINDS)),
            ast::Sort::Buff => (Sort::Effect, &[Space::Value], None),
            ast::Sort::Duration => (Sort::Duration, &[Space::Value], None),
            ast::Sort::Condition => (Sort::Condition, &[Space::Value, Space::Member], Some(CONDITIONS)),
            ast::Sort::Template => (Sort::Template, &[Space::Value, Space::Call], None),
        };
        let name = &entry.outline.name;
        let label = entry.outline.label.clone().unwrap_or_else(|| name.clone());
        self.declare(entry, spaces, |symbols| {
            let variant = family.map(|family| (family, symbols.push_variant(family, name, Some(&label))));
            let is_kind = keyword == ast::Sort::Kind;
            let class = ClassInfo {
                signature,
                variables: Vec::new(),
                label,
                sort,
                is_kind,
                parent: None,
                stacks,
                activations,
                variant,
            };
            Symbol::Class(symbols.classes.push(class))
        });
    }

    /// Links each class to its parent, leaving out any link that would be wrong.
    ///
    /// A kind is of whichever sort its ancestors or its first descendant are.
    pub(super) fn settle_classes(&mut self, entries: &[Entry]) {
        self.classes[EFFECT].sort = Sort::Effect;
        let mut parents: Table<ClassId, Option<ClassId>> = self.classes.iter().map(|_| None).collect();
        for entry in entries {
            if let (Form::Class { parent: Some(parent), .. }, Some(&Symbol::Class(id))) =
                (&entry.outline.form, self.declared.get(&entry.origin))
            {
                parents[id] = self.class(parent, entry.layer);
                self.classes[id].signature.broken |= parents[id].is_none();
            }
        }
        let line = |id| std::iter::successors(Some(id), |&id| parents[id]).take(limits::LINEAGE);
        let mut is_settled: Table<ClassId, bool> =
            self.classes.entries().map(|(id, it)| !it.is_kind || id <= EFFECT).collect();
        let kinds_last =
            self.classes.ids().filter(|&id| !is_settled[id]).chain(self.classes.ids().filter(|&id| is_settled[id]));
        for id in kinds_last.collect::<Vec<_>>() {
            let Some(sort) = line(id).filter(|&it| is_settled[it]).last().map(|it| self.classes[it].sort) else {
                continue;
            };
            for kind in line(id) {
                if !std::mem::replace(&mut is_settled[kind], true) && !matches!(sort, Sort::Condition | Sort::Duration)
                {
                    self.classes[kind].sort = sort;
                }
            }
        }
        for id in self.classes.ids().filter(|&id| id > EFFECT) {
            let sort = self.classes[id].sort;
            let is_sound = |&parent: &ClassId| {
                self.classes[parent].sort == sort && sort != Sort::Condition && line(id).count() < limits::LINEAGE
            };
            let root = match sort {
                Sort::Item => Some(ITEM),
                Sort::Effect | Sort::Duration => Some(EFFECT),
                Sort::Template | Sort::Condition => None,
            };
            self.classes[id].parent = parents[id].filter(is_sound).or(root);
        }
    }
}
