//! Offers: all are put together, and each is settled once those before it have been.

use super::Reaction;
use super::fire::Current;
use crate::TokenId;
use crate::fault::Outcome;
use crate::host::{Question, QuestionKind};
use crate::machine::Machine;
use crate::value::Value;

impl Machine<'_> {
    /// An offer that no longer matches when its turn comes is withdrawn, so nobody waits for its answer.
    pub(super) fn run_offers(&mut self, offers: Vec<Reaction>, current: Current) -> Outcome {
        let mut open = Vec::new();
        for reaction in offers {
            if let Some(question) = self.offer_question(reaction, current)? {
                open.push((reaction, self.put_question(question)?));
            }
        }
        for (reaction, ticket) in open {
            self.make_edits(&ticket)?;
            if !self.still_matches(reaction, current)? {
                self.withdraw(ticket);
            } else if self.read_answer(ticket)? == Some(Value::Bool(true)) {
                self.run_match(reaction, current)?;
            }
        }
        Ok(())
    }

    fn offer_question(&mut self, reaction: Reaction, current: Current) -> Outcome<Option<Question>> {
        let trigger = self.trigger(reaction);
        let (true, Some(offer)) = (self.still_matches(reaction, current)?, trigger.offer) else { return Ok(None) };
        let arguments = reaction.with(current.record);
        let to = match trigger.decider {
            Some(decider) => TokenId::from_word(self.evaluate(decider, &arguments)?),
            None => reaction.reactor,
        };
        let text = match self.call(offer, &arguments) {
            Ok(text) => self.text(text),
            Err(stop) => {
                return self.excuse(Err(stop)).map(|()| None).map_err(|it| it.caused_by(|| self.describe(reaction)));
            }
        };
        // A token cannot answer what its player may not know of. The GM decides for anyone else's.
        let safe = self.safe_addressee(to, &text);
        let is_unaware = safe != to && self.player_of(to) == self.player_of(reaction.reactor);
        Ok((!is_unaware).then_some(Question { to: safe, text, kind: QuestionKind::Offer(reaction) }))
    }
}
