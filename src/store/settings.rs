//! Defines a run's settings as `run.json` stores them, and checks that they are valid.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::openings::OpeningSource;
use crate::base::error::refuse;
use crate::bots::GameConditions;
use crate::process::machine;

pub const MAX_ROUNDS: u64 = 1_000_000_000;
pub const MAX_BOTS: usize = 500;
const MAX_WORKERS: usize = 1024;
const DEFAULT_MAX_PROCESSES: usize = 64;
const DEFAULT_BATCH_SIZE: usize = 256;
const MAX_BATCH_SIZE: usize = 8192;

/// The settings of a run, as `run.json` stores them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub kind: RunKindSettings,
    pub seed: u64,
    /// Whether the two games of a colour-swapped pair give the bots the same seeds. The setting is
    /// false for round-robin tournaments begun before version 3 of the run folder's format.
    pub pairs_share_seeds: bool,
    /// The number of colour-swapped pairs of games: for each pairing, for each match or in total,
    /// depending on the kind of run. `None` if only the results decide when the run ends.
    pub rounds: Option<u64>,
    pub openings: OpeningSource,
    /// Whether the run continues when a bot cannot start (`--keep-going`).
    pub keep_going: bool,
    pub max_forfeits: Option<u64>,
    pub record_moves: bool,
    #[serde(default)]
    pub anonymize: bool,
    #[serde(flatten)]
    pub conditions: GameConditions,
    #[serde(flatten)]
    pub capacity: ResourceLimits,
}

/// The settings that are specific to one kind of run, stored as JSON under the key of that kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunKindSettings(BTreeMap<String, Value>);

impl RunKindSettings {
    pub fn new(key: &str, settings: &impl Serialize) -> Result<RunKindSettings> {
        Ok(RunKindSettings([(key.to_owned(), serde_json::to_value(settings)?)].into()))
    }

    /// Returns the key in `run.json` that names the kind of run, such as `round_robin`.
    pub fn run_kind_key(&self) -> &str {
        self.0.keys().next().map_or("", String::as_str)
    }

    /// Deserializes the settings into the kind's own settings type.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(T::deserialize(self.0.values().next().unwrap_or(&Value::Null))?)
    }
}

/// The limits on how much of the machine a run uses, which do not affect the games. A limit that is
/// `None` takes a default that suits the current machine.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ResourceLimits {
    /// The number of workers that play games in parallel (`-j`).
    pub concurrency: Option<usize>,
    pub max_processes: Option<usize>,
    /// The most games that a bot is asked about in one batched request (`--batch`).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch: Option<usize>,
}

impl Settings {
    /// Returns an error for the user if a setting is out of range.
    pub fn check(&self) -> Result<()> {
        if let Some(rounds) = self.rounds.filter(|rounds| !(1..=MAX_ROUNDS).contains(rounds)) {
            refuse!("--rounds must be from 1 to {MAX_ROUNDS}, not {rounds}. Try --rounds 100.");
        }
        self.openings.check_opening_length(self.conditions.size)?;

        self.capacity.check()
    }

    /// Returns the name of the first setting that would make the two runs play different games. The
    /// settings that are specific to the kind of run are not compared.
    pub fn first_differing_setting(&self, other: &Settings) -> Option<&'static str> {
        let [ours, theirs] = [self, other].map(|settings| &settings.conditions);
        let comparisons = [
            ("--size", ours.size == theirs.size),
            ("--seed", self.seed == other.seed),
            (
                "way of choosing random seeds, which changed after version 1.1.0 of the referee",
                self.pairs_share_seeds == other.pairs_share_seeds,
            ),
            ("openings", self.openings == other.openings),
            ("--record-moves", self.record_moves == other.record_moves),
            ("--anonymize", self.anonymize == other.anonymize),
            ("time limit", ours.time == theirs.time),
            ("--time-margin", ours.time_margin == theirs.time_margin),
            ("--startup-time", ours.startup_time == theirs.startup_time),
            ("--memory", ours.memory_bytes == theirs.memory_bytes),
            ("--restart", ours.restart == theirs.restart),
            ("--send-clock", ours.send_clock == theirs.send_clock),
            ("--sandbox", ours.sandbox == theirs.sandbox),
        ];
        comparisons.into_iter().find(|(_, is_same)| !is_same).map(|(name, _)| name)
    }
}

impl ResourceLimits {
    pub fn worker_count(&self) -> usize {
        self.concurrency.unwrap_or_else(|| {
            machine::available_core_count()
                .min(self.max_processes.map_or(usize::MAX, |most| most / 2))
        })
    }

    pub fn process_limit(&self) -> usize {
        self.max_processes.unwrap_or(DEFAULT_MAX_PROCESSES.max(2 * self.worker_count()))
    }

    /// Returns the most bytes that idle bots may use together, which is a quarter of the machine's
    /// memory. There is no such limit if `--max-processes` is given.
    pub fn idle_bots_memory_limit(&self) -> Option<u64> {
        machine::machine_memory_limit_bytes()
            .filter(|_| self.max_processes.is_none())
            .map(|all| all / 4)
    }

    pub fn batch_size_limit(&self) -> usize {
        self.batch.unwrap_or(DEFAULT_BATCH_SIZE)
    }

    /// Returns these limits, with each unset limit taken from `earlier`.
    pub fn with_defaults_from(self, earlier: ResourceLimits) -> ResourceLimits {
        ResourceLimits {
            concurrency: self.concurrency.or(earlier.concurrency),
            max_processes: self.max_processes.or(earlier.max_processes),
            batch: self.batch.or(earlier.batch),
        }
    }

    fn check(&self) -> Result<()> {
        if self.concurrency.is_some_and(|workers| !(1..=MAX_WORKERS).contains(&workers)) {
            refuse!("-j must be from 1 to {MAX_WORKERS}. Leave it out to use every core.");
        }
        if !(1..=MAX_BATCH_SIZE).contains(&self.batch_size_limit()) {
            refuse!(
                "--batch must be from 1 to {MAX_BATCH_SIZE}. Leave it out for the default, \
                 {DEFAULT_BATCH_SIZE}."
            );
        }
        let needed = 2 * self.worker_count().max(1);
        if self.process_limit() < needed {
            refuse!(
                "--max-processes must be at least {needed}: two for each game that is played at the same time. Raise it, or lower -j."
            );
        }
        Ok(())
    }
}
