//! `turnwright simulate`: plays a scene out many times, and gives the odds.

use std::hash::Hasher;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use turnwright_runtime::pack::Pack;
use turnwright_runtime::{Refusal, World};

use crate::packs::{self, Engine, Staging};
use crate::simulation::fight::Arena;
use crate::simulation::tally::{Study, Tally};
use crate::simulation::{page, summary};
use crate::terminal::{plain, say, write};
use crate::{Verdict, files, report};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    staging: Staging,
    /// How many fights: one for each seed, counting up from --seed
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    fights: u32,
    /// Other rules to play on the same seeds, and compare
    #[arg(long, value_name = "PATH")]
    against: Option<PathBuf>,
    /// Another scene to play on the same seeds, and compare
    #[arg(long, value_name = "NAME")]
    against_scene: Option<String>,
    /// Play nothing, and join the JSON of runs on different seeds
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["path", "scene", "fights", "against", "against_scene", "seed"])]
    merge: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Also write the report as a page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// By default, one for each core
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Histograms
    Human,
    /// The counts, which --merge can join
    Json,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let study = if arguments.merge.is_empty() { simulate(&arguments)? } else { merge(&arguments.merge)? };
    let Some(study) = study else { return Ok(Verdict::Faulty) };
    let sections = summary::sections(&study);
    if let Some(path) = &arguments.html {
        files::replace(path, page::page(&sections).as_bytes())?;
    }
    match arguments.format {
        Format::Human => write(&summary::draw(&sections))?,
        Format::Json => write(&report::json(&study)?)?,
    }
    Ok(Verdict::Sound)
}

fn merge(paths: &[PathBuf]) -> Result<Option<Study>> {
    paths.iter().try_fold(None, |merged: Option<Study>, path| {
        let join = || {
            let study = serde_json::from_str(&turnwright_compiler::load::read(path)?)?;
            if let Some(merged) = merged { merged.merge(study) } else { Ok(study) }
        };
        join().map(Some).with_context(|| format!("cannot merge `{}`", path.display()))
    })
}

/// None once a mistake or a fault in the rules has been shown.
fn simulate(arguments: &Arguments) -> Result<Option<Study>> {
    let Arguments { staging: Staging { path, scene, play: options }, against, against_scene, .. } = arguments;
    let rival = (against.as_ref().unwrap_or(path), against_scene.as_ref().or(scene.as_ref()));
    let is_comparing = against.is_some() || against_scene.is_some();
    let (mut arenas, mut empty) = (Vec::new(), Study::default());
    for (path, scene) in [(path, scene.as_ref())].into_iter().chain(is_comparing.then_some(rival)) {
        let compiled = packs::one(path)?;
        let Some(pack) = compiled.sound()? else { return Ok(None) };
        let rules = options.engine.load(pack.clone())?;
        let scene = compiled.scene(&rules, scene.map(String::as_str), path)?;
        let label = &pack.scripts[scene].label;
        let name = if against.is_some() { format!("{label} ({})", compiled.name()) } else { label.to_string() };
        empty.variants.push(Tally { name, rules: fingerprint(pack), ..Tally::default() });
        arenas.push((path, Arena::new(rules, scene)?));
    }
    let first = options.seed;
    let seeds = first..first.checked_add(arguments.fights.into()).context("the seeds would go past the largest")?;
    let progress = ProgressBar::new(arguments.fights.into());
    progress.set_style(ProgressStyle::with_template("{wide_bar} {pos} of {len} fights, {eta} left")?);
    let threads = rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.unwrap_or(0).into());
    // Rules may nest as deeply on a worker as on the main thread.
    let threads = threads.stack_size(16 << 20).build()?;
    let copies = threads.broadcast(|_| arenas.iter().map(|(_, arena)| unshared(arena, options.engine)).collect());
    let copies: Vec<Vec<Arena>> = copies.into_iter().collect::<Result<_>>()?;
    let play = |seed: u64| {
        progress.inc(1);
        let fights = copies[rayon::current_thread_index().unwrap_or(0)].iter().enumerate().map(|(index, arena)| {
            let world = World::new(&arena.rules, seed).map_err(|fault| Refusal::Fault(fault.into()));
            let record = world.and_then(|world| arena.fight(world, &mut |_| {}));
            record.map(|record| (&arena.rules, record)).map_err(|refusal| (seed, index, refusal))
        });
        fights.collect::<Result<Vec<_>, _>>()
    };
    let note = |mut study: Study, seed| {
        study.note(&play(seed)?);
        Ok(study)
    };
    let outcome = threads.install(|| {
        let studies = seeds.clone().into_par_iter().try_fold(|| empty.clone(), note);
        let study = studies.try_reduce(|| empty.clone(), |own, other| Ok(own.absorb(other)));
        // Whichever thread met a fault first, the one reported is the lowest seed's.
        study.map_err(|found| seeds.clone().into_par_iter().find_map_first(|seed| play(seed).err()).unwrap_or(found))
    });
    progress.finish_and_clear();
    match outcome {
        Ok(study) => Ok(Some(Study { seeds: vec![seeds], ..study })),
        Err((seed, index, refusal)) => tell_of(seed, arenas[index].0, &arenas[index].1, &refusal).map(|()| None),
    }
}

/// Values count their references to a pack's names, and threads that share those counts wait on one another.
fn unshared(arena: &Arena, engine: Engine) -> Result<Arena> {
    Arena::new(engine.load(Pack::from_bytes(&arena.rules.pack().to_bytes())?)?, arena.scene)
}

fn tell_of(seed: u64, path: &Path, arena: &Arena, refusal: &Refusal) -> Result<()> {
    let scene = &arena.rules.pack().scripts[arena.scene].name;
    say!("The fight with seed {seed} stopped: {}", plain(refusal))?;
    say!("To watch it, run `{}` with `--fight --scene {} --seed {seed}`.", plain(path.display()), plain(scene))
}

/// The same for the same rules, wherever their files are.
fn fingerprint(pack: &Pack) -> String {
    let mut hasher = rustc_hash::FxHasher::default();
    hasher.write(&Pack { files: Vec::new(), ..pack.clone() }.to_bytes());
    format!("{:016x}", hasher.finish())
}
