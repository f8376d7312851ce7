//! Diagnostics as a SARIF 2.1.0 log, for code scanning.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use turnwright_compiler::Code;

use super::located::{Located, Stretch};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Declares structs whose fields are written in camel case.
macro_rules! objects {
    ($(struct $name:ident { $($(#[$attribute:meta])* $field:ident: $ty:ty),* })*) => {$(
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct $name { $($(#[$attribute])* $field: $ty),* }
    )*};
}

objects! {
    struct Log { #[serde(rename = "$schema")] schema: &'static str, version: &'static str, runs: [Run; 1] }
    struct Run { tool: Tool, column_kind: &'static str, results: Vec<Finding> }
    struct Tool { driver: Driver }
    struct Driver { name: &'static str, version: &'static str, rules: Vec<Rule> }
    struct Rule { id: &'static str, short_description: Text, full_description: Text, help: Help }
    struct Help { text: String, markdown: &'static str }
    struct Finding {
        rule_id: &'static str, level: &'static str, message: Text,
        locations: [Location; 1], related_locations: Vec<Location>, fixes: Vec<Fix>
    }
    struct Location { physical_location: Physical, #[serde(skip_serializing_if = "Option::is_none")] message: Option<Text> }
    struct Physical { artifact_location: Artifact, region: Region }
    struct Artifact { uri: String }
    struct Region { start_line: u32, start_column: u32, end_line: u32, end_column: u32 }
    struct Fix { artifact_changes: [Change; 1] }
    struct Change { artifact_location: Artifact, replacements: [Replacement; 1] }
    struct Replacement { deleted_region: Region, inserted_content: Text }
    struct Text { text: String }
}

pub fn log(diagnostics: &[Located]) -> impl Serialize {
    let rule = |code: &Code| {
        let markdown = code.explanation();
        let text = markdown.split("\n\n").next().unwrap_or_default().replace('\n', " ");
        Rule {
            id: code.name(),
            short_description: Text { text: code.title().into() },
            full_description: Text { text: text.clone() },
            help: Help { text, markdown },
        }
    };
    let rules = Code::ALL.iter().filter(|code| diagnostics.iter().any(|it| it.code == code.name())).map(rule).collect();
    let tool = Tool { driver: Driver { name: "turnwright", version: env!("CARGO_PKG_VERSION"), rules } };
    Log {
        schema: "https://json.schemastore.org/sarif-2.1.0.json",
        version: "2.1.0",
        runs: [Run { tool, column_kind: "unicodeCodePoints", results: diagnostics.iter().map(finding).collect() }],
    }
}

fn finding(diagnostic: &Located) -> Finding {
    let location = |at: &Stretch| Location { physical_location: physical(at), message: at.label.map(message) };
    let fix = |text: &str| {
        let Physical { artifact_location, region } = physical(&diagnostic.at);
        let replacements = [Replacement { deleted_region: region, inserted_content: Text { text: text.into() } }];
        Fix { artifact_changes: [Change { artifact_location, replacements }] }
    };
    Finding {
        rule_id: diagnostic.code,
        level: diagnostic.severity,
        message: message(&diagnostic.sentence()),
        locations: [location(&diagnostic.at)],
        related_locations: diagnostic.related.iter().map(location).collect(),
        fixes: diagnostic.fix.map(fix).into_iter().collect(),
    }
}

fn physical(Stretch { file, start, end, .. }: &Stretch) -> Physical {
    let path = file.replace(std::path::MAIN_SEPARATOR, "/");
    let scheme = if Path::new(file).is_absolute() { "file:///" } else { "" };
    Physical {
        artifact_location: Artifact {
            uri: format!("{scheme}{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)),
        },
        region: Region {
            start_line: start.line,
            start_column: start.column,
            end_line: end.line,
            end_column: end.column,
        },
    }
}

/// In a message, braces would be read as placeholders, and `[text](target)` as a link.
fn message(text: &str) -> Text {
    Text { text: text.replace('{', "{{").replace('}', "}}").replace("](", "] (") }
}
