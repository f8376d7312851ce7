//! A host with its own attack flow: it mirrors its state in, raises an event, and reads back what became of it.

use turnwright_runtime::{Command, HostFunctions, NewToken, Rules, Status, TokenId, Value, World};

/// How much of a blow gets through.
pub fn soften(rules: &Rules, hp_now: i32, blow: i32, is_dark: bool) -> Result<Value, Box<dyn std::error::Error>> {
    let (damage, ward) = rules.event("damage").zip(rules.class("ward")).ok_or("a name is missing")?;
    let hp = rules.column("hp").ok_or("a name is missing")?;
    let mut world = World::new(rules, 42)?;
    world.set_host(HostFunctions::default().with("can_see", move |_: TokenId, _: TokenId| !is_dark))?;
    let orc = world.add_token(NewToken::default())?;
    let ash = world.add_token(NewToken { items: vec![ward], ..NewToken::default() })?;
    world.send(Command::Set { token: ash, column: hp, value: hp_now.into() })?;

    let mut command = Command::raise(damage, [("source", orc.into()), ("target", ash.into()), ("amount", blow.into())]);
    let event = loop {
        if let Status::Done(event) = world.send(command)? {
            break event;
        }
        let prompt = world.prompts().next().ok_or("a waiting command has a prompt")?;
        command = Command::Answer { prompt: prompt.id, value: true.into() };
    };
    let is_cancelled = event.field("cancelled") == Some(&true.into());
    Ok(event.field("amount").filter(|_| !is_cancelled).cloned().unwrap_or(0.into()))
}
