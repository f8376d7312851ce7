//! Actions as a host drives them: menus, permission, forcing, layers of packs and translations.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use turnwright_compiler::{Package, SourceFile, Sources};
use turnwright_runtime::*;
use turnwright_tests::table::{Table, player};
use turnwright_tests::{describe, engines, failures, pack};

const RULES: &str = r#"
side red
side blue
category tech
pool hp up to 6
pool quick up to 2, refills on turn_start
pool reaction up to 1, refills on round_start
condition prone "Prone" {
  action stand "Stand" is swift { do { cure(self, prone) } }
}
condition jammed { forbid tech because "Jammed." }

action group swift "Quick" { costs quick }

/// Knocks a neighbour down.
action trip(target: Token in self.within(1)) "Trip" is swift {
  requires target is not prone else "{target} is already down."
  do { apply prone to target }
}
action jam(target: Token in self.within(3)) is swift {
  category tech
  once per round for each target
  do { apply jammed to target for 1 round }
}
action secret { visible when false }
action cheat { permit gm }
action wave(place: Cell) { permit anyone }
action ratio { requires 6 / (6 - hp) > 0 else "Never said." }
host action sheet(page: Int = 1)
override action sheet { do { if page > 0 { base() } } }
macro heal_all { do { for it in tokens() { it.hp = 6 } } }

item pistol "Pistol" {
  var shots = 2
  var broken = false
  works when not broken
  action (target: Token in self.within(3)) is swift {
    default
    costs shots else "Click."
    do { target.hp -= 2 }
  }
  action lend "Borrow" {
    by ally
    once per round
    do { offer pistol(this) }
  }
}
activation parry {
  before pistol by hostile against self
  costs reaction
  offer "Parry {source}?"
  do { cancel }
}

translation "fr" {
  "Trip" => "Croc-en-jambe"
  "{target} is already down." => "{target} est déjà à terre."
  "Only the GM may do that." => "Seul le MJ peut faire cela."
}
"#;

fn act(actor: TokenId, action: &str, arguments: &[(&str, Value)]) -> Act {
    let arguments = arguments.iter().map(|(name, value)| ((*name).into(), value.clone())).collect();
    Act { actor: Some(actor), action: action.into(), arguments, ..Act::default() }
}

fn send(table: &mut Table, sender: &Sender, act: Act) -> Result<Status, Refusal> {
    table.world.send_as(sender, Command::Act(Box::new(act)))
}

#[track_caller]
fn denial(table: &mut Table, sender: &Sender, act: Act) -> (DenialKind, String) {
    let (before, foreseen) = (table.world.state_hash(), table.world.denial(sender, &act).unwrap());
    let Err(Refusal::Denied(denial)) = send(table, sender, act) else { panic!("it was not denied") };
    assert_eq!((foreseen.as_ref(), table.world.state_hash()), (Some(&*denial), before));
    (denial.kind, table.world.render_text(&denial.reason))
}

fn entry(table: &mut Table, sender: &Sender, actor: TokenId, name: &str) -> Option<ActionView> {
    table.world.actions(sender, Some(actor)).unwrap().into_iter().find(|view| *view.name == *name)
}

fn armed(table: &mut Table, name: &str, side: &str) -> TokenId {
    let token = table.token(name, Some(name));
    table.send(Command::Set { token, column: table.column("side"), value: Value::name(side) });
    table.send(Command::Give { token, item: table.world.rules().class("pistol").unwrap() });
    token
}

#[test]
fn a_menu_tries_each_option_with_the_defaults_that_follow_from_it() {
    let mut table = Table::new(
        r#"
action lift(weight: Int in [1, 2, 3] = 1, strain: Int = weight * 2) {
    requires strain < 5 else "Too heavy."
}
"#,
    );
    let ash = table.token("ash", None);
    let lift = entry(&mut table, &Sender::Gm, ash, "lift").unwrap();
    assert_eq!(lift.parameters[0].options, Some(vec![Value::Int(1), Value::Int(2)]));
}

