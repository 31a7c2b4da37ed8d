//! Defines the settings that only a round robin has.

use std::fmt;
use std::str::FromStr;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::as_text::serde_as_text;
use crate::base::error::refuse;
use crate::game::{BotId, Pairing};
use crate::stats::sprt::Sprt;

/// The settings of a round robin, which is the default kind of run.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct RoundRobinSettings {
    /// Whether the first bot plays each of the others, which do not play each other.
    pub gauntlet: bool,
    /// The sequential probability ratio test that compares two bots, if `--sprt` was given.
    pub sprt: Option<Sprt>,
    /// The part of the run that this process plays, if `--shard` was given.
    pub shard: Option<Shard>,
}

impl RoundRobinSettings {
    /// Returns every pair of bots that play each other, in a run with `bots` bots.
    pub fn pairings(&self, bots: usize) -> Vec<Pairing> {
        let first_bots = if self.gauntlet { 1 } else { bots };
        (0..first_bots)
            .flat_map(|first| (first + 1..bots).map(move |second| [first, second].map(BotId)))
            .collect()
    }

    /// Returns the sequential test that can end this run early. A shard has none, because it lacks
    /// the other shards' rounds and so must play all of its own.
    pub fn early_stopping_test(&self) -> Option<Sprt> {
        self.sprt.filter(|_| self.shard.is_none())
    }

    /// Returns the name of the first option, other than `--shard`, in which the two settings
    /// differ.
    pub fn first_differing_option(&self, other: &RoundRobinSettings) -> Option<&'static str> {
        let gauntlet = (self.gauntlet != other.gauntlet).then_some("--gauntlet");
        gauntlet.or((self.sprt != other.sprt).then_some("--sprt"))
    }
}

/// Checks that the Elo bounds and the error rates of a sequential test are valid.
pub fn validate_sprt_parameters(sprt: &Sprt) -> Result<()> {
    let widest = sprt.model.max_hypothesis_elo();
    if ![sprt.elo0, sprt.elo1].iter().all(|elo| elo.abs() <= widest) {
        refuse!(
            "the two numbers of --sprt must lie between -{widest} and {widest} on the {} Elo \
             scale. Try --sprt 0,10.",
            sprt.model.name()
        );
    }
    if sprt.elo0 >= sprt.elo1 {
        refuse!("the first number of --sprt must be smaller than the second. Try --sprt 0,10.");
    }
    if ![sprt.alpha, sprt.beta].iter().all(|&rate| 0.0 < rate && rate < 0.5) {
        refuse!(
            "--alpha and --beta must be above 0 and below 0.5. They are the chances that the \
             --sprt test wrongly passes or wrongly fails a bot. Try 0.05."
        );
    }
    Ok(())
}

/// One part of a run that is split across `count` machines. The part consists of rounds `index`,
/// `index + count`, and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

impl Shard {
    /// The shard that covers a whole run.
    pub const WHOLE_RUN: Shard = Shard { index: 1, count: 1 };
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
            _ => {
                Err("write K/N to play part K of N, such as 2/8. K must be from 1 to N, and N at \
                     most 100000")
            }
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
