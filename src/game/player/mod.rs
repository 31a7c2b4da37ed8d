//! Whoever sits at the board: a bot in one of four protocols, or a person.

mod bot;
mod codingame;
mod dialect;
mod forfeit;
mod gtp;
pub mod json;
mod nboard;
mod probe;
mod process;

use std::time::Duration;

use anyhow::Result;

use crate::othello::{IllegalMove, Square};
use crate::protocol::figures::SearchFigures;
use crate::protocol::wire::Turn;

pub use bot::BotPlayer;
pub use dialect::ON_STDOUT;
pub use forfeit::{Forfeit, Lateness, Silence, Symptom};

pub enum Choice {
    Move(Square, Duration),
    Resign,
    Forfeit(Box<Forfeit>),
}

/// A player's failure is a [`Forfeit`]. `Err` means that the referee failed, and scores nothing.
pub trait Player {
    /// Announces a new game. A player that is known not to start forfeits it here.
    fn begin_game(&mut self) -> Option<Box<Forfeit>> {
        None
    }

    /// Calls `on_thinking`, perhaps many times, while the player is busy enough to want the core to itself.
    fn choose(&mut self, turn: &Turn, on_thinking: &mut dyn FnMut()) -> Result<Choice>;

    /// The square just chosen is illegal.
    fn reject(&mut self, square: Square, why: IllegalMove) -> Result<Box<Forfeit>> {
        Ok(Forfeit::bare(Symptom::Illegal(square, why)))
    }

    /// What the player said of the search behind the move just chosen. It costs nothing unless called.
    fn last_figures(&self) -> SearchFigures {
        SearchFigures::default()
    }

    /// Keeps the player off the CPU until its next turn.
    fn pause(&mut self) {}
}
