//! Forgets what no rule can reach: removed tokens that nothing names, and the counts of uses of what has gone.

use std::collections::BTreeSet;

use super::{Change, Counters, State, Stored, Token, TokenId};
use crate::dispatch::Use;
use crate::fault::Outcome;
use crate::pack::Type;
use crate::wire::{mentioned_in, to_json};
use crate::{Rules, World};

/// Fewer tokens and counts than this are not worth looking through.
const SLACK: usize = 64;

impl World {
    /// Only for the start of a command, when no code holds a token and the last outputs have been read.
    #[cold]
    pub(crate) fn forget(&mut self) -> Outcome {
        let kept = self.state.reachable(&self.rules);
        let is_lost = |token: Option<TokenId>| token.is_some_and(|token| !kept.contains(&token));
        let is_moot = |key: &Use| {
            let is_by_token =
                key.counted_by(self.rules.pack()).flatten().is_some_and(|ty| *ty.present() == Type::Token);
            is_lost(key.reactor)
                || is_by_token && is_lost(TokenId::from_word(key.each))
                || key.instance.is_some_and(|id| self.state.instance(id).is_none())
        };
        for key in Vec::from_iter(self.state.uses.keys().copied().filter(is_moot)) {
            self.machine().change(Change::Uses(Box::new(key), 0))?;
        }
        if kept.len() < self.state.token_count() {
            let smaller = self.state.with_only(&self.rules, &kept);
            self.machine().change(Change::Whole(Box::new(smaller)))?;
        }
        let counters = Counters { kept: self.state.clutter() as u32, ..self.state.counters };
        self.machine().change(Change::Counters(counters))
    }
}

impl State {
    /// Whether it has doubled since it last forgot, so that the work is spread thin and is the same on every replay.
    #[inline]
    pub fn is_cluttered(&self) -> bool {
        self.clutter().saturating_sub(SLACK) / 2 > self.counters.kept as usize
    }

    #[inline]
    fn clutter(&self) -> usize {
        self.tokens.len() + self.uses.len()
    }

    /// The present tokens, and all that a save would name if it began from them.
    fn reachable(&self, rules: &Rules) -> BTreeSet<TokenId> {
        let (mut waiting, mut found) = (Vec::from_iter(self.present()), BTreeSet::new());
        if waiting.len() == self.token_count() {
            return waiting.into_iter().collect();
        }
        // Parts of a snapshot become JSON as it is made, so it is made inside.
        waiting.extend(mentioned_in(|| to_json(&self.roots(rules))));
        while let Some(token) = waiting.pop() {
            if found.insert(token) {
                waiting.extend(mentioned_in(|| to_json(&self.save_token(rules, token))));
            }
        }
        found
    }

    /// A copy that is built up change by change, so that its indexes follow.
    fn with_only(&self, rules: &Rules, kept: &BTreeSet<TokenId>) -> State {
        let (clock, map) = (self.clock.clone(), self.map.clone());
        let mut copy =
            State { clock, map, counters: self.counters, is_open: self.is_open, ..State::new(&rules.0, self.seed) };
        for &token in kept {
            copy.columns.skip_to(token);
            self.changes_making(rules, token).for_each(|change| drop(copy.apply(&rules.0, change)));
        }
        copy.columns.skip_to(self.next_token());
        self.changes_besides_tokens().for_each(|change| drop(copy.apply(&rules.0, change)));
        copy
    }

    fn changes_making(&self, rules: &Rules, token: TokenId) -> impl Iterator<Item = Change> {
        let Token { name, owner, given, variables, revealed, borne: _, improvised: _ } = self.token(token);
        let blank = Token::blank(rules.pack(), name.clone(), owner.clone());
        let words = rules.pack().columns.ids().map(move |column| (column, self.get(token, column)));
        let words = words.filter(|&(_, word)| word != 0);
        std::iter::once(Change::Token(Some(Box::new(blank))))
            .chain(words.map(move |(column, word)| Change::Column { token, column, word }))
            .chain(given.iter().map(move |(&column, &word)| Change::Given { token, column, word: Some(word) }))
            .chain(revealed.iter().map(move |shown| Change::Revealed(token, Box::new(shown.clone()), true)))
            .chain(assignments(Some(token), variables))
    }

    fn changes_besides_tokens(&self) -> impl Iterator<Item = Change> {
        assignments(None, &self.scene)
            .chain(self.instances.iter().map(|(&id, instance)| Change::Instance(id, Some(instance.clone()))))
            .chain(self.uses.iter().map(|(&key, &count)| Change::Uses(Box::new(key), count)))
    }
}

fn assignments(token: Option<TokenId>, variables: &[Stored]) -> impl Iterator<Item = Change> {
    variables.iter().zip(0..).map(move |(value, index)| Change::Variable { token, index, value: value.clone() })
}
