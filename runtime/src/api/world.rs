//! One game, and the sending of commands to it.

use std::collections::BTreeMap;

use turnwright_pack::{EventId, Grid};

use super::command::{Command, WhileWaiting};
use super::delivery::Delivery;
use super::history::History;
use super::log::Log;
use super::status::{Refusal, Status};
use super::waiting::Pending;
use crate::data::{Fault, Outcome, Player, Sender, Stop, TokenId, Value};
use crate::engine::Rules;
use crate::engine::host::{Host, HostError};
use crate::engine::prompts::Prompt;
use crate::engine::{Game, NewToken};
use crate::limits;
use crate::store::{Change, DiceSource, Store};

/// One game: its tokens, effects, clock and dice.
pub struct World {
    pub(crate) game: Game,
    /// The command that waits. The store shows how far it has got.
    pub(super) pending: Option<Box<Pending>>,
    pub(super) delivery: Delivery,
    /// The event whose fields the last command gave, if it gave any.
    pub(super) returned_event: Option<EventId>,
    pub(super) history: History,
    pub(super) epoch: u64,
    /// The number of each sender's last command.
    pub(super) sequences: BTreeMap<Sender, u64>,
    pub(super) log: Option<Box<Log>>,
}

/// Guards a command that comes over a network, where it may be repeated or late.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    /// It must be above that of the sender's last command that was not refused.
    pub sequence: Option<u64>,
    /// The [epoch](World::epoch) that the sender last saw.
    pub epoch: Option<u64>,
}

impl World {
    /// An empty world. It fails only if a `scene var` faults on working out its first value.
    pub fn new(rules: &Rules, seed: u64) -> Result<World, Fault> {
        World::with_grid(rules, seed, None)
    }

    /// As [`new`](World::new), on a grid of its own. With none it has the pack's, and follows that through a reload.
    pub fn with_grid(rules: &Rules, seed: u64, grid: Option<Grid>) -> Result<World, Fault> {
        Ok(World {
            game: Game::new(rules, seed, grid).map_err(Stop::into_fault)?,
            pending: None,
            delivery: Delivery::default(),
            returned_event: None,
            history: History::new(limits::HISTORY),
            epoch: 0,
            sequences: BTreeMap::new(),
            log: None,
        })
    }

    /// A new world with who rolls its dice. Once play has begun, send [`Command::SetDice`], which is logged and undone.
    pub fn with_dice(mut self, dice: DiceSource) -> World {
        self.game.store.restore(Change::Dice(None, Some(dice)));
        self
    }

    /// Who rolls the dice of a player, or with none, those of the GM.
    pub fn dice(&self, player: Option<&Player>) -> DiceSource {
        self.store().dice_sources().of(player)
    }

    pub fn rules(&self) -> &Rules {
        &self.game.rules
    }

    #[inline]
    pub(super) fn store(&self) -> &Store {
        &self.game.store
    }

    /// Sets the host, unless its functions are not those that the rules declare.
    pub fn set_host(&mut self, host: impl Host + 'static) -> Result<(), HostError> {
        host.check(self.rules()).map(|()| self.game.host_mut().set(Box::new(host)))
    }

    /// Whether commands also output why each activation did not fire. It cannot change while one waits.
    pub fn set_tracing(&mut self, tracing: bool) -> Result<(), Refusal> {
        if let Some(prompt) = self.prompts().next().filter(|_| tracing != self.game.events.is_tracing) {
            return Err(Refusal::Busy(prompt.id));
        }
        self.game.events.is_tracing = tracing;
        Ok(())
    }

    /// Runs a command as the GM.
    #[inline]
    pub fn send(&mut self, command: Command) -> Result<Status, Refusal> {
        self.send_as(&Sender::Gm, command)
    }

    #[inline]
    pub fn send_as(&mut self, sender: &Sender, command: Command) -> Result<Status, Refusal> {
        if self.log.is_none() && *sender == Sender::Gm {
            return self.run_command(sender, command);
        }
        let is_their_command = self.pending.as_ref().is_none_or(|pending| pending.sender == *sender);
        let result =
            if self.log.is_some() { self.send_logged(sender, command) } else { self.run_command(sender, command) };
        self.result_for(sender, is_their_command, result)
    }

    /// Sends [`Command::AddToken`] as the GM. If the token's arrival asks a question, the command is left waiting.
    pub fn add_token(&mut self, new: NewToken) -> Result<TokenId, Refusal> {
        let token = self.store().next_token();
        self.send(Command::AddToken(Box::new(new))).map(|_| token)
    }

    /// Runs a command unless it is a repeat, or was sent before an undo that its sender has not seen.
    pub fn send_stamped(&mut self, sender: &Sender, stamp: Stamp, command: Command) -> Result<Status, Refusal> {
        self.deliver_nothing();
        self.start_trail();
        if let Some((&last, sequence)) = self.sequences.get(sender).zip(stamp.sequence)
            && sequence <= last
        {
            return Err(Refusal::Repeated { last });
        } else if stamp.epoch.is_some_and(|epoch| epoch != self.epoch) {
            return Err(Refusal::Stale { epoch: self.epoch });
        }
        let status = self.send_as(sender, command)?;
        self.sequences.extend(stamp.sequence.map(|sequence| (sender.clone(), sequence)));
        Ok(status)
    }

    /// The questions that the pending command waits on.
    pub fn prompts(&self) -> impl Iterator<Item = &Prompt> {
        self.game.journal.open()
    }

    pub(super) fn run_command(&mut self, sender: &Sender, command: Command) -> Result<Status, Refusal> {
        self.deliver_nothing();
        self.start_trail();
        if self.pending.is_some() || command.while_waiting() == WhileWaiting::Control {
            return self.interrupt(sender, command);
        }
        if let Sender::Player(player) = sender {
            self.game.begin_query();
            self.game.engine().as_known_to(Some(player), |reader| command.check(reader, player))?;
        }
        self.game.clear_journal();
        let first_output = self.delivery.next_number;
        let result = self.run_once(&command, sender);
        self.deliver_from(0);
        match result {
            Err(Stop::Waiting) => {
                self.wait(Pending { command, sender: sender.clone(), delivered: 0, first_output });
                Ok(Status::Waiting)
            }
            result => Ok(Status::Done(result?)),
        }
    }

    /// Runs a command from its start. One that is done goes into the history.
    #[inline(always)]
    pub(super) fn run_once(&mut self, command: &Command, sender: &Sender) -> Outcome<Value> {
        let returned = match self.game.run_atomically(|engine| command.run(engine, sender)) {
            Err(Stop::Waiting) => self.game.look_ahead(|engine| command.run(engine, sender))?,
            result => result?,
        };
        self.history.record(&mut self.game.store, self.game.vm.reserved());
        let (value, event) = returned.map_or((Value::None, None), |returned| *returned);
        self.returned_event = event;
        Ok(value)
    }

    /// Goes on with another world's rules and state, and leaves that world the old ones, with their outputs.
    pub(super) fn trade_with(&mut self, other: &mut World) {
        self.game.trade_with(&mut other.game);
        other.delivery = self.delivery.clone();
        self.epoch = self.epoch.wrapping_add(1);
        self.history.clear();
        self.history.trail.is_reload = true;
        self.deliver(Vec::new());
        if let Some(log) = &mut self.log {
            log.note_reload(other.rules(), &self.game.rules);
        }
    }
}
