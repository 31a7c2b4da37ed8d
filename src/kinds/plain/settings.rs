//! A plain run's own settings.

use std::fmt;
use std::str::FromStr;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::as_text::serde_as_text;
use crate::base::error::refuse;
use crate::game::{BotId, Pairing};
use crate::stats::sprt::Sprt;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Plain {
    pub gauntlet: bool,
    pub sprt: Option<Sprt>,
    pub shard: Option<Shard>,
}

impl Plain {
    pub fn pairings(&self, bots: usize) -> Vec<Pairing> {
        let first_bots = if self.gauntlet { 1 } else { bots };
        (0..first_bots)
            .flat_map(|first| (first + 1..bots).map(move |second| [first, second].map(BotId)))
            .collect()
    }

    /// A shard lacks the rounds in between, so it plays on to its cap.
    pub fn deciding_test(&self) -> Option<Sprt> {
        self.sprt.filter(|_| self.shard.is_none())
    }

    /// The first option in which the two differ, leaving `--shard` aside.
    pub fn difference_but_shard(&self, other: &Plain) -> Option<&'static str> {
        let gauntlet = (self.gauntlet != other.gauntlet).then_some("--gauntlet");
        gauntlet.or((self.sprt != other.sprt).then_some("--sprt"))
    }
}

pub fn check_sprt(sprt: &Sprt) -> Result<()> {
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
