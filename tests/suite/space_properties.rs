//! On random maps: the price previewed is the price paid, no path is cheaper than the one found, and
//! the occupants of every area are those that a fresh look finds.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use proptest::prelude::*;
use turnwright_runtime::*;
use turnwright_tests::map::add_token;
use turnwright_tests::table::Table;
use turnwright_tests::{engines, pack, seeded};

const RULES: &str = r#"
use lancer
side crew
side foes
category trick
stat glow = 0
stat radius = 1
movement plod is walk { passes true }
// As these read the place of a step, a search can reuse no price.
movement careful_walk is walk { allows origin != destination }
movement careful_fly is fly { allows origin != destination }
movement careful_jump is jump { allows origin != destination }

buff lamp {
  category trick
  area burst(bearer, radius)
  inside ally {
    stacks freely
    add 1 to glow
  }
  terrain difficult(2) when is_hostile(bearer, mover)
}
buff pond(x: Int, y: Int) {
  area blast((x, y), 1).tall(2)
  inside anyone {
    stacks freely
    add 100 to glow
  }
  terrain difficult(1)
}
buff fence(x: Int, y: Int) {
  area wall((x, y), (x + 2, y + 1))
  terrain Terrain(keeps_out: true)
}
// It costs nothing, but a search takes no short cut near terrain.
buff haze {
  area burst(bearer, 60)
  terrain Terrain()
}
buff cage {
  area blast((0, 0), 1)
  terrain Terrain(keeps_in: true)
}
buff muffle { suppress trick }

/// What `glow` should be, from distances alone.
fn fresh_glow(token: Token) -> Int {
  let lamps = tokens().where(it => is_ally(it, token) and distance(it, token) <= it.radius and not (it has muffle))
  let ponds = tokens().sum(it => it.all(pond).count(zone => wades(token, (zone.x, zone.y))))
  lamps.sum(it => it.all(lamp).count) + 100 * ponds
}

/// Whether the cells of a line are those that it covers, in order.
fn is_listed_whole(token: Token, towards: Cell, length: Int) -> Bool {
  [line(token, towards, length), wall(token.at, towards)]
    .all(shape => cells_in(shape) == cells_in(blast(token.at, 20)).where(it => shape.covers(it)))
}

fn wades(token: Token, centre: Cell) -> Bool {
  let depth = token.elevation - height_at(centre)
  0 <= depth and depth < 2 and token.cells.any(cell => cells_between(cell, centre) <= 1)
}
"#;

/// On each grid, on each engine.
static GAMES: LazyLock<Vec<Rules>> = LazyLock::new(|| {
    let games = ["square", "hex"].map(|grid| engines(pack(&format!("{RULES}\ngrid {grid}\n"))));
    games.into_iter().flatten().map(|(_, rules)| rules).collect()
});

const SIZE: i16 = 6;
const TOKENS: u32 = 3;

fn cell() -> impl Strategy<Value = Cell> + Clone {
    (0..SIZE, 0..SIZE).prop_map(|(x, y)| Cell { x, y })
}

fn tile() -> impl Strategy<Value = Tile> {
    (0..4, 0..3, 0..5, 0..6).prop_map(|(height, penalty, wall, roof)| Tile {
        height,
        penalty,
        wall: wall == 0,
        opaque: false,
        overhangs: Vec::from_iter((roof == 0).then_some(Overhang { bottom: height + 2, top: height + 3 })),
    })
}

