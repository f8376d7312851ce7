use turnwright_compiler::{Sources, compile};
use turnwright_runtime::{Command, NewToken, Rules, World};

const RULES: &str = "
pool hp up to 10
event damage(target: Token, amount: Int) { target.hp -= amount }";

pub fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pack = compile(&Sources::single("game.rules", RULES)).into_pack()?;
    let rules = Rules::load(pack)?;
    let (damage, hp) = rules.event("damage").zip(rules.column("hp")).ok_or("a name is missing")?;

    let mut world = World::new(&rules, 42)?;
    let ash = world.add_token(NewToken { name: "Ash".into(), ..NewToken::default() })?;
    world.send(Command::raise(damage, [("target", ash.into()), ("amount", 3.into())]))?;
    assert_eq!(world.get(ash, hp)?, 7.into());
    Ok(())
}
