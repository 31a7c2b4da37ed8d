//! Move generation for the searches, with vector instructions where the processor has them.

#[cfg(target_arch = "x86_64")]
pub mod avx2;

use super::board::Board;
use crate::othello::{Square, bitboard};

/// A set of instructions. Searches are compiled once for each, and [`with_cpu`] picks at run time.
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

/// Evaluates an expression with a name bound to the fastest [`Cpu`] of this machine.
macro_rules! with_cpu {
    (|$cpu:ident| $work:expr) => {
        'chosen: {
            #[cfg(target_arch = "x86_64")]
            if let Some($cpu) = $crate::engine::cpu::avx2::Avx2::detect() {
                let result = $work;
                break 'chosen result;
            }
            let $cpu = $crate::engine::cpu::Plain;
            let result = $work;
            break 'chosen result;
        }
    };
}
pub(crate) use with_cpu;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seed::Dice;
    use crate::othello::{Size, Squares};

    fn assert_same(board: Board, squares: u64) {
        assert_eq!(with_cpu!(|cpu| cpu.moves(board)), Plain.moves(board), "{board:x?}");
        for square in Squares::from_bits(squares & board.vacant()) {
            let flips = with_cpu!(|cpu| cpu.flips(board, square));
            assert_eq!(flips, Plain.flips(board, square), "{square} in {board:x?}");
        }
    }

    fn filled(squares: u64, mut digit: impl FnMut() -> usize) -> Board {
        let mut discs = [0; 3];
        for square in Squares::from_bits(squares) {
            discs[digit()] |= square.bit();
        }
        Board { own: discs[1], other: discs[2] }
    }

    #[test]
    fn the_vector_version_agrees_on_every_filling_of_the_longest_lines() {
        let edges = [0xff, 0xff << 56, bitboard::FIRST_COLUMN, bitboard::LAST_COLUMN];
        for line in edges.into_iter().chain([0x8040_2010_0804_0201, 0x0102_0408_1020_4080]) {
            for filling in 0..3usize.pow(8) {
                let mut digits = (0..8).map(|place| filling / 3usize.pow(place) % 3);
                assert_same(filled(line, || digits.next().unwrap()), line);
            }
        }
    }

    #[test]
    fn the_vector_version_agrees_on_random_boards() {
        let mut dice = Dice::new(1);
        for _ in 0..5000 {
            // More of the opponent's discs make for longer runs.
            assert_same(filled(Size::Eight.bits(), || dice.below(4).min(2)), u64::MAX);
        }
    }
}
