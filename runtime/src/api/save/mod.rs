//! Saves, which are valid at any moment, and moving a running world to new rules.

mod declared;
mod derive;
mod first_values;
mod loader;
mod naming;
mod origins;
mod pairing;
mod positional;
mod renames;
mod restore;
mod restore_values;
mod snapshot;
mod titles;
mod unnamed;
mod values;
mod waiting;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use turnwright_pack::{LoadError, Pack, checksum};

use declared::Declared;
use loader::Loader;
pub use loader::Report;
pub(crate) use naming::Naming;
use origins::origins_in_use;
use renames::Renames;
use snapshot::Snapshot;
use waiting::Waiting;

use crate::api::json::{read_file, to_json};
use crate::api::view::Numbering;
use crate::api::world::World;
use crate::data::Sender;
use crate::engine::Rules;
use crate::engine::host::HostError;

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
    /// A pack inside a log, or inside a waiting save of format 1, cannot be loaded.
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
            Some(1..=World::SAVE_FORMAT) => read_file(json).map_err(damaged),
            Some(format) => Err(SaveError::Newer { format }),
        }
    }
}

impl Rules {
    /// Loads a pack that a save or a log holds.
    pub(crate) fn from_base64(pack: &str) -> Result<Rules, SaveError> {
        let bytes = BASE64_STANDARD.decode(pack).map_err(|_| SaveError::Damaged("its pack is not base64".into()))?;
        Ok(Rules::load(Pack::from_bytes(&bytes)?)?)
    }
}

impl World {
    /// The newest format of save that this runtime reads, and the one that it writes.
    pub const SAVE_FORMAT: u32 = 2;

    /// The whole game as JSON, open prompts included. It holds what players may not see.
    pub fn save(&self) -> String {
        let World { game, pending, delivery, epoch, sequences, returned_event: _, history: _, log: _ } = self;
        let (state, declared) = self.settled();
        let save = Save {
            turnwright_save: World::SAVE_FORMAT,
            rules: game.rules.fingerprint(),
            declared,
            state,
            epoch: *epoch,
            next_output: delivery.next_number,
            numbering: Some(delivery.numbering().clone()),
            next_prompt: game.journal.next_prompt,
            sequences: sequences.clone().into_iter().collect(),
            waiting: pending.as_deref().map(|pending| Waiting::of(self, pending)),
        };
        to_json(&save).to_string()
    }

    /// Opens a save under the same rules or under changed ones. It has no host yet, and nothing to undo.
    pub fn load(rules: &Rules, json: &str) -> Result<(World, Report), SaveError> {
        let Save {
            turnwright_save: format,
            rules: fingerprint,
            state,
            declared,
            epoch,
            next_output,
            numbering,
            next_prompt,
            sequences,
            waiting,
        } = Save::parse(json)?;
        let is_same = fingerprint == if format == 1 { rules.format_1_fingerprint() } else { rules.fingerprint() };
        let own_pack = waiting.as_ref().and_then(|waiting| waiting.pack.as_deref()).filter(|_| !is_same);
        let own_rules = own_pack.map(Rules::from_base64).transpose()?;
        let old = (!is_same && own_rules.is_none()).then_some(&declared);
        let (mut world, mut report, naming) = World::restored(own_rules.as_ref().unwrap_or(rules), &state, old)?;
        if own_rules.is_some() {
            report = Report { waiting: true, ..world.dry_run_reload(rules)? };
        }
        world.epoch = epoch;
        world.game.journal.next_prompt = next_prompt;
        world.delivery.next_number = next_output;
        *world.delivery.numbering() = numbering.unwrap_or(Numbering::starting_at(next_output));
        world.sequences = sequences.into_iter().collect();
        if let Some(waiting) = waiting {
            waiting.resume(&mut world, &naming, old.map(|_| &mut report))?;
            report.renamed.extend(naming.renamed.take());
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
        let mut bytes = to_json(&Snapshot::of(self.store(), self.rules())).get().as_bytes().to_vec();
        let words = self.rules().pack().columns.ids().flat_map(|column| self.store().columns().column(column));
        bytes.extend(words.flat_map(|word| word.to_le_bytes()));
        checksum(&bytes)
    }

    /// The state without the waiting command's changes, and what a save must know of the rules to go with it.
    fn settled(&self) -> (Snapshot, Declared) {
        let store = self.game.store.committed();
        let mut snapshot = Snapshot::of(&store, self.rules());
        let mut declared = Declared::of(self.rules(), &store);
        snapshot.drop_positions(self.rules(), &mut declared);
        declared.origins = origins_in_use(self.rules().program(), &snapshot);
        (snapshot, declared)
    }

    fn moved_to(&self, rules: &Rules) -> Result<(World, Report), SaveError> {
        self.game.host().suits(rules)?;
        let (state, declared) = self.settled();
        let old = (rules.fingerprint() != self.rules().fingerprint()).then_some(&declared);
        let (world, report, _) = World::restored(rules, &state, old)?;
        Ok((world, Report { waiting: self.pending.is_some(), ..report }))
    }

    /// `old` is what the snapshot knows of its own rules, if they are not these.
    fn restored(
        rules: &Rules,
        snapshot: &Snapshot,
        old: Option<&Declared>,
    ) -> Result<(World, Report, Naming), SaveError> {
        let refuse = |report| SaveError::DoesNotFit(Box::new(report));
        let mut world = World::with_grid(rules, snapshot.seed, snapshot.grid)
            .map_err(|fault| refuse(Report { problems: vec![format!("the scene: {fault}")], ..Report::default() }))?;
        let renames =
            old.map_or_else(Renames::none, |old| Renames::since(rules.pack(), old.renames.as_deref(), &old.origins));
        let naming = Naming::for_save(rules, renames);
        let report = Loader::fill(world.game.engine(), rules, &naming, snapshot, old);
        if report.problems.is_empty() { Ok((world, report, naming)) } else { Err(refuse(report)) }
    }
}
