//! Bodies pause by replay: answers are written down, and the command runs again from its start.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::fault::{FaultKind, Outcome, Stop, within};
use crate::host::{Command, Happening, Player, Prompt, PromptId, Question, Tape, contained};
use crate::limits;
use crate::machine::Machine;
use crate::pack::{HostFunctionId, Word};
use crate::sorting::OrderBy;
use crate::value::Value;

/// All that came from outside during the pending command.
#[derive(Default)]
pub(crate) struct Journal {
    batches: Vec<Batch>,
    /// The next batch that this run of the command will meet.
    cursor: usize,
    /// The batch that the command waits on.
    waiting: Option<usize>,
    /// The host's results, by function and by how many changes the command had made.
    calls: FxHashMap<CallKey, Vec<HostCall>>,
    asked: usize,
    pub next_prompt: u64,
    /// The batches from a save that the command has yet to meet again.
    restored: VecDeque<SavedBatch>,
    /// A query is running, which leaves no trace here.
    pub is_querying: bool,
    /// Notes what the host says, for the command log.
    pub tape: Option<Tape>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedJournal {
    batches: VecDeque<SavedBatch>,
    calls: Vec<(CallKey, Vec<HostCall>)>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedBatch {
    prompts: Vec<SavedPrompt>,
    edits: Vec<Command>,
}

/// The question itself is asked anew, and only its words are kept to check it by.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedPrompt {
    id: PromptId,
    player: Option<Player>,
    asked: String,
    answer: Option<Value>,
}

fn words(question: &Question) -> String {
    question.text.render(&|token| format!("token {}", token.0))
}

/// The last part is a hash of the arguments that are single words.
type CallKey = (HostFunctionId, usize, i32);
/// The arguments, and what the host said.
pub(crate) type HostCall = (Vec<Value>, Option<Result<Value, String>>);

/// Questions that are put together.
struct Batch {
    prompts: Vec<Prompt>,
    answers: Vec<Option<Value>>,
    /// What the GM did while they were open.
    edits: Vec<Command>,
}

impl Journal {
    #[inline]
    pub fn rewind(&mut self) {
        (self.cursor, self.waiting, self.asked, self.is_querying) = (0, None, 0, false);
    }

    #[inline]
    pub fn clear(&mut self) {
        self.batches.clear();
        if !self.calls.is_empty() {
            self.calls.clear();
        }
        self.rewind();
    }

    pub fn open(&self) -> impl Iterator<Item = &Prompt> {
        let entries = self
            .waiting
            .into_iter()
            .flat_map(|index| self.batches[index].prompts.iter().zip(&self.batches[index].answers));
        entries.filter(|(_, answer)| answer.is_none()).map(|(prompt, _)| prompt)
    }

    pub fn answer(&mut self, id: PromptId, value: Value) {
        let Some(batch) = self.waiting.map(|index| &mut self.batches[index]) else { return };
        if let Some(position) = batch.prompts.iter().position(|prompt| prompt.id == id) {
            batch.answers[position] = Some(value);
        }
    }

    /// Notes an edit at the point where the command waits, and returns how to strike it out.
    pub fn add_edit(&mut self, edit: Command) -> impl FnOnce(&mut Journal) + use<> {
        let (index, length) = (self.waiting.unwrap_or_default(), self.batches.len());
        self.batches[index].edits.push(edit);
        move |journal| {
            journal.batches.truncate(length);
            journal.batches[index].edits.pop();
        }
    }

    pub fn take_edits(&mut self) -> Vec<Command> {
        self.batches.drain(..).flat_map(|batch| batch.edits).collect()
    }

    pub fn save(&self) -> SavedJournal {
        let prompt = |(Prompt { id, player, question }, answer): (&Prompt, &Option<Value>)| SavedPrompt {
            id: *id,
            player: player.clone(),
            asked: words(question),
            answer: answer.clone(),
        };
        let batch = |Batch { prompts, answers, edits }: &Batch| SavedBatch {
            prompts: prompts.iter().zip(answers).map(prompt).collect(),
            edits: edits.clone(),
        };
        let mut calls = Vec::from_iter(self.calls.clone());
        calls.order_by(|&(key, _)| key);
        SavedJournal { batches: self.batches.iter().map(batch).collect(), calls }
    }

    pub fn restore(&mut self, SavedJournal { batches, calls }: SavedJournal) -> Result<(), String> {
        if !batches.iter().flat_map(|batch| &batch.edits).all(Command::is_edit) {
            return Err("it has a command that cannot be sent while another waits".into());
        }
        self.clear();
        (self.restored, self.calls) = (batches, calls.into_iter().collect());
        Ok(())
    }

    pub fn is_caught_up(&self) -> bool {
        self.restored.is_empty()
    }

