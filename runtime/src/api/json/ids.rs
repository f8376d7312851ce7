//! The ids that JSON holds as names.

use std::sync::Arc;

use turnwright_pack::Id;
use turnwright_pack::{ActionId, ActivationId, ClassId, ColumnId, EventId, FunctionId, Pack, ScriptId, builtin};

use crate::engine::Rules;

/// How to turn one type of id into its name, and back.
pub(crate) struct IdKind {
    /// What it is the id of, in a message.
    pub what: &'static str,
    pub name: fn(&Pack, u32) -> Option<&Arc<str>>,
    pub find: fn(&Rules, &str) -> Option<u32>,
}

impl IdKind {
    /// By the name that serde gives a newtype. None for one that is no id of a pack's.
    pub fn of(newtype: &str) -> Option<IdKind> {
        Some(match newtype {
            "ActionId" => IdKind {
                what: ActionId::WHAT,
                name: |pack, id| pack.actions.get(ActionId(id)).map(|_| &pack.action_name(ActionId(id)).name),
                find: |rules, name| Some(rules.program().variant(builtin::ACTIONS, name)? as u32),
            },
            "ActivationId" => IdKind {
                what: ActivationId::WHAT,
                name: |pack, id| Some(&pack.activations.get(ActivationId(id))?.name),
                find: |rules, name| Some(rules.activation(name)?.0),
            },
            "ClassId" => IdKind {
                what: ClassId::WHAT,
                name: |pack, id| Some(&pack.classes.get(ClassId(id))?.name),
                find: |rules, name| Some(rules.class(name)?.0),
            },
            "ColumnId" => IdKind {
                what: ColumnId::WHAT,
                name: |pack, id| Some(&pack.columns.get(ColumnId(id))?.name),
                find: |rules, name| Some(rules.column(name)?.0),
            },
            "EventId" => IdKind {
                what: EventId::WHAT,
                name: |pack, id| Some(&pack.events.get(EventId(id))?.name),
                find: |rules, name| Some(rules.event(name)?.0),
            },
            "FunctionId" => IdKind {
                what: FunctionId::WHAT,
                name: |pack, id| pack.functions.get(FunctionId(id))?.name.as_ref(),
                find: |rules, name| Some(rules.function(name)?.0),
            },
            "ScriptId" => IdKind {
                what: ScriptId::WHAT,
                name: |pack, id| Some(&pack.scripts.get(ScriptId(id))?.name),
                find: |rules, name| Some(rules.pack().scripts.find(|script| *script.name == *name)?.0),
            },
            _ => return None,
        })
    }
}
