//! Estimates the final margin of a position as a sum of learned weights: one for the contents
//! of each pattern, and one for each side's number of moves. `trainer/` makes the weights.

pub mod grid;
pub mod patterns;

use std::marker::PhantomData;

use super::board::Board;
use super::cpu::Cpu;
use crate::othello::Square;
use grid::Grid;
use patterns::Patterns;

/// Weights and search values count in eighths of a disc.
pub const DISC: i32 = 8;
const EMPTIES_IN_PHASE: usize = 5;
/// More moves than this count as this many.
const MOST_MOVES: usize = 31;

/// A signed byte for each weight. They are used where they lie in the program's file, so they
/// need no loading, and a process that does not evaluate never reads them.
#[derive(Clone, Copy)]
pub struct Weights<G> {
    pub bytes: &'static [u8],
    grid: PhantomData<G>,
}

/// A board with its patterns, which are cheaper to update than to read afresh.
#[derive(Clone, Copy)]
pub struct Node<G> {
    pub board: Board,
    patterns: Patterns,
    grid: PhantomData<G>,
}

impl<G: Grid> Node<G> {
    #[inline(always)]
    pub fn new(board: Board) -> Self {
        Node { board, patterns: Patterns::of(board, G::LAYOUT), grid: PhantomData }
    }

    #[inline(always)]
    pub fn play(&self, cpu: impl Cpu, square: Square) -> Self {
        let flipped = cpu.flips(self.board, square);
        Node {
            board: self.board.play(square, flipped),
            patterns: self.patterns.play(square, flipped, G::LAYOUT),
            grid: PhantomData,
        }
    }

    #[inline(always)]
    pub fn pass(&self) -> Self {
        Node { board: self.board.pass(), patterns: self.patterns.pass(), grid: PhantomData }
    }

    #[inline(always)]
    pub fn empties(&self) -> u32 {
        (self.board.vacant() & G::BOARD).count_ones()
    }

    #[inline(always)]
    pub fn moves(&self, cpu: impl Cpu) -> u64 {
        cpu.moves(self.board) & G::BOARD
    }

    #[inline(always)]
    pub fn opponents_moves(&self, cpu: impl Cpu) -> u64 {
        cpu.moves(self.board.pass()) & G::BOARD
    }

    #[inline(always)]
    pub fn phase(&self) -> usize {
        (self.empties() as usize / EMPTIES_IN_PHASE).min(G::PHASES - 1)
    }

    /// Where in a phase the weight for one pattern's contents is.
    #[inline(always)]
    pub fn place(&self, pattern: usize) -> usize {
        self.patterns.place(pattern, G::LAYOUT)
    }

    /// Where in a phase the weights for the moves of the side to move, and of its opponent, are.
    #[inline(always)]
    pub fn mobility_places(&self, own_moves: u64, other_moves: u64) -> [usize; 2] {
        let start = G::LAYOUT.table_length
            + self.empties() as usize % EMPTIES_IN_PHASE * 2 * (MOST_MOVES + 1);
        let own = (own_moves.count_ones() as usize).min(MOST_MOVES);
        let other = (other_moves.count_ones() as usize).min(MOST_MOVES);
        [start + own, start + MOST_MOVES + 1 + other]
    }
}

impl<G: Grid> Weights<G> {
    /// A phase has its patterns' weights, then those for mobility: by empty squares, side and moves.
    pub const PHASE_LENGTH: usize =
        G::LAYOUT.table_length + EMPTIES_IN_PHASE * 2 * (MOST_MOVES + 1);

    pub fn new(bytes: &'static [u8]) -> Self {
        Weights { bytes, grid: PhantomData }
    }

    pub fn trained() -> Self {
        Weights::new(G::trained())
    }

    /// The margin that the side to move can expect. That of a finished game is exact.
    #[inline(always)]
    pub fn evaluate(self, cpu: impl Cpu, node: &Node<G>) -> i32 {
        let own_moves = node.moves(cpu);
        let other_moves = node.opponents_moves(cpu);
        if own_moves == 0 {
            return self.evaluate_without_move(node, other_moves);
        }
        self.sum(node, own_moves, other_moves)
    }

    #[cold]
    fn evaluate_without_move(self, node: &Node<G>, other_moves: u64) -> i32 {
        if other_moves == 0 {
            return DISC * node.board.final_margin(node.empties());
        }
        -self.sum(&node.pass(), other_moves, 0)
    }

    #[inline(always)]
    fn sum(self, node: &Node<G>, own_moves: u64, other_moves: u64) -> i32 {
        let weights = &self.bytes[node.phase() * Self::PHASE_LENGTH..][..Self::PHASE_LENGTH];
        // The compiler unrolls only short loops, and unrolled they need no bounds checks.
        let mut sum = eight_from::<0, G>(weights, node)
            + eight_from::<8, G>(weights, node)
            + eight_from::<16, G>(weights, node)
            + eight_from::<24, G>(weights, node)
            + eight_from::<32, G>(weights, node)
            + eight_from::<40, G>(weights, node);
        for place in node.mobility_places(own_moves, other_moves) {
            sum += i32::from(weights[place] as i8);
        }
        // No estimate is as good as a wipe-out.
        let most = (G::BOARD.count_ones() as i32 - 1) * DISC;
        sum.clamp(-most, most)
    }
}

/// The sum for up to eight patterns.
#[inline(always)]
fn eight_from<const FIRST: usize, G: Grid>(weights: &[u8], node: &Node<G>) -> i32 {
    let mut sum = 0;
    for pattern in
        FIRST..const { if FIRST + 8 < G::LAYOUT.patterns { FIRST + 8 } else { G::LAYOUT.patterns } }
    {
        sum += i32::from(weights[node.place(pattern)] as i8);
    }
    sum
}

#[cfg(test)]
mod tests;
