//! Generates moves for the searches, with vector instructions if the processor has them.

#[cfg(target_arch = "x86_64")]
pub mod avx2;
mod instructions;

pub use instructions::{InstructionSet, PortableInstructions};

/// Evaluates `$work` with `$cpu` bound to the fastest [`InstructionSet`] implementation that the
/// processor supports.
macro_rules! with_cpu {
    (|$cpu:ident| $work:expr) => {
        'chosen: {
            #[cfg(target_arch = "x86_64")]
            if let Some($cpu) = $crate::engine::cpu::avx2::Avx2::detect() {
                let result = $work;
                break 'chosen result;
            }
            let $cpu = $crate::engine::cpu::PortableInstructions;
            let result = $work;
            break 'chosen result;
        }
    };
}
pub(crate) use with_cpu;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seed::SeededRng;
    use crate::engine::board::Board;
    use crate::othello::{Size, Squares, bitboard};

    fn assert_matches_portable(board: Board, squares: u64) {
        assert_eq!(
            with_cpu!(|cpu| cpu.legal_moves(board)),
            PortableInstructions.legal_moves(board),
            "{board:x?}"
        );
        for square in Squares::from_bits(squares & board.empty_squares()) {
            let flips = with_cpu!(|cpu| cpu.flips(board, square));
            assert_eq!(flips, PortableInstructions.flips(board, square), "{square} in {board:x?}");
        }
    }

    fn board_from_digits(squares: u64, mut digit: impl FnMut() -> usize) -> Board {
        let mut discs = [0; 3];
        for square in Squares::from_bits(squares) {
            discs[digit()] |= square.bitboard_mask();
        }
        Board { own: discs[1], other: discs[2] }
    }

    #[test]
    fn the_vector_version_agrees_on_every_filling_of_the_longest_lines() {
        let edges = [0xff, 0xff << 56, bitboard::FIRST_COLUMN, bitboard::LAST_COLUMN];
        for line in edges.into_iter().chain([0x8040_2010_0804_0201, 0x0102_0408_1020_4080]) {
            for filling in 0..3usize.pow(8) {
                let mut digits = (0..8).map(|place| filling / 3usize.pow(place) % 3);
                assert_matches_portable(board_from_digits(line, || digits.next().unwrap()), line);
            }
        }
    }

    #[test]
    fn the_vector_version_agrees_on_random_boards() {
        let mut rng = SeededRng::new(1);
        for _ in 0..5000 {
            // Half of the squares get an opposing disc, so that moves flip longer runs.
            assert_matches_portable(
                board_from_digits(Size::Eight.board_mask(), || rng.random_below(4).min(2)),
                u64::MAX,
            );
        }
    }
}
