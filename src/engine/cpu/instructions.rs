//! What a search needs from the processor, and the version that every processor has.

use crate::engine::board::Board;
use crate::othello::{Square, bitboard};

/// A set of instructions. Searches are compiled once for each, and `with_cpu` picks at run time.
pub trait Cpu: Copy + Send + Sync {
    /// Where the side to move can play, if the board is 8x8.
    fn moves(self, board: Board) -> u64;

    /// The discs turned by playing on the empty `square`.
    fn flips(self, board: Board, square: Square) -> u64;

    /// Starts to load `place` into the cache.
    fn prefetch<T>(self, place: &T);

    /// Calls `work`. Whatever is inlined into it is compiled for these instructions, so each
    /// recursive function starts with this, and its helpers are `#[inline(always)]`.
    fn enter<R>(self, work: impl FnOnce() -> R) -> R;
}

/// What every processor can do.
#[derive(Clone, Copy)]
pub struct Plain;

impl Cpu for Plain {
    #[inline(always)]
    fn moves(self, board: Board) -> u64 {
        bitboard::moves(board.own, board.other, u64::MAX)
    }

    #[inline(always)]
    fn flips(self, board: Board, square: Square) -> u64 {
        bitboard::flips(board.own, board.other, square)
    }

    #[inline(always)]
    fn prefetch<T>(self, _: &T) {}

    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}
