//! Tests and scenes: scripted rolls and answers, and running a test to its verdict.

use std::collections::VecDeque;

use crate::fault::{Fault, FaultKind, Outcome};
use crate::host::{Happening, Question, QuestionKind};
use crate::machine::Machine;
use crate::pack::ScriptId;
use crate::{Rules, TokenId, Value, World};

#[derive(Default)]
pub(crate) struct Scripted {
    /// In a test every question must be scripted; in a scene the rest go to the players.
    pub is_test: bool,
    /// The host is asked even what is scripted.
    pub is_rehearsal: bool,
    pub rolls: VecDeque<i32>,
    pub replies: Vec<Reply>,
    /// Some while they are recorded for a [`crate::Performance`].
    pub timelines: Option<Vec<(usize, crate::Timeline)>>,
}

pub(crate) struct Reply {
    pub who: Option<TokenId>,
    /// With none, it answers the next question that is not an offer.
    pub offer: Option<String>,
    pub answer: Value,
}

/// How a test went.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestReport {
    /// None if it passed.
    pub fault: Option<Fault>,
    /// What happened in words, with the activations that nearly fired and the stats that were asked for.
    pub log: Vec<String>,
}

impl Rules {
    /// Runs a test in a world of its own.
    pub fn run_test(&self, test: ScriptId, seed: u64) -> TestReport {
        match World::new(self, seed) {
            Ok(world) => world.run_test(test),
            Err(fault) => TestReport { fault: Some(fault), log: Vec::new() },
        }
    }
}

fn unmet<T>(message: String) -> Outcome<T> {
    Err(FaultKind::Expectation(message).into())
}

impl Machine<'_> {
    pub(crate) fn scripted(&mut self) -> &mut Scripted {
        self.run.scripted.get_or_insert_default()
    }

    pub(crate) fn play(&mut self, id: ScriptId) -> Outcome {
        let script =
            self.pack.scripts.get(id).ok_or_else(|| crate::fault::Stop::invalid("that scene is not of these rules"))?;
        self.scripted().is_test = script.is_test;
        self.restart(crate::pack::Period::Scene, None)?;
        self.call(script.body, &[])?;
        self.settle()?;
        if script.is_test {
            self.check_script_used().map_err(|stop| stop.at(self.rules.locate(script.place)))
        } else {
            Ok(())
        }
    }

    fn check_script_used(&mut self) -> Outcome {
        let problem = self.run.outputs.iter().find_map(|output| match &output.happening {
            Happening::Problem { fault, .. } => Some(fault.clone()),
            _ => None,
        });
        if let Some(fault) = problem {
            return Err(crate::fault::Stop::Fault(fault));
        }
        let Scripted { rolls, replies, .. } = std::mem::take(self.scripted());
        if let Some(roll) = rolls.front() {
            return unmet(format!("the scripted roll of {roll} was never made"));
        }
        let Some(reply) = replies.first() else { return Ok(()) };
        let who = self.who(reply.who);
        unmet(match &reply.offer {
            Some(offer) => format!("{who} was never offered `{offer}`"),
            None => format!("{who} was never asked the question that `{}` answers", self.render(&reply.answer)),
        })
    }

    fn who(&self, token: Option<TokenId>) -> std::sync::Arc<str> {
        token.map_or_else(|| "the GM".into(), |token| self.state.name(token))
    }

    pub(crate) fn render(&self, value: &Value) -> String {
        value.render(&|token| self.state.name(token).to_string())
    }

    pub(crate) fn scripted_answer(&mut self, question: &Question) -> Outcome<Option<Value>> {
        let Some(scripted) = &mut self.run.scripted else { return Ok(None) };
        let offer = if let QuestionKind::Offer(reaction) = question.kind { Some(reaction.activation) } else { None };
        let offer = offer.map(|offer| &self.pack.activations[offer]);
        let answers_it = |reply: &Reply| match (&reply.offer, offer) {
            (Some(name), Some(offer)) => offer.short_names().any(|it| it == name),
            (name, offer) => name.is_none() && offer.is_none(),
        };
        let position = scripted.replies.iter().position(|reply| reply.who == question.to && answers_it(reply));
        let (answer, is_test) = (position.map(|position| scripted.replies.remove(position).answer), scripted.is_test);
        let asked =
            || format!("{} was asked \"{}\"", self.who(question.to), self.render(&Value::Text(question.text.clone())));
        let Some(answer) = answer else {
            let how = offer.map_or("`answers`".into(), |offer| {
                format!("`accepts {0}` or `declines {0}`", offer.short_names().last().unwrap_or("NAME"))
            });
            return if is_test { unmet(format!("{}, and the test has no {how} for it", asked())) } else { Ok(None) };
        };
        // A script names what it chooses, where a host gives its position.
        let position = |options: &[Value], choice: &Value| {
            let is_named = |option: &Value| match (option, choice) {
                (Value::Instance { id, .. }, Value::Name { name, .. }) => {
                    self.state.instance(*id).is_some_and(|it| self.pack.classes[it.class].name == *name)
                }
                _ => self.is_same(option, choice),
            };
            Some(Value::Int(options.iter().position(is_named)? as i32))
        };
        let given = match (&question.kind, &answer) {
            (QuestionKind::Choose { options, up_to: None }, choice) => position(options, choice),
            (QuestionKind::Choose { options, .. }, Value::List(choices)) => {
                choices.iter().map(|choice| position(options, choice)).collect::<Option<_>>().map(Value::List)
            }
            _ => Some(answer.clone()),
        };
        match given.filter(|given| question.kind.flaw(given).is_none()) {
            Some(given) => Ok((!self.scripted().is_rehearsal).then_some(given)),
            None => unmet(format!("{}, which `{}` does not answer", asked(), self.render(&answer))),
        }
    }

    pub(crate) fn scripted_roll(&mut self, sides: i32) -> Outcome<Option<i32>> {
        match self.run.scripted.as_mut().and_then(|scripted| scripted.rolls.pop_front()) {
            Some(face) if !(1..=sides).contains(&face) => {
                unmet(format!("a d{sides} cannot show the scripted roll of {face}"))
            }
            face => Ok(face),
        }
    }
}
