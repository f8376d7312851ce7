//! The rows of `packs/field-faults/faults.tsv` that need a host or the checker.

use turnwright_compiler::{Sources, compile};
use turnwright_runtime::*;
use turnwright_tests::table::{Table, player};

const RULES: &str = r#"
stat armour = 14
stat pace = 25
stat max_hp = 40
pool hp up to max_hp
pool reaction up to 2

buff ward { add 1 to armour }
buff quick "Quick" { add 5 to pace }
buff bleed {
  activation {
    on turn_start by self
    do { self.hp -= 4 }
  }
}

event attack(source: Token, target: Token, total: Int) {
  if total >= target.armour { target.hp -= 5 }
}
event swing(source: Token, target: Token) { attack(source, target, roll(d20)) }
buff shield {
  activation {
    before attack by anyone against self
    costs reaction
    offer "Raise the shield?"
    do { apply "Shielded" to self until end of this event { add 20 to armour } }
  }
}
buff riposte {
  activation {
    on attack by anyone against self
    once per turn
    offer "Riposte?"
    do { source.hp -= 3 }
  }
}
"#;

fn table() -> (Table, TokenId, TokenId) {
    let mut table = Table::new(RULES);
    let (ash, birch) = (table.token("Ash", Some("Ann")), table.token("Birch", Some("Bob")));
    (table, ash, birch)
}

fn accept(table: &Table) -> Command {
    Command::Answer { prompt: table.world.prompts().next().expect("a prompt is open").id, value: true.into() }
}

#[test]
fn f10_rewinding_a_turn_takes_back_its_damage_and_its_deadlines() {
    let (mut table, ash, birch) = table();
    table.fight(&[ash, birch]);
    table.start(table.buff("bleed", birch, &[]));
    let duration = Some(Duration::Turn { token: birch, edge: Edge::Start, nth: 1 });
    table.start(NewEffect {
        terms: EffectPatch { duration, ..EffectPatch::default() },
        ..table.buff("ward", birch, &[])
    });
    let seen = [Command::EndTurn, Command::Undo, Command::EndTurn].map(|command| {
        table.send(command);
        (table.number(birch, "hp"), table.number(birch, "armour"))
    });
    assert_eq!(seen, [(36, 14), (40, 15), (36, 14)]);
}

#[test]
fn f21_an_offer_cannot_be_answered_twice() {
    let (mut table, ash, birch) = table();
    table.start(table.buff("riposte", ash, &[]));
    table.fight(&[birch, ash]);
    let swing = table.event("swing", &[("source", birch.into()), ("target", ash.into())]);
    assert_eq!(table.world.send(swing.clone()), Ok(Status::Waiting));
    let answer = accept(&table);
    table.send(answer.clone());
    table.send(swing);
    assert!(matches!(table.world.send(answer), Err(Refusal::NotOpen(_))));
    assert_eq!(table.number(birch, "hp"), 37);
}

#[test]
fn f23_a_prompt_and_its_roll_survive_a_restart() {
    let (mut table, ash, birch) = table();
    table.start(table.buff("shield", birch, &[]));
    table.send(Command::Set { token: birch, column: table.column("armour"), value: 1.into() });
    let swing = table.event("swing", &[("source", ash.into()), ("target", birch.into())]);
    assert_eq!(table.world.send(swing), Ok(Status::Waiting));

    let mut loaded = Table { world: World::load(table.world.rules(), &table.world.save()).unwrap().0 };
    assert!(loaded.world.prompts().eq(table.world.prompts()));
    for table in [&mut table, &mut loaded] {
        table.world.send_as(&player("Bob"), accept(table)).unwrap();
        assert_eq!((table.number(birch, "hp"), table.number(birch, "reaction")), (40, 1));
    }
    // The same dice were rolled, and no others.
    assert_eq!(loaded.world.state_hash(), table.world.state_hash());
}

#[test]
fn f24_a_command_that_is_sent_twice_happens_once() {
    let (mut table, _, birch) = table();
    let stamp = Stamp { sequence: Some(41), epoch: None };
    let command = table.event("attack", &[("source", birch.into()), ("target", birch.into()), ("total", 20.into())]);
    table.world.send_stamped(&Sender::Gm, stamp, command.clone()).unwrap();
    assert_eq!(table.world.send_stamped(&Sender::Gm, stamp, command), Err(Refusal::Repeated { last: 41 }));
    assert_eq!(table.number(birch, "hp"), 35);
}

#[test]
fn f25_a_save_whose_stat_has_gone_is_refused_by_name() {
    let (mut table, ash, _) = table();
    let modifier =
        HostModifier { target: table.column("pace"), operation: Operation::Add, amount: 5.into(), bonus: None };
    let details = Details { name: Some("Tailwind".into()), ..Details::default() };
    let terms = EffectPatch { details, modifiers: Some(vec![modifier]), ..EffectPatch::default() };
    table.start(NewEffect { bearer: Some(ash), terms, ..NewEffect::default() });
    let renamed = Table::new(&RULES.replace("pace", "pace.walk"));
    let error = World::load(renamed.world.rules(), &table.world.save()).err().expect("the save is refused").to_string();
    assert!(error.contains("Tailwind") && error.contains("`pace`"), "{error}");
}

#[test]
fn f25_a_declared_buff_follows_its_rules_to_a_renamed_stat() {
    let (mut table, ash, _) = table();
    table.start(table.buff("quick", ash, &[]));
    let mut renamed = Table::new(&RULES.replace("pace", "pace.walk"));
    renamed.world = World::load(renamed.world.rules(), &table.world.save()).unwrap().0;
    assert_eq!(renamed.number(ash, "pace.walk"), 30);
}

#[test]
fn f26_a_misspelt_stat_is_refused_with_the_real_name() {
    let text = "stat health.max = 20\nbuff vigour { add 2 to helth.max }\n";
    let compilation = compile(&Sources::single("test.rules", text));
    let [mistake] = &compilation.diagnostics[..] else { panic!("{:?}", compilation.diagnostics) };
    assert_eq!((&text[mistake.labels[0].bytes.clone()], mistake.fix.as_deref()), ("helth.max", Some("health.max")));
    assert!(compilation.pack.is_none());
}
