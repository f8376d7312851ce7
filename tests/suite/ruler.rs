//! What a host does to draw a ruler and move tokens.

use turnwright_runtime::*;
use turnwright_tests::map::add_token;
use turnwright_tests::table::{Table, player};

const RULES: &str = r#"
use lancer
side crew
side foes
stat shelter = 0
pool scorch
buff embers {
  area blast((3, 0), 1)
  inside anyone { add 1 to shelter }
  activation {
    on area_enter by anyone using this
    do { source.scorch += 1 }
  }
}
item tripwire {
  activation {
    before step by other
    when event.to == (2, 0)
    offer "Trip {source}?"
    do { cancel }
  }
}
"#;

const MECH: TokenId = TokenId(0);

fn at(x: i16, y: i16) -> Cell {
    Cell { x, y }
}

/// One token at the origin, which Ann plays.
fn table() -> Table {
    static LOADED: std::sync::LazyLock<Rules> =
        std::sync::LazyLock::new(|| Rules::load(turnwright_tests::pack(RULES)).unwrap());
    let mut table = Table::on(&LOADED);
    table.token("Mech", Some("ann"));
    table
}

fn going(path: &[Cell]) -> Move {
    Move::new(MECH, path.to_vec())
}

fn command(wanted: Move) -> Command {
    Command::Move(Box::new(wanted))
}

fn position(table: &mut Table) -> Value {
    table.world.get(MECH, table.column("at")).unwrap()
}

fn with_ridge() -> Table {
    let mut table = table();
    let (ridge, mud) = (Tile { height: 2, ..Tile::default() }, Tile { penalty: 1, ..Tile::default() });
    table.send(Command::Paint(vec![(at(2, 0), ridge), (at(4, 0), mud)]));
    table
}

#[test]
fn a_quote_has_each_waypoints_running_cost_parts_rise_and_tier() {
    let quote = with_ridge().world.quote(&going(&[at(2, 0), at(4, 0)]), Splits::default()).unwrap();
    let labels: Vec<_> =
        quote.legs.iter().map(|it| (it.total, it.cost, it.rise, &it.difficult[..], it.tier.as_deref())).collect();
    assert_eq!(labels, [(5, 5, 2, &[][..], Some("boost")), (11, 6, -2, &[at(4, 0)], None)]);
    let parts: Vec<_> = quote.legs[1].parts.iter().map(|(name, cost)| (&**name, *cost)).collect();
    assert_eq!(parts, [("distance", 4), ("vertical", 4), ("surcharge", 2), ("terrain", 1)]);
    assert_eq!((&*quote.movement, quote.footing, quote.cost, quote.stop), ("walk", Footing::Ground, 11, None));
}

#[test]
fn a_quote_splits_at_climbs_and_at_tiers() {
    let ends = |wanted: Move, splits| {
        let legs = with_ridge().world.quote(&wanted, splits).unwrap().legs;
        Vec::from_iter(legs.iter().map(|leg| leg.cells[leg.cells.len() - 1].x))
    };
    let (climbs, tiers) = (Splits { climbs: true, tiers: false }, Splits { climbs: false, tiers: true });
    assert_eq!(ends(going(&[at(6, 0)]), climbs), [1, 2, 3, 6]);
    assert_eq!(ends(Move { movement: Some("fly".into()), ..going(&[at(6, 0)]) }, climbs), [1, 2, 6]);
    assert_eq!(ends(going(&[at(-9, 0)]), tiers), [-4, -8, -9]);
}

#[test]
fn the_ruler_counts_from_what_has_been_travelled_and_goes_on_past_the_cap() {
    let mut table = table();
    table.fight(&[MECH]);
    table.send(command(going(&[at(3, 0)])));
    let quote = table.world.quote(&going(&[at(6, 0)]), Splits::default()).unwrap();
    assert_eq!((quote.cost, quote.end, quote.stop, quote.legs[0].total), (1, at(4, 0), Some(Obstacle::Limit), 3));
    let reached = table.world.reach(&going(&[]), None).unwrap();
    let in_tier = |tier| reached.iter().filter(|it| it.tier == Some(tier)).count();
    assert_eq!((in_tier(0), in_tier(1), reached.len()), (8, 112, 120));
}

