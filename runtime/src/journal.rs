//! Bodies pause by replay: answers are written down, and the command runs again from its start.

use rustc_hash::FxHashMap;

use crate::fault::{FaultKind, Outcome, Stop, within};
use crate::host::{Command, Happening, Prompt, PromptId, Question};
use crate::limits;
use crate::machine::Machine;
use crate::pack::{HostFunctionId, Word};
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
    calls: FxHashMap<(HostFunctionId, usize, u64), Vec<HostCall>>,
    asked: usize,
    next_prompt: u64,
}

type HostCall = (Vec<Value>, Option<Result<Value, String>>);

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
        (self.cursor, self.waiting, self.asked) = (0, None, 0);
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
            self.run.journal.next_prompt += 1;
            let player = question.to.and_then(|token| self.state.token(token).owner.clone());
            let prompt = Prompt { id: PromptId(self.run.journal.next_prompt), player, question: question.clone() };
            if answer.is_none() {
                *answer = self.host.answer(&prompt);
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
        use std::hash::BuildHasher;
        let declared = &self.pack.host_functions[id];
        let values = arguments.iter().zip(&declared.parameters).map(|(&word, ty)| self.decode(word, ty));
        let values = values.collect::<Outcome<Vec<_>>>()?;
        let scalars: Vec<_> =
            arguments.iter().zip(&declared.parameters).filter(|(_, ty)| ty.is_scalar()).map(|(word, _)| word).collect();
        let key = (id, self.run.undo.len(), rustc_hash::FxBuildHasher.hash_one(scalars));
        self.burn_searching(limits::STEP_FUEL * 20)?;
        let calls = self.run.journal.calls.entry(key).or_default();
        let position = calls.iter().position(|(earlier, _)| *earlier == values).unwrap_or_else(|| {
            let result = self.host.call(&declared.name, &values);
            calls.push((values, result));
            calls.len() - 1
        });
        let failure = |message| FaultKind::Host { name: declared.name.clone(), message }.into();
        match (calls[position].1.clone(), declared.fallback) {
            (Some(Ok(value)), _) => {
                self.encode(&value, &declared.returns).map_err(|stop| failure(stop.into_fault().kind.to_string()))
            }
            (Some(Err(message)), _) => Err(failure(message)),
            (None, Some(fallback)) => self.call(fallback, arguments),
            (None, None) => Err(failure("this host does not provide it, and it has no body to fall back on".into())),
        }
    }
}
