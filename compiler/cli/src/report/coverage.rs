//! The rules and branches of a pack that no test ran.

use turnwright_compiler::SourceFile;
use turnwright_grammar::{Rule, SyntaxNode};
use turnwright_runtime::Coverage;

use crate::terminal::{STRONG, paint, plain};

#[derive(Default)]
struct Tally {
    ran: usize,
    all: usize,
}

#[derive(Default)]
struct Survey {
    rules: Tally,
    branches: Tally,
    /// A line for each that did not run, unless it lies inside another.
    missed: String,
}

pub fn report<'a>(coverage: &Coverage, files: impl Iterator<Item = &'a SourceFile>) -> String {
    let mut survey = Survey::default();
    for file in files {
        survey.visit(coverage, file, &SyntaxNode::new_root(turnwright_grammar::parse(&file.text).tree), false);
    }
    let Survey { rules, branches, missed } = survey;
    let totals = format!("{} of {} rules and {} of {} branches ran", rules.ran, rules.all, branches.ran, branches.all);
    format!("{missed}  {}\n", paint(STRONG, totals))
}

impl Survey {
    fn visit(&mut self, coverage: &Coverage, file: &SourceFile, node: &SyntaxNode, mut is_listed: bool) {
        if matches!(node.kind(), Rule::test | Rule::scene) {
            return;
        }
        let rule = rule_ran(coverage, &file.path, node).map(|ran| (ran, "rule", &mut self.rules));
        let branch = branch_ran(coverage, &file.path, node).map(|ran| (ran, "branch", &mut self.branches));
        if let Some((ran, sort, tally)) = rule.or(branch) {
            (tally.ran, tally.all) = (tally.ran + usize::from(ran), tally.all + 1);
            if !ran && !is_listed {
                let before = &file.text[..node.text_range().start().into()];
                let line = file.text[before.rfind('\n').map_or(0, |end| end + 1)..].lines().next().unwrap_or_default();
                let (number, line) = (before.matches('\n').count() + 1, line.trim().trim_end_matches(['{', ' ']));
                self.missed +=
                    &format!("  {}\n", plain(format_args!("{}:{number}: untested {sort}: {line}", file.path)));
                is_listed = true;
            }
        }
        node.children().for_each(|child| self.visit(coverage, file, &child, is_listed));
    }
}

/// None for a node that is not a rule, or that has nothing to run.
fn rule_ran(coverage: &Coverage, file: &str, node: &SyntaxNode) -> Option<bool> {
    let part = |kind| node.descendants().find(|part| part.kind() == kind);
    let ran = |node: &SyntaxNode| coverage.ran(file, node.text_range().into());
    match node.kind() {
        Rule::activation | Rule::replacement => coverage.fired(file, node.text_range().into()),
        Rule::action => ran(&part(Rule::do_clause)?),
        Rule::event => ran(&node.children().find(|part| part.kind() == Rule::block)?),
        Rule::function => ran(node),
        Rule::class if matches!(node.first_token()?.text(), "buff" | "condition" | "duration") => {
            coverage.applied(&node.children_with_tokens().find(|part| part.kind() == Rule::name)?.to_string())
        }
        _ => None,
    }
}

fn branch_ran(coverage: &Coverage, file: &str, node: &SyntaxNode) -> Option<bool> {
    let body = match (node.kind(), node.parent()?.kind()) {
        (Rule::block, Rule::branch | Rule::if_chain | Rule::for_loop) | (Rule::handler, _) => node.clone(),
        (Rule::arm, _) => node.last_child()?,
        _ => return None,
    };
    coverage.ran(file, body.text_range().into())
}
