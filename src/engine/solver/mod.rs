//! Solves positions exactly: any position on 4x4 and 6x6, and endgames on 8x8. A "margin" is the
//! final lead in discs of the side to move.

mod null_window;
pub mod obf;
mod parallel;
mod progress;
mod table;

use std::sync::Arc;

use super::board::Board;
use super::cpu::{InstructionSet, with_cpu};
use super::eval::size_constants::with_grid;
use super::eval::{EVALUATION_UNITS_PER_DISC, EvaluationWeights, SearchNode};
use super::search::Search;
use super::search::table::TranspositionTable;
use crate::othello::{Position, Square};
use parallel::ParallelSolver;
use table::BoundsTable;

pub use null_window::max_solvable_empties;
pub use progress::{SolverProgress, SolvingStep};

/// The threshold for how the solver chooses among equally good moves. With at most this many empty
/// squares, it takes the first in the order a1 to h8. With more, it takes the one that its search
/// would try first.
const MAX_EMPTIES_FOR_SQUARE_ORDER_TIE_BREAK: u8 = 14;

/// The result of solving a position: the final lead, and the moves of perfect play by both sides.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    /// The final lead in discs of the side to move, with empty squares counted for the winner.
    pub margin: i8,
    /// The moves of perfect play to the end of the game, without passes.
    pub best_line: Vec<Square>,
    /// The position at the end of the game.
    pub final_position: Position,
}

/// An exact solver, which finds the result of a position under perfect play.
///
/// It keeps its transposition table between calls, so related positions are solved quickly. Its
/// answers depend only on the position, and not on earlier calls or on the timing of threads.
pub struct Solver {
    table: BoundsTable,
    progress: Arc<SolverProgress>,
    uses_all_cores: bool,
}

impl Solver {
    /// Creates a single-threaded solver, with a transposition table sized for positions of up to
    /// `empties` empty squares.
    pub fn new(empties: u8) -> Solver {
        let table = BoundsTable::new(u32::from(empties).saturating_sub(4).clamp(10, 22));
        Solver { table, progress: Arc::default(), uses_all_cores: false }
    }

    /// Creates a solver that searches on all processor cores.
    pub fn on_all_cores(empties: u8) -> Solver {
        Solver { uses_all_cores: true, ..Solver::new(empties) }
    }

    /// Returns a handle through which another thread can read the solver's progress.
    pub fn progress(&self) -> Arc<SolverProgress> {
        Arc::clone(&self.progress)
    }

    /// Returns the final lead in discs of the side to move under perfect play, with empty squares
    /// counted for the winner.
    pub fn solve_margin(&mut self, position: &Position) -> i8 {
        let mut lower = -64;
        let mut upper = 64;
        let mut target = estimate_margin(position);
        while lower < upper {
            self.progress.set_current_step(SolvingStep::TestingMargin { target });
            let bound = self.null_window_search(position, target);
            // Final margins are always even, so the next higher target is 2 above the bound.
            if bound >= target {
                lower = bound;
                target = bound + 2;
            } else {
                upper = bound;
                target = bound;
            }
        }
        lower as i8
    }

    /// Returns the first move, from a1 to h8, that achieves the final lead `margin`. `margin` must
    /// be the position's exact result.
    pub fn first_move_achieving_margin(
        &mut self,
        position: &Position,
        margin: i8,
    ) -> Option<Square> {
        position.legal_moves().find(|&square| self.move_achieves_margin(position, square, margin))
    }

    pub fn solve(&mut self, start: &Position) -> Solution {
        let margin = self.solve_margin(start);
        self.progress.set_current_step(SolvingStep::FindingBestLine);
        let mut best_line = Vec::new();
        let mut position = *start;
        loop {
            if position.legal_moves().is_empty() {
                position = position.pass();
            }
            let target = if position.turn() == start.turn() { margin } else { -margin };
            let best = self.best_move(&position, target);
            let Some((square, next)) =
                position.successors().find(|&(square, _)| Some(square) == best)
            else {
                return Solution { margin, best_line, final_position: position };
            };
            best_line.push(square);
            position = next;
        }
    }

    fn best_move(&mut self, position: &Position, margin: i8) -> Option<Square> {
        if position.empties() <= MAX_EMPTIES_FOR_SQUARE_ORDER_TIE_BREAK {
            return self.first_move_achieving_margin(position, margin);
        }
        let legal = position.legal_moves().bits();
        let empties = position.empties().into();
        let mut moves = with_cpu!(|cpu| {
            self.parallel_solver(cpu, position).ordered_moves_for_board(
                Board::from_position(position),
                legal,
                empties,
                margin.into(),
            )
        });
        moves.find(|&square| self.move_achieves_margin(position, square, margin))
    }

    /// Returns whether playing `square` gives the side to move a final lead of at least `margin`
    /// under perfect play.
    pub fn move_achieves_margin(&self, position: &Position, square: Square, margin: i8) -> bool {
        let margin = i32::from(margin);
        position
            .play(square)
            .is_ok_and(|next| -self.null_window_search(&next, 1 - margin) >= margin)
    }

    fn null_window_search(&self, position: &Position, target: i32) -> i32 {
        let empties = position.empties().into();
        with_cpu!(|cpu| self.parallel_solver(cpu, position).null_window_search(
            Board::from_position(position),
            empties,
            target
        ))
    }

    fn parallel_solver<C: InstructionSet>(
        &self,
        cpu: C,
        position: &Position,
    ) -> ParallelSolver<'_, C> {
        let Solver { table, progress, uses_all_cores } = self;
        ParallelSolver {
            cpu,
            table,
            size: position.size(),
            progress,
            uses_all_cores: *uses_all_cores,
        }
    }
}

/// Estimates the final lead with the engine, rounded to an even number. The closer this first guess
/// is, the fewer null-window searches the solver needs.
fn estimate_margin(position: &Position) -> i32 {
    let depth = u32::from(position.empties()).saturating_sub(10);
    let mut table = TranspositionTable::new(depth.clamp(1, 16));
    let value = with_grid!(
        position.size(),
        |G| {
            let node = SearchNode::<G>::new(Board::from_position(position));
            with_cpu!(|cpu| Search::new(
                cpu,
                EvaluationWeights::with_trained_values(),
                Some(&mut table)
            )
            .estimate_value(&node, depth))
        },
        0
    );
    ((value + EVALUATION_UNITS_PER_DISC).div_euclid(2 * EVALUATION_UNITS_PER_DISC) * 2)
        .clamp(-62, 64)
}

#[cfg(test)]
mod tests;
