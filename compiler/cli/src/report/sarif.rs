//! Diagnostics as a SARIF 2.1.0 log, for code scanning.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use turnwright_compiler::{Code, is_built_in};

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
    struct Log { version: &'static str, #[serde(rename = "$schema")] schema: &'static str, runs: [Run; 1] }
    struct Run { tool: Tool, column_kind: &'static str, results: Vec<Finding> }
    struct Tool { driver: Driver }
    struct Driver { name: &'static str, version: &'static str, rules: Vec<Rule> }
    struct Rule { id: &'static str, short_description: Text, full_description: Text, help: Help }
    struct Help { text: String, markdown: &'static str }
    struct Finding {
        rule_id: &'static str, rule_index: usize, level: &'static str, message: Text,
        locations: [Location; 1], related_locations: Vec<Location>, fixes: Vec<Fix>
    }
    struct Location {
        id: usize,
        #[serde(skip_serializing_if = "Option::is_none")] physical_location: Option<Physical>,
        #[serde(skip_serializing_if = "Option::is_none")] message: Option<Text>
    }
    struct Physical { artifact_location: Artifact, region: Region }
    struct Artifact { uri: String, #[serde(skip_serializing_if = "Option::is_none")] uri_base_id: Option<&'static str> }
    struct Region { start_line: u32, start_column: u32, end_line: u32, end_column: u32 }
    struct Fix { description: Text, artifact_changes: [Change; 1] }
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
    let codes = Vec::from_iter(Code::ALL.iter().filter(|code| diagnostics.iter().any(|it| it.code == code.name())));
    let result = |it: &Located| finding(it, codes.iter().take_while(|code| code.name() != it.code).count());
    let (results, rules) = (diagnostics.iter().map(result).collect(), codes.iter().copied().map(rule).collect());
    let tool = Tool { driver: Driver { name: "turnwright", version: env!("CARGO_PKG_VERSION"), rules } };
    Log {
        version: "2.1.0",
        schema: "https://json.schemastore.org/sarif-2.1.0.json",
        runs: [Run { tool, column_kind: "unicodeCodePoints", results }],
    }
}

fn finding(diagnostic: &Located, rule_index: usize) -> Finding {
    let fix = |text: &str| {
        let Physical { artifact_location, region } = physical(&diagnostic.at);
        let replacements = [Replacement { deleted_region: region, inserted_content: Text { text: text.into() } }];
        let description = message(&if text.is_empty() { "Remove this".into() } else { format!("Write `{text}`") });
        Fix { description, artifact_changes: [Change { artifact_location, replacements }] }
    };
    Finding {
        rule_id: diagnostic.code,
        rule_index,
        level: diagnostic.severity,
        message: message(&diagnostic.sentence()),
        locations: [location(&diagnostic.at, 0)],
        related_locations: diagnostic.related.iter().zip(1..).map(|(at, id)| location(at, id)).collect(),
        fixes: diagnostic.fix.map(fix).into_iter().collect(),
    }
}

/// The prelude and the standard library are in no file that a viewer could open, so they are given in words.
fn location(at: &Stretch, id: usize) -> Location {
    if is_built_in(at.file) {
        let words = format!("{}:{}: {}", at.file, at.start.line, at.label.unwrap_or("here"));
        return Location { id, physical_location: None, message: Some(message(&words)) };
    }
    Location { id, physical_location: Some(physical(at)), message: at.label.map(message) }
}

fn physical(Stretch { file, start, end, .. }: &Stretch) -> Physical {
    let path = file.replace(std::path::MAIN_SEPARATOR, "/");
    let (scheme, uri_base_id) =
        if Path::new(file).is_absolute() { ("file:///", None) } else { ("", Some("%SRCROOT%")) };
    let uri = format!("{scheme}{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED));
    Physical {
        artifact_location: Artifact { uri, uri_base_id },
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
    let text = text.replace('{', "{{").replace('}', "}}");
    let escaped = || text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    Text { text: if text.contains("](") { escaped() } else { text } }
}