#[test]
fn elevation_can_be_offset_swapped_and_turned_off() {
    let mut table = with_ridge();
    let end = |table: &mut Table, wanted| table.world.quote(&wanted, Splits::default()).unwrap().elevation;
    assert_eq!(end(&mut table, Move { offset: 1, ..going(&[at(2, 0)]) }), 3);
    assert_eq!(end(&mut table, Move { offset: 1, footing: Some(Footing::Hold), ..going(&[at(2, 0)]) }), 2);
    assert_eq!(end(&mut table, Move { offset: 1, footing: Some(Footing::Hold), ..going(&[at(3, 0)]) }), 1);
    assert_eq!(end(&mut table, Move { footing: Some(Footing::Ignore), ..going(&[at(2, 0)]) }), 0);
    table.send(Command::Place { token: MECH, at: at(2, 0) });
    assert_eq!(table.number(MECH, "elevation"), 2);
    table.send(Command::SetMap(MapSettings { auto_elevation: false, ..MapSettings::default() }));
    assert_eq!(end(&mut table, going(&[at(3, 0)])), 2);
}

#[test]
fn routes_go_straight_or_round_tokens_but_reveal_none() {
    let mut table = table();
    let mut add = |at: Cell, side, concealed: bool| {
        add_token(
            &mut table.world,
            None,
            [("at", at.into()), ("side", Value::name(side)), ("concealed", concealed.into()), ("elevation", 0.into())],
        )
        .unwrap()
    };
    let (foe, _) = (add(at(1, 0), "foes", false), add(at(0, 1), "foes", true));
    table.send(Command::Set { token: MECH, column: table.column("side"), value: Value::name("crew") });
    let mut path = |goal| table.world.route(&going(&[]), goal).unwrap().map(|route| route.path);
    assert_eq!(path(at(-4, 2)), Some(vec![at(-1, 1), at(-2, 1), at(-3, 2), at(-4, 2)]));
    assert_eq!(path(at(2, 0)), Some(vec![at(1, -1), at(2, 0)]));
    assert_eq!(path(at(0, 2)), Some(vec![at(0, 1), at(0, 2)]));
    assert_eq!(path(at(1, 0)), None);

    let dragged = Some((at(3, 0), 5));
    assert_eq!(table.world.separations(MECH, dragged).unwrap(), [Separation { token: foe, distance: 5, height: -5 }]);
    table.send(Command::SetMap(MapSettings { counts_elevation: false, ..MapSettings::default() }));
    assert_eq!(table.world.separations(MECH, dragged).unwrap(), [Separation { token: foe, distance: 2, height: -5 }]);
}

#[test]
fn a_silent_move_and_a_revert_keep_areas_right_and_set_nothing_off() {
    let mut table = table();
    table.start(table.buff("embers", MECH, &[]));
    table.fight(&[MECH]);
    let read = |table: &mut Table| ["shelter", "scorch", "travelled"].map(|name| table.number(MECH, name));
    table.send(command(Move { silent: true, ..going(&[at(3, 0)]) }));
    assert_eq!(read(&mut table), [1, 0, 0]);
    table.send(command(going(&[at(5, 0)])));
    assert_eq!(read(&mut table), [0, 0, 2]);
    assert_eq!(table.send(Command::RevertMove(MECH)), vec![at(4, 0), at(3, 0)].into());
    assert_eq!(read(&mut table), [1, 0, 0]);
    let areas = table.world.areas().unwrap();
    assert_eq!((areas[0].cells.len(), &areas[0].occupants[..]), (9, &[MECH][..]));
}

