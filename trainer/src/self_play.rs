//! Plays games, and labels each position with the margin that it leads to.

use crate::base::seed::SeededRng;
use crate::engine::board::Board;
use crate::engine::cpu::with_cpu;
use crate::engine::eval::size_constants::SizeConstants;
use crate::engine::eval::{Node, UNITS_PER_DISC, Weights};
use crate::engine::search::Search;
use crate::engine::search::root::{RootMove, RootSearchResult, SearchDepth};
use crate::engine::search::table::TranspositionTable;
use crate::othello::Position;

/// One later move in so many is random too, by game. A search meets mostly positions after bad moves.
const RANDOM_MOVE_ODDS: [usize; 4] = [5, 10, 20, 40];

#[derive(Debug)]
pub struct Generation {
    pub games: usize,
    pub depth: u32,
    /// From this many empty squares on, labels are exact.
    pub solved: u8,
    /// How much of a label comes from the next position's label, and not from its own search: TD(λ).
    /// At 1 even random moves count, so the label is the game's result.
    pub lambda: f32,
    /// Whether the positions of earlier generations are still trained on.
    pub keeps_earlier: bool,
}

/// A position in which the side to move has a move, and its margin in discs.
#[derive(Clone, Copy)]
pub struct Sample {
    pub board: Board,
    pub margin: f32,
}

struct Ply {
    position: Position,
    choice: RootSearchResult,
    was_followed: bool,
}

impl Generation {
    pub fn play<G: SizeConstants>(
        &self,
        weights: Weights<G>,
        table: &mut TranspositionTable,
        rng: &mut SeededRng,
    ) -> Vec<Sample> {
        // A game opens with up to this many random moves.
        let longest_opening = 2 * usize::from(G::SIZE.width()) - 2;
        let opening = 2 + rng.random_below(longest_opening - 1);
        let odds = RANDOM_MOVE_ODDS[rng.random_below(RANDOM_MOVE_ODDS.len())];
        let mut position = Position::start(G::SIZE);
        let mut plies = Vec::new();
        while !position.is_over() {
            let Some(random) = rng.pick(position.legal_moves()) else {
                position = position.pass();
                continue;
            };
            let choice = self.choose(&position, weights, table);
            let is_random = plies.len() < opening || rng.random_below(odds) == 0;
            let square = if is_random { random } else { choice.square };
            plies.push(Ply { position, choice, was_followed: square == choice.square });
            position = position.play(square).expect("the move is legal");
        }
        labelled(&plies, self.lambda)
    }

    fn choose<G: SizeConstants>(
        &self,
        position: &Position,
        weights: Weights<G>,
        table: &mut TranspositionTable,
    ) -> RootSearchResult {
        let is_solved = position.empties() <= self.solved;
        let reach = if is_solved { SearchDepth::Exact } else { SearchDepth::Plies(self.depth) };
        let node = Node::new(Board::from_position(position));
        let mut candidates: Vec<RootMove> =
            position.legal_moves().map(|square| RootMove { square, bias: 0 }).collect();
        table.start_new_search();
        with_cpu!(|cpu| Search::new(cpu, weights, Some(table)).choose_move(
            &node,
            &mut candidates,
            reach
        ))
    }
}

fn labelled(plies: &[Ply], lambda: f32) -> Vec<Sample> {
    let mut samples = Vec::new();
    let mut later = None;
    for Ply { position, choice, was_followed } in plies.iter().rev() {
        let mut margin = choice.value as f32 / UNITS_PER_DISC as f32;
        if let Some((turn, later_margin)) = later
            && (*was_followed || lambda == 1.0)
            && choice.completed_depth != SearchDepth::Exact
        {
            let sign = if turn == position.turn() { 1.0 } else { -1.0 };
            margin += lambda * (sign * later_margin - margin);
        }
        later = Some((position.turn(), margin));
        samples.push(Sample { board: Board::from_position(position), margin });
    }
    samples
}
