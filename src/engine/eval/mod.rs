//! Evaluates a position: estimates the final lead in discs as a sum of learned weights. There is
//! one weight for the contents of each pattern of squares, and one for each side's number of legal
//! moves. The program in `trainer/` produces the weights.

pub mod patterns;
pub mod size_constants;

use std::marker::PhantomData;

use super::board::Board;
use super::cpu::InstructionSet;
use crate::othello::Square;
use patterns::PatternConfigurations;
use size_constants::BoardSizeConstants;

/// The value of one disc in the units of the evaluation and the search, which count in eighths of a
/// disc.
pub const EVALUATION_UNITS_PER_DISC: i32 = 8;
/// The length of a game phase, in empty squares. Each phase has its own weights.
const EMPTIES_PER_GAME_PHASE: usize = 5;
/// The highest number of legal moves that has its own mobility weight. Higher numbers use the same
/// weight.
const MAX_MOBILITY: usize = 31;

/// The evaluation's learned weights for the board size `G`, one signed byte each. They are read
/// directly from the executable, so they need no loading, and a process that evaluates nothing
/// never reads them.
#[derive(Clone, Copy)]
pub struct EvaluationWeights<G> {
    pub bytes: &'static [u8],
    grid: PhantomData<G>,
}

/// A position in the search tree: a board with the current contents of its evaluation patterns.
/// Updating the patterns after a move is cheaper than recomputing them.
#[derive(Clone, Copy)]
pub struct SearchNode<G> {
    pub board: Board,
    patterns: PatternConfigurations,
    grid: PhantomData<G>,
}

impl<G: BoardSizeConstants> SearchNode<G> {
    #[inline(always)]
    pub fn new(board: Board) -> Self {
        SearchNode {
            board,
            patterns: PatternConfigurations::from_board(board, G::PATTERN_LAYOUT),
            grid: PhantomData,
        }
    }

    #[inline(always)]
    pub fn play(&self, cpu: impl InstructionSet, square: Square) -> Self {
        let flipped = cpu.flips(self.board, square);
        SearchNode {
            board: self.board.play(square, flipped),
            patterns: self.patterns.play(square, flipped, G::PATTERN_LAYOUT),
            grid: PhantomData,
        }
    }

    #[inline(always)]
    pub fn pass(&self) -> Self {
        SearchNode { board: self.board.pass(), patterns: self.patterns.pass(), grid: PhantomData }
    }

    #[inline(always)]
    pub fn empties(&self) -> u32 {
        (self.board.empty_squares() & G::BOARD_MASK).count_ones()
    }

    #[inline(always)]
    pub fn legal_moves(&self, cpu: impl InstructionSet) -> u64 {
        cpu.legal_moves(self.board) & G::BOARD_MASK
    }

    #[inline(always)]
    pub fn opponents_moves(&self, cpu: impl InstructionSet) -> u64 {
        cpu.legal_moves(self.board.pass()) & G::BOARD_MASK
    }

    #[inline(always)]
    pub fn game_phase_index(&self) -> usize {
        (self.empties() as usize / EMPTIES_PER_GAME_PHASE).min(G::PHASE_COUNT - 1)
    }

    /// Returns the index of the evaluation weight for the discs that are now on the group of
    /// squares numbered `pattern`. The index counts from the first weight for this phase of the
    /// game.
    #[inline(always)]
    pub fn pattern_weight_index(&self, pattern: usize) -> usize {
        self.patterns.weight_index(pattern, G::PATTERN_LAYOUT)
    }

    /// Returns the indices of the evaluation weights for the number of legal moves of the side to
    /// move, and of its opponent. The indices count from the first weight for this phase of the
    /// game.
    #[inline(always)]
    pub fn mobility_weight_indices(&self, own_moves: u64, other_moves: u64) -> [usize; 2] {
        let start = G::PATTERN_LAYOUT.table_length
            + self.empties() as usize % EMPTIES_PER_GAME_PHASE * 2 * (MAX_MOBILITY + 1);
        let own = (own_moves.count_ones() as usize).min(MAX_MOBILITY);
        let other = (other_moves.count_ones() as usize).min(MAX_MOBILITY);
        [start + own, start + MAX_MOBILITY + 1 + other]
    }
}

impl<G: BoardSizeConstants> EvaluationWeights<G> {
    /// The number of weights in one game phase. The pattern weights come first, and then the
    /// mobility weights, ordered by empty squares, side and number of moves.
    pub const WEIGHTS_PER_PHASE: usize =
        G::PATTERN_LAYOUT.table_length + EMPTIES_PER_GAME_PHASE * 2 * (MAX_MOBILITY + 1);

    pub fn new(bytes: &'static [u8]) -> Self {
        EvaluationWeights { bytes, grid: PhantomData }
    }

    pub fn with_trained_values() -> Self {
        EvaluationWeights::new(G::trained_weights())
    }

    /// Returns the expected final lead of the side to move, in eighths of a disc. The value of a
    /// finished game is exact.
    #[inline(always)]
    pub fn evaluate(self, cpu: impl InstructionSet, node: &SearchNode<G>) -> i32 {
        let own_moves = node.legal_moves(cpu);
        let other_moves = node.opponents_moves(cpu);
        if own_moves == 0 {
            return self.evaluate_pass_or_game_end(node, other_moves);
        }
        self.sum_weights(node, own_moves, other_moves)
    }

    #[cold]
    fn evaluate_pass_or_game_end(self, node: &SearchNode<G>, other_moves: u64) -> i32 {
        if other_moves == 0 {
            return EVALUATION_UNITS_PER_DISC * node.board.final_margin(node.empties());
        }
        -self.sum_weights(&node.pass(), other_moves, 0)
    }

    #[inline(always)]
    fn sum_weights(self, node: &SearchNode<G>, own_moves: u64, other_moves: u64) -> i32 {
        let weights = &self.bytes[node.game_phase_index() * Self::WEIGHTS_PER_PHASE..]
            [..Self::WEIGHTS_PER_PHASE];
        // The patterns are summed eight at a time, because the compiler unrolls only short loops,
        // and unrolled loops need no bounds checks.
        let mut sum = sum_eight_pattern_weights::<0, G>(weights, node)
            + sum_eight_pattern_weights::<8, G>(weights, node)
            + sum_eight_pattern_weights::<16, G>(weights, node)
            + sum_eight_pattern_weights::<24, G>(weights, node)
            + sum_eight_pattern_weights::<32, G>(weights, node)
            + sum_eight_pattern_weights::<40, G>(weights, node);
        for place in node.mobility_weight_indices(own_moves, other_moves) {
            sum += i32::from(weights[place] as i8);
        }
        // An estimate is kept below the value of winning every square, so that the search prefers
        // such a win when it is certain.
        let most = (G::BOARD_MASK.count_ones() as i32 - 1) * EVALUATION_UNITS_PER_DISC;
        sum.clamp(-most, most)
    }
}

/// Returns the sum of the weights of up to eight patterns, starting with pattern number `FIRST`.
#[inline(always)]
fn sum_eight_pattern_weights<const FIRST: usize, G: BoardSizeConstants>(
    weights: &[u8],
    node: &SearchNode<G>,
) -> i32 {
    let mut sum = 0;
    for pattern in FIRST..const {
        if FIRST + 8 < G::PATTERN_LAYOUT.pattern_count {
            FIRST + 8
        } else {
            G::PATTERN_LAYOUT.pattern_count
        }
    } {
        sum += i32::from(weights[node.pattern_weight_index(pattern)] as i8);
    }
    sum
}

#[cfg(test)]
mod tests;
