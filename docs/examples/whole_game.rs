//! A host that lets the rules run the game: it relays commands and prompts, and keeps the save.

use turnwright_runtime::{Command, NewToken, Rules, Sender, Status, World};

pub fn play(rules: &Rules) -> Result<Vec<String>, Box<dyn std::error::Error>> {
    let (damage, ward) = rules.event("damage").zip(rules.class("ward")).ok_or("a name is missing")?;
    let mut world = World::new(rules, 42)?;
    let orc = world.add_token(NewToken { name: "Orc".into(), ..NewToken::default() })?;
    let ash = NewToken { name: "Ash".into(), owner: Some("ann".into()), items: vec![ward], ..NewToken::default() };
    let ash = world.add_token(ash)?;

    let (ann, mut chat) = (Sender::Player("ann".into()), Vec::new());
    let blow = [("source", orc.into()), ("target", ash.into()), ("amount", 8.into())];
    let mut status = world.send(Command::raise(damage, blow))?;
    loop {
        chat.extend(world.outputs_for(&ann).iter().filter_map(|output| world.narrate(output)));
        let Status::Waiting = status else { return Ok(chat) };

        // Ann may take a week to answer, and the server may restart.
        (world, _) = World::load(rules, &world.save())?;
        let prompt = world.prompts_for(&ann).pop().ok_or("someone else is being asked")?;
        chat.push(world.render_text(&prompt.question.text));
        status = world.send_as(&ann, Command::Answer { prompt: prompt.id, value: true.into() })?;
    }
}
