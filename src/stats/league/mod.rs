//! Decides which of a league's bots are rated precisely enough, and which games would best improve
//! the ratings of the other bots.

mod choice;
pub mod field;
mod ladder;
mod placing;

pub use field::{GAMES_ACROSS_A_GAP, LeagueField, Role};
pub use placing::Placement;
