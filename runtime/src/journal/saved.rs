//! The journal as a save holds it, and telling whether a saved question is still the same.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{CallKey, Entry, HostCall, Journal};
use crate::TokenId;
use crate::host::{Command, Player, Prompt, PromptId, Question, QuestionKind};
use crate::sorting::OrderBy;
use crate::value::Value;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedJournal {
    batches: Vec<SavedBatch>,
    calls: Vec<(CallKey, Vec<HostCall>)>,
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
    pub fn save(&self) -> SavedJournal {
        let entries = self.entries.iter().map(Entry::save).chain(self.unmatched.iter().cloned());
        let batches = entries.map(|entry| SavedBatch { prompts: vec![entry.prompt], edits: entry.edits }).collect();
        let mut calls = Vec::from_iter(self.calls.clone());
        calls.order_by(|&(key, _)| key);
        SavedJournal { batches, calls }
    }

    pub fn restore(&mut self, SavedJournal { batches, calls }: SavedJournal) -> Result<(), String> {
        if !batches.iter().flat_map(|batch| &batch.edits).all(Command::is_edit) {
            return Err("it has a command that cannot be sent while another waits".into());
        }
        self.clear();
        for SavedBatch { prompts, mut edits } in batches {
            let entry = |prompt| SavedEntry { prompt, edits: std::mem::take(&mut edits) };
            self.unmatched.extend(prompts.into_iter().map(entry));
        }
        self.calls = calls.into_iter().collect();
        Ok(())
    }
}
