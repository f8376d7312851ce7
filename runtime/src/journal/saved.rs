//! The journal as a save holds it, and telling whether a saved question is still the same.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::dice::Die;
use super::{Entry, HostCall, Journal, SavedCalls};
use crate::TokenId;
use crate::host::{Command, Player, Prompt, PromptId, Question, QuestionKind};
use crate::pack::{HostFunctionId, Pack};
use crate::sorting::OrderBy;
use crate::value::Value;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedJournal {
    batches: Vec<SavedBatch>,
    calls: Vec<(SavedCallKey, Vec<HostCall>)>,
    /// Format 1 has none, as its command finishes on its own pack.
    #[serde(default)]
    dice: Vec<Die>,
}

/// It has the function's name, which the rules that load it may lack.
type SavedCallKey = (Arc<str>, usize, i32);

impl SavedJournal {
    pub fn edits_mut(&mut self) -> impl Iterator<Item = &mut Command> {
        self.batches.iter_mut().flat_map(|batch| &mut batch.edits)
    }
}

/// Questions that were put together. The edits come before the first answer is read.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedBatch {
    prompts: Vec<SavedPrompt>,
    edits: Vec<Command>,
}

/// The question itself is asked anew, and only words are kept to know it by.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedPrompt {
    id: PromptId,
    player: Option<Player>,
    asked: String,
    /// Who was asked, and what they could answer. Saves of format 1 lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    terms: Option<String>,
    answer: Option<Value>,
}

#[derive(Clone)]
pub(super) struct SavedEntry {
    prompt: SavedPrompt,
    pub edits: Vec<Command>,
}

fn numbered(token: TokenId) -> String {
    format!("token {}", token.0)
}

fn terms(question: &Question) -> String {
    let answers = match &question.kind {
        QuestionKind::Offer(_) => "an offer".into(),
        QuestionKind::Confirm => "yes or no".into(),
        QuestionKind::Choose { options, up_to } => {
            let count = up_to.map_or("one".into(), |most| format!("up to {most}"));
            format!("{count} of {}", Value::List(options.clone()).render(&numbered))
        }
        QuestionKind::Number { least, most } => format!("{least} to {most}"),
        QuestionKind::Roll(dice) => format!("a roll of {dice}"),
    };
    format!("{}: {answers}", question.to.map_or("the GM".into(), numbered))
}

/// The position of the first entry that is for the same question.
pub(super) fn find(entries: &VecDeque<SavedEntry>, question: &Question) -> Option<usize> {
    if entries.is_empty() {
        return None;
    }
    let asked = question.text.render(&numbered);
    let terms = terms(question);
    entries.iter().position(|SavedEntry { prompt, .. }| {
        prompt.asked == asked
            && prompt.terms.iter().all(|saved| *saved == terms)
            && prompt.answer.iter().all(|answer| question.kind.flaw(answer).is_none())
    })
}

impl Entry {
    pub(super) fn save(&self) -> SavedEntry {
        let Prompt { id, player, question } = &self.prompt;
        let prompt = SavedPrompt {
            id: *id,
            player: player.clone(),
            asked: question.text.render(&numbered),
            terms: Some(terms(question)),
            answer: self.answer.clone(),
        };
        SavedEntry { prompt, edits: self.edits.clone() }
    }
}

impl SavedEntry {
    pub fn reopen(self, question: &Question, edits: Vec<Command>) -> Entry {
        let SavedPrompt { id, player, answer, .. } = self.prompt;
        Entry { prompt: Prompt { id, player, question: question.clone() }, answer, edits }
    }
}

impl Journal {
    pub fn save(&self, pack: &Pack) -> SavedJournal {
        let entries = self.entries.iter().map(Entry::save).chain(self.unmatched.iter().cloned());
        let batches = entries.map(|entry| SavedBatch { prompts: vec![entry.prompt], edits: entry.edits }).collect();
        let mut calls = Vec::from_iter(self.calls.clone());
        calls.order_by(|&(key, _)| key);
        calls.retain(|(_, results)| !results.is_empty());
        let name = |id: HostFunctionId| pack.host_functions[id].name.clone();
        let calls = calls.into_iter().map(|((id, changes, hash), results)| ((name(id), changes, hash), results));
        SavedJournal { batches, calls: calls.collect(), dice: self.dice.save() }
    }

    /// Makes ready for the command to run again. [`finish_restoring`](Self::finish_restoring) follows that run.
    pub fn restore(
        &mut self,
        SavedJournal { batches, calls, dice }: SavedJournal,
        find_function: impl Fn(&str) -> Option<HostFunctionId>,
        is_update: bool,
    ) -> Result<(), String> {
        if !batches.iter().flat_map(|batch| &batch.edits).all(Command::is_edit) {
            return Err("it has a command that cannot be sent while another waits".into());
        }
        self.clear();
        for SavedBatch { prompts, mut edits } in batches {
            let entry = |prompt| SavedEntry { prompt, edits: std::mem::take(&mut edits) };
            self.unmatched.extend(prompts.into_iter().map(entry));
        }
        let mut saved = SavedCalls::default();
        for ((name, changes, hash), results) in calls {
            let Some(id) = find_function(&name) else { continue };
            saved.not_provided.extend(results.iter().any(|(_, result)| result.is_none()).then_some(id));
            saved.unclaimed.extend(results.iter().map(|call| (id, call.clone())));
            self.calls.extend((!is_update).then_some(((id, changes, hash), results)));
        }
        self.saved_calls = Some(Box::new(saved));
        self.dice.restore(dice)
    }

    /// Gives, in words, what the save held that the run has not used, and what the run needed that the save lacks.
    pub fn finish_restoring(&mut self, pack: &Pack) -> Vec<String> {
        let calls = self.saved_calls.take().unwrap_or_default();
        let unanswered = calls.unanswered.difference(&calls.not_provided).map(|&id| &pack.host_functions[id].name);
        let unanswered =
            unanswered.map(|name| format!("it calls `{name}` anew, and with no host yet, its body answers"));
        let unmet = self.entries.iter().skip(self.cursor).map(Entry::save).chain(self.unmatched.iter().cloned());
        let unmet = unmet.map(|entry| format!("it has not asked again: {}", entry.prompt.asked));
        let unused = BTreeSet::from_iter(self.dice.unused().map(|(count, sides, _)| (count.unsigned_abs(), sides)));
        let unused = unused.into_iter().map(|(count, sides)| format!("it has not used its roll of {count}d{sides}"));
        unmet.chain(unused).chain(unanswered).collect()
    }
}
