//! Plays one game. This folder has the openings, clocks and players, the game loop, and the
//! evidence that explains a forfeit.

pub mod check;
pub mod clock;
pub mod evidence;
pub mod fixture;
pub mod opening;
mod play;
pub mod player;
pub mod quiz;
pub mod random_game;
pub mod record;
#[cfg(test)]
mod shared_seeds;
pub mod test_positions;

pub use fixture::{BotId, Pairing, ScheduledGame};
pub use play::{CompletedGame, GameSetup, MovePlayedEvent, play, play_batch};
