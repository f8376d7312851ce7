//! The commands, who may send each, and what each does.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::PromptId;
use crate::fault::{Outcome, Stop};
use crate::machine::Machine;
use crate::pack::{ClassId, ColumnId, EventId, NONE, ScriptId, Sort, Type, Variable, builtin};
use crate::wire::Fields;
use crate::{Act, Denial, EffectPatch, EndReason, Fault, InstanceId, NewEffect, NewToken, Order, Seat, TokenId, Value};

/// A player, by whatever name the host knows them.
pub type Player = Arc<str>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, PartialOrd, Ord)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Sender {
    Gm,
    Player(Player),
}

/// Guards a command that comes over a network, where it may be repeated or late.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    /// It must be above that of the sender's last command that was not refused.
    pub sequence: Option<u64>,
    /// The [epoch](super::World::epoch) that the sender last saw.
    pub epoch: Option<u64>,
}

/// Each is atomic. Where a command has a result, [`Status::Done`] carries it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Command {
    /// Gives the token.
    AddToken(Box<NewToken>),
    RemoveToken(TokenId),
    /// Hands a token to a player, or with none, to the GM.
    SetOwner {
        token: TokenId,
        owner: Option<Player>,
    },
    /// Shows a player a token's sheet or one of its values, or the token itself though it is concealed.
    Reveal(crate::Reveal),
    /// Takes back what `reveal` showed, when given the same.
    Unreveal(crate::Reveal),
    /// Sets whether every player reads every sheet. What is concealed or marked secret stays hidden.
    OpenTable(bool),
    /// Sets a pool or a property, or the base of a stat or a condition.
    Set {
        token: TokenId,
        #[serde(rename = "stat")]
        column: ColumnId,
        value: Value,
    },
    /// Sets a `token var`, or with no token, a `scene var`.
    SetVariable {
        token: Option<TokenId>,
        name: Arc<str>,
        value: Value,
    },
    /// Sets a parameter or a `var` of an item or an effect.
    SetField {
        instance: InstanceId,
        name: Arc<str>,
        value: Value,
    },
    /// Gives the new copy.
    Give {
        token: TokenId,
        item: ClassId,
    },
    Take(InstanceId),
    /// Gives the event's fields as they ended up, `cancelled` among them.
    Raise {
        event: EventId,
        #[serde(default, with = "Fields")]
        fields: Vec<(Arc<str>, Value)>,
    },
    /// Takes an action, or runs a macro. Gives its event's fields as they ended up.
    Act(Box<Act>),
    Play(ScriptId),
    /// Plays a test or a scene, but leaves the questions that it scripts for the host to answer.
    Rehearse(ScriptId),
    /// Takes back the last command, dice and all, or the one that is waiting.
    Undo,
    Redo,
    Answer {
        prompt: PromptId,
        value: Value,
    },

    /// Gives the fields of the `move` event as they ended up, or none for a silent move.
    Move(Box<crate::Move>),
    /// Puts a token on the terrain of a cell, with no move. Areas still notice it.
    Place {
        token: TokenId,
        at: crate::Cell,
    },
    /// Takes a token back to where its last move began. Gives the cells that it retraces.
    RevertMove(TokenId),
    ClearMoves(TokenId),
    /// Replaces what is on the map at some cells.
    Paint(Vec<(crate::Cell, crate::Tile)>),
    SetMap(crate::MapSettings),

    StartCombat {
        order: Order,
        seats: Vec<Seat>,
    },
    EndCombat,
    StartTurn(TokenId),
    EndTurn,
    EndRound,
    /// Puts off the rest of this turn. A fixed order needs to know until after whom.
    Delay {
        after: Option<TokenId>,
    },
    /// Adds a token to the order, or changes its initiative.
    Seat(Seat),
    Unseat(TokenId),
    /// Lets rounds pass outside combat.
    Advance(u32),

    /// Gives the effect, or none if it did not start.
    StartEffect(Box<NewEffect>),
    EditEffect(InstanceId, Box<EffectPatch>),
    EndEffect(InstanceId),
    /// Ends a token's effects in any of the categories, which may be in any letter case. Gives the
    /// list `ended`, and the list `refused` of records with an `effect` and a `reason`.
    Cleanse {
        /// With none, whoever is taking a turn.
        token: Option<TokenId>,
        categories: Vec<Arc<str>>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Done(Value),
    /// The command goes on once the world's prompts are answered.
    Waiting,
}

