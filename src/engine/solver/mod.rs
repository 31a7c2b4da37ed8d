//! Perfect play: all of 4x4 and 6x6, and endgames on 8x8.

mod headway;
pub mod obf;
mod prover;
mod table;
mod team;

use std::sync::Arc;

use super::board::Board;
use super::cpu::{Cpu, with_cpu};
use super::eval::grid::with_grid;
use super::eval::{DISC, Node, Weights};
use super::search::Search;
use super::search::table::SearchTable;
use crate::othello::{Position, Square};
use table::BoundsTable;
use team::Team;

pub use headway::{Headway, Stage};
pub use prover::most_empties;

/// Among equally good moves, a solution takes the first in reading order when no more than this
/// many squares are empty. Before that, it takes the one that the search would try first.
const IN_READING_ORDER: u8 = 14;

/// Perfect play by both sides from some position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    /// For the side to move, with empty squares going to the winner.
    pub margin: i8,
    /// Passes omitted.
    pub line: Vec<Square>,
    pub end: Position,
}

/// Remembers positions from one call to the next, so related positions are cheap. Its answers
/// depend on the position alone, not on earlier calls or on the timing of threads.
pub struct Solver {
    table: BoundsTable,
    headway: Arc<Headway>,
    uses_all_cores: bool,
}

impl Solver {
    /// A solver on one thread, whose memory suits positions of up to this many empty squares.
    pub fn new(empties: u8) -> Solver {
        let table = BoundsTable::new(u32::from(empties).saturating_sub(4).clamp(10, 22));
        Solver { table, headway: Arc::default(), uses_all_cores: false }
    }

    pub fn on_all_cores(empties: u8) -> Solver {
        Solver { uses_all_cores: true, ..Solver::new(empties) }
    }

    pub fn headway(&self) -> Arc<Headway> {
        Arc::clone(&self.headway)
    }

    /// The final margin of the side to move, with empty squares going to the winner.
    pub fn margin(&mut self, position: &Position) -> i8 {
        let mut lower = -64;
        let mut upper = 64;
        let mut target = first_guess(position);
        while lower < upper {
            self.headway.enter(Stage::Margin { target });
            let bound = self.probe(position, target);
            // Margins are always even.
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

    /// The first move in reading order that achieves `margin`, the position's exact margin.
    pub fn move_achieving(&mut self, position: &Position, margin: i8) -> Option<Square> {
        position.legal_moves().find(|&square| self.achieves(position, square, margin))
    }

    pub fn solve(&mut self, start: &Position) -> Solution {
        let margin = self.margin(start);
        self.headway.enter(Stage::Line);
        let mut line = Vec::new();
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
                return Solution { margin, line, end: position };
            };
            line.push(square);
            position = next;
        }
    }

    fn best_move(&mut self, position: &Position, margin: i8) -> Option<Square> {
        if position.empties() <= IN_READING_ORDER {
            return self.move_achieving(position, margin);
        }
        let legal = position.legal_moves().bits();
        let empties = position.empties().into();
        let mut moves = with_cpu!(|cpu| {
            self.team(cpu, position).order(Board::of(position), legal, empties, margin.into())
        });
        moves.find(|&square| self.achieves(position, square, margin))
    }

    /// Whether the move gets the side to move at least `margin`.
    pub fn achieves(&self, position: &Position, square: Square, margin: i8) -> bool {
        let margin = i32::from(margin);
        position.play(square).is_ok_and(|next| -self.probe(&next, 1 - margin) >= margin)
    }

    fn probe(&self, position: &Position, target: i32) -> i32 {
        let empties = position.empties().into();
        with_cpu!(|cpu| self.team(cpu, position).probe(Board::of(position), empties, target))
    }

    fn team<C: Cpu>(&self, cpu: C, position: &Position) -> Team<'_, C> {
        let Solver { table, headway, uses_all_cores } = self;
        Team { cpu, table, size: position.size(), headway, uses_all_cores: *uses_all_cores }
    }
}

/// An even margin near the true one. The nearer it is, the fewer questions the solver must ask.
fn first_guess(position: &Position) -> i32 {
    let depth = u32::from(position.empties()).saturating_sub(10);
    let mut table = SearchTable::new(depth.clamp(1, 16));
    let value = with_grid!(
        position.size(),
        |G| {
            let node = Node::<G>::new(Board::of(position));
            with_cpu!(
                |cpu| Search::new(cpu, Weights::trained(), Some(&mut table)).estimate(&node, depth)
            )
        },
        0
    );
    ((value + DISC).div_euclid(2 * DISC) * 2).clamp(-62, 64)
}

#[cfg(test)]
mod tests;
