//! Offers: all are put together, and each is settled once those before it have been.

use super::Raised;
use super::fire::describe;
use crate::data::{Outcome, TokenId, Value};
use crate::engine::Engine;
use crate::engine::prompts::{Question, QuestionKind};
use crate::eval::Environment;
use crate::program::Reaction;

impl Engine<'_> {
    /// An offer that no longer matches when its turn comes is withdrawn, so nobody waits for its answer.
    pub(super) fn run_offers(&mut self, offers: Vec<Reaction>, raised: Raised) -> Outcome {
        let mut open = Vec::new();
        for reaction in offers {
            if let Some(question) = self.offer_question(reaction, raised)? {
                open.push((reaction, self.put_question(question)?));
            }
        }
        for (reaction, ticket) in open {
            self.make_edits(&ticket)?;
            if !self.still_matches(reaction, raised)? {
                self.withdraw(ticket);
            } else if self.read_answer(ticket)? == Some(Value::Bool(true)) {
                self.run_match(reaction, raised)?;
            }
        }
        Ok(())
    }

    fn offer_question(&mut self, reaction: Reaction, raised: Raised) -> Outcome<Option<Question>> {
        let trigger = self.program.trigger(reaction);
        let (true, Some(offer)) = (self.still_matches(reaction, raised)?, trigger.offer) else { return Ok(None) };
        let arguments = reaction.arguments(raised.record);
        let to = match trigger.decider {
            Some(decider) => TokenId::from_word(self.reader().evaluate(decider, &arguments)?),
            None => reaction.reactor,
        };
        let text = match self.call(offer, &arguments) {
            Ok(text) => self.vm.heap.text(text).clone(),
            Err(stop) => {
                return self
                    .tolerate_edits(Err(stop))
                    .map(|()| None)
                    .map_err(|it| it.caused_by(|| describe(self.store, reaction)));
            }
        };
        // A token cannot answer what its player may not know of. The GM decides for anyone else's.
        let safe = self.safe_addressee(to, &text);
        let is_unaware = safe != to && self.store.player_of(to) == self.store.player_of(reaction.reactor);
        Ok((!is_unaware).then_some(Question { to: safe, text, kind: QuestionKind::Offer(reaction) }))
    }
}
