//! Decides which of a league's bots are rated precisely enough, and which games would best improve
//! the ratings of the other bots.

mod assessment;
pub mod input;
mod ladder;
mod next_batch;

pub use assessment::RatingPrecisionStatus;
pub use input::{LeagueBotStatus, LeagueSchedulingInput, MAX_GAMES_ACROSS_ELO_GAP};
