//! Cases of one move's price, and of a token's speed tiers, under the `lancer` pack.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use turnwright_runtime::{Cell, Command, Move, Rules, Splits, Status, Tile, Value, World};

use super::{Case, Failure, expect};
use crate::map::{add_token, column};

pub(super) fn read(json: &str) -> Result<Vec<Box<dyn Case>>, Failure> {
    #[derive(Deserialize)]
    struct File {
        #[serde(default)]
        cases: Vec<Path>,
        #[serde(default)]
        speed_cases: Vec<Speed>,
    }

    let File { cases, speed_cases } = serde_json::from_str(json)?;
    let paths = cases.into_iter().map(|case| Box::new(case) as Box<dyn Case>);
    Ok(paths.chain(speed_cases.into_iter().map(|case| Box::new(case) as _)).collect())
}

type Point = (i16, i16);

#[derive(Deserialize)]
struct Path {
    id: String,
    grid: String,
    #[serde(rename = "type")]
    movement: String,
    mover: Mover,
    cells: Vec<Terrain>,
    path: Vec<Point>,
    expect: BTreeMap<String, i32>,
}

#[derive(Deserialize)]
struct Mover {
    size: f64,
    footprint: BTreeSet<Point>,
    speed: i32,
    elevation: i32,
    statuses: Vec<String>,
    elevation_immunity: bool,
    steps_over: bool,
}

#[derive(Deserialize)]
struct Terrain {
    at: Point,
    height: i32,
    penalty: i32,
}

#[derive(Deserialize)]
struct Speed {
    id: String,
    speed: i32,
    can_overcharge: bool,
    statuses: Vec<String>,
    expect: BTreeMap<String, i32>,
}

fn cell((x, y): Point) -> Cell {
    Cell { x, y }
}

/// The statuses, under the pack's names for them.
fn conditions(statuses: &[String]) -> impl Iterator<Item = (&str, Value)> {
    let renamed = [("slow", "slowed"), ("shutdown", "shut_down"), ("downandout", "down_and_out")];
    statuses
        .iter()
        .map(move |status| (renamed.iter().find(|it| it.0 == status).map_or(&**status, |it| it.1), true.into()))
}

impl Case for Path {
    fn id(&self) -> &str {
        &self.id
    }

    fn rules(&self) -> String {
        format!("use lancer\ngrid {}\n", self.grid)
    }

    fn play(&self, rules: &Rules) -> Result<(), Failure> {
        let (mut world, mover) = (World::new(rules, 0)?, &self.mover);
        let tile = |it: &Terrain| (cell(it.at), Tile { height: it.height, penalty: it.penalty, ..Tile::default() });
        world.send(Command::Paint(self.cells.iter().map(tile).collect()))?;

        let (&start, path) = self.path.split_first().ok_or("the path is empty")?;
        let span = BTreeSet::from_iter(mover.footprint.iter().map(|&(x, _)| x)).len() as i32;
        let stats = [
            ("at", cell(start).into()),
            ("span", span.into()),
            ("size", (mover.size as i32).into()),
            ("speed", mover.speed.into()),
            ("elevation_immunity", mover.elevation_immunity.into()),
            ("passes_obstructions", mover.steps_over.into()),
        ];
        let token = add_token(&mut world, None, stats.into_iter().chain(conditions(&mover.statuses)))?;
        let elevation = column(rules, "elevation")?;
        world.send(Command::Set { token, column: elevation, value: mover.elevation.into() })?;
        let offsets = world.footprint(token)?.into_iter().map(|cell| (cell.x - start.0, cell.y - start.1));
        expect("footprint", &mover.footprint, &offsets.collect())?;

        let wanted = Move {
            movement: Some(self.movement.as_str().into()),
            ..Move::new(token, path.iter().copied().map(cell).collect())
        };
        let quote = world.quote(&wanted, Splits::default())?;
        let part = |name: &str| {
            quote.legs.last().into_iter().flat_map(|leg| &leg.parts).find(|it| *it.0 == *name).map_or(0, |it| it.1)
        };
        for (name, expected) in &self.expect {
            let found = match name.as_str() {
                "total" => quote.cost,
                "elevation" => quote.elevation,
                "horizontal" => part("distance"),
                name => part(name),
            };
            expect(name, expected, &found)?;
        }
        let Status::Done(moved) = world.send(Command::Move(Box::new(wanted)))? else {
            return Err("the move waits".into());
        };
        expect("the cost paid", &Some(&quote.cost.into()), &moved.field("cost"))?;
        expect("the elevation reached", &quote.elevation.into(), &world.get(token, elevation)?)
    }
}

impl Case for Speed {
    fn id(&self) -> &str {
        &self.id
    }

    fn rules(&self) -> String {
        "use lancer\ngrid square\n".into()
    }

    fn play(&self, rules: &Rules) -> Result<(), Failure> {
        let mut world = World::new(rules, 0)?;
        let stats = [("speed", self.speed.into()), ("can_overcharge", self.can_overcharge.into())];
        let token = add_token(&mut world, None, stats.into_iter().chain(conditions(&self.statuses)))?;
        let tiers = world.quote(&Move::new(token, Vec::new()), Splits::default())?.tiers;
        expect("tiers", &self.expect, &tiers.into_iter().map(|tier| (tier.name.to_string(), tier.limit)).collect())
    }
}