#[test]
fn a_menu_shows_what_can_be_done_and_why_not() {
    let mut table = Table::new(RULES);
    let [ash, birch, cedar] = ["ash", "birch", "cedar"].map(|name| armed(&mut table, name, "red"));
    let me = player("ash");
    send(&mut table, &me, act(ash, "trip", &[("target", birch.into())])).unwrap();

    let trip = entry(&mut table, &me, ash, "trip").unwrap();
    assert_eq!((&*trip.label, &*trip.description, &*trip.groups[0]), ("Trip", "Knocks a neighbour down.", "Quick"));
    assert_eq!((trip.denial, &trip.parameters[0].options), (None, &Some(vec![cedar.into()])));
    let pistol = entry(&mut table, &me, ash, "pistol").unwrap();
    assert!(pistol.is_default && pistol.holder_label.as_deref() == Some("Pistol"));
    assert!(entry(&mut table, &me, ash, "wave").unwrap().parameters[0].is_required);
    assert!(entry(&mut table, &me, ash, "stand").is_none() && entry(&mut table, &me, birch, "stand").is_none());
    assert!(entry(&mut table, &player("birch"), birch, "stand").is_some());

    assert!(entry(&mut table, &me, ash, "secret").is_none());
    assert!(matches!(send(&mut table, &me, act(ash, "secret", &[])), Ok(Status::Done(_))));

    let faulty = entry(&mut table, &me, ash, "ratio").unwrap().denial.unwrap();
    assert!(faulty.to_string().starts_with("division by zero at test.rules:"), "{faulty}");

    table.send(Command::Set { token: cedar, column: table.column("concealed"), value: true.into() });
    assert_eq!(entry(&mut table, &me, ash, "pistol").unwrap().parameters[0].options, Some(vec![birch.into()]));
    let lenders = table.world.actions(&me, Some(ash)).unwrap().into_iter().filter(|it| &*it.name == "lend");
    assert_eq!(lenders.map(|it| it.bearer).collect::<Vec<_>>(), [Some(birch)]);
}

#[test]
fn each_kind_of_denial_is_told_apart() {
    use DenialKind::*;
    let mut table = Table::new(RULES);
    let [ash, birch] = ["ash", "birch"].map(|name| armed(&mut table, name, "red"));
    let (me, at) = (player("ash"), |token: TokenId| [("target", token.into())]);
    send(&mut table, &Sender::Gm, act(birch, "jam", &at(ash))).unwrap();
    let broken = table.world.items(ash).next().unwrap().0;
    table.send(Command::SetField { instance: broken, name: "broken".into(), value: true.into() });
    for (act, kind, reason) in [
        (act(ash, "fly", &[]), Unknown, "There is no action called fly."),
        (act(ash, "stand", &[]), Unknown, "ash does not have Stand."),
        (act(ash, "swift", &[]), Unknown, "ash does not have Quick."),
        (act(birch, "trip", &at(ash)), NotPermitted, "You do not play birch."),
        (act(ash, "cheat", &[]), NotPermitted, "Only the GM may do that."),
        (act(ash, "trip", &[("free", true.into())]), NotPermitted, "Only the GM may do that."),
        (Act { force: true, ..act(ash, "trip", &[]) }, NotPermitted, "Only the GM may do that."),
        (Act { action: "heal_all".into(), ..Act::default() }, NotPermitted, "Only the GM may do that."),
        (act(ash, "jam", &at(birch)), Forbidden, "Jammed."),
        (act(ash, "trip", &at(ash)), Refused, "ash cannot be the target."),
        (act(ash, "pistol", &at(birch)), Refused, "Pistol is not working."),
    ] {
        assert_eq!(denial(&mut table, &me, act), (kind, reason.into()));
    }
    assert!(matches!(send(&mut table, &me, act(ash, "trip", &[("foe", birch.into())])), Err(Refusal::Invalid(_))));
    assert!(matches!(send(&mut table, &me, act(ash, "wave", &[])), Err(Refusal::Denied(it)) if it.kind == Refused));
    assert!(send(&mut table, &me, act(birch, "wave", &[("place", Cell::default().into())])).is_ok());
}

