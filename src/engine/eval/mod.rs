//! Estimates the final margin of an 8x8 position as a sum of learned weights: one for the contents
//! of each pattern, and one for each side's number of moves. `trainer/` makes the weights.

pub mod patterns;

use super::board::Board;
use super::cpu::Cpu;
use crate::othello::Square;
use patterns::{PATTERNS, Patterns, TABLE_LENGTH};

/// Weights and search values count in eighths of a disc.
pub const DISC: i32 = 8;

pub const PHASES: usize = 12;
const EMPTIES_IN_PHASE: usize = 5;
/// More moves than this count as this many.
const MOST_MOVES: usize = 31;

/// A phase has its patterns' weights, then those for mobility: by empty squares, side and moves.
pub const PHASE_LENGTH: usize = TABLE_LENGTH + EMPTIES_IN_PHASE * 2 * (MOST_MOVES + 1);

/// A signed byte for each weight. They are used where they lie in the program's file, so they
/// need no loading, and a process that does not evaluate never reads them.
#[derive(Clone, Copy)]
pub struct Weights(pub &'static [u8; PHASES * PHASE_LENGTH]);

static TRAINED: [u8; PHASES * PHASE_LENGTH] = *include_bytes!("weights.bin");

/// A board with its patterns, which are cheaper to update than to read afresh.
#[derive(Clone, Copy)]
pub struct Node {
    pub board: Board,
    pub patterns: Patterns,
}

impl Node {
    #[inline(always)]
    pub fn new(board: Board) -> Node {
        Node { board, patterns: Patterns::of(board) }
    }

    #[inline(always)]
    pub fn play(&self, cpu: impl Cpu, square: Square) -> Node {
        let flipped = cpu.flips(self.board, square);
        Node {
            board: self.board.play(square, flipped),
            patterns: self.patterns.play(square, flipped),
        }
    }

    #[inline(always)]
    pub fn pass(&self) -> Node {
        Node { board: self.board.pass(), patterns: self.patterns.pass() }
    }

    #[inline(always)]
    pub fn empties(&self) -> u32 {
        self.board.vacant().count_ones()
    }
}

#[inline(always)]
pub fn phase(empties: u32) -> usize {
    (empties as usize / EMPTIES_IN_PHASE).min(PHASES - 1)
}

/// Where in a phase the weights for the moves of the side to move, and of its opponent, are.
#[inline(always)]
pub fn mobility_places(empties: u32, own_moves: u64, other_moves: u64) -> [usize; 2] {
    let start = TABLE_LENGTH + empties as usize % EMPTIES_IN_PHASE * 2 * (MOST_MOVES + 1);
    let own = (own_moves.count_ones() as usize).min(MOST_MOVES);
    let other = (other_moves.count_ones() as usize).min(MOST_MOVES);
    [start + own, start + MOST_MOVES + 1 + other]
}

impl Weights {
    pub fn trained() -> Weights {
        Weights(&TRAINED)
    }

    /// The margin that the side to move can expect. That of a finished game is exact.
    #[inline(always)]
    pub fn evaluate(self, cpu: impl Cpu, node: &Node) -> i32 {
        let own_moves = cpu.moves(node.board);
        let other_moves = cpu.moves(node.board.pass());
        if own_moves == 0 {
            return self.evaluate_without_move(node, other_moves);
        }
        self.sum(node, own_moves, other_moves)
    }

    #[cold]
    fn evaluate_without_move(self, node: &Node, other_moves: u64) -> i32 {
        if other_moves == 0 {
            return DISC * node.board.final_margin(node.empties());
        }
        -self.sum(&node.pass(), other_moves, 0)
    }

    #[inline(always)]
    fn sum(self, node: &Node, own_moves: u64, other_moves: u64) -> i32 {
        let empties = node.empties();
        let weights = &self.0.as_chunks::<PHASE_LENGTH>().0[phase(empties)];
        // The compiler unrolls only short loops, and unrolled they need no bounds checks.
        let mut sum = sum_of::<0, 8>(weights, node)
            + sum_of::<8, 16>(weights, node)
            + sum_of::<16, 24>(weights, node)
            + sum_of::<24, 32>(weights, node)
            + sum_of::<32, 40>(weights, node)
            + sum_of::<40, PATTERNS>(weights, node);
        for place in mobility_places(empties, own_moves, other_moves) {
            sum += i32::from(weights[place] as i8);
        }
        // No estimate is as good as a wipe-out.
        sum.clamp(-63 * DISC, 63 * DISC)
    }
}

#[inline(always)]
fn sum_of<const FROM: usize, const TO: usize>(weights: &[u8; PHASE_LENGTH], node: &Node) -> i32 {
    let mut sum = 0;
    for pattern in FROM..TO {
        sum += i32::from(weights[node.patterns.place(pattern)] as i8);
    }
    sum
}

#[cfg(test)]
mod tests;
