//! Defines the settings that only a tuning has.

use serde::{Deserialize, Serialize};

use super::parameter::Parameter;
use crate::game::BotId;

/// The settings of a tuning: the parameters to tune, and the length of the final match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TuningSettings {
    pub parameters: Vec<Parameter>,
    /// The number of pairs of games in the final match, if the user gave `--match-rounds`.
    pub match_rounds: Option<u64>,
    /// The number of different openings that the run has before they start to repeat.
    pub openings: u64,
}

impl TuningSettings {
    /// The names of the four copies of the bot that play in a tuning, in the order of their ids.
    pub const BOT_NAMES: [&str; 4] = ["tuned", "start", "plus", "minus"];
    /// The copy of the bot that plays the final match with the tuned values.
    pub const TUNED_BOT: BotId = BotId(0);
    /// The copy of the bot that plays the final match with the starting values.
    pub const STARTING_VALUES_BOT: BotId = BotId(1);
    /// The copy of the bot that plays with the first (`plus`) of the two sets of parameter values
    /// that each tuning game compares.
    pub const PLUS_PERTURBED_BOT: BotId = BotId(2);
    /// The copy of the bot that plays with the second (`minus`) of the two sets of parameter values
    /// that each tuning game compares.
    pub const MINUS_PERTURBED_BOT: BotId = BotId(3);

    /// Returns the number of pairs of games in the final match, for a tuning of `pairs` pairs. The
    /// number is limited so that each pair has an opening that no other pair uses.
    pub fn game_pairs_in_final_match(&self, pairs: u64) -> u64 {
        let wanted = self.match_rounds.unwrap_or((pairs / 10).clamp(100, 1000));
        let left_over = self.openings.saturating_sub(pairs);
        wanted.min(left_over.max(self.openings.div_ceil(4)))
    }
}