#[test]
fn a_token_can_be_handed_to_another_player() {
    let mut table = Table::new(RULES);
    let ash = table.token("ash", None);
    let hand = Command::SetOwner { token: ash, owner: Some("ann".into()) };
    assert!(matches!(table.world.send_as(&player("ann"), hand.clone()), Err(Refusal::NotPermitted(_))));
    table.send(hand);
    assert_eq!(table.world.denial(&player("ann"), &act(ash, "secret", &[])), Ok(None));
    table.send(Command::Undo);
    assert_eq!(denial(&mut table, &player("ann"), act(ash, "secret", &[])).0, DenialKind::NotPermitted);
}

#[test]
fn the_gm_can_force_a_gate_and_the_log_says_so() {
    let mut table = Table::new(RULES);
    let [ash, birch] = ["ash", "birch"].map(|name| armed(&mut table, name, "red"));
    let shot = || act(ash, "pistol", &[("target", birch.into())]);
    (0..2).for_each(|_| drop(send(&mut table, &Sender::Gm, shot()).unwrap()));
    assert_eq!(denial(&mut table, &Sender::Gm, shot()).1, "Click.");
    send(&mut table, &Sender::Gm, Act { force: true, ..shot() }).unwrap();
    assert_eq!(table.world.narrate(&table.world.outputs()[0]).unwrap(), "The GM forces Pistol, past: Click.");
    let pistol = table.world.items(ash).next().unwrap().0;
    assert_eq!((table.number(birch, "hp"), table.world.field(pistol, "shots").unwrap()), (0, 0.into()));
}

#[test]
fn an_offered_action_needs_its_player_to_accept() {
    let mut table = Table::new(RULES);
    let [ash, birch] = ["ash", "birch"].map(|name| armed(&mut table, name, "red"));
    assert_eq!(send(&mut table, &player("ash"), act(ash, "lend", &[])), Ok(Status::Waiting));
    let prompt = table.world.prompts().next().unwrap().clone();
    assert_eq!((prompt.question.to, table.world.render_text(&prompt.question.text)), (Some(birch), "Pistol?".into()));
    let yes = Command::Answer { prompt: prompt.id, value: true.into() };
    assert!(matches!(table.world.send_as(&player("ash"), yes.clone()), Err(Refusal::NotPermitted(_))));
    table.world.send_as(&player("birch"), yes).unwrap();
    assert_eq!((table.number(ash, "hp"), table.number(birch, "quick")), (4, 1));
}

#[test]
fn a_host_action_reaches_the_host_unless_an_override_keeps_it() {
    let mut table = Table::new(RULES);
    let ash = table.token("ash", None);
    for (page, expected) in [(2, Some(Value::Int(2))), (0, None)] {
        send(&mut table, &Sender::Gm, act(ash, "sheet", &[("page", page.into())])).unwrap();
        let delegated = table.world.outputs().iter().find_map(|output| match &output.happening {
            Happening::Delegated { fields, .. } => fields.field("page").cloned(),
            _ => None,
        });
        assert_eq!(delegated, expected);
    }
}

#[test]
fn reasons_and_labels_are_translated() {
    let mut table = Table::new(RULES);
    let [ash, birch] = ["ash", "birch"].map(|name| table.token(name, Some(name)));
    let trip = act(ash, "trip", &[("target", birch.into())]);
    send(&mut table, &Sender::Gm, trip.clone()).unwrap();
    let rules = table.world.rules().clone();
    for (act, language, words) in [
        (&trip, "fr-CA", "birch est déjà à terre."),
        (&trip, "de", "birch is already down."),
        (&act(ash, "cheat", &[]), "fr", "Seul le MJ peut faire cela."),
    ] {
        let reason = table.world.denial(&player("ash"), act).unwrap().unwrap().reason;
        assert_eq!(table.world.render_text(&rules.translate(language, &reason)), words);
    }
    assert_eq!(&*rules.translate_label("fr", &"Trip".into()), "Croc-en-jambe");
}

fn layered(root: &str, second_uses: &str) -> turnwright_compiler::Compilation {
    let package = |name: &str, text: &str| Package {
        name: name.into(),
        files: vec![SourceFile { path: format!("{name}.rules").into(), text: text.into() }],
    };
    let house = |digit, uses| format!("use {uses}\noverride action sign {{ do {{ base()\n mark({digit}) }} }}");
    let game =
        "scene var trail = 0\nfn mark(digit: Int) { trail = trail * 10 + digit }\naction sign { do { mark(1) } }";
    let dependencies =
        vec![package("game", game), package("north", &house(2, "game")), package("south", &house(3, second_uses))];
    turnwright_compiler::compile(&Sources { root: package("world", root), dependencies, ..Sources::default() })
}

