//! The players of a game. A player is a bot that speaks any of the protocols, or a person.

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
use crate::protocol::search_stats::ReportedSearchStats;
use crate::protocol::wire::Turn;

pub use bot::BotPlayer;
pub use dialect::STDOUT_LOG_PREFIX;
pub use forfeit::{Forfeit, ForfeitReason, LateAnswer, TimeoutDetails};

/// What a player does when it is asked to move.
pub enum Choice {
    Move(Square, Duration),
    Resign,
    Forfeit(Box<Forfeit>),
}

/// Anything that can be asked for moves.
///
/// A player's own failure is returned as a [`Forfeit`]. An `Err` means that the referee failed, and
/// the game is then not scored.
pub trait Player {
    /// Announces a new game. A player that is known not to start forfeits it here.
    fn begin_game(&mut self) -> Option<Box<Forfeit>> {
        None
    }

    /// Chooses a move. While the player is thinking for long enough to need the whole core, it
    /// calls `on_thinking`, possibly many times.
    fn choose(&mut self, turn: &Turn, on_thinking: &mut dyn FnMut()) -> Result<Choice>;

    /// Chooses a legal move in each of several games at once. The inner error means that the whole
    /// batch failed, so that no single game is to blame.
    fn choose_batch(
        &mut self,
        _: &[Turn],
        _on_thinking: &mut dyn FnMut(),
    ) -> Result<Result<Vec<Choice>, Box<Forfeit>>> {
        anyhow::bail!("a player that takes no batches was given several games at once")
    }

    /// Tells the player that the square it has just chosen is illegal, and returns the evidence.
    fn reject_illegal_move(&mut self, square: Square, why: IllegalMove) -> Result<Box<Forfeit>> {
        Ok(Forfeit::from_reason(ForfeitReason::Illegal(square, why)))
    }

    /// Returns the search figures that the player reported with the move that it has just chosen.
    /// `place` is the index of the move in its batch, or 0 without batches.
    fn last_figures(&self, _place: usize) -> ReportedSearchStats {
        ReportedSearchStats::default()
    }

    /// Keeps the player off the CPU until its next turn.
    fn pause(&mut self) {}
}
