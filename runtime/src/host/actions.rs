//! What a host asks about actions. Both questions go by the gates that [`Command::Act`](super::Command::Act) does.

use super::{Refusal, Sender, World};
use crate::{Act, ActionView, Denial, TokenId, Value};

impl World {
    /// A token's visible actions, or with none the macros, each available to the sender or not.
    pub fn actions(&mut self, sender: &Sender, actor: Option<TokenId>) -> Result<Vec<ActionView>, Refusal> {
        self.check_seen(&actor, sender)?;
        let mut views = self.query(|machine| machine.list_actions(actor, sender))?;
        views.retain(|view| view.bearer.is_none_or(|bearer| !self.hides(bearer, sender)));
        let is_seen = |option: &Value| self.check_seen(option, sender).is_ok();
        for view in &mut views {
            view.parameters.iter_mut().flat_map(|it| &mut it.options).for_each(|options| options.retain(is_seen));
            view.denial.iter_mut().for_each(|denial| self.mask_text(&mut denial.reason, sender));
        }
        Ok(views)
    }

    /// Why an action could not be taken, whatever were chosen for the arguments that it leaves out.
    pub fn denial(&mut self, sender: &Sender, act: &Act) -> Result<Option<Denial>, Refusal> {
        self.check_seen(act, sender)?;
        let mut denial = self.query(|machine| machine.check_act(act, sender))?;
        denial.iter_mut().for_each(|denial| self.mask_text(&mut denial.reason, sender));
        Ok(denial)
    }
}