#[test]
fn overrides_lie_in_the_order_of_their_packs() {
    let test = |trail| format!("test \"Order\" {{ sign(token())\n expect trail == {trail} }}");
    let stacked = layered(&format!("use south\nuse north\n{}", test(123)), "north");
    assert_eq!(failures(stacked.pack.expect("south builds on north")), [""; 0]);

    let clash = layered("use north\nuse south", "game");
    assert_eq!(describe(&clash), "south.rules:2: E0207 `north` and `south` both override `sign`\n");

    let settled = format!("use north\nuse south\noverride action sign {{ do {{ mark(4) }} }}\n{}", test(4));
    assert_eq!(failures(layered(&settled, "game").pack.expect("the world's own pack settles it")), [""; 0]);
}

/// Answers every prompt with the next of `choices`, and checks that none is put twice.
fn finish(table: &mut Table, choices: &mut impl Iterator<Item = usize>) -> Result<(), TestCaseError> {
    let mut offers = Vec::new();
    while let Some(Prompt { id, question, .. }) = { table.world.prompts().next().cloned() } {
        let choice = choices.next().unwrap_or_default();
        let value = match question.kind {
            QuestionKind::Choose { options, .. } => Value::Int((choice % options.len()) as i32),
            QuestionKind::Offer(offer) => {
                prop_assert!(!offers.contains(&offer), "{offer:?} was offered twice");
                offers.push(offer);
                Value::Bool(choice.is_multiple_of(2))
            }
            other => panic!("these rules never ask {other:?}"),
        };
        let status = table.world.send(Command::Answer { prompt: id, value });
        prop_assert!(status.is_ok(), "an available action was refused once chosen for: {status:?}");
    }
    Ok(())
}

#[test]
fn what_is_available_runs_and_nothing_else_does() {
    let config = Config { cases: 24, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() };
    let engines = engines(pack(RULES));
    proptest!(config, |(engine in 0..2usize, choices in prop::collection::vec(0..1000usize, 200))| {
        let (mut table, mut choices) = (Table::on(&engines[engine].1), choices.into_iter());
        let tokens = [("ash", "red"), ("birch", "red"), ("cedar", "blue")].map(|(name, side)| armed(&mut table, name, side));
        table.fight(&tokens);
        table.send(Command::OpenTable(true));
        while let (Some(who), Some(from), Some(what)) = (choices.next(), choices.next(), choices.next()) {
            let (actor, sender) = (tokens[who % 3], [Sender::Gm, player("ash")][from % 2].clone());
            let mut menu = table.world.actions(&sender, Some(actor)).unwrap();
            menu.retain(|view| !["wave", "ratio"].contains(&&*view.name));
            let view = &menu[what % menu.len()];
            let mut request = Act { holder: view.holder, ..act(actor, &view.name, &[]) };
            let mut foreseen = view.denial.clone();
            if let Some(options) = view.parameters.first().and_then(|it| it.options.as_ref()).filter(|_| from % 3 == 0) {
                request.arguments.push(("target".into(), tokens[from / 3 % 3].into()));
                foreseen = table.world.denial(&sender, &request).unwrap();
                let may = foreseen.as_ref().is_none_or(|it| it.kind != DenialKind::NotPermitted);
                prop_assert!(!may || options.contains(&request.arguments[0].1) == foreseen.is_none());
            }
            let refusal = send(&mut table, &sender, request).err();
            prop_assert_eq!(refusal, foreseen.map(|denial| Refusal::Denied(denial.into())));
            finish(&mut table, &mut choices)?;
            for token in tokens {
                let pistol = table.world.items(token).next().unwrap().0;
                prop_assert!(matches!(table.world.field(pistol, "shots"), Ok(Value::Int(0..))));
                prop_assert!(["hp", "quick", "reaction"].iter().all(|pool| table.number(token, pool) >= 0));
            }
            table.end_turns(usize::from(what % 4 == 0));
        }
    });
}
