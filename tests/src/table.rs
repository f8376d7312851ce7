//! A world driven by names, for tests and benchmarks of the host API.

use turnwright_runtime::*;

/// Each method panics if the world refuses.
pub struct Table {
    pub world: World,
}

pub fn player(name: &str) -> Sender {
    Sender::Player(name.into())
}

impl Table {
    /// On the interpreter.
    pub fn new(text: &str) -> Table {
        Table::on(&Rules::load(crate::pack(text)).expect("the compiler's packs verify"))
    }

    pub fn on(rules: &Rules) -> Table {
        Table { world: World::new(rules, 0).expect("the scene's variables have values") }
    }

    #[track_caller]
    pub fn send(&mut self, command: Command) -> Value {
        match self.world.send(command) {
            Ok(Status::Done(value)) => value,
            other => panic!("the command did not finish: {other:?}"),
        }
    }

    /// Sends a command, and has the GM say yes to all that it asks.
    #[track_caller]
    pub fn send_and_agree(&mut self, sender: &Sender, command: Command) {
        self.world.send_as(sender, command).expect("the command is permitted");
        while let Some(prompt) = { self.world.prompts().next().map(|prompt| prompt.id) } {
            self.world.send(Command::Answer { prompt, value: true.into() }).expect("yes answers it");
        }
    }

    pub fn token(&mut self, name: &str, owner: Option<&str>) -> TokenId {
        let new = NewToken { name: name.into(), owner: owner.map(Into::into), ..NewToken::default() };
        let Value::Token(token) = self.send(Command::AddToken(Box::new(new))) else { panic!("no token was added") };
        token
    }

    pub fn column(&self, name: &str) -> ColumnId {
        self.world.rules().column(name).unwrap_or_else(|| panic!("there is no `{name}`"))
    }

    pub fn number(&mut self, token: TokenId, name: &str) -> i32 {
        let Ok(Value::Int(number)) = self.world.get(token, self.column(name)) else { panic!("`{name}` is no number") };
        number
    }

    /// A buff or a duration.
    pub fn made(&self, name: &str, arguments: &[(&str, i32)]) -> Made {
        let class = self.world.rules().class(name).unwrap_or_else(|| panic!("there is no `{name}`"));
        Made { class, arguments: arguments.iter().map(|&(name, value)| (name.into(), value.into())).collect() }
    }

    pub fn buff(&self, name: &str, bearer: TokenId, arguments: &[(&str, i32)]) -> NewEffect {
        NewEffect { buff: Some(self.made(name, arguments)), bearer: Some(bearer), ..NewEffect::default() }
    }

    #[track_caller]
    pub fn start(&mut self, effect: NewEffect) -> InstanceId {
        let started = self.send(Command::StartEffect(Box::new(effect)));
        let Value::Instance { id, .. } = started else { panic!("the effect did not start") };
        id
    }

    pub fn event(&self, name: &str, fields: &[(&str, Value)]) -> Command {
        let event = self.world.rules().event(name).unwrap_or_else(|| panic!("there is no `{name}`"));
        Command::Raise { event, fields: fields.iter().map(|(name, value)| ((*name).into(), value.clone())).collect() }
    }

    #[track_caller]
    pub fn raise(&mut self, name: &str, fields: &[(&str, Value)]) -> Value {
        self.send(self.event(name, fields))
    }

    /// Starts a combat in this order, with every initiative tied.
    pub fn fight(&mut self, order: &[TokenId]) {
        let seats = order.iter().map(|&token| Seat { token, initiative: 10 }).collect();
        self.send(Command::StartCombat { order: Order::Fixed, seats });
    }

    pub fn end_turns(&mut self, count: usize) {
        (0..count).for_each(|_| drop(self.send(Command::EndTurn)));
    }

    pub fn effects(&mut self) -> Vec<EffectView> {
        self.world.timeline().expect("the timeline can be read").effects
    }

    /// Of the effects, oldest first.
    pub fn names(&mut self) -> Vec<String> {
        self.effects().iter().map(|effect| effect.name.to_string()).collect()
    }

    #[track_caller]
    pub fn view(&mut self, id: InstanceId) -> EffectView {
        self.world.effect(id).expect("the effect is on the timeline")
    }
}
