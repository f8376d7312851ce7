//! Lays out the columns: the engine's own, the conditions, then the stats and pools.

use rustc_hash::FxHashMap;
use turnwright_runtime::limits;
use turnwright_runtime::pack::builtin::{self, STATS};

use super::collect::Collected;
use super::*;
use crate::outline::OutlineKind;

/// Members of every token that are not columns.
const LISTS: [&str; 2] = ["items", "effects"];

impl Symbols {
    pub(super) fn declare_columns(&mut self, declarations: &[Collected]) {
        for (name, ty, _) in builtin::columns() {
            let id = self.push_column(name, ty, ColumnSort::Property);
            self.insert(name, Symbol::Column(id), Some(Namespace::Member), None);
        }
        for id in self.classes.ids() {
            if self.classes[id].sort == Sort::Condition {
                let name = self.classes[id].signature.name.clone();
                self.push_column(&name, Type::Bool, ColumnSort::Condition(id));
            }
        }
        let mut is_column = FxHashMap::<&str, bool>::default();
        for Collected { outline, .. } in declarations {
            *is_column.entry(&outline.name).or_default() |=
                matches!(outline.form, OutlineKind::Stat { .. } | OutlineKind::Pool { .. });
        }
        for &declaration in declarations {
            let name = &declaration.outline.name;
            let shadows = LISTS.contains(&name.as_str()) || builtin::columns().iter().any(|(it, ..)| it == name);
            match &declaration.outline.form {
                OutlineKind::Stat { .. }
                | OutlineKind::Pool { .. }
                | OutlineKind::TokenVar(_)
                | OutlineKind::Class { sort: turnwright_grammar::ast::Sort::Condition, .. }
                    if shadows =>
                {
                    self.clashes.entry(declaration.origin).or_default().push((name.clone(), None));
                }
                OutlineKind::Stat { family, ty } => {
                    let (ty, rolled) = self.stat_type(ty, declaration, &is_column);
                    self.add_columns(declaration, name, family, ty, ColumnSort::Stat { rolled });
                }
                OutlineKind::Pool { family, minimum, has_maximum } => {
                    self.add_columns(declaration, name, family, Type::Int, ColumnSort::Pool { minimum: *minimum });
                    if *has_maximum && self.declared.contains_key(&declaration.origin) {
                        self.add_columns(
                            declaration,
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
    fn stat_type(&self, ty: &TypeName, declaration: Collected, is_column: &FxHashMap<&str, bool>) -> (Type, bool) {
        match (self.resolve(ty, declaration.layer), ty) {
            (Type::Enum(_), TypeName::OfValue(name)) if is_column.get(&**name) == Some(&true) => (Type::Int, false),
            // A misspelling is reported where it stands, and its stat's uses add no errors.
            (Type::Unknown, TypeName::Named(_)) => (Type::Unknown, false),
            (Type::Unknown, TypeName::OfValue(name))
                if !is_column.contains_key(&**name) && self.is_undeclared(name, declaration) =>
            {
                (Type::Unknown, false)
            }
            (Type::Dice, _) => (Type::Int, true),
            (ty @ (Type::Bool | Type::Enum(_)), _) => (ty, false),
            _ => (Type::Int, false),
        }
    }

    /// Whether a name in a stat's formula means nothing so far.
    fn is_undeclared(&self, name: &str, declaration: Collected) -> bool {
        matches!(declaration.outline.form, OutlineKind::Stat { family: None, .. })
            && name != "self"
            && self.meanings(name, declaration.layer).next().is_none()
    }

    fn push_column(&mut self, name: &str, ty: Type, sort: ColumnSort) -> ColumnId {
        self.push_variant(STATS, name, None);
        let id = self.columns.push(ColumnInfo { name: name.into(), ty, sort });
        name.match_indices('.').for_each(|(end, _)| self.prefixes.entry(name[..end].into()).or_default().push(id));
        id
    }

    fn add_columns(&mut self, declaration: Collected, name: &str, family: &Option<String>, ty: Type, sort: ColumnSort) {
        let mut index = match family.as_ref().and_then(|index| self.named_type(index, declaration.layer)) {
            Some((Type::Enum(index), _)) if index != STATS && !self.enums[index].variants.is_empty() => Some(index),
            _ => None,
        };
        if index.take_if(|index| self.columns.len() + self.enums[*index].variants.len() > limits::COLUMNS).is_some() {
            self.too_wide.get_or_insert(declaration.origin);
        }
        let members = index.iter().flat_map(|&index| &self.enums[index].variants);
        let members: Vec<_> = members.map(|member| format!("{name}.{}", member.name)).collect();
        if !members
            .iter()
            .map(String::as_str)
            .chain([name])
            .all(|name| self.claim(name, &[Namespace::Member], declaration))
        {
            return;
        }
        let Some(index) = index else {
            // A family over an unknown enum has an unknown type, so that its uses add no errors.
            let column = self.push_column(name, if family.is_some() { Type::Unknown } else { ty }, sort);
            return self.insert(name, Symbol::Column(column), Some(Namespace::Member), Some(declaration));
        };
        self.families.push(Family { first: self.columns.next_id(), index });
        self.insert(name, Symbol::Family(self.families.len() - 1), Some(Namespace::Member), Some(declaration));
        for member in members {
            let column = self.push_column(&member, ty.clone(), sort);
            self.insert(&member, Symbol::Column(column), Some(Namespace::Member), Some(declaration));
        }
    }
}
