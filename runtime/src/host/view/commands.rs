//! What a player may send, and what they are told of the result.

use crate::effects::{EffectPatch, Link, Made, NOT_STARTER};
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::pack::{ActionId, ColumnId, Sort, Type, Visibility, builtin};
use crate::secrets::Viewer;
use crate::{
    Command, Duration, Fault, FaultKind, Move, Player, PromptId, Refusal, Sender, Status, TokenId, Value, World,
};

const SECRET: &str = "only the GM may use what is secret";

fn require(is_permitted: bool, rule: &'static str) -> Result<(), Refusal> {
    if is_permitted { Ok(()) } else { Err(Refusal::NotPermitted(rule)) }
}

impl World {
    /// Checks a player's command against the world as they know it, so that naming a hidden thing is as naming none.
    pub(in crate::host) fn vet(&mut self, player: &Player, command: &Command) -> Result<(), Refusal> {
        self.query(|machine| Ok(machine.as_known_to(Some(player), |machine| machine.vet(player, command))))?
    }

    /// What a player is told of a command that they sent, or that their answer let go on.
    pub(in crate::host) fn result_for(
        &self,
        sender: &Sender,
        is_their_command: bool,
        result: Result<Status, Refusal>,
    ) -> Result<Status, Refusal> {
        match (self.viewer(sender), result) {
            (Some(viewer), Ok(Status::Done(value))) => {
                let shown = viewer.redact(&value, &result_type(viewer, &value)).filter(|_| is_their_command);
                Ok(Status::Done(shown.unwrap_or(Value::None)))
            }
            (Some(_), Err(Refusal::Denied(_))) if !is_their_command => {
                Err(Refusal::Invalid("the command that was waiting cannot go on".into()))
            }
            (_, result) => result.map_err(|refusal| self.refusal_for(sender, refusal)),
        }
    }

    #[cold]
    pub(super) fn refusal_for(&self, reader: &Sender, mut refusal: Refusal) -> Refusal {
        match &mut refusal {
            _ if *reader == Sender::Gm => {}
            Refusal::Denied(denial) => denial.reason = self.text_for(reader, &denial.reason),
            Refusal::Fault(fault) => redact_fault(fault),
            Refusal::Busy(id) => *id = self.prompts().find(|it| it.is_for(reader)).map_or(PromptId(0), |it| it.id),
            _ => {}
        }
        refusal
    }
}

/// The place of a fault, its causes and its own words can each tell of a hidden rule or token.
pub(super) fn redact_fault(fault: &mut Fault) {
    if matches!(fault.kind, FaultKind::Invalid(_) | FaultKind::Expectation(_) | FaultKind::Host { .. }) {
        fault.kind = FaultKind::Invalid("the rules could not do that; the GM can try it to see why".into());
    }
    fault.location = None;
    fault.causes.clear();
}

/// The event whose fields an action or a move gives.
fn result_type(viewer: Viewer, value: &Value) -> Type {
    let action = match value.field("action") {
        Some(Value::Name { name, .. }) => viewer.rules.variant(builtin::ACTIONS, name),
        _ => None,
    };
    match action {
        Some(action) => Type::Event(viewer.rules.pack.actions[ActionId(action as u32)].event),
        None if value.field("path").is_some() => Type::Event(builtin::MOVE),
        None => Type::Unknown,
    }
}

impl Machine<'_> {
    fn vet(&mut self, player: &Player, command: &Command) -> Result<(), Refusal> {
        let viewer = self.viewer(player);
        let acting = self.state.clock().acting().filter(|&token| viewer.sees(token));
        match command {
            // An action's own gates check it, as they do for a menu.
            Command::Act(_) => Ok(()),
            _ if !viewer.has_a_token() => require(false, "you play no token"),
            Command::StartEffect(new) => {
                require(new.source.is_none_or(|it| viewer.owns(it)), "an effect's source must be your own token")?;
                new.bearer.map(|bearer| self.present(bearer)).transpose()?;
                new.buff.iter().try_for_each(|buff| self.vet_made(buff))?;
                self.vet_terms(&new.terms)
            }
            Command::EditEffect(id, _) | Command::EndEffect(id) => {
                let id = self.running_one(*id, Sort::Effect)?;
                require(self.starter(id).player() == Some(player), NOT_STARTER)?;
                if let Command::EditEffect(_, patch) = command { self.vet_terms(patch) } else { Ok(()) }
            }
            Command::Cleanse { token, .. } => Ok(self.cleansed_token(token.or(acting)).map(drop)?),
            Command::EndTurn => require(acting.is_some_and(|it| viewer.owns(it)), "it is not your turn"),
            Command::Delay { after } => {
                require(acting.is_some_and(|it| viewer.owns(it)), "it is not your turn")?;
                Ok(after.map(|other| self.known(other)).transpose().map(drop)?)
            }
            Command::Move(wanted) => self.vet_move(player, wanted, acting),
            _ => require(false, "only the GM may do that"),
        }
    }

    fn vet_move(&mut self, player: &Player, wanted: &Move, acting: Option<TokenId>) -> Result<(), Refusal> {
        require(self.viewer(player).owns(wanted.token), "that is not your token")?;
        require(self.is_voluntary(wanted), "only the GM may make that sort of move")?;
        require(self.state.clock().combat.is_none() || acting == Some(wanted.token), "it is not that token's turn")
    }

    fn vet_made(&mut self, made: &Made) -> Result<(), Refusal> {
        require(self.rules.marks.classes.get(made.class) != Some(&Visibility::Secret), SECRET)?;
        Ok(self.typed_arguments(made).map(drop)?)
    }

    fn vet_terms(&mut self, terms: &EffectPatch) -> Result<(), Refusal> {
        let EffectPatch { details: _, started: _, categories: _, duration, decided_by, links, conditions, modifiers } =
            terms;
        if let Some(Duration::Turn { token, .. }) = duration {
            self.known(*token)?;
        }
        decided_by.iter().try_for_each(|made| self.vet_made(made))?;
        links.iter().flatten().try_for_each(|&link| self.vet_link(link))?;
        let modified = modifiers.iter().flatten().flat_map(|it| it.amount.plus.iter().chain([&it.target]));
        let is_secret = |column: &ColumnId| self.rules.marks.columns.get(*column) == Some(&Visibility::Secret);
        require(!modified.chain(conditions.iter().flatten()).any(is_secret), SECRET)
    }

    fn vet_link(&self, link: Link) -> Outcome {
        match link {
            Link::Token(token) => self.present(token).map(drop),
            Link::Effect(id) => {
                let is_known = self.guesser().is_none_or(|viewer| viewer.knows_of(id));
                self.running_parent(if is_known { id } else { crate::InstanceId(u32::MAX) })
            }
        }
    }
}
