//! A run's settings, as `run.json` keeps them, and the rules that they must meet.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::kinds::league::MOST_VERSIONS;
use super::kinds::{Kind, Shard};
use super::openings::Openings;
use crate::base::error::refuse;
use crate::bots::Conditions;
use crate::process::machine;
use crate::stats::sprt::Sprt;

pub const MOST_ROUNDS: u64 = 1_000_000_000;
pub const MOST_BOTS: usize = 500;
const MOST_WORKERS: usize = 1024;
const USUAL_PROCESSES: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub kind: Kind,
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

/// How much of the machine is used. It decides no game, and `None` suits the machine at hand.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Capacity {
    pub concurrency: Option<usize>,
    pub max_processes: Option<usize>,
}

impl Settings {
    /// The highest round that the run can reach.
    pub fn last_round(&self) -> u64 {
        let is_capped = matches!(self.kind, Kind::RoundRobin(_) | Kind::Grade(_));
        self.rounds.filter(|_| is_capped).unwrap_or(MOST_ROUNDS)
    }

    pub fn sprt(&self) -> Option<Sprt> {
        self.kind.round_robin()?.sprt
    }

    pub fn shard(&self) -> Option<Shard> {
        self.kind.round_robin()?.shard
    }

    pub fn is_gauntlet(&self) -> bool {
        self.kind.round_robin().is_some_and(|round_robin| round_robin.gauntlet)
    }

    /// The test that can end this run. A shard lacks the rounds in between, so it plays on to its cap.
    pub fn deciding_sprt(&self) -> Option<Sprt> {
        self.sprt().filter(|_| self.shard().is_none())
    }

    /// Whether a result can end the run, so that games must be counted in the order of their numbers.
    pub fn counts_in_order(&self) -> bool {
        self.deciding_sprt().is_some() || self.max_forfeits.is_some()
    }

    pub fn check(&self) -> Result<()> {
        if let Some(rounds) = self.rounds.filter(|rounds| !(1..=MOST_ROUNDS).contains(rounds)) {
            refuse!("--rounds must be from 1 to {MOST_ROUNDS}, not {rounds}. Try --rounds 100.");
        }
        self.openings.check(self.conditions.size)?;
        self.kind.check(self)?;
        self.capacity.check()
    }

    pub fn check_bot_count(&self, bots: usize) -> Result<()> {
        if let Kind::Grade(_) = self.kind {
            return super::kinds::grade::check_bot_count(bots);
        }
        let most = if matches!(self.kind, Kind::League(_)) { MOST_VERSIONS } else { MOST_BOTS };
        if !(2..=most).contains(&bots) {
            refuse!("a run takes from 2 to {most} bots, and this one has {bots}. Split the field.");
        }
        if self.sprt().is_some() && bots != 2 {
            refuse!(
                "--sprt compares exactly two bots, and {bots} are entered. Name the new bot, then the old one."
            );
        }
        Ok(())
    }

    /// The first setting that would make the two runs play different games.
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
        let shared = comparisons.into_iter().find(|(_, is_same)| !is_same).map(|(name, _)| name);
        self.kind.difference_from(&other.kind).or(shared)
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

    /// These values where they are set, and otherwise `earlier`'s.
    pub fn or(self, earlier: Capacity) -> Capacity {
        Capacity {
            concurrency: self.concurrency.or(earlier.concurrency),
            max_processes: self.max_processes.or(earlier.max_processes),
        }
    }

    fn check(&self) -> Result<()> {
        if self.concurrency.is_some_and(|workers| !(1..=MOST_WORKERS).contains(&workers)) {
            refuse!("-j must be from 1 to {MOST_WORKERS}. Leave it out to use every core.");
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
