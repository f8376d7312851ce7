//! Saves, which are valid at any moment, and moving a running world to new rules.

mod carry;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

pub use carry::Report;
pub(crate) use carry::{Carrier, require};

use crate::host::{Numbering, Pending};
use crate::journal::SavedJournal;
use crate::pack::{Pack, checksum};
use crate::state::{Declared, Keyed, Snapshot};
use crate::wire::{self, Naming};
use crate::{HostError, LoadError, Rules, Sender, World};

/// Why a save cannot be loaded, or a world cannot move to new rules. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    #[error("this is not a Turnwright save")]
    NotASave,
    #[error("the save is of format {format}, and this version of Turnwright reads up to {}", World::SAVE_FORMAT)]
    Newer { format: u32 },
    #[error("the save is damaged: {0}")]
    Damaged(String),
    /// A command was waiting, and the pack that it began on cannot be loaded.
    #[error("the save's own pack cannot be loaded: {0}")]
    Pack(#[from] LoadError),
    #[error("the game does not fit these rules:\n  {}", .0.problems.join("\n  "))]
    DoesNotFit(Box<Report>),
    /// The world's host does not suit the new rules.
    #[error(transparent)]
    Host(#[from] HostError),
    #[error("the log leads to another state under these rules than it did when it was made")]
    Diverged,
}

impl SaveError {
    pub(crate) fn into_report(self) -> Report {
        match self {
            SaveError::DoesNotFit(report) => *report,
            other => Report { problems: vec![other.to_string()], ..Report::default() },
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Save {
    turnwright_save: u32,
    /// The fingerprint of the rules that it was played with.
    rules: String,
    /// As it was before the waiting command, if there is one.
    state: Snapshot,
    declared: Declared,
    epoch: u64,
    next_output: u64,
    /// The players' own numbers of outputs. Format 1 has none, as they shared the GM's.
    #[serde(default)]
    numbering: Option<Numbering>,
    next_prompt: u64,
    sequences: Vec<(Sender, u64)>,
    waiting: Option<Waiting>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Waiting {
    command: Keyed<Pending>,
    journal: Keyed<SavedJournal>,
    tracing: bool,
    /// The compiled pack that the command must finish on, in base64.
    pack: String,
}

impl Save {
    fn parse(json: &str) -> Result<Save, SaveError> {
        #[derive(Deserialize)]
        struct Header {
            turnwright_save: Option<u32>,
        }
        let json = json.trim_start_matches('\u{feff}');
        let damaged = |error: serde_json::Error| SaveError::Damaged(error.to_string());
        // A save with a comment or a fence before it is told where its JSON goes wrong.
        if !json.trim_start().starts_with('{') && !json.contains(r#""turnwright_save""#) {
            return Err(SaveError::NotASave);
        }
        match serde_json::from_str::<Header>(json).map_err(damaged)?.turnwright_save {
            None | Some(0) => Err(SaveError::NotASave),
            Some(World::SAVE_FORMAT) => serde_json::from_str(json).map_err(damaged),
            Some(format) => Err(SaveError::Newer { format }),
        }
    }
}

impl World {
    /// The newest format of save that this runtime reads, and the one that it writes.
    pub const SAVE_FORMAT: u32 = 1;

    /// The whole game as JSON, open prompts included. It holds what players may not see.
    pub fn save(&self) -> String {
        let World {
            rules,
            state: _,
            run,
            pending,
            next_output,
            epoch,
            sequences,
            numbering: _,
            host: _,
            fresh: _,
            history: _,
            log: _,
        } = self;
        let waiting = |pending: &Pending| Waiting {
            command: Keyed::new(rules, pending),
            journal: Keyed::new(rules, &run.journal.save()),
            tracing: run.tracing,
            pack: BASE64_STANDARD.encode(rules.bytes()),
        };
        let state = self.settled();
        let save = Save {
            turnwright_save: World::SAVE_FORMAT,
            rules: rules.fingerprint(),
            declared: Declared::of(rules, &state),
            state,
            epoch: *epoch,
            next_output: *next_output,
            numbering: Some(self.numbering().clone()),
            next_prompt: run.journal.next_prompt,
            sequences: sequences.clone().into_iter().collect(),
            waiting: pending.as_deref().map(waiting),
        };
        wire::to_json(&save).to_string()
    }

    /// Opens a save under the same rules or under changed ones. It has no host yet, and nothing to undo.
    pub fn load(rules: &Rules, json: &str) -> Result<(World, Report), SaveError> {
        let Save {
            turnwright_save: _,
            rules: fingerprint,
            mut state,
            declared,
            epoch,
            next_output,
            numbering,
            next_prompt,
            sequences,
            waiting,
        } = Save::parse(json)?;
        let changed = fingerprint != rules.fingerprint();
        let mut begun = None;
        if let Some(Waiting { pack, .. }) = waiting.as_ref().filter(|_| changed) {
            let bytes =
                BASE64_STANDARD.decode(pack).map_err(|_| SaveError::Damaged("its pack is not base64".into()))?;
            begun = Some(World::restored(&Rules::load(Pack::from_bytes(&bytes)?)?, &mut state, None)?.0);
        }
        let (moved, mut report) = World::restored(rules, &mut state, changed.then_some(declared))?;
        report.waiting = begun.is_some();
        let mut world = begun.unwrap_or(moved);
        (world.epoch, world.next_output, world.run.journal.next_prompt) = (epoch, next_output, next_prompt);
        *world.numbering() = numbering.unwrap_or(Numbering::starting_at(next_output));
        world.sequences = sequences.into_iter().collect();
        if let Some(Waiting { command, journal, tracing, pack: _ }) = waiting {
            let naming = Naming::new(&world.rules);
            world.run.tracing = tracing;
            let journal = naming.read(journal.json.get()).and_then(|saved| world.run.journal.restore(saved));
            journal.and_then(|()| world.wait_again(naming.read(command.json.get())?)).map_err(SaveError::Damaged)?;
        }
        Ok((world, report))
    }

    /// Moves the game to new rules, or refuses and changes nothing. Afterwards there is nothing to
    /// undo, and handles must be looked up again. See [`Report::waiting`] for when a prompt is open.
    pub fn reload(&mut self, rules: &Rules) -> Result<Report, SaveError> {
        self.reload_leaving(rules).map(|(_, report)| report)
    }

    /// Also gives the world that is left behind, from which the last outputs can still be read.
    pub(crate) fn reload_leaving(&mut self, rules: &Rules) -> Result<(Option<World>, Report), SaveError> {
        let (mut other, report) = self.moved_to(rules)?;
        if report.waiting {
            return Ok((None, report));
        }
        self.trade_with(&mut other);
        Ok((Some(other), report))
    }

    /// What [`reload`](World::reload) would return.
    pub fn dry_run_reload(&self, rules: &Rules) -> Result<Report, SaveError> {
        self.moved_to(rules).map(|(_, report)| report)
    }

    /// The same for equal states of one pack, on every platform and engine. Undo restores it.
    pub fn state_hash(&self) -> u64 {
        let mut bytes = wire::to_json(&self.state.snapshot(&self.rules)).get().as_bytes().to_vec();
        let words = self.rules.pack().columns.ids().flat_map(|column| self.state.columns().column(column));
        bytes.extend(words.flat_map(|word| word.to_le_bytes()));
        checksum(&bytes)
    }

    /// The state without the waiting command's changes.
    fn settled(&self) -> Snapshot {
        if self.run.undo.is_empty() {
            return self.state.snapshot(&self.rules);
        }
        let mut state = self.state.clone();
        self.run.undo.iter().rev().for_each(|change| drop(state.apply(&self.rules.0, change.clone())));
        state.snapshot(&self.rules)
    }

    fn moved_to(&self, rules: &Rules) -> Result<(World, Report), SaveError> {
        self.host.check(rules)?;
        let mut state = self.settled();
        let old = (rules.fingerprint() != self.rules.fingerprint()).then(|| Declared::of(&self.rules, &state));
        let (world, report) = World::restored(rules, &mut state, old)?;
        Ok((world, Report { waiting: self.pending.is_some(), ..report }))
    }

    /// `old` is what the snapshot's own rules declared, if they are not these.
    fn restored(rules: &Rules, snapshot: &mut Snapshot, old: Option<Declared>) -> Result<(World, Report), SaveError> {
        old.iter().for_each(|old| snapshot.follow(old, rules));
        let refuse = |report| SaveError::DoesNotFit(Box::new(report));
        let mut world = World::new(rules, snapshot.seed)
            .map_err(|fault| refuse(Report { problems: vec![format!("the scene: {fault}")], ..Report::default() }))?;
        let report = Carrier::fill(world.machine(), rules, snapshot, old.is_some());
        if report.problems.is_empty() { Ok((world, report)) } else { Err(refuse(report)) }
    }
}
