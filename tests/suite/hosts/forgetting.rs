//! A removed token stays readable while anything names it, and then takes no room.

use turnwright_runtime::*;
use turnwright_tests::table::Table;
use turnwright_tests::{engines, pack};

const GAME: &str = r#"
record Grudge(against: Token)
scene var fallen: [Grudge] = []
scene var epitaph = ""
token var foe: Token? = none
stat might = 1

event avenge(source: Token) { fallen = [Grudge(source)] }
event mourn(source: Token) { epitaph = "Here lies {source}" }
event forgive {
  fallen = []
  epitaph = ""
}
event poke(source: Token, grudges: [Grudge] = [])
event dare(source: Token) { if ask source "Dare you?" { say "{fallen[0].against.might}" } }

fn might_of(token: Token) -> Int { token.might }

buff curse {}
buff thorns {
  activation {
    on poke by self or other
    when self.might >= source.might
    once per scene for each source
    do { say "{self}" }
  }
}
"#;

fn on_each_engine(test: impl Fn(Table)) {
    engines(pack(GAME)).into_iter().for_each(|(_, rules)| test(Table::on(&rules)));
}

fn mighty(table: &mut Table, might: i32) -> TokenId {
    let token = table.token(&format!("Might {might}"), None);
    table.send(Command::Set { token, column: table.column("might"), value: might.into() });
    token
}

fn remove(table: &mut Table, tokens: &[TokenId]) {
    tokens.iter().for_each(|&token| drop(table.send(Command::RemoveToken(token))));
}

/// Enough come and go that the world forgets what it can.
fn churn(table: &mut Table) {
    for _ in 0..100 {
        let passer = table.token("Passer", None);
        remove(table, &[passer]);
    }
}

/// As the rules read it, if the world still knows the token.
fn might(table: &mut Table, token: TokenId) -> Option<Value> {
    table.world.call(table.world.rules().function("might_of").unwrap(), &[token.into()]).ok()
}

fn set_foe(table: &mut Table, token: TokenId, foe: TokenId) {
    table.send(Command::SetVariable { token: Some(token), name: "foe".into(), value: foe.into() });
}

fn saved(table: &Table, what: &str) -> usize {
    serde_json::from_str::<serde_json::Value>(&table.world.save()).unwrap()["state"][what].as_array().unwrap().len()
}

#[test]
fn whatever_names_a_removed_token_keeps_it() {
    on_each_engine(|mut table| {
        let [unnamed, avenged, mourned, curser, foe, foes_foe, survivor] =
            [2, 3, 4, 5, 6, 7, 8].map(|might| mighty(&mut table, might));
        table.raise("avenge", &[("source", avenged.into())]);
        table.raise("mourn", &[("source", mourned.into())]);
        let curse = table.start(NewEffect { source: Some(curser), ..table.buff("curse", survivor, &[]) });
        for (token, foe) in [(survivor, foe), (foe, foes_foe), (foes_foe, foe), (unnamed, unnamed)] {
            set_foe(&mut table, token, foe);
        }
        let named = [avenged, mourned, curser, foe, foes_foe];
        remove(&mut table, &[&named[..], &[unnamed]].concat());
        churn(&mut table);
        assert_eq!(might(&mut table, unnamed), None);
        assert_eq!(named.map(|token| might(&mut table, token)), [3, 4, 5, 6, 7].map(|it| Some(it.into())));

        table.raise("forgive", &[]);
        table.send(Command::EndEffect(curse));
        set_foe(&mut table, survivor, survivor);
        churn(&mut table);
        assert_eq!(named.map(|token| might(&mut table, token)), [const { None }; 5]);
        assert_eq!(might(&mut table, survivor), Some(8.into()));
    });
}

#[test]
fn numbers_and_order_outlast_forgetting_and_a_save() {
    on_each_engine(|mut table| {
        let mut cast = Vec::new();
        for might in [5, 1, 4, 3] {
            churn(&mut table);
            let token = mighty(&mut table, might);
            table.start(table.buff("thorns", token, &[]));
            cast.push(token);
        }
        assert_eq!(cast, [100, 201, 302, 403].map(TokenId));
        churn(&mut table);
        assert!(saved(&table, "tokens") < 100);
        let (loaded, _) = World::load(table.world.rules(), &table.world.save()).unwrap();
        assert_eq!(loaded.state_hash(), table.world.state_hash());
        for mut table in [table, Table { world: loaded }] {
            assert_eq!(Vec::from_iter(table.world.tokens()), cast);
            table.raise("poke", &[("source", cast[3].into())]);
            let said = |output: &Output| match &output.happening {
                Happening::Said(text) => Some(table.world.render(&Value::Text(text.clone()))),
                _ => None,
            };
            assert_eq!(
                Vec::from_iter(table.world.outputs().iter().filter_map(said)),
                ["Might 5", "Might 4", "Might 3"]
            );
            assert_eq!(table.token("Newest", None), TokenId(504));
        }
    });
}