#[derive(Clone, Debug)]
enum Deed {
    Move { path: Vec<Cell>, movement: &'static str, silent: bool, offset: i32 },
    Place(Cell),
    Set(&'static str, i32),
    ChangeSide(bool),
    Start(&'static str, Cell),
    EndOldest,
    Paint(Cell, Tile),
    Revert,
    Remove,
    Undo,
    SaveAndLoad,
}

fn movement() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["walk", "plod", "fly", "jump", "teleport", "forced"][..])
}

fn start() -> impl Strategy<Value = Deed> {
    (prop::sample::select(&["lamp", "lamp", "pond", "fence", "muffle"][..]), cell())
        .prop_map(|(buff, at)| Deed::Start(buff, at))
}

fn deed() -> impl Strategy<Value = Deed> {
    let moves = (prop::collection::vec(cell(), 0..3), movement(), prop::bool::weighted(0.2), -1..2);
    prop_oneof![
        6 => moves.prop_map(|(path, movement, silent, offset)| Deed::Move { path, movement, silent, offset }),
        4 => start(),
        3 => (prop::sample::select(&["span", "radius", "elevation"][..]), 0..4).prop_map(|(name, to)| Deed::Set(name, to)),
        1 => cell().prop_map(Deed::Place),
        1 => any::<bool>().prop_map(Deed::ChangeSide),
        1 => (cell(), tile()).prop_map(|(at, tile)| Deed::Paint(at, tile)),
        4 => prop::sample::select(vec![Deed::EndOldest, Deed::Revert, Deed::Remove, Deed::Undo, Deed::SaveAndLoad]),
    ]
}

#[derive(Clone, Debug)]
struct Scene {
    game: usize,
    tiles: Vec<(Cell, Tile)>,
    /// Each token's cell, size and side.
    tokens: Vec<(Cell, i32, bool)>,
    areas: Vec<(u32, Deed)>,
}

fn scene() -> impl Strategy<Value = Scene> {
    let tokens =
        prop::collection::vec((cell(), prop::sample::select(&[0, 1, 1, 2][..]), any::<bool>()), TOKENS as usize);
    (
        0..4_usize,
        prop::collection::vec((cell(), tile()), 0..20),
        tokens,
        prop::collection::vec((0..TOKENS, start()), 0..3),
    )
        .prop_map(|(game, tiles, tokens, areas)| Scene { game, tiles, tokens, areas })
}

fn side(is_crew: bool) -> Value {
    Value::name(if is_crew { "crew" } else { "foes" })
}

impl Scene {
    fn table(&self) -> Table {
        let mut table = Table::on(&GAMES[self.game]);
        let bounds = Some((Cell::default(), Cell { x: SIZE, y: SIZE }));
        table.send(Command::SetMap(MapSettings { bounds, ..MapSettings::default() }));
        table.send(Command::Paint(self.tiles.clone()));
        for &(at, size, is_crew) in &self.tokens {
            let values = [
                ("at", at.into()),
                ("size", size.into()),
                ("span", size.into()),
                ("side", side(is_crew)),
                ("speed", 12.into()),
            ];
            add_token(&mut table.world, None, values).unwrap();
        }
        self.areas.iter().for_each(|(token, deed)| act(&mut table, TokenId(*token), deed));
        table
    }
}

fn going(token: TokenId, movement: &str, path: Vec<Cell>) -> Move {
    Move { movement: Some(movement.into()), ..Move::new(token, path) }
}

fn act(table: &mut Table, token: TokenId, deed: &Deed) {
    let set = |name, value| Command::Set { token, column: table.column(name), value };
    let command = match deed.clone() {
        Deed::Move { path, movement, silent, offset } => {
            Command::Move(Box::new(Move { silent, offset, ..going(token, movement, path) }))
        }
        Deed::Place(at) => Command::Place { token, at },
        Deed::Set(name, to) => set(name, to.into()),
        Deed::ChangeSide(is_crew) => set("side", side(is_crew)),
        Deed::Start(name, at) => {
            let place = [("x", at.x.into()), ("y", at.y.into())];
            Command::StartEffect(Box::new(table.buff(
                name,
                token,
                if ["pond", "fence"].contains(&name) { &place } else { &[] },
            )))
        }
        Deed::EndOldest => Command::EndEffect(table.effects().first().map_or(InstanceId(0), |effect| effect.id)),
        Deed::Paint(at, tile) => Command::Paint(vec![(at, tile)]),
        Deed::Revert => Command::RevertMove(token),
        Deed::Remove => Command::RemoveToken(token),
        Deed::Undo => Command::Undo,
        Deed::SaveAndLoad => {
            let loaded = World::load(table.world.rules(), &table.world.save()).unwrap().0;
            assert_eq!((loaded.state_hash(), loaded.tiles()), (table.world.state_hash(), table.world.tiles()));
            return table.world = loaded;
        }
    };
    let result = table.world.send(command);
    assert!(!matches!(result, Err(Refusal::Fault(_))), "{result:?}");
}

/// The cheapest cost of each cell, by pricing every path that could still be a part of a cheapest one.
fn cheapest_by_pricing(world: &mut World, movement: &str, is_hex: bool) -> BTreeMap<Cell, i32> {
    let (token, at) = (TokenId(0), world.rules().column("at").unwrap());
    let Ok(Value::Cell(start)) = world.get(token, at) else { panic!("it is nowhere") };
    let (mut cheapest, mut states) = (BTreeMap::new(), BTreeMap::new());
    let mut pending = std::collections::VecDeque::from([Vec::new()]);
    while let Some(path) = pending.pop_front() {
        let from = path.last().copied().unwrap_or(start);
        for (dx, dy) in
            (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| (dx, dy))).filter(|&(dx, dy)| dx != dy || dx != 0 && !is_hex)
        {
            let to = Cell { x: from.x + dx, y: from.y + dy };
            let longer = [&path[..], &[to]].concat();
            let quote = world.quote(&going(token, movement, longer.clone()), Splits::default()).unwrap();
            if quote.stop.is_none() && to != start {
                cheapest.entry(to).and_modify(|cost: &mut i32| *cost = quote.cost.min(*cost)).or_insert(quote.cost);
            }
            // With a step back added, it is priced as the start of a longer path.
            let onward =
                world.quote(&going(token, movement, [&longer[..], &[from]].concat()), Splits::default()).unwrap();
            if let Some(leg) = onward.legs.get(path.len()) {
                let highest =
                    onward.legs[..=path.len()].iter().map(|leg| leg.elevation).max().filter(|_| movement == "fly");
                let best = states.entry((to, leg.elevation, highest)).or_insert(i32::MAX);
                if leg.total < *best {
                    *best = leg.total;
                    pending.push_back(longer);
                }
            }
        }
    }
    cheapest
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn the_price_previewed_is_the_price_paid(
        scene in scene(),
        moves in prop::collection::vec((prop::collection::vec(cell(), 0..4), movement(), any::<bool>(), -1..3), 1..4),
    ) {
        let (mut table, token) = (scene.table(), TokenId(0));
        table.fight(&[token]);
        for (path, movement, free, offset) in moves {
            let wanted = Move { free, offset, ..going(token, movement, path) };
            let quote = table.world.quote(&wanted, Splits::default()).unwrap();
            let before = table.number(token, "travelled");
            let moved = table.send(Command::Move(Box::new(wanted)));
            prop_assert_eq!(moved.field("cost"), Some(&quote.cost.into()));
            prop_assert_eq!(moved.field("stopped"), Some(&quote.stop.is_some().into()));
            prop_assert_eq!(table.world.get(token, table.column("at")).unwrap(), quote.end.into());
            prop_assert_eq!(table.number(token, "elevation"), quote.elevation);
            prop_assert_eq!(table.number(token, "travelled") - before, if free || movement == "forced" { 0 } else { quote.cost });
        }
    }

