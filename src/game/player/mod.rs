//! Whoever sits at the board: a bot in any of the protocols, or a person.

mod batch;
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

/// What a player does when it is asked to move.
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

    /// Chooses a move in each of several games at once. The moves are legal, and the inner error
    /// says that the player has failed without any one game being to blame.
    fn choose_each(
        &mut self,
        _: &[Turn],
        _on_thinking: &mut dyn FnMut(),
    ) -> Result<Result<Vec<Choice>, Box<Forfeit>>> {
        anyhow::bail!("a player that takes no batches was given several games at once")
    }

    /// Tells the player that the square it has just chosen is illegal, and returns the evidence.
    fn reject(&mut self, square: Square, why: IllegalMove) -> Result<Box<Forfeit>> {
        Ok(Forfeit::bare(Symptom::Illegal(square, why)))
    }

    /// Returns what the player said of the search behind a move that it has just chosen.
    /// `place` is the move's place in its batch, which is 0 without batches.
    fn last_figures(&self, _place: usize) -> SearchFigures {
        SearchFigures::default()
    }

    /// Keeps the player off the CPU until its next turn.
    fn pause(&mut self) {}
}