    fn reopen(&mut self, SavedBatch { prompts: saved, edits }: SavedBatch, questions: &[Question]) -> Outcome {
        let fits = |(saved, question): (&SavedPrompt, &Question)| {
            saved.asked == words(question) && saved.answer.iter().all(|answer| question.kind.flaw(answer).is_none())
        };
        if saved.len() != questions.len() || !saved.iter().zip(questions).all(fits) {
            return Err(FaultKind::Diverged.into());
        }
        let prompt = |(SavedPrompt { id, player, answer, .. }, question)| (Prompt { id, player, question }, answer);
        let (prompts, answers) = saved.into_iter().zip(questions.iter().cloned()).map(prompt).unzip();
        self.batches.push(Batch { prompts, answers, edits });
        Ok(())
    }
}

impl Machine<'_> {
    /// The answers, or [`Stop::Waiting`] until all are in.
    pub(crate) fn ask(&mut self, questions: Vec<Question>) -> Outcome<Vec<Value>> {
        if questions.is_empty() {
            return Ok(Vec::new());
        }
        self.run.journal.asked += questions.len();
        within(self.run.journal.asked, limits::PROMPTS, "questions in one command")?;
        let scripted = questions.iter().map(|question| self.scripted_answer(question)).collect::<Outcome<Vec<_>>>()?;

        let index = self.run.journal.cursor;
        self.run.journal.cursor += 1;
        match self.run.journal.batches.get(index) {
            None if let Some(saved) = self.run.journal.restored.pop_front() => {
                self.run.journal.reopen(saved, &questions)?
            }
            None => self.open_batch(&questions, scripted)?,
            Some(batch) if batch.prompts.iter().map(|prompt| &prompt.question).eq(&questions) => {}
            Some(_) => return Err(FaultKind::Diverged.into()),
        }
        for edit in self.run.journal.batches[index].edits.clone() {
            self.execute_command(&edit, &crate::Sender::Gm)?;
            self.react()?;
        }
        let Some(answers) = self.run.journal.batches[index].answers.iter().cloned().collect::<Option<Vec<_>>>() else {
            self.run.journal.waiting = Some(index);
            return Err(Stop::Waiting);
        };
        for (question, answer) in questions.into_iter().zip(answers.clone()) {
            self.output(Happening::Answered { question: Box::new(question), answer })?;
        }
        Ok(answers)
    }

    fn open_batch(&mut self, questions: &[Question], mut answers: Vec<Option<Value>>) -> Outcome {
        let mut prompts = Vec::new();
        for (question, answer) in questions.iter().zip(&mut answers) {
            self.run.journal.next_prompt = self.run.journal.next_prompt.wrapping_add(1);
            let player = question.to.and_then(|token| self.state.token(token).owner.clone());
            let prompt = Prompt { id: PromptId(self.run.journal.next_prompt), player, question: question.clone() };
            if answer.is_none() {
                let failure = |message| FaultKind::Host { name: "answer".into(), message };
                *answer = contained(|| self.host.answer(&prompt)).map_err(failure)?;
                self.run.journal.tape.iter_mut().for_each(|tape| tape.answers.push_back(answer.clone()));
            }
            if let Some(flaw) = answer.as_ref().and_then(|answer| question.kind.flaw(answer)) {
                return Err(Stop::invalid(flaw));
            }
            prompts.push(prompt);
        }
        self.run.journal.batches.push(Batch { prompts, answers, edits: Vec::new() });
        Ok(())
    }

    /// Asks the host at most once for the same arguments in the same state.
    pub(crate) fn call_host(&mut self, id: HostFunctionId, arguments: &[Word]) -> Outcome<Word> {
        let declared = &self.pack.host_functions[id];
        let mut values = Vec::new();
        for (&word, ty) in arguments.iter().zip(&declared.parameters) {
            // The host cannot ask the world for a token's name while the world is asking the host.
            values.push(match self.decode(word, ty)? {
                text @ Value::Text(_) => self.render(&text).into(),
                value => value,
            });
        }
        self.burn_searching(limits::STEP_FUEL * 20)?;
        let journal = &mut self.run.journal;
        let mut ask = || contained(|| self.host.call(&declared.name, &values)).unwrap_or_else(|panic| Some(Err(panic)));
        let result = if journal.is_querying {
            ask()
        } else {
            let scalars = arguments.iter().zip(&declared.parameters).filter(|(_, ty)| ty.is_scalar());
            let hash = scalars.fold(0, |hash: i32, (&word, _)| hash.wrapping_mul(65_599).wrapping_add(word));
            let calls = journal.calls.entry((id, self.run.undo.len(), hash)).or_default();
            let earlier = calls.iter().find(|(earlier, _)| *earlier == values).map(|(_, result)| result.clone());
            earlier.unwrap_or_else(|| {
                let call = (values.clone(), ask());
                journal.tape.iter_mut().for_each(|tape| tape.calls.push_back((declared.name.clone(), call.clone())));
                calls.push_mut(call).1.clone()
            })
        };
        let failure = |message| FaultKind::Host { name: declared.name.clone(), message }.into();
        match (result, declared.fallback) {
            (Some(Ok(value)), _) => {
                self.encode(&value, &declared.returns).map_err(|stop| failure(stop.into_fault().kind.to_string()))
            }
            (Some(Err(message)), _) => Err(failure(message)),
            (None, Some(fallback)) => self.call(fallback, arguments),
            (None, None) => Err(failure("this host does not provide it, and it has no body to fall back on".into())),
        }
    }
}
