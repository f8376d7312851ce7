//! What a pack declares, for a host to build its menus from.

use std::sync::Arc;

use serde::Serialize;
use turnwright_pack::{ColumnKind, Field, Grid, Purpose, Sort, Type};

use crate::data::Location;
use crate::engine::Rules;

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Description {
    grid: Grid,
    declarations: Vec<Declared>,
}

#[derive(Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Declared {
    /// As the rules say it: `stat`, `pool`, `event`, `item`, `buff` and so on.
    kind: &'static str,
    name: Arc<str>,
    label: Option<Arc<str>>,
    /// Of its value or its result, as the rules write it.
    #[serde(rename = "type")]
    ty: Option<String>,
    /// Its fields, parameters or variants.
    members: Vec<Declared>,
    /// Of an activation.
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<Location>,
}

impl Description {
    pub fn of(rules: &Rules) -> Description {
        let pack = rules.pack();
        let named = |kind, name: &Arc<str>| Declared { kind, name: name.clone(), ..Declared::default() };
        let typed = |kind, name: &Arc<str>, ty: &Type| Declared { ty: Some(pack.type_name(ty)), ..named(kind, name) };
        let labelled =
            |kind, name: &Arc<str>, label: &Arc<str>| Declared { label: Some(label.clone()), ..named(kind, name) };
        let fields = |kind, all: &[Field]| Vec::from_iter(all.iter().map(|it| typed(kind, &it.name, &it.ty)));
        let mut all = [fields("scene var", &pack.scene_variables), fields("token var", &pack.token_variables)]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>();
        for column in pack.columns.iter() {
            let kind = match column.kind {
                ColumnKind::Engine => "property",
                ColumnKind::Stat { .. } => "stat",
                ColumnKind::Pool { .. } => "pool",
                ColumnKind::Condition(_) => "condition",
            };
            all.push(typed(kind, &column.name, &column.ty));
        }
        for family in pack.enums.iter() {
            let members = family.variants.iter().map(|it| labelled("variant", &it.name, &it.label)).collect();
            all.push(Declared { members, ..named("enum", &family.name) });
        }
        for class in pack.classes.iter().filter(|class| !class.is_kind && !class.name.contains('#')) {
            let kind = match class.sort {
                Sort::Template => "template",
                Sort::Item => "item",
                Sort::Effect => "buff",
                Sort::Duration => "duration",
                _ => continue,
            };
            all.push(Declared { members: fields("field", &class.fields), ..labelled(kind, &class.name, &class.label) });
        }
        for function in pack.host_functions.iter() {
            let members = function.parameters.iter().map(|ty| typed("parameter", &Arc::default(), ty)).collect();
            all.push(Declared { members, ..typed("host fn", &function.name, &function.returns) });
        }
        let with_fields =
            |kind, name: &Arc<str>, all: &[Field]| Declared { members: fields("field", all), ..named(kind, name) };
        all.extend(pack.records.iter().map(|record| with_fields("record", &record.name, &record.fields)));
        all.extend(pack.events.iter().map(|event| with_fields("event", &event.name, &event.fields)));
        all.extend(
            pack.scripts.iter().map(|it| labelled(if it.is_test { "test" } else { "scene" }, &it.name, &it.label)),
        );
        for it in pack.activations.iter().filter(|activation| activation.purpose == Purpose::Rule) {
            all.push(Declared {
                location: Some(rules.locate(it.place)),
                ..labelled("activation", &it.name, &it.label)
            });
        }
        Description { grid: pack.grid, declarations: all }
    }
}
