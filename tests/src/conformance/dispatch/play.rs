//! Sets a case's scene up by commands, raises its trigger, and reads the outcome from the outputs.

use turnwright_runtime::*;

use super::rules::STATUSES;
use super::{Entry, Failure, Item, Outcome, Scene, Token};

struct Table<'a> {
    scene: &'a Scene,
    rules: &'a Rules,
    world: World,
    items: Vec<(InstanceId, &'a str)>,
}

pub fn outcome(scene: &Scene, rules: &Rules) -> Result<Outcome, Failure> {
    let mut table = Table { scene, rules, world: World::new(rules, 0)?, items: Vec::new() };
    scene.tokens.iter().try_for_each(|token| table.add(token))?;
    if scene.combat {
        let seats = table.world.tokens().map(|token| Seat { token, initiative: 0 }).collect();
        table.world.send(Command::StartCombat { order: Order::Fixed, seats })?;
    }
    let mut outcome = table.raise()?;
    if let Some(source) = &scene.trigger.source {
        let apart = rules.function("apart").expect("every case declares it");
        for token in &scene.tokens {
            if let Value::Int(distance) = table.world.call(apart, &[table.token(source)?, table.token(&token.id)?])? {
                outcome.distances.insert(token.id.clone(), distance);
            }
        }
    }
    Ok(outcome)
}

impl<'a> Table<'a> {
    fn add(&mut self, token: &'a Token) -> Result<(), Failure> {
        let statuses = STATUSES.map(|status| (status, token.statuses.iter().any(|it| it == status).into()));
        let values = [
            ("at", Cell::new(token.at.0, token.at.1).ok_or("a token is off the map")?.into()),
            ("side", Value::name(&self.scene.side(&token.disposition))),
            ("concealed", token.invisible.into()),
            ("reaction", i32::from(token.reaction_left).into()),
            ("provoke_immune", token.provoke_immune.into()),
        ];
        let column = |(name, value)| (self.rules.column(name).expect("every case declares it"), value);
        let class = |item: &Item| self.rules.class(&self.scene.item(&item.lid)).expect("the case declares its items");
        let new = NewToken {
            name: token.id.as_str().into(),
            values: values.into_iter().chain(statuses).map(column).collect(),
            items: token.items.iter().map(class).collect(),
            ..NewToken::default()
        };
        let Status::Done(Value::Token(id)) = self.world.send(Command::AddToken(new.into()))? else {
            return Err("adding a token gave no token".into());
        };
        for ((instance, _), item) in Vec::from_iter(self.world.items(id)).into_iter().zip(&token.items) {
            let fields = [
                ("destroyed", item.destroyed.into()),
                ("disabled", item.disabled.into()),
                ("loaded", item.loaded.unwrap_or(true).into()),
                ("charged", item.charged.unwrap_or(true).into()),
                ("uses", item.uses.as_ref().map(|uses| uses.value).into()),
                ("uses_this_round", item.per_round.as_ref().map(|it| it.limit.saturating_sub(it.used)).into()),
            ];
            for (name, value) in fields {
                self.world.send(Command::SetField { instance, name: name.into(), value })?;
            }
            self.items.push((instance, &item.id));
        }
        Ok(())
    }

    fn token(&self, id: &str) -> Result<Value, Failure> {
        let token = self.world.tokens().find(|&token| *self.world.name(token) == *id);
        Ok(token.ok_or_else(|| format!("there is no token `{id}`"))?.into())
    }

    fn item(&self, id: &str) -> Result<Value, Failure> {
        let item = self.items.iter().find(|(_, other)| *other == id);
        Ok(item.ok_or_else(|| format!("there is no item `{id}`"))?.0.into())
    }

    /// Stops at the offers, which the cases call queued.
    fn raise(&mut self) -> Result<Outcome, Failure> {
        let trigger = &self.scene.trigger;
        let fields = [
            ("source", trigger.source.as_ref().map(|id| self.token(id)).transpose()?.into()),
            ("targets", trigger.targets.iter().map(|id| self.token(id)).collect::<Result<Vec<_>, _>>()?.into()),
            ("gear", trigger.item.as_ref().map(|id| self.item(id)).transpose()?.into()),
            ("action_name", trigger.action_name.as_deref().unwrap_or_default().into()),
        ];
        let event = self.rules.event(&self.scene.event(&trigger.name)).expect("the case declares its events");
        self.world.set_tracing(true)?;
        self.world.send(Command::Raise { event, fields: fields.map(|(name, value)| (name.into(), value)).into() })?;

        let mut outcome = Outcome::default();
        for output in self.world.outputs() {
            match &output.happening {
                Happening::Fired(reaction) => outcome.fired.push(self.entry(reaction, "auto")),
                Happening::Cancelled { .. } => outcome.cancelled = true,
                Happening::Skipped(skip) if skip.filter == Filter::Cancelled => {
                    let is_automatic = self.activation(&skip.reaction).auto;
                    outcome.preempted.extend(is_automatic.then(|| self.entry(&skip.reaction, "")));
                }
                Happening::Skipped(skip) => {
                    outcome.skipped.extend(filter_name(&skip.filter).map(|name| self.entry(&skip.reaction, name)));
                }
                Happening::Problem { fault, .. } => return Err(fault.to_string().into()),
                _ => {}
            }
        }
        for prompt in self.world.prompts() {
            if let QuestionKind::Offer(reaction) = &prompt.question.kind {
                outcome.fired.push(self.entry(reaction, "queued"));
            }
        }
        Ok(outcome)
    }

    fn activation(&self, reaction: &Reaction) -> &'a super::Activation {
        let name = &self.rules.pack().activations[reaction.activation].name;
        let index = name.rsplit('_').next().and_then(|index| index.parse::<usize>().ok());
        &self.scene.activations[index.expect("activations are named by position")]
    }

    fn entry(&self, reaction: &Reaction, note: &str) -> Entry {
        let item = self.items.iter().find(|(id, _)| Some(*id) == reaction.instance);
        Entry {
            reactor: reaction.reactor.map(|token| self.world.name(token).to_string()).unwrap_or_default(),
            activation: self.activation(reaction).name.clone(),
            item: item.map(|(_, id)| id.to_string()),
            note: note.into(),
        }
    }
}

/// What the cases call a filter. They do not list a general activation that awaits another action.
fn filter_name(filter: &Filter) -> Option<&str> {
    Some(match filter {
        Filter::Using => "source_match",
        Filter::Combat => "out_of_combat",
        Filter::Role => "identity",
        Filter::Cost => "reaction",
        Filter::Working => "item_unavailable",
        Filter::Usage => "usage",
        Filter::When => "evaluate",
        Filter::Named(name) => match name.split('_').next()? {
            "named" => return None,
            "nobody" => "identity",
            "provoked" => "provoke",
            other => other,
        },
        _ => "unexpected",
    })
}