/// A refused command changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Refusal {
    /// It names something that is not there, or cannot be done in this state.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    NotPermitted(&'static str),
    /// An action cannot be taken.
    #[error("{0}")]
    Denied(Box<Denial>),
    #[error("prompt {} is waiting for an answer", .0.0)]
    Busy(PromptId),
    #[error("prompt {} is not open", .0.0)]
    NotOpen(PromptId),
    #[error("this sender's commands up to number {last} have been taken already")]
    Repeated { last: u64 },
    #[error("the game has been rewound or reloaded since, and is in epoch {epoch}")]
    Stale { epoch: u64 },
    #[error("{0}")]
    Fault(Box<Fault>),
}

impl From<Stop> for Refusal {
    #[cold]
    fn from(stop: Stop) -> Refusal {
        match stop.into_fault() {
            Fault { kind: crate::FaultKind::Invalid(message), location: None, causes } if causes.is_empty() => {
                Refusal::Invalid(message)
            }
            Fault { kind: crate::FaultKind::Denied(denial), .. } => Refusal::Denied(denial),
            fault => Refusal::Fault(Box::new(fault)),
        }
    }
}

impl Command {
    pub fn raise<'a>(event: EventId, fields: impl IntoIterator<Item = (&'a str, Value)>) -> Command {
        Command::Raise { event, fields: fields.into_iter().map(|(name, value)| (name.into(), value)).collect() }
    }

    /// Whether the GM may send it while another command waits.
    pub(crate) fn is_edit(&self) -> bool {
        use Command::*;
        matches!(
            self,
            AddToken(_)
                | RemoveToken(_)
                | SetOwner { .. }
                | Reveal(_)
                | Unreveal(_)
                | OpenTable(_)
                | Set { .. }
                | SetVariable { .. }
                | SetField { .. }
                | Give { .. }
                | Place { .. }
                | Paint(_)
                | SetMap(_)
                | Take(_)
                | StartEffect(_)
                | EditEffect(..)
                | EndEffect(_)
                | Cleanse { .. }
        )
    }
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn run_to_rest(&mut self, command: &Command, sender: &Sender) -> Outcome<Option<Box<Value>>> {
        let value = self.execute_command(command, sender)?;
        self.come_to_rest()?;
        if self.make_unmet_edits()? {
            self.come_to_rest()?;
        }
        self.clear_litter().map(|()| value)
    }

    /// Finishes a command, or a statement of a script.
    #[inline(always)]
    pub(crate) fn come_to_rest(&mut self) -> Outcome {
        self.settle()?;
        self.end_abandoned_turns()
    }

    /// The result is boxed so that the commonest command, which has none, moves no value about.
    #[inline(always)]
    pub(crate) fn execute_command(&mut self, command: &Command, sender: &Sender) -> Outcome<Option<Box<Value>>> {
        let Command::Set { token, column, value } = command else {
            return self.execute_rare(command, sender).map(|value| Some(Box::new(value)));
        };
        let word = self.encode(value, &self.column(*column)?.ty)?;
        self.write(self.present(*token)?, *column, word).map(|()| None)
    }

    fn execute_rare(&mut self, command: &Command, sender: &Sender) -> Outcome<Value> {
        match command {
            Command::Act(act) => return self.act(act, sender),
            Command::AddToken(new) => return self.add_token(new).map(Value::Token),
            Command::Give { token, item } => {
                let item = self.give(*token, self.concrete(*item, Sort::Item)?)?;
                return self.decode(item.word(), &Type::Instance(builtin::ITEM));
            }
            Command::Raise { event, fields } => {
                let record = self.event_record(*event, fields)?;
                if builtin::is_engine_event(*event) {
                    return Err(Stop::invalid(format!("only the engine raises `{}`", self.pack.events[*event].name)));
                }
                self.raise(*event, record)?;
                return self.decode(record, &Type::Event(*event));
            }
            Command::StartEffect(new) => {
                if !sender.player().map_or(Ok(true), |player| self.consent_to_start(player, new))? {
                    return Ok(Value::None);
                }
                let id = self.start_for_host(new, sender)?;
                return self
                    .decode(self.state.listed(id).map_or(NONE, |_| id.word()), &Type::Instance(builtin::EFFECT));
            }
            Command::Cleanse { token, categories } => return self.cleanse_for(sender, *token, categories),
            Command::Set { .. } | Command::Answer { .. } | Command::Undo | Command::Redo => {
                Err(Stop::invalid("that is not a command that can wait"))
            }
            Command::Move(wanted) => return self.move_for_host(wanted, sender),
            Command::RevertMove(token) => return self.revert_move(*token).map(Value::from),
            Command::ClearMoves(token) => self.clear_history(self.present(*token)?),
            Command::Place { token, at } => self.place(*token, *at),
            Command::Paint(tiles) => tiles.iter().try_for_each(|(cell, tile)| self.paint(*cell, tile.clone())),
            Command::SetMap(settings) => self.set_map(*settings),
            Command::SetOwner { token, owner } => {
                self.change(crate::state::Change::Owner(self.present(*token)?, owner.clone()))
            }
            Command::Reveal(reveal) => self.reveal_for_host(reveal, true),
            Command::Unreveal(reveal) => self.reveal_for_host(reveal, false),
            Command::OpenTable(is_open) => self.change(crate::state::Change::Open(*is_open)),
            Command::RemoveToken(token) => self.remove_token(self.present(*token)?),
            Command::SetVariable { token, name, value } => {
                let (variable, owner) = self.named_variable(*token, name)?;
                self.assign(variable, owner, value)
            }
            Command::SetField { instance, name, value } => {
                self.assign(self.named_field(*instance, name)?, instance.word(), value)
            }
            Command::Take(id) => self.end(self.running_one(*id, Sort::Item)?, EndReason::Dismissed),
            Command::Play(script) => self.play(*script),
            Command::Rehearse(script) => {
                self.scripted().is_rehearsal = true;
                self.play(*script)
            }
            Command::StartCombat { order, seats } => self.start_combat(*order, seats),
            Command::EndCombat => self.end_combat(),
            Command::StartTurn(token) => self.start_turn(*token),
            Command::EndTurn => self.end_turn(),
            Command::EndRound => self.end_round(),
            Command::Delay { after } => self.delay(after.map(|token| self.known(token)).transpose()?),
            Command::Seat(seat) => self.seat(*seat),
            Command::Unseat(token) => self.unseat(*token),
            Command::Advance(rounds) => self.advance(*rounds),
            Command::EditEffect(id, patch) => {
                if !sender.player().map_or(Ok(true), |player| self.consent_to_edit(player, *id, patch))? {
                    return Ok(Value::None);
                }
                self.edit_for_host(self.running_one(*id, Sort::Effect)?, patch)
            }
            Command::EndEffect(id) => self.end(self.running_one(*id, Sort::Effect)?, EndReason::Dismissed),
        }
        .map(|()| Value::None)
    }

    pub(super) fn event_record(&mut self, event: EventId, fields: &[(Arc<str>, Value)]) -> Outcome<i32> {
        self.pack.events.get(event).ok_or_else(|| Stop::invalid("that event is not of these rules"))?;
        self.encode_fields(fields, &Type::Event(event), 0)
    }

    pub(super) fn running_one(&self, id: InstanceId, sort: Sort) -> Outcome<InstanceId> {
        let what = if sort == Sort::Item { "item" } else { "running effect" };
        let is_there = self.state.listed(id).is_some() && self.sort_of(id) == Some(sort);
        if is_there { Ok(id) } else { Err(Stop::invalid(format!("there is no {what} {}", id.0))) }
    }

    pub(super) fn named_variable(&self, token: Option<TokenId>, name: &str) -> Outcome<(Variable, i32)> {
        let (fields, variable, owner, what): (_, fn(u32) -> Variable, _, _) = match token {
            Some(token) => (&self.pack.token_variables, Variable::Token, self.known(token)?.word(), "token"),
            None => (&self.pack.scene_variables, Variable::Scene, NONE, "scene"),
        };
        let index = fields.iter().position(|field| *field.name == *name);
        let index = index.ok_or_else(|| Stop::invalid(format!("there is no `{what} var` called `{name}`")))?;
        Ok((variable(index as u32), owner))
    }

    pub(super) fn named_field(&self, id: InstanceId, name: &str) -> Outcome<Variable> {
        let find = |&class: &ClassId| {
            let index = self.pack.classes[class].fields.iter().position(|field| *field.name == *name)?;
            Some(Variable::Instance(class, index as u32))
        };
        let found = self.rules.classes[self.instance(id)?.class].lineage.iter().find_map(find);
        found.ok_or_else(|| Stop::invalid(format!("{} has no `{name}`", self.state.label(self.rules, id))))
    }

    fn assign(&mut self, variable: Variable, owner: i32, value: &Value) -> Outcome {
        let word = self.encode(value, self.type_of(variable))?;
        self.set_variable(variable, owner, word)
    }
}
