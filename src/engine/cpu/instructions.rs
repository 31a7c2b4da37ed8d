//! Defines the move-generation operations that depend on the processor, and their portable
//! implementation.

use crate::engine::board::Board;
use crate::othello::{Square, bitboard};

/// Move generation for one instruction set. The searches are compiled once for each implementation,
/// and `with_cpu!` picks the fastest at run time.
pub trait InstructionSet: Copy + Send + Sync {
    /// Returns the bitboard of the legal moves of the side to move. On a board smaller than 8x8,
    /// the caller must mask out the squares outside the board.
    fn legal_moves(self, board: Board) -> u64;

    /// Returns the bitboard of the discs that are flipped by playing on the empty `square`.
    fn flips(self, board: Board, square: Square) -> u64;

    /// Starts to load the memory at `place` into the processor's cache.
    fn prefetch<T>(self, place: &T);

    /// Calls `work` with this instruction set enabled. Only code that is inlined into `work` is
    /// compiled for the instruction set, so each recursive search function starts with this call,
    /// and its helpers are `#[inline(always)]`.
    fn run_with_target_features<R>(self, work: impl FnOnce() -> R) -> R;
}

/// The portable implementation of move generation, which runs on every processor.
#[derive(Clone, Copy)]
pub struct PortableInstructions;

impl InstructionSet for PortableInstructions {
    #[inline(always)]
    fn legal_moves(self, board: Board) -> u64 {
        bitboard::legal_moves(board.own, board.other, u64::MAX)
    }

    #[inline(always)]
    fn flips(self, board: Board, square: Square) -> u64 {
        bitboard::flipped_discs(board.own, board.other, square)
    }

    #[inline(always)]
    fn prefetch<T>(self, _: &T) {}

    #[inline(always)]
    fn run_with_target_features<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}
