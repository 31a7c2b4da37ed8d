//! A run's settings, as `run.json` keeps them, and the rules that they must meet.

use std::fmt;
use std::str::FromStr;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::as_text::serde_as_text;
use crate::base::error::refuse;
use crate::bots::Conditions;
use crate::game::opening::most_plies;
use crate::process::machine;
use crate::stats::sprt::Sprt;

pub const MOST_ROUNDS: u64 = 1_000_000_000;
pub const MOST_BOTS: usize = 500;
const MOST_WORKERS: usize = 1024;
const USUAL_PROCESSES: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub seed: u64,
    /// Only a sequential test can have no cap.
    pub rounds: Option<u64>,
    pub openings: Openings,
    pub gauntlet: bool,
    pub sprt: Option<Sprt>,
    pub shard: Option<Shard>,
    pub keep_going: bool,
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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Openings {
    Seeded {
        plies: u8,
    },
    /// The digest of the copy in the run folder.
    File {
        sha256: String,
    },
}

/// One of several machines' shares of a run: rounds `index`, `index + count`, and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

impl Shard {
    pub const WHOLE: Shard = Shard { index: 1, count: 1 };
}

serde_as_text!(Shard);

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, &'static str> {
        let parts =
            text.split_once('/').map(|(index, count)| (index.trim().parse(), count.trim().parse()));
        match parts {
            Some((Ok(index), Ok(count))) if 1 <= index && index <= count && count <= 100_000 => {
                Ok(Shard { index, count })
            }
            _ => Err("write K/N with K from 1 to N and N at most 100000, such as 2/8"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl Settings {
    pub fn last_round(&self) -> u64 {
        self.rounds.unwrap_or(MOST_ROUNDS)
    }

    pub fn check(&self) -> Result<()> {
        if !(1..=MOST_ROUNDS).contains(&self.last_round()) {
            refuse!(
                "--rounds must be from 1 to {MOST_ROUNDS}, not {}. Try --rounds 100.",
                self.last_round()
            );
        }
        let size = self.conditions.size;
        if matches!(self.openings, Openings::Seeded { plies } if plies > most_plies(size)) {
            refuse!(
                "--opening-plies can be at most {} on {size}. For longer openings use --openings FILE.",
                most_plies(size)
            );
        }
        if let Some(sprt) = &self.sprt {
            check_sprt(sprt)?;
            if self.shard.is_some() {
                refuse!(
                    "--sprt needs all rounds in order, which a shard does not have. Drop --shard."
                );
            }
            if self.keep_going {
                refuse!("--sprt cannot judge a bot that does not start. Drop --keep-going.");
            }
        }
        self.capacity.check()
    }

    pub fn check_bot_count(&self, bots: usize) -> Result<()> {
        if !(2..=MOST_BOTS).contains(&bots) {
            refuse!(
                "a run takes from 2 to {MOST_BOTS} bots, and this one has {bots}. Split the field."
            );
        }
        if self.sprt.is_some() && bots != 2 {
            refuse!(
                "--sprt compares exactly two bots, and {bots} are entered. Name the new bot, then the old one."
            );
        }
        Ok(())
    }

    /// The first setting that would make the two runs play different games.
    pub fn difference_from(&self, other: &Settings) -> Option<&'static str> {
        let (ours, theirs) = (&self.conditions, &other.conditions);
        let comparisons = [
            ("--size", ours.size == theirs.size),
            ("--seed", self.seed == other.seed),
            ("openings", self.openings == other.openings),
            ("--gauntlet", self.gauntlet == other.gauntlet),
            ("--sprt", self.sprt == other.sprt),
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

fn check_sprt(sprt: &Sprt) -> Result<()> {
    let widest = sprt.model.widest_bound();
    if ![sprt.elo0, sprt.elo1].iter().all(|elo| elo.abs() <= widest) {
        refuse!(
            "{} --sprt bounds must lie between -{widest} and {widest}. Try --sprt 0,10.",
            sprt.model.name()
        );
    }
    if sprt.elo0 >= sprt.elo1 {
        refuse!("--sprt needs its first bound below its second. Try --sprt 0,10.");
    }
    if ![sprt.alpha, sprt.beta].iter().all(|&rate| 0.0 < rate && rate < 0.5) {
        refuse!(
            "--alpha and --beta are chances of a wrong verdict, above 0 and below 0.5. Try 0.05."
        );
    }
    Ok(())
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
