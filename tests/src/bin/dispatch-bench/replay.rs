//! Drives a workload through the host API: a command for each mutation, and a query for each event.

use std::hint::black_box;
use std::time::Duration;

use turnwright_runtime::*;

use crate::workload::{self, Mutation, Token, Workload, status};
use crate::{Failure, Instant};

const WARM_UP: Duration = Duration::from_millis(500);

pub struct Replay<'a> {
    rules: &'a Rules,
    tokens: Vec<NewToken>,
    commands: Vec<Command>,
    events: Vec<Event>,
    /// For each activation, its rule's position in the workload.
    rule_ids: Vec<u32>,
}

pub struct Pass {
    pub matches: usize,
    pub checksum: u32,
    pub ns_per_event: f64,
}

fn mix(hash: u32, value: u32) -> u32 {
    (hash.rotate_left(5) ^ value).wrapping_add(0x9E37_79B9)
}

fn missing(name: &str) -> Failure {
    format!("the workload names `{name}`, which it does not have").into()
}

fn cell(q: i32, r: i32) -> Result<Value, Failure> {
    Ok(Cell::new(q, r).ok_or("a token is off the map")?.into())
}

impl<'a> Replay<'a> {
    pub fn new(workload: &Workload, rules: &'a Rules) -> Result<Replay<'a>, Failure> {
        let rule_id = |activation: &pack::Activation| match activation.purpose {
            pack::Purpose::Rule => activation.name.rsplit('_').next().unwrap_or_default().parse(),
            // The prelude's own, which answer none of these events.
            _ => Ok(u32::MAX),
        };
        let rule_ids = rules.pack().activations.iter().map(rule_id).collect::<Result<_, _>>()?;
        let mut replay = Replay { rules, tokens: Vec::new(), commands: Vec::new(), events: Vec::new(), rule_ids };
        replay.tokens = workload.tokens.iter().map(|token| replay.token(token)).collect::<Result<_, _>>()?;
        let mut world = replay.world()?;
        for event in &workload.events {
            let command = replay.command(&mut world, &event.mutation)?;
            world.send(command.clone())?;
            replay.commands.push(command);
            replay.events.push(replay.event(&mut world, event)?);
        }
        Ok(replay)
    }

    /// The median of some passes, as a line of JSON.
    pub fn report(&self, passes: usize) -> Result<String, Failure> {
        let start = Instant::now();
        while start.elapsed() < WARM_UP {
            self.pass()?;
        }
        let mut passes = (0..passes).map(|_| self.pass()).collect::<Result<Vec<_>, _>>()?;
        passes.sort_by(|a, b| a.ns_per_event.total_cmp(&b.ns_per_event));
        let Pass { matches, checksum, ns_per_event } = passes[passes.len() / 2];
        Ok(format!(r#"{{"matches":{matches},"checksum":{checksum},"ns_per_event":{ns_per_event:.1}}}"#))
    }

    /// Plays every event on a new world.
    pub fn pass(&self) -> Result<Pass, Failure> {
        let (mut world, commands) = (self.world()?, self.commands.clone());
        let (mut matches, mut checksum, start) = (0, 0, Instant::now());
        for ((command, event), id) in commands.into_iter().zip(&self.events).zip(0..) {
            world.send(command)?;
            let reactions = world.reactions(event, Phase::On)?;
            matches += reactions.len();
            checksum = reactions.iter().fold(mix(checksum, id), |hash, reaction| {
                let reactor = reaction.reactor.map_or(0, |token| token.0);
                mix(hash, reactor << 16 | self.rule_ids[reaction.activation.0 as usize])
            });
        }
        let checksum = black_box(checksum);
        Ok(Pass {
            matches,
            checksum,
            ns_per_event: start.elapsed().as_nanos() as f64 / self.events.len().max(1) as f64,
        })
    }

    fn world(&self) -> Result<World, Failure> {
        let mut world = World::new(self.rules, 0)?;
        for token in &self.tokens {
            world.send(Command::AddToken(token.clone().into()))?;
        }
        Ok(world)
    }

    fn column(&self, name: &str) -> Result<ColumnId, Failure> {
        self.rules.column(name).ok_or_else(|| missing(name))
    }

    fn token(&self, token: &Token) -> Result<NewToken, Failure> {
        let mut new = NewToken::default();
        let values = [
            ("at", cell(token.q, token.r)?),
            ("side", Value::name(&format!("team_{}", token.team))),
            ("max_hp", token.max_hp.into()),
            ("hp", token.hp.into()),
            ("heat", token.heat.into()),
            ("size", token.size.into()),
            ("reaction", i32::from(token.reaction).into()),
        ];
        for (name, value) in values {
            new.values.push((self.column(name)?, value));
        }
        for &id in &token.statuses {
            new.values.push((self.column(&status(id))?, true.into()));
        }
        for name in token.items.iter().map(|item| format!("item_{item}")) {
            new.items.push(self.rules.class(&name).ok_or_else(|| missing(&name))?);
        }
        Ok(new)
    }

    fn command(&self, world: &mut World, mutation: &Mutation) -> Result<Command, Failure> {
        let token = TokenId(mutation.token);
        let (column, value) = match (mutation.kind.as_str(), &mutation.args[..]) {
            ("move", &[q, r]) => (self.column("at")?, cell(q, r)?),
            (pool @ ("hp" | "reaction"), &[amount]) => (self.column(pool)?, amount.into()),
            ("status", &[id]) => {
                let column = self.column(&status(id))?;
                (column, (world.get(token, column)? == false.into()).into())
            }
            (kind, _) => return Err(missing(kind)),
        };
        Ok(Command::Set { token, column, value })
    }

    fn event(&self, world: &mut World, event: &workload::Event) -> Result<Event, Failure> {
        let name = format!("trigger_{}", event.trigger);
        let fields = [
            ("source".into(), TokenId(event.source).into()),
            ("targets".into(), Vec::from_iter(event.targets.iter().map(|&id| TokenId(id))).into()),
            ("amount".into(), event.amount.into()),
            ("tags".into(), Vec::from_iter(event.tags.iter().map(|tag| Value::name(&format!("tag_{tag}")))).into()),
        ];
        Ok(world.event(self.rules.event(&name).ok_or_else(|| missing(&name))?, &fields)?)
    }
}
