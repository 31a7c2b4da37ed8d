//! Defines the players of a game. A player is a bot that speaks any of the protocols, or a person.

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
pub use forfeit::{Forfeit, ForfeitReason, LateAnswerTiming, TimeoutDetails};

/// What a player does when it is asked to move.
pub enum TurnOutcome {
    Move(Square, Duration),
    Resign,
    Forfeit(Box<Forfeit>),
}

/// A participant in a game, such as a bot or a person, that can be asked for moves.
///
/// A player's own failure is returned as a [`Forfeit`]. An `Err` means that the referee failed, and
/// the game is then not scored.
pub trait Player {
    /// Tells the player that a new game begins. Returns a forfeit if the player is already known to
    /// be unable to start.
    fn begin_game(&mut self) -> Option<Box<Forfeit>> {
        None
    }

    /// Asks the player for a move. A player that thinks for long enough to need the whole CPU core
    /// calls `on_thinking`, possibly many times, so that its opponent can be paused.
    fn choose_move(&mut self, turn: &Turn, on_thinking: &mut dyn FnMut()) -> Result<TurnOutcome>;

    /// Asks the player for a move in each of several games at once. The inner error means that the
    /// whole batch failed, so that no single game is to blame.
    fn choose_moves_in_batch(
        &mut self,
        _: &[Turn],
        _on_thinking: &mut dyn FnMut(),
    ) -> Result<Result<Vec<TurnOutcome>, Box<Forfeit>>> {
        anyhow::bail!(
            "a bot that plays one game at a time was given several games at once. This is a bug \
             in the referee, so please report it"
        )
    }

    /// Tells the player that the square it has just chosen is illegal, and returns the resulting
    /// forfeit.
    fn reject_illegal_move(&mut self, square: Square, why: IllegalMove) -> Result<Box<Forfeit>> {
        Ok(Forfeit::from_reason(ForfeitReason::Illegal(square, why)))
    }

    /// Returns the search statistics that the player reported with its latest move. The argument is
    /// the index of the move in its batch, or 0 without batches.
    fn last_search_stats(&self, _place: usize) -> ReportedSearchStats {
        ReportedSearchStats::default()
    }

    /// Suspends the player until its next turn, so that it uses no CPU time while its opponent
    /// thinks.
    fn pause(&mut self) {}
}
