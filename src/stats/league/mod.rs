//! Which of a league's bots are placed, and which games would tell most about the others.

mod choice;
pub mod field;
mod ladder;
mod placing;

pub use field::{GAMES_ACROSS_A_GAP, LeagueField, Role};
pub use placing::Placement;
