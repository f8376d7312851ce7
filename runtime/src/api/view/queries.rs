//! What a player is told of the table: who is there, what can be done, and the way across the map.

use std::collections::BTreeSet;
use std::sync::Arc;

use turnwright_pack::{Cell, EventId, Phase};

use crate::api::queries::{Event, Turns};
use crate::api::ruler::{AreaView, Separation};
use crate::api::status::Refusal;
use crate::api::world::World;
use crate::data::{Denial, DenialKind, InstanceId, Outcome, Sender, TokenId, Value};
use crate::engine::Reader;
use crate::engine::actions::{Act, ActionView};
use crate::engine::events::Skip;
use crate::engine::prompts::{Prompt, QuestionKind};
use crate::engine::space::{Move, Obstacle, Quote, Reached, Route, Splits};
use crate::program::Reaction;

impl World {
    pub fn tokens_for(&self, sender: &Sender) -> Vec<TokenId> {
        self.tokens().filter(|&token| !self.hides(token, sender)).collect()
    }

    pub fn turns_for(&self, sender: &Sender) -> Option<Turns> {
        self.turns().map(|turns| self.without_hidden(sender, turns))
    }

    /// Likewise, without the seats.
    pub(in crate::api) fn turn_for(&self, sender: &Sender) -> Option<Turns> {
        self.turn().map(|turns| self.without_hidden(sender, turns))
    }

    fn without_hidden(&self, sender: &Sender, mut turns: Turns) -> Turns {
        turns.acting.take_if(|acting| self.hides(*acting, sender));
        turns.seats.retain(|seat| !self.hides(seat.token, sender));
        turns.exact_seats.retain(|seat| !self.hides(seat.token, sender));
        turns
    }

    /// A question is put with what a token's owner knows, so a co-owner has it only if they know as much.
    pub(crate) fn may_answer(&self, sender: &Sender, prompt: &Prompt) -> bool {
        prompt.is_for(sender) || self.viewer(sender).is_some_and(|viewer| viewer.may_be_asked(&prompt.question))
    }

    /// The open prompts that a reader may answer.
    pub fn prompts_for(&self, sender: &Sender) -> Vec<Prompt> {
        let mut prompts: Vec<_> = self.prompts().filter(|prompt| self.may_answer(sender, prompt)).cloned().collect();
        let Some((player, viewer)) = sender.player().zip(self.viewer(sender)) else { return prompts };
        for Prompt { question, about, .. } in &mut prompts {
            *question = viewer.mask_question(question);
            *about = about.as_told_to(player);
            if let QuestionKind::Faces(wanted) = &mut question.kind {
                wanted.purpose = self.text_for(sender, &wanted.purpose);
            }
        }
        prompts
    }

    /// Who must answer before the game goes on: the GM first, and then players by name.
    ///
    /// Questions for tokens that are hidden from the reader are left out. If there are no others, it is the GM.
    pub fn waiting_for(&self, sender: &Sender) -> Vec<Sender> {
        self.awaited(sender, self.prompts())
    }

