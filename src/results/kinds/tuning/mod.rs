//! A tuning: one bot plays itself with varied parameters, and then the result plays the start.

mod parameter;

use std::collections::HashSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use parameter::{Parameter, read_parameters};

use crate::base::error::refuse;
use crate::game::BotId;
use crate::results::settings::Settings;

const MOST_PAIRS: u64 = 1_000_000;
const MOST_PARAMETERS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    pub parameters: Vec<Parameter>,
    /// The length of the final match, if the user chose it.
    pub match_rounds: Option<u64>,
    /// How many openings there are before they come round again.
    pub openings: u64,
}

impl Tuning {
    /// The roster is the one bot four times, under these names.
    pub const SIDES: [&str; 4] = ["tuned", "start", "plus", "minus"];
    pub const TUNED: BotId = BotId(0);
    pub const START: BotId = BotId(1);
    pub const PLUS: BotId = BotId(2);
    pub const MINUS: BotId = BotId(3);

    /// The pairs of the final match after `pairs` of tuning. Each has an opening kept for it alone.
    pub fn match_length(&self, pairs: u64) -> u64 {
        let wanted = self.match_rounds.unwrap_or((pairs / 10).clamp(100, 1000));
        let left_over = self.openings.saturating_sub(pairs);
        wanted.min(left_over.max(self.openings.div_ceil(4)))
    }

    pub(super) fn check(&self, settings: &Settings) -> Result<()> {
        if !(1..=MOST_PARAMETERS).contains(&self.parameters.len()) {
            refuse!(
                "a tuning takes from 1 to {MOST_PARAMETERS} parameters, not {}. Give each as --param NAME=START,MIN,MAX, or in a --params FILE.",
                self.parameters.len()
            );
        }
        let mut names = HashSet::new();
        for parameter in &self.parameters {
            if let Err(problem) = parameter.check() {
                refuse!("{problem}.");
            } else if !names.insert(&parameter.name) {
                refuse!("the parameter {} is given twice. Keep one.", parameter.name);
            }
        }
        let is_in_range = |pairs: u64| (1..=MOST_PAIRS).contains(&pairs);
        if !settings.rounds.is_some_and(is_in_range) || !self.match_rounds.is_none_or(is_in_range) {
            refuse!("a tuning's --rounds and --match-rounds must be from 1 to {MOST_PAIRS}.");
        }
        if self.openings < 2 {
            refuse!(
                "a tuning needs several openings, to measure its gain on fresh ones. Give a higher --opening-plies, or a longer --openings file."
            );
        }
        if settings.keep_going {
            refuse!("a bot that does not start cannot be tuned. Drop --keep-going.");
        }
        Ok(())
    }

    pub(super) fn difference_from(&self, other: &Tuning) -> Option<&'static str> {
        let what =
            if self.parameters == other.parameters { "--match-rounds" } else { "parameters" };
        ((&self.parameters, self.match_rounds) != (&other.parameters, other.match_rounds))
            .then_some(what)
    }
}