#[test]
fn undo_and_redo_pass_through_forgetting() {
    on_each_engine(|mut table| {
        table.world.set_history(1000);
        let first = mighty(&mut table, 9);
        let before = table.world.state_hash();
        remove(&mut table, &[first]);
        churn(&mut table);
        let after = table.world.state_hash();
        assert_eq!(might(&mut table, first), None);
        (0..201).for_each(|_| drop(table.send(Command::Undo)));
        assert_eq!((table.world.state_hash(), might(&mut table, first)), (before, Some(9.into())));
        (0..201).for_each(|_| drop(table.send(Command::Redo)));
        assert_eq!(table.world.state_hash(), after);
    });
}

#[test]
fn the_command_that_forgets_may_be_refused_or_wait() {
    on_each_engine(|mut table| {
        let [gone, avenged, darer] = [2, 3, 4].map(|might| mighty(&mut table, might));
        table.raise("avenge", &[("source", avenged.into())]);
        remove(&mut table, &[gone, avenged]);
        while might(&mut table, gone).is_some() {
            table.token("Filler", None);
        }
        table.send(Command::Undo);
        let before = table.world.state_hash();
        table.world.send(Command::EndTurn).unwrap_err();
        assert_eq!(table.world.state_hash(), before);

        assert_eq!(table.world.send(table.event("dare", &[("source", darer.into())])), Ok(Status::Waiting));
        let (mut loaded, _) = World::load(table.world.rules(), &table.world.save()).unwrap();
        let prompt = loaded.prompts().next().unwrap().id;
        loaded.send(Command::Answer { prompt, value: true.into() }).unwrap();
        assert!(loaded.outputs().iter().filter_map(|output| loaded.narrate(output)).any(|line| line.trim() == "3"));
        assert_eq!(might(&mut Table { world: loaded }, gone), None);
    });
}

#[test]
fn a_prepared_event_lasts_as_long_as_its_tokens() {
    on_each_engine(|mut table| {
        let [gone, stays] = [1, 2].map(|might| mighty(&mut table, might));
        table.start(table.buff("thorns", stays, &[]));
        let poke = table.world.rules().event("poke").unwrap();
        let events = [gone, stays].map(|token| table.world.event(poke, &[("source".into(), token.into())]).unwrap());
        let grudges = vec![Value::Record(vec![("against".into(), gone.into())])];
        let deep = table.world.event(poke, &[("source".into(), stays.into()), ("grudges".into(), grudges.into())]);
        remove(&mut table, &[gone]);
        churn(&mut table);
        for event in [&events[0], &deep.unwrap()] {
            assert_eq!(table.world.reactions(event, Phase::On), Err(Refusal::Invalid("there is no token 0".into())));
        }
        assert_eq!(table.world.reactions(&events[1], Phase::On).unwrap()[0].reactor, Some(stays));
    });
}

#[test]
fn counts_of_uses_go_with_what_they_count_and_no_sooner() {
    on_each_engine(|mut table| {
        let [bearer, rival] = [9, 1].map(|might| mighty(&mut table, might));
        let fires = |table: &mut Table, source: TokenId| {
            table.raise("poke", &[("source", source.into())]);
            table.world.outputs().iter().any(|output| matches!(output.happening, Happening::Fired(_)))
        };
        for _ in 0..300 {
            let thorns = table.start(table.buff("thorns", bearer, &[]));
            assert!(fires(&mut table, rival));
            table.send(Command::EndEffect(thorns));
        }
        table.start(table.buff("thorns", bearer, &[]));
        assert!(fires(&mut table, rival));
        for _ in 0..300 {
            let passer = table.token("Passer", None);
            assert!(fires(&mut table, passer));
            remove(&mut table, &[passer]);
        }
        assert!(saved(&table, "uses") + saved(&table, "tokens") < 100);
        assert!(!fires(&mut table, rival));
    });
}