#[test]
fn a_move_waits_in_mid_path_for_an_answer() {
    let mut table = table();
    let guard = add_token(&mut table.world, None, [("at", at(9, 9).into())]).unwrap();
    table.send(Command::Give { token: guard, item: table.world.rules().class("tripwire").unwrap() });
    assert_eq!(table.world.send(command(going(&[at(4, 0)]))), Ok(Status::Waiting));
    assert_eq!(position(&mut table), at(1, 0).into());
    let prompt = table.world.prompts().next().unwrap().id;
    table.send(Command::Answer { prompt, value: false.into() });
    assert_eq!(position(&mut table), at(4, 0).into());
}

#[test]
fn a_player_moves_only_their_own_token_in_its_turn_and_at_its_price() {
    let mut table = table();
    let other = table.token("Other", Some("bob"));
    let is_forbidden = |table: &mut Table, name, wanted| {
        matches!(table.world.send_as(&player(name), command(wanted)), Err(Refusal::NotPermitted(_)))
    };
    let step = || going(&[at(1, 0)]);
    assert!(is_forbidden(&mut table, "bob", step()));
    for wanted in [
        Move { free: true, ..step() },
        Move { silent: true, ..step() },
        Move { movement: Some("forced".into()), ..step() },
        Move { footing: Some(Footing::Ignore), ..step() },
    ] {
        assert!(is_forbidden(&mut table, "ann", wanted));
    }
    table.fight(&[other, MECH]);
    assert!(is_forbidden(&mut table, "ann", step()));
    table.end_turns(1);
    assert!(!is_forbidden(&mut table, "ann", step()));
    assert_eq!(position(&mut table), at(1, 0).into());
}

#[test]
fn bad_requests_are_refused_and_change_nothing() {
    let mut table = table();
    let paint = |cell, tile| Command::Paint(vec![(at(0, 0), Tile { height: 1, ..Tile::default() }), (cell, tile)]);
    let upside_down = Tile { overhangs: vec![Overhang { bottom: 3, top: 1 }], ..Tile::default() };
    let refusals = [
        (command(Move { movement: Some("swim".into()), ..going(&[]) }), "nothing called `swim`"),
        (command(Move { movement: Some("crawl".into()), ..going(&[at(1, 0)]) }), "Only a Prone character crawls."),
        (command(going(&[at(i16::MAX, 0)])), "cells from the origin"),
        (command(going(&[at(4000, 0), at(-4000, 0)].repeat(3))), "steps in one move"),
        (command(Move::new(TokenId(7), Vec::new())), "there is no token 7"),
        (Command::Place { token: MECH, at: at(0, i16::MIN) }, "cells from the origin"),
        (paint(at(i16::MIN, 0), Tile::default()), "cells from the origin"),
        (paint(at(1, 1), Tile { penalty: -1, ..Tile::default() }), "at (1, 1), a penalty must be"),
        (paint(at(1, 1), Tile { height: i32::MIN, ..Tile::default() }), "a height must be"),
        (paint(at(1, 1), upside_down), "top must be above its bottom"),
        (Command::SetMap(MapSettings { bounds: Some((at(5, 5), at(0, 0))), ..MapSettings::default() }), "hold no cell"),
    ];
    let before = table.world.state_hash();
    for (command, words) in refusals {
        let refusal = table.world.send(command).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
        assert_eq!(table.world.state_hash(), before);
    }
}

#[test]
fn searches_end_at_the_edge_of_the_world_and_at_a_walled_goal() {
    let mut table = table();
    let ring = (-1..=1).flat_map(|x| (-1..=1).map(move |y| at(9 + x, y))).filter(|&cell| cell != at(9, 0));
    table.send(Command::Paint(ring.map(|cell| (cell, Tile { wall: true, ..Tile::default() })).collect()));
    assert_eq!(table.world.route(&going(&[]), at(9, 0)), Ok(None));
    table.send(Command::Place { token: MECH, at: at(4000, -4000) });
    assert_eq!(table.world.reach(&going(&[]), Some(2)).unwrap().len(), 8);
}