    pub(in crate::api) fn awaited<'a>(
        &self,
        sender: &Sender,
        prompts: impl IntoIterator<Item = &'a Prompt>,
    ) -> Vec<Sender> {
        let (hidden, seen): (Vec<_>, Vec<_>) = prompts.into_iter().partition(|prompt| {
            !self.may_answer(sender, prompt) && prompt.question.to.is_some_and(|token| self.hides(token, sender))
        });
        if seen.is_empty() && !hidden.is_empty() {
            return vec![Sender::Gm];
        }
        let asked = seen.into_iter().map(|prompt| prompt.player.clone().map_or(Sender::Gm, Sender::Player));
        BTreeSet::from_iter(asked).into_iter().collect()
    }

    /// A token's visible actions, or with none the macros, each available to the sender or not.
    ///
    /// Of a token whose sheet they do not know, a player is shown only the actions that they may start.
    pub fn actions(&mut self, sender: &Sender, actor: Option<TokenId>) -> Result<Vec<ActionView>, Refusal> {
        let mut views = self.query_as(sender, |reader| reader.list_actions(actor, sender))?;
        let Some(viewer) = self.viewer(sender) else { return Ok(views) };
        if actor.is_some_and(|actor| !viewer.reads_sheet(actor)) {
            views.retain(|view| view.denial.as_ref().is_none_or(|it| it.kind != DenialKind::NotPermitted));
        }
        for view in &mut views {
            view.denial.iter_mut().for_each(|denial| denial.reason = viewer.mask(&denial.reason).0);
            for options in view.parameters.iter_mut().flat_map(|parameter| &mut parameter.options) {
                options.retain(|option| viewer.can_show_whole(option));
            }
        }
        Ok(views)
    }

    /// Why an action could not be taken, whatever were chosen for the arguments that it leaves out.
    pub fn denial(&mut self, sender: &Sender, act: &Act) -> Result<Option<Denial>, Refusal> {
        let denial = self.query_as(sender, |reader| reader.check_act(act, sender))?;
        Ok(denial.map(|denial| Denial { reason: self.text_for(sender, &denial.reason), ..denial }))
    }

    /// As [`event`](World::event), for a reader who may name only what they know of.
    pub fn event_for(&mut self, sender: &Sender, id: EventId, fields: &[(Arc<str>, Value)]) -> Result<Event, Refusal> {
        self.query_as(sender, |reader| reader.encode_event(id, fields))?;
        self.event(id, fields)
    }

    /// As [`explain`](World::explain), for the tokens whose sheets the reader knows. A check that turns on a
    /// secret is taken to pass.
    pub fn explain_for(
        &mut self,
        sender: &Sender,
        event: &Event,
        phase: Phase,
    ) -> Result<Vec<Result<Reaction, Skip>>, Refusal> {
        event.tokens.iter().try_for_each(|&token| self.check_seen(sender, token))?;
        let raised = self.load_event(event)?;
        let mut verdicts = self.game.engine().as_known_to(sender.player(), |reader| reader.explain(raised, phase));
        if let Some(viewer) = self.viewer(sender) {
            verdicts.retain(|verdict| viewer.knows_rule(*verdict.as_ref().unwrap_or_else(|skip| &skip.reaction)));
            let details = verdicts.iter_mut().filter_map(|verdict| verdict.as_mut().err()?.detail.as_mut());
            details.for_each(|detail| *detail = viewer.mask(detail).0);
        }
        Ok(verdicts)
    }

    /// Runs a query on the map without what is hidden from the reader. What slows a move is plain to see, so
    /// private values keep their part in it.
    fn query_map<T>(&mut self, sender: &Sender, query: impl FnOnce(&mut Reader) -> Outcome<T>) -> Result<T, Refusal> {
        let Some(player) = sender.player() else { return self.query(query) };
        self.game.begin_query();
        self.game.engine().as_seen_by(player, query).map_err(|stop| self.refusal_for(sender, stop.into()))
    }

    /// As [`areas`](World::areas), without those that the reader does not know of, or the tokens hidden from them.
    pub fn areas_for(&mut self, sender: &Sender) -> Result<Vec<AreaView>, Refusal> {
        let owners = BTreeSet::from_iter(self.store().instances().filter(|&id| self.store().area(id).is_some()));
        owners.into_iter().filter_map(|owner| self.area_for(sender, owner).transpose()).collect()
    }

    pub(in crate::api) fn area_for(&mut self, sender: &Sender, owner: InstanceId) -> Result<Option<AreaView>, Refusal> {
        if !self.knows_of(sender, owner) {
            return Ok(None);
        }
        let mut area = self.query(|reader| reader.area_view(owner)).map_err(|it| self.refusal_for(sender, it))?;
        area.iter_mut().for_each(|area| area.occupants.retain(|&token| !self.hides(token, sender)));
        Ok(area)
    }

    pub fn footprint_for(&mut self, sender: &Sender, token: TokenId) -> Result<Vec<Cell>, Refusal> {
        self.check_seen(sender, token)?;
        self.footprint(token)
    }

    pub fn separations_for(
        &mut self,
        sender: &Sender,
        token: TokenId,
        dragged: Option<(Cell, i32)>,
    ) -> Result<Vec<Separation>, Refusal> {
        self.check_seen(sender, token)?;
        self.separations(token, dragged)
    }

    /// As [`quote`](World::quote), for a token whose sheet the reader knows.
    pub fn quote_for(&mut self, sender: &Sender, wanted: &Move, splits: Splits) -> Result<Quote, Refusal> {
        self.check_sheet(sender, wanted.token)?;
        let mut quote =
            self.query_map(sender, |it| it.plan_for(wanted).and_then(|plan| it.quote(plan, &wanted.path, splits)))?;
        if let Some(Obstacle::Refused(reason)) = &mut quote.stop {
            **reason = self.text_for(sender, reason);
        }
        Ok(quote)
    }

    /// As [`reach`](World::reach), for a token whose sheet the reader knows.
    pub fn reach_for(&mut self, sender: &Sender, wanted: &Move, budget: Option<i32>) -> Result<Vec<Reached>, Refusal> {
        self.check_sheet(sender, wanted.token)?;
        self.query_map(sender, |reader| reader.plan_for(wanted).and_then(|plan| reader.cells_in_reach(plan, budget)))
    }

    /// As [`route`](World::route), for a token whose sheet the reader knows.
    pub fn route_for(&mut self, sender: &Sender, wanted: &Move, goal: Cell) -> Result<Option<Route>, Refusal> {
        self.check_sheet(sender, wanted.token)?;
        self.query_map(sender, |reader| reader.plan_for(wanted).and_then(|plan| reader.route(plan, goal)))
    }
}
