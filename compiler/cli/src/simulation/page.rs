//! A study as one HTML page, with no script and nothing to fetch.

use super::summary::{Bar, Chart, Section};
use crate::report::markup;

const STYLE: &str = "
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
section { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(28rem, 100%), 1fr)); gap: 1.5rem 3rem; align-items: start }
caption { text-align: left; font-weight: 600; padding-bottom: .3rem }
th { text-align: right; font-weight: normal; padding-right: .6rem; max-width: 12rem; overflow-wrap: break-word }
td { white-space: nowrap; font-variant-numeric: tabular-nums }
td:has(div) { width: 50%; padding-right: .6rem }
div { height: 1em; border-radius: 0 3px 3px 0; background: light-dark(#3b6fd4, #7aa5f5) }
";

pub fn page(sections: &[Section]) -> String {
    let row = |Bar { label, length, figure }: &Bar| {
        let (label, figure, percent) = (markup(label), markup(figure), length * 100.0);
        format!("<tr><th scope=\"row\">{label}<td><div style=\"width: {percent:.1}%\"></div><td>{figure}\n")
    };
    let table = |Chart { title, bars }: &Chart| {
        format!("<table><caption>{}</caption>\n{}</table>\n", markup(title), bars.iter().map(row).collect::<String>())
    };
    let section = |Section { title, charts }: &Section| {
        format!("<h2>{}</h2>\n<section>\n{}</section>\n", markup(title), charts.iter().map(table).collect::<String>())
    };
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>Simulation</title>\n<style>{STYLE}</style>\n<h1>Simulation</h1>\n{}</html>\n",
        sections.iter().map(section).collect::<String>()
    )
}
