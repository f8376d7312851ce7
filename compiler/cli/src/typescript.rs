//! TypeScript types for a pack's names and values, as the protocol writes them.

use turnwright_runtime::pack::{ActionSort, ColumnKind, Field, Pack, Sort, Type, builtin};

const HEADER: &str = r#"// Written by `turnwright build --types`. Build again rather than editing it.

export type Token = number;
/** An item or an effect. */
export type Instance = number;
export type Cell = { x: number; y: number };
export type Dice = string | number;
export type Duration =
  | { rounds: number }
  | { turn: { token: Token; edge: "start" | "end"; nth: number } }
  | "this_event"
  | "combat"
  | "indefinite";
"#;

/// Declared names are keys of interfaces, so that none can clash with a word of TypeScript's.
pub fn types(pack: &Pack) -> String {
    let enums = pack.enums.iter().map(|it| (&*it.name, union(it.variants.iter().map(|variant| &*variant.name))));
    let records = pack.records.iter().map(|it| (&*it.name, object(pack, &it.fields, false)));
    let events = pack.events.iter().map(|it| (&*it.name, object(pack, &it.fields, false)));
    let raisable = pack
        .events
        .entries()
        .filter(|(id, _)| !builtin::is_engine_event(*id) && pack.actions.iter().all(|it| it.event != *id));
    let raisable = raisable.map(|(_, it)| (&*it.name, object(pack, &it.fields[1..], true)));
    let actions = pack.actions.entries().filter(|(_, it)| matches!(it.sort, ActionSort::Plain | ActionSort::Host));
    let actions = actions.map(|(id, action)| {
        // The nearest mention of a field decides, as an action may fix one of its group's.
        let parameters = || pack.groups(id).flat_map(|group| &pack.actions[group].parameters);
        let member = |(field, index): (&Field, u32)| {
            let parameter = parameters().find(|it| it.field == index).filter(|it| !it.is_fixed)?;
            Some(member(pack, field, parameter.default.is_some() || parameter.options.is_some()))
        };
        let members: String = pack.events[action.event].fields.iter().zip(0..).filter_map(member).collect();
        (&*pack.action_name(id).name, format!("{{{members} }}"))
    });
    let stats = pack.columns.iter().map(|it| match it.kind {
        ColumnKind::Stat { rolled: true, .. } => (&*it.name, "Dice".into()),
        _ => (&*it.name, name(pack, &it.ty)),
    });
    let variables = |all: &'_ [Field]| all.iter().map(|it| (it.name.clone(), name(pack, &it.ty))).collect::<Vec<_>>();
    let functions = pack.host_functions.iter().map(|it| {
        let parameters = it.parameters.iter().zip(1..).map(|(ty, number)| format!("_{number}: {}", name(pack, ty)));
        (&*it.name, format!("({}) => {}", Vec::from_iter(parameters).join(", "), name(pack, &it.returns)))
    });
    let classes = |sort| {
        pack.classes
            .iter()
            .filter(move |it| it.sort == sort && !it.is_kind && !it.name.contains('#'))
            .map(|it| &*it.name)
    };
    let scenes = pack.scripts.iter().filter(|it| !it.is_test).map(|it| &*it.name);
    [
        HEADER.into(),
        format!("export type Item = {};", union(classes(Sort::Item))),
        format!("export type Buff = {};", union(classes(Sort::Effect))),
        format!("export type Template = {};", union(classes(Sort::Template))),
        format!("export type Scene = {};\n", union(scenes)),
        interface("Enums", "The variants of each enum.", enums),
        interface("Records", "The fields of each record.", records),
        interface("Events", "The fields of each event, as outputs give them.", events),
        interface("Raisable", "The fields of each event that a host may raise.", raisable),
        interface("Actions", "The arguments of each action and macro.", actions),
        interface("Stats", "The value of each stat, pool, condition and property.", stats),
        interface("TokenVariables", "The value of each `token var`.", variables(&pack.token_variables)),
        interface("SceneVariables", "The value of each `scene var`.", variables(&pack.scene_variables)),
        interface("HostFunctions", "What the rules may ask of the host.", functions),
    ]
    .join("\n")
}

fn interface(name: &str, about: &str, members: impl IntoIterator<Item = (impl AsRef<str>, String)>) -> String {
    let lines: String = members.into_iter().map(|(key, ty)| format!("  {:?}: {ty};\n", key.as_ref())).collect();
    format!("/** {about} */\nexport interface {name} {{\n{lines}}}\n")
}

fn union<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.map(|name| format!("{name:?}")).reduce(|all, next| format!("{all} | {next}")).unwrap_or("never".into())
}

/// Going in, a field that has a default may be left out.
fn object(pack: &Pack, fields: &[Field], is_input: bool) -> String {
    let has_default = |field: &Field| field.default.is_some() || matches!(field.ty, Type::Optional(_));
    format!("{{{} }}", fields.iter().map(|it| member(pack, it, is_input && has_default(it))).collect::<String>())
}

fn member(pack: &Pack, field: &Field, is_optional: bool) -> String {
    format!(" {}{}: {};", field.name, if is_optional { "?" } else { "" }, name(pack, &field.ty))
}

fn name(pack: &Pack, ty: &Type) -> String {
    match ty {
        Type::Unknown | Type::Never => "never".into(),
        Type::Unit => "void".into(),
        Type::Bool => "boolean".into(),
        Type::Int => "number".into(),
        Type::Text => "string".into(),
        Type::Instance(_) => "Instance".into(),
        Type::Enum(_) => format!("Enums[{:?}]", pack.type_name(ty)),
        Type::Record(_) => format!("Records[{:?}]", pack.type_name(ty)),
        Type::Event(_) => format!("Events[{:?}]", pack.type_name(ty)),
        Type::List(element) => format!("Array<{}>", name(pack, element)),
        Type::Optional(inner) => format!("{} | null", name(pack, inner)),
        Type::Dice | Type::Duration | Type::Cell | Type::Token => pack.type_name(ty),
    }
}
