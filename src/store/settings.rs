//! A run's settings, as `run.json` keeps them, and the rules that they must meet.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::openings::Openings;
use crate::base::error::refuse;
use crate::bots::Conditions;
use crate::process::machine;

pub const MOST_ROUNDS: u64 = 1_000_000_000;
pub const MOST_BOTS: usize = 500;
const MOST_WORKERS: usize = 1024;
const USUAL_PROCESSES: usize = 64;
const USUAL_BATCH: usize = 256;
const LARGEST_BATCH: usize = 8192;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub kind: KindSettings,
    pub seed: u64,
    /// Whether both games of a pair have the same seeds. Plain runs before format 3 had not.
    pub pairs_share_seeds: bool,
    /// Pairs of games, for each pairing or match or else in all. `None` where results end the run.
    pub rounds: Option<u64>,
    pub openings: Openings,
    pub keep_going: bool,
    pub max_forfeits: Option<u64>,
    pub record_moves: bool,
    #[serde(default)]
    pub anonymize: bool,
    #[serde(flatten)]
    pub conditions: Conditions,
    #[serde(flatten)]
    pub capacity: Capacity,
}

/// The settings that only one kind of run has, under that kind's key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KindSettings(BTreeMap<String, Value>);

impl KindSettings {
    pub fn new(key: &str, settings: &impl Serialize) -> Result<KindSettings> {
        Ok(KindSettings([(key.to_owned(), serde_json::to_value(settings)?)].into()))
    }

    pub fn key(&self) -> &str {
        self.0.keys().next().map_or("", String::as_str)
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(T::deserialize(self.0.values().next().unwrap_or(&Value::Null))?)
    }
}

/// How much of the machine is used. It decides no game, and `None` suits the machine at hand.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Capacity {
    pub concurrency: Option<usize>,
    pub max_processes: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch: Option<usize>,
}

impl Settings {
    pub fn check(&self) -> Result<()> {
        if let Some(rounds) = self.rounds.filter(|rounds| !(1..=MOST_ROUNDS).contains(rounds)) {
            refuse!("--rounds must be from 1 to {MOST_ROUNDS}, not {rounds}. Try --rounds 100.");
        }
        self.openings.check(self.conditions.size)?;

        self.capacity.check()
    }

    /// The first setting, besides the kind's own, that would make the two runs play different games.
    pub fn difference_from(&self, other: &Settings) -> Option<&'static str> {
        let [ours, theirs] = [self, other].map(|settings| &settings.conditions);
        let comparisons = [
            ("--size", ours.size == theirs.size),
            ("--seed", self.seed == other.seed),
            (
                "rule for seeds, which changed after release 1.1.0",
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

impl Capacity {
    pub fn workers(&self) -> usize {
        self.concurrency.unwrap_or_else(|| {
            machine::cores().min(self.max_processes.map_or(usize::MAX, |most| most / 2))
        })
    }

    pub fn processes(&self) -> usize {
        self.max_processes.unwrap_or(USUAL_PROCESSES.max(2 * self.workers()))
    }

    /// Returns the most bytes that idle bots may use together. `--max-processes` replaces this limit.
    pub fn idle_memory(&self) -> Option<u64> {
        machine::memory_bytes().filter(|_| self.max_processes.is_none()).map(|all| all / 4)
    }

    pub fn largest_batch(&self) -> usize {
        self.batch.unwrap_or(USUAL_BATCH)
    }

    /// These values where they are set, and otherwise `earlier`'s.
    pub fn or(self, earlier: Capacity) -> Capacity {
        Capacity {
            concurrency: self.concurrency.or(earlier.concurrency),
            max_processes: self.max_processes.or(earlier.max_processes),
            batch: self.batch.or(earlier.batch),
        }
    }

    fn check(&self) -> Result<()> {
        if self.concurrency.is_some_and(|workers| !(1..=MOST_WORKERS).contains(&workers)) {
            refuse!("-j must be from 1 to {MOST_WORKERS}. Leave it out to use every core.");
        }
        if !(1..=LARGEST_BATCH).contains(&self.largest_batch()) {
            refuse!("--batch must be from 1 to {LARGEST_BATCH}. Leave it out for {USUAL_BATCH}.");
        }
        let needed = 2 * self.workers().max(1);
        if self.processes() < needed {
            refuse!(
                "--max-processes must be at least {needed}: two for each game at once. Raise it, or lower -j."
            );
        }
        Ok(())
    }
}
