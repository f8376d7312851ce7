//! The protocol's JSON Schema.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::Message;
use super::peer::{HostAnswer, HostCall};
use super::queries::Query;
use super::replies::{Reply, Sent};
use super::requests::Request;
use crate::api::{Command, Refusal};

/// Describes every line that either side sends. `$defs.Methods` gives each method's `params` and `result`.
pub fn schema() -> String {
    let generator = &mut SchemaGenerator::default();
    let mut methods = Map::new();
    let sent = std::iter::repeat(generator.subschema_for::<Sent>());
    let (queries, requests) = (Query::results(generator), Request::results(generator));
    methods.extend(describe::<Command>(generator, Command::NAMES, sent));
    methods.extend(describe::<Query>(generator, Query::NAMES, queries));
    methods.extend(describe::<Request>(generator, Request::NAMES, requests));
    generator.subschema_for::<Refusal>();
    let lines = [
        generator.subschema_for::<Message>(),
        generator.subschema_for::<Reply>(),
        generator.subschema_for::<HostCall>(),
        generator.subschema_for::<HostAnswer>(),
    ];
    let mut definitions = generator.take_definitions(true);
    let names = Vec::from_iter(methods.keys().cloned());
    definitions.insert("Methods".into(), json!({ "type": "object", "properties": methods, "required": names }));
    let mut schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Turnwright protocol",
        "anyOf": lines,
        "$defs": definitions,
    });
    schema.sort_all_objects();
    format!("{schema:#}\n")
}

fn describe<T: JsonSchema>(
    generator: &mut SchemaGenerator,
    names: &[&str],
    results: impl IntoIterator<Item = Schema>,
) -> Vec<(String, Value)> {
    let whole = T::json_schema(generator).to_value();
    let cases = whole["oneOf"].as_array().expect("an enum with data is one of its variants");
    let method = |(&name, result): (&&str, Schema)| {
        let case = cases.iter().find(|case| case["const"] == name || case["required"][0] == name);
        let params = case.and_then(|case| case["properties"].get(name)).cloned().unwrap_or(json!({ "type": "null" }));
        let properties = json!({ "params": params, "result": result });
        let mut method = json!({ "type": "object", "properties": properties, "required": ["params", "result"] });
        if let Some(description) = case.and_then(|case| case.get("description")) {
            method["description"] = description.clone();
        }
        (name.to_owned(), method)
    };
    names.iter().zip(results).map(method).collect()
}
