//! Plays the engine against itself, and labels each position with the final lead in discs that the
//! side to move can expect.

use crate::base::seed::SeededRng;
use crate::engine::board::Board;
use crate::engine::cpu::with_cpu;
use crate::engine::eval::size_constants::BoardSizeConstants;
use crate::engine::eval::{EVALUATION_UNITS_PER_DISC, EvaluationWeights, SearchNode};
use crate::engine::search::Search;
use crate::engine::search::root::{RootMove, RootSearchResult, SearchDepth};
use crate::engine::search::table::TranspositionTable;
use crate::othello::Position;

/// The odds of a random move after the opening. Each game picks one of these numbers, and plays
/// about one move in that many at random. Random moves are needed because most positions that a
/// search evaluates come after bad moves.
const RANDOM_MOVE_ODDS: [usize; 4] = [5, 10, 20, 40];

/// The settings of one generation of training, in which the engine plays `games` games against
/// itself with a search of `depth` moves.
#[derive(Debug)]
pub struct Generation {
    pub games: usize,
    pub depth: u32,
    /// The number of empty squares at or below which positions are solved, so that their labels are
    /// exact.
    pub solved: u8,
    /// The λ of TD(λ) learning: the share of a position's label that comes from the next position's
    /// label, and not from the position's own search. At 1, labels are passed back even through
    /// random moves, so they reflect how the game actually went.
    pub lambda: f32,
    /// Whether the positions of earlier generations are still trained on.
    pub keeps_earlier: bool,
}

/// A training position in which the side to move has a legal move, labelled with that side's
/// expected final lead in discs.
#[derive(Clone, Copy)]
pub struct Sample {
    pub board: Board,
    pub margin: f32,
}

/// One move of a self-play game: the position, the search's choice, and whether the chosen move was
/// played.
struct Ply {
    position: Position,
    choice: RootSearchResult,
    was_followed: bool,
}

impl Generation {
    /// Plays one game of the engine against itself, with some random moves, and returns the game's
    /// labelled positions.
    pub fn play<G: BoardSizeConstants>(
        &self,
        weights: EvaluationWeights<G>,
        table: &mut TranspositionTable,
        rng: &mut SeededRng,
    ) -> Vec<Sample> {
        // Each game begins with from 2 to `longest_opening` random moves.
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

    fn choose<G: BoardSizeConstants>(
        &self,
        position: &Position,
        weights: EvaluationWeights<G>,
        table: &mut TranspositionTable,
    ) -> RootSearchResult {
        let is_solved = position.empties() <= self.solved;
        let reach = if is_solved { SearchDepth::Exact } else { SearchDepth::Plies(self.depth) };
        let node = SearchNode::new(Board::from_position(position));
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

/// Labels a game's positions, from the last to the first. A label is the search's value, moved by
/// the share `lambda` towards the next position's label. An exact value is not moved. Unless
/// `lambda` is 1, neither is the value of a position in which the search's move was not played.
fn labelled(plies: &[Ply], lambda: f32) -> Vec<Sample> {
    let mut samples = Vec::new();
    let mut later = None;
    for Ply { position, choice, was_followed } in plies.iter().rev() {
        let mut margin = choice.value as f32 / EVALUATION_UNITS_PER_DISC as f32;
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
