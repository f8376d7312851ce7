//! A little of everything that a host does, under any rules at all.

use turnwright_runtime::pack::{Class, Sort};
use turnwright_runtime::*;

/// Plays the last of the scripts and a game of its own, and gives the worlds that they leave.
pub fn through(rules: &Rules, input: &[u8]) -> Vec<World> {
    let worlds = worlds(rules);
    // Compiling takes far longer than playing, so only one input in eight is played on the JIT too.
    if input.iter().fold(0, |sum, byte| sum ^ byte) % 8 == 0 {
        let native = turnwright_jit::load_strictly(rules.pack().clone()).expect("the JIT compiles every pack");
        let trace = |worlds: &[World]| Vec::from_iter(worlds.iter().map(|world| (world.save(), world.fuel_used())));
        assert_eq!(trace(&self::worlds(&native)), trace(&worlds), "the engines differ");
    }
    worlds
}

fn worlds(rules: &Rules) -> Vec<World> {
    let scripts = Vec::from_iter(rules.pack().scripts.ids().map(Command::Play));
    let openings = scripts.into_iter().rev().take(6).map(|script| vec![script]).chain([opening(rules)]);
    let play = |commands: Vec<_>| {
        let mut world = World::new(rules, 0).ok()?;
        commands.into_iter().for_each(|command| send(&mut world, command));
        Some(world)
    };
    let mut worlds: Vec<_> = openings.filter_map(play).collect();
    worlds.iter_mut().rev().take(2).for_each(go_on);
    worlds
}

/// Two tokens, the first with every item and buff that asks for no more.
fn opening(rules: &Rules) -> Vec<Command> {
    let (bearer, source) = (TokenId(0), Some(TokenId(1)));
    let grant = |(class, declared): (ClassId, &Class)| match declared.sort {
        Sort::Item => Command::Give { token: bearer, item: class },
        _ => {
            let buff = Some(Made { class, arguments: Vec::new() });
            Command::StartEffect(Box::new(NewEffect { buff, bearer: Some(bearer), source, ..NewEffect::default() }))
        }
    };
    let newcomer = Command::AddToken(Box::default());
    [newcomer.clone(), newcomer].into_iter().chain(rules.pack().classes.entries().take(24).map(grant)).collect()
}

/// Asks, acts, moves, takes turns, removes a token and undoes.
pub fn go_on(world: &mut World) {
    answer(world);
    let tokens: Vec<_> = world.tokens().take(2).collect();
    let seats = tokens.iter().map(|&token| Seat { token, initiative: 0 }).collect();
    send(world, Command::StartCombat { order: Order::Fixed, seats });
    for &token in &tokens {
        world.rules().clone().pack().columns.ids().for_each(|column| _ = world.breakdown(token, column, None));
        for view in world.actions(&Sender::Gm, Some(token)).unwrap_or_default().into_iter().take(3) {
            let act = Act { actor: Some(token), action: view.name, holder: view.holder, ..Act::default() };
            send(world, Command::Act(Box::new(act)));
        }
        let wanted = Move::new(token, Vec::from_iter(Cell::new(2, 1)));
        let _ = (world.reach(&wanted, Some(2)), world.timeline(), world.areas(), world.turns());
        send(world, Command::Move(Box::new(wanted)));
        send(world, Command::EndTurn);
    }
    let removal = tokens.first().map(|&token| Command::RemoveToken(token));
    let ending = [Command::Undo, Command::Redo, Command::EndCombat, Command::Advance(2), Command::Undo];
    removal.into_iter().chain(ending).for_each(|command| send(world, command));
}

fn send(world: &mut World, command: Command) {
    let _ = world.send(command);
    answer(world);
}

fn answer(world: &mut World) {
    for _ in 0..4 {
        world.outputs().iter().take(50).for_each(|output| _ = world.narrate(output));
        let Some(prompt) = world.prompts().next() else { return };
        let value = match prompt.question.kind {
            QuestionKind::Choose { up_to: None, .. } => Value::Int(0),
            QuestionKind::Choose { .. } => vec![Value::Int(0)].into(),
            QuestionKind::Number { most, .. } => most.into(),
            _ => true.into(),
        };
        let _ = world.send(Command::Answer { prompt: prompt.id, value });
    }
}

/// Whatever a world has been through, its save opens as the same game.
pub fn assert_saves(world: &World) {
    let save = world.save();
    let (loaded, _) = World::load(world.rules(), &save).unwrap_or_else(|error| panic!("{error}\n{save}"));
    assert_eq!(loaded.save(), save);
}
