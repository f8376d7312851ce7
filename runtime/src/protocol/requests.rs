//! The methods that manage packs and worlds, which are the GM's alone.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;
use turnwright_pack::{Grid, Pack};

use super::backlog::Backlog;
use super::describe::Description;
use super::peer::Remote;
use super::replies::{Diagnostic, Error, ErrorKind};
use super::{Hosted, Seed, Session, methods};
use crate::api::World;
use crate::api::json::to_json;
use crate::api::save::Report;
use crate::data::Fields;
use crate::engine::Rules;
use crate::store::DiceSource;

methods! {
    Request(session: &mut Session, world: Option<u32>) -> Error, |result| to_json(&result);

    /// Loads a compiled pack, given in base64.
    "load_pack" LoadPack { base64: String } -> NewPack = {
        let bytes = BASE64_STANDARD.decode(base64).map_err(|error| Error::new(ErrorKind::Malformed, error))?;
        NewPack { pack: session.add_pack(Pack::from_bytes(&bytes)?)?, diagnostics: Vec::new() }
    };
    /// Compiles a pack from the text of each of its files, by path, in a shell that has the compiler.
    "compile" Compile { #[serde(with = "Fields")] files: Vec<(String, String)> } -> NewPack = session.compile(&files)?;
    /// What a pack declares.
    "describe" Describe { pack: Option<u32> } -> Description = Description::of(session.packs.get(pack)?);
    /// Forgets a pack. The worlds that use it play on.
    "drop_pack" DropPack { pack: Option<u32> } -> () = session.packs.remove(pack)?;

    /// Makes an empty world, on the pack's grid unless one is given.
    /// `provides` names the host functions that the other side will answer.
    "new_world" NewWorld {
        pack: Option<u32>,
        seed: Seed,
        grid: Option<Grid>,
        #[serde(default)] dice: DiceSource,
        #[serde(default)] provides: Vec<String>,
    } -> NewWorld = {
        let world = World::with_grid(session.packs.get(pack)?, seed.number()?, grid);
        let world = world.map_err(|fault| Error::new(ErrorKind::BadPack, fault))?.with_dice(dice);
        NewWorld { world: Some(session.add_world(world, None, provides)?), report: Report::default() }
    };
    /// Makes a world from a save, under the same rules or changed ones. A dry run only reports.
    "load" Load {
        pack: Option<u32>,
        save: String,
        #[serde(default)] provides: Vec<String>,
        #[serde(default)] dry_run: bool,
    } -> NewWorld = {
        let rules = session.packs.get(pack)?.clone();
        let (world, report) = World::load(&rules, &save)?;
        let world = (!dry_run).then(|| session.add_world(world, report.waiting.then_some(rules), provides));
        NewWorld { world: world.transpose()?, report }
    };
    /// Makes a world by playing a command log again, and checks that it ends in the same state.
    "replay" Replay { pack: Option<u32>, log: String, #[serde(default)] provides: Vec<String> } -> NewWorld = {
        let world = World::replay(session.packs.get(pack)?, &log)?;
        NewWorld { world: Some(session.add_world(world, None, provides)?), report: Report::default() }
    };
    /// Forgets a world.
    "drop_world" DropWorld {} -> () = session.worlds.remove(world)?;

    /// The whole game, open prompts included, as a string of JSON.
    "save" Save {} -> String = session.worlds.get(world)?.world.save();
    /// Moves a world to another pack: now, or if a command is waiting, once that is done.
    "reload" Reload { pack: Option<u32>, #[serde(default)] dry_run: bool } -> Report = {
        let (rules, table) = (session.packs.get(pack)?, session.worlds.get(world)?);
        if dry_run { table.world.dry_run_reload(rules)? } else { table.reload(rules)? }
    };
    /// Sixteen hex digits, the same for equal states of one pack everywhere.
    "state_hash" StateHash {} -> String = format!("{:016x}", session.worlds.get(world)?.world.state_hash());
    /// Starts a command log from here.
    "start_log" StartLog {} -> () = session.worlds.get(world)?.world.start_log();
    /// The command log as a string of JSON, or null if none was started.
    "log" Log {} -> Option<String> = session.worlds.get(world)?.world.log();
    /// Sets how many commands can be undone.
    "set_history" SetHistory { commands: u32 } -> () = session.worlds.get(world)?.world.set_history(commands as usize);
    /// Sets whether commands also output why each activation did not fire.
    "set_tracing" SetTracing { on: bool } -> () = {
        let world = &mut session.worlds.get(world)?.world;
        world.set_tracing(on).map_err(|refusal| Error::refused(world, refusal))?
    };
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct NewPack {
    pack: u32,
    diagnostics: Vec<Diagnostic>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct NewWorld {
    /// Null after a dry run.
    world: Option<u32>,
    report: Report,
}

impl Session {
    fn compile(&mut self, files: &[(String, String)]) -> Result<NewPack, Error> {
        let unsupported = || Error::new(ErrorKind::Unsupported, "this shell has no compiler; use `turnwright build`");
        let (pack, diagnostics) = self.compiler.as_mut().ok_or_else(unsupported)?(files);
        let Some(pack) = pack else {
            let line = |it: &Diagnostic| format!("{}:{}:{}: {} {}", it.file, it.line, it.column, it.code, it.message);
            let lines = Vec::from_iter(diagnostics.iter().filter(|it| it.is_error).map(line));
            return Err(Error::new(ErrorKind::Compile, lines.join("\n")).with_detail(to_json(&diagnostics)));
        };
        Ok(NewPack { pack: self.add_pack(pack)?, diagnostics })
    }

    fn add_world(&mut self, mut world: World, next_rules: Option<Rules>, provides: Vec<String>) -> Result<u32, Error> {
        if self.peer.is_none() && !provides.is_empty() {
            return Err(Error::new(ErrorKind::Unsupported, "this shell has no way to call the host's functions"));
        }
        world.set_host(Remote { peer: self.peer.clone(), world: self.worlds.next, provides })?;
        Ok(self.worlds.add(Hosted { world, next_rules, former: None, backlog: Backlog::default() }))
    }
}

impl Hosted {
    fn reload(&mut self, rules: &Rules) -> Result<Report, Error> {
        let report = self.world.reload(rules)?;
        (self.next_rules, self.former) = (report.waiting.then(|| rules.clone()), None);
        Ok(report)
    }
}
