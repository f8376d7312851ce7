//! The visibility of each declaration: as the pack marks it, or else by default.

use rustc_hash::FxHashMap;
use turnwright_pack::Visibility::{self, Private, Public};
use turnwright_pack::{
    Class, ClassId, Column, ColumnId, ColumnKind, EventId, Lineage, Marked, Pack, Sort, Table, Type, Variable,
};

pub(crate) struct Marks {
    pub columns: Table<ColumnId, Visibility>,
    pub classes: Table<ClassId, Visibility>,
    marked: FxHashMap<Marked, Visibility>,
}

impl Marks {
    pub fn new(pack: &Pack) -> Marks {
        let mut marked: FxHashMap<_, _> = pack.marks.iter().copied().collect();
        // An action's event starts with its groups' fields, and so takes their marks.
        for (id, action) in pack.actions.entries() {
            for field in 0..pack.events[action.event].fields.len() as u32 {
                let mut marks = pack.groups(id).map(|group| Marked::Field(pack.actions[group].event, field));
                if let Some(&nearest) = marks.find_map(|field| marked.get(&field)) {
                    marked.insert(Marked::Field(action.event, field), nearest);
                }
            }
        }
        // An effect's fields that hold tokens or instances are public by default, as the effect is.
        for (id, class) in pack.classes.entries().filter(|(_, class)| class.sort == Sort::Effect) {
            for (field, index) in class.fields.iter().zip(0..) {
                if matches!(field.ty.present(), Type::Token | Type::Instance(_)) {
                    marked.entry(Marked::Variable(Variable::Instance(id, index))).or_insert(Public);
                }
            }
        }

        let class = |(id, class): (ClassId, &Class)| {
            let nearest = pack.lineage(id).find_map(|class| marked.get(&Marked::Class(class)).copied());
            nearest.unwrap_or(if matches!(class.sort, Sort::Item | Sort::Template) { Private } else { Public })
        };
        let classes: Table<ClassId, _> = pack.classes.entries().map(class).collect();
        let column = |(id, column): (ColumnId, &Column)| match column.kind {
            ColumnKind::Condition(class) => classes[class],
            ColumnKind::Engine => Public,
            _ if id == pack.span() => Public,
            _ => marked.get(&Marked::Column(id)).copied().unwrap_or(Private),
        };
        Marks { columns: pack.columns.entries().map(column).collect(), classes, marked }
    }

    pub fn variable(&self, variable: Variable) -> Visibility {
        self.marked.get(&Marked::Variable(variable)).copied().unwrap_or(Private)
    }

    pub fn event(&self, event: EventId) -> Visibility {
        self.marked.get(&Marked::Event(event)).copied().unwrap_or(Public)
    }

    pub fn field(&self, event: EventId, index: usize) -> Visibility {
        self.marked.get(&Marked::Field(event, index as u32)).copied().unwrap_or(Public)
    }
}
