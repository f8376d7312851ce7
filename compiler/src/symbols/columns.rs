//! Lays out the columns: the engine's own, the conditions, then the stats and pools.

use rustc_hash::FxHashMap;
use turnwright_runtime::limits;
use turnwright_runtime::pack::builtin::{self, STATS};

use super::collect::Entry;
use super::*;
use crate::outline::Form;

/// Members of every token that are not columns.
const LISTS: [&str; 2] = ["items", "effects"];

impl Symbols {
    pub(super) fn declare_columns(&mut self, entries: &[Entry]) {
        for (name, ty, _) in builtin::columns() {
            let id = self.push_column(name, ty, ColumnSort::Property);
            self.insert(name, Symbol::Column(id), Some(Space::Member), None);
        }
        for id in self.classes.ids() {
            if self.classes[id].sort == Sort::Condition {
                let name = self.classes[id].signature.name.clone();
                self.push_column(&name, Type::Bool, ColumnSort::Condition(id));
            }
        }
        let mut is_column = FxHashMap::<&str, bool>::default();
        for Entry { outline, .. } in entries {
            *is_column.entry(&outline.name).or_default() |=
                matches!(outline.form, Form::Stat { .. } | Form::Pool { .. });
        }
        for &entry in entries {
            let name = &entry.outline.name;
            let shadows = LISTS.contains(&name.as_str()) || builtin::columns().iter().any(|(it, ..)| it == name);
            match &entry.outline.form {
                Form::Stat { .. }
                | Form::Pool { .. }
                | Form::TokenVar(_)
                | Form::Class { sort: turnwright_grammar::ast::Sort::Condition, .. }
                    if shadows =>
                {
                    self.clashes.entry(entry.origin).or_default().push((name.clone(), None));
                }
                Form::Stat { family, ty } => {
                    let (ty, rolled) = self.stat_type(ty, entry, &is_column);
                    self.add_columns(entry, name, family, ty, ColumnSort::Stat { rolled });
                }
                Form::Pool { family, minimum, has_maximum } => {
                    self.add_columns(entry, name, family, Type::Int, ColumnSort::Pool { minimum: *minimum });
                    if *has_maximum && self.declared.contains_key(&entry.origin) {
                        self.add_columns(
                            entry,
                            &format!("{name}.max"),
                            family,
                            Type::Int,
                            ColumnSort::Stat { rolled: false },
                        );
                    }
                }
                _ => {}
            }
        }
    }

    /// A stat is a number unless its type, or the look of its formula, says otherwise. `is_column` has the name of
    /// every declaration, those still to come included.
    fn stat_type(&self, ty: &TypeName, entry: Entry, is_column: &FxHashMap<&str, bool>) -> (Type, bool) {
        match (self.resolve(ty, entry.layer), ty) {
            (Type::Enum(_), TypeName::OfValue(name)) if is_column.get(&**name) == Some(&true) => (Type::Int, false),
            // A misspelling is reported where it stands, and its stat's uses add no errors.
            (Type::Unknown, TypeName::Named(_)) => (Type::Unknown, false),
            (Type::Unknown, TypeName::OfValue(name))
                if !is_column.contains_key(&**name) && self.is_undeclared(name, entry) =>
            {
                (Type::Unknown, false)
            }
            (Type::Dice, _) => (Type::Int, true),
            (ty @ (Type::Bool | Type::Enum(_)), _) => (ty, false),
            _ => (Type::Int, false),
        }
    }

    /// Whether a name in a stat's formula means nothing so far.
    fn is_undeclared(&self, name: &str, entry: Entry) -> bool {
        matches!(entry.outline.form, Form::Stat { family: None, .. })
            && name != "self"
            && self.meanings(name, entry.layer).next().is_none()
    }

    fn push_column(&mut self, name: &str, ty: Type, sort: ColumnSort) -> ColumnId {
        self.push_variant(STATS, name, None);
        let id = self.columns.push(ColumnInfo { name: name.into(), ty, sort });
        name.match_indices('.').for_each(|(end, _)| self.prefixes.entry(name[..end].into()).or_default().push(id));
        id
    }

    fn add_columns(&mut self, entry: Entry, name: &str, family: &Option<String>, ty: Type, sort: ColumnSort) {
        let mut index = match family.as_ref().and_then(|index| self.named_type(index, entry.layer)) {
            Some((Type::Enum(index), _)) if index != STATS && !self.enums[index].variants.is_empty() => Some(index),
            _ => None,
        };
        if index.take_if(|index| self.columns.len() + self.enums[*index].variants.len() > limits::COLUMNS).is_some() {
            self.too_wide.get_or_insert(entry.origin);
        }
        let members = index.iter().flat_map(|&index| &self.enums[index].variants);
        let members: Vec<_> = members.map(|member| format!("{name}.{}", member.name)).collect();
        if !members.iter().map(String::as_str).chain([name]).all(|name| self.claim(name, &[Space::Member], entry)) {
            return;
        }
        let Some(index) = index else {
            // A family over something unknown stands for anything, so that its uses add no errors.
            let column = self.push_column(name, if family.is_some() { Type::Unknown } else { ty }, sort);
            return self.insert(name, Symbol::Column(column), Some(Space::Member), Some(entry));
        };
        self.families.push(Family { first: self.columns.next_id(), index });
        self.insert(name, Symbol::Family(self.families.len() - 1), Some(Space::Member), Some(entry));
        for member in members {
            let column = self.push_column(&member, ty.clone(), sort);
            self.insert(&member, Symbol::Column(column), Some(Space::Member), Some(entry));
        }
    }
}
