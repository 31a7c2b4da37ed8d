//! A tuning's own settings.

use serde::{Deserialize, Serialize};

use super::parameter::Parameter;
use crate::game::BotId;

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
}
