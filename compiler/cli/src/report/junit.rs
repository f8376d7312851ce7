//! Test results as JUnit XML, with a suite for each pack.

use turnwright_runtime::{Location, TestReport};

use super::markup;

pub struct Suite {
    pub name: String,
    pub cases: Vec<Case>,
    /// Why the pack did not compile, a line each.
    pub errors: Vec<String>,
}

pub struct Case {
    pub name: String,
    pub location: Location,
    pub report: TestReport,
}

impl Suite {
    pub fn passed(&self) -> usize {
        self.cases.iter().filter(|case| case.report.fault.is_none()).count()
    }

    /// A pack that does not compile counts as one failure.
    pub fn failed(&self) -> usize {
        self.cases.len() - self.passed() + usize::from(!self.errors.is_empty())
    }
}

pub fn document(suites: &[Suite]) -> String {
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    for suite in suites {
        let (pack, errors) = (markup(&suite.name), usize::from(!suite.errors.is_empty()));
        let (tests, failures) = (suite.passed() + suite.failed(), suite.failed() - errors);
        xml +=
            &format!("  <testsuite name=\"{pack}\" tests=\"{tests}\" failures=\"{failures}\" errors=\"{errors}\">\n");
        if let Some(first) = suite.errors.first() {
            xml += &format!("    <testcase name=\"the pack compiles\" classname=\"{pack}\"");
            xml += &outcome("error", first, &suite.errors);
        }
        for Case { name, location, report } in &suite.cases {
            let (name, file, line) = (markup(name), markup(&location.file), location.line);
            xml += &format!("    <testcase name=\"{name}\" classname=\"{pack}\" file=\"{file}\" line=\"{line}\"");
            xml += &report
                .fault
                .as_ref()
                .map_or("/>\n".into(), |fault| outcome("failure", &fault.to_string(), &report.log));
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

fn outcome(tag: &str, message: &str, lines: &[String]) -> String {
    format!(">\n      <{tag} message=\"{}\">{}</{tag}>\n    </testcase>\n", markup(message), markup(&lines.join("\n")))
}