    #[test]
    fn membership_equals_a_fresh_computation(scene in scene(), deeds in prop::collection::vec((0..TOKENS, deed()), 1..30)) {
        let mut table = scene.table();
        table.fight(&[TokenId(0), TokenId(1), TokenId(2)]);
        table.world.set_history(5);
        let fresh = table.world.rules().function("fresh_glow").unwrap();
        for (token, deed) in deeds {
            act(&mut table, TokenId(token), &deed);
            for token in Vec::from_iter(table.world.tokens()) {
                prop_assert_eq!(table.world.call(fresh, &[token.into()]).unwrap(), table.number(token, "glow").into(), "after {:?}", deed);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn reusing_prices_changes_no_reach_and_no_route(
        scene in scene(),
        tiles in prop::collection::vec((-12..12_i16, -12..12_i16, tile(), 0..3), 0..400),
        has_overhangs: bool,
        movement in prop::sample::select(&["walk", "fly", "fly", "jump"][..]),
    ) {
        let mut table = scene.table();
        let bounds = Some((Cell { x: -12, y: -12 }, Cell { x: 12, y: 12 }));
        table.send(Command::SetMap(MapSettings { bounds, ..MapSettings::default() }));
        let varied = tiles.into_iter().map(|(x, y, tile, storey)| {
            let tile = if has_overhangs { tile } else { Tile { height: tile.height + 4 * storey, overhangs: Vec::new(), ..tile } };
            (Cell { x, y }, tile)
        });
        table.send(Command::Paint(varied.collect()));
        let [quick, careful] = [movement, &format!("careful_{movement}")].map(|movement| {
            let wanted = going(TokenId(0), movement, Vec::new());
            (table.world.reach(&wanted, Some(25)).unwrap(), table.world.route(&wanted, Cell { x: -11, y: -8 }).unwrap())
        });
        prop_assert_eq!(quick, careful);
    }

    #[test]
    fn a_crowd_on_open_ground_is_searched_as_it_is_among_terrain(
        game in 0..4_usize,
        tokens in prop::collection::vec((-10..10_i16, -10..10_i16, 1..4, any::<bool>()), 2..30),
        movement in prop::sample::select(&["walk", "forced", "teleport"][..]),
    ) {
        let tokens = tokens.into_iter().map(|(x, y, size, is_crew)| (Cell { x, y }, size, is_crew)).collect();
        let mut table = Scene { game, tiles: Vec::new(), tokens, areas: Vec::new() }.table();
        table.send(Command::SetMap(MapSettings::default()));
        let wanted = going(TokenId(0), movement, Vec::new());
        let search = |world: &mut World| {
            (world.reach(&wanted, Some(12)).unwrap(), world.route(&wanted, Cell { x: 9, y: -9 }).unwrap())
        };
        let quick = search(&mut table.world);
        act(&mut table, TokenId(1), &Deed::Start("haze", Cell::default()));
        prop_assert_eq!(table.effects().len(), 1);
        prop_assert_eq!(quick, search(&mut table.world));
    }

    #[test]
    fn a_line_lists_the_cells_that_it_covers(scene in scene(), towards in cell(), length in 0..8_i32) {
        let mut world = scene.table().world;
        let function = world.rules().function("is_listed_whole").unwrap();
        prop_assert_eq!(world.call(function, &[TokenId(0).into(), towards.into(), length.into()]), Ok(true.into()));
    }

    #[test]
    fn no_path_is_cheaper_than_the_one_found(
        scene in scene(),
        movement in prop::sample::select(&["walk", "fly", "fly", "jump", "forced"][..]),
        goals in prop::collection::vec(cell(), 6),
    ) {
        let (mut world, token) = (scene.table().world, TokenId(0));
        let cheapest = cheapest_by_pricing(&mut world, movement, scene.game >= 2);
        let wanted = going(token, movement, Vec::new());
        let reached = world.reach(&wanted, Some(1_000)).unwrap();
        prop_assert_eq!(reached.len(), cheapest.len());
        prop_assert_eq!(&BTreeMap::from_iter(reached.iter().map(|it| (it.cell, it.cost))), &cheapest);
        for goal in goals.into_iter().filter(|&goal| goal != scene.tokens[0].0) {
            let route = world.route(&wanted, goal).unwrap();
            prop_assert_eq!(route.as_ref().map(|route| route.cost), cheapest.get(&goal).copied());
            if let Some(Route { path, cost }) = route {
                let quote = world.quote(&going(token, movement, path), Splits::default()).unwrap();
                prop_assert_eq!((quote.cost, quote.end, quote.stop), (cost, goal, None));
            }
        }
    }
}

#[test]
fn a_leap_cannot_leave_a_cage_however_far_it_goes() {
    for game in 0..GAMES.len() {
        let areas = vec![(1, Deed::Start("cage", Cell::default()))];
        let tokens = vec![(Cell::default(), 1, true), (Cell { x: 5, y: 5 }, 1, false)];
        let mut table = Scene { game, tiles: Vec::new(), tokens, areas }.table();
        table.send(Command::SetMap(MapSettings::default()));
        let reached = table.world.reach(&going(TokenId(0), "teleport", Vec::new()), Some(40)).unwrap();
        assert_eq!(reached.iter().map(|it| it.cell.x.abs().max(it.cell.y.abs())).max(), Some(1));
    }
}
