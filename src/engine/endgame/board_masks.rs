//! Computes the bitboard features that the endgame search uses: mobility, quadrant parity and
//! stable discs.

use crate::engine::board::Board;
use crate::engine::cpu::InstructionSet;
use crate::othello::Size;
use crate::othello::bitboard::{FIRST_COLUMN, LAST_COLUMN};

/// The four directions of line on the board. Each has the bit shift between neighbouring squares,
/// and the columns that a left shift and a right shift reach only by wrapping round.
const LINE_DIRECTIONS: [(u32, u64, u64); 4] = [
    (1, FIRST_COLUMN, LAST_COLUMN),
    (7, LAST_COLUMN, FIRST_COLUMN),
    (8, 0, 0),
    (9, FIRST_COLUMN, LAST_COLUMN),
];

/// The bitboard masks for one board size: all its squares, its corners, its quadrants and the ends
/// of its lines.
#[derive(Clone, Copy)]
pub struct BoardMasks {
    pub all_squares: u64,
    corners: u64,
    quadrants: [u64; 4],
    /// For each of the four directions, the bitboard of the squares at which a line in that
    /// direction ends.
    line_ends: [u64; 4],
}

impl BoardMasks {
    #[inline(always)]
    pub const fn new(size: Size) -> BoardMasks {
        let all_squares = size.board_mask();
        let half = size.width() as u32 / 2;
        let first = ((1 << half) - 1) * (FIRST_COLUMN >> (64 - 8 * half));
        let quadrants = [first, first << half, first << (8 * half), first << (9 * half)];
        let mut line_ends = [0; 4];
        let mut line = 0;
        while line < LINE_DIRECTIONS.len() {
            let (step, not_up, not_down) = LINE_DIRECTIONS[line];
            line_ends[line] = !(all_squares << step & !not_up & all_squares >> step & !not_down);
            line += 1;
        }
        BoardMasks { all_squares, corners: size.corners(), quadrants, line_ends }
    }

    /// Returns a mobility score for the side to move, from its legal moves, the empty squares next
    /// to opposing discs, and the corners. Moves that leave the opponent a low score are searched
    /// first, because they are the quickest to prove or refute.
    #[inline(always)]
    pub fn mobility_score(&self, cpu: impl InstructionSet, board: Board) -> i32 {
        let Board { other, .. } = board;
        let replies = cpu.legal_moves(board) & self.all_squares;
        let sideways = other | (other & !LAST_COLUMN) << 1 | (other & !FIRST_COLUMN) >> 1;
        let frontier =
            (sideways | sideways << 8 | sideways >> 8) & board.empty_squares() & self.all_squares;
        let score = 4 * (replies.count_ones() + (replies & self.corners).count_ones())
            + frontier.count_ones()
            + 3 * (self.corners & !other).count_ones();
        score as i32
    }

    /// Returns the bitboard of the quadrants that hold an odd number of the empty squares in
    /// `vacant`.
    #[inline(always)]
    pub fn odd_quadrants(&self, vacant: u64) -> u64 {
        let mut odd = 0;
        for quadrant in self.quadrants {
            odd |= quadrant * u64::from((quadrant & vacant).count_ones() % 2);
        }
        odd
    }

    /// Tries a stability cut-off. Returns the highest final lead that the opponent's stable discs
    /// still allow, if that is below `target`.
    #[inline(always)]
    pub fn stability_cutoff(&self, target: i32, board: Board) -> Option<i32> {
        let squares = self.all_squares.count_ones() as i32;
        let at_worst = squares - 2 * board.other.count_ones() as i32;
        // Counting stable discs is slow, so it is skipped when a cut-off is unlikely: when the
        // opponent has no corner, or nearly all of its discs would have to be stable.
        if board.other & self.corners == 0 || at_worst + 8 >= target {
            return None;
        }
        let stable = self.stable_discs(board.other, self.all_squares & board.empty_squares());
        let ceiling = squares - 2 * stable.count_ones() as i32;
        (ceiling < target).then_some(ceiling)
    }

    /// Returns a subset of `discs` that can never be flipped. In each of the four directions, such
    /// a disc lies on a full line, at the edge of the board, or next to another stable disc of its
    /// colour.
    #[inline(always)]
    fn stable_discs(&self, discs: u64, vacant: u64) -> u64 {
        let mut safe = self.line_ends;
        for (safe, (step, not_up, not_down)) in safe.iter_mut().zip(LINE_DIRECTIONS) {
            let mut open = vacant;
            let mut up = !not_up;
            let mut down = !not_down;
            for stride in [step, 2 * step, 4 * step] {
                open |= open << stride & up | open >> stride & down;
                up &= up << stride;
                down &= down >> stride;
            }
            *safe |= !open;
        }
        let mut stable = 0;
        loop {
            let mut more = discs;
            for (safe, (step, ..)) in safe.into_iter().zip(LINE_DIRECTIONS) {
                // The shifts need no mask against wrapping round the edge of the board. A wrapped
                // bit lands on the end of a line, where a disc cannot be flipped in this direction
                // anyway.
                more &= safe | stable << step | stable >> step;
            }
            if more == stable {
                return stable;
            }
            stable = more;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::testing::random_game;
    use crate::othello::Color;

    #[test]
    fn a_stable_disc_keeps_its_colour_to_the_end() {
        let mut found = 0;
        for (size, seed) in
            Size::ALL.into_iter().flat_map(|size| (0..300).map(move |seed| (size, seed)))
        {
            let masks = BoardMasks::new(size);
            let mut stable = [0; 2];
            for step in random_game(size, seed, 0).steps() {
                let discs = Color::BOTH.map(|color| step.after.discs(color).bits());
                assert_eq!([stable[0] & !discs[0], stable[1] & !discs[1]], [0, 0]);
                stable = discs
                    .map(|own| masks.stable_discs(own, size.board_mask() & !(discs[0] | discs[1])));
                found += (stable[0] & !masks.corners).count_ones();
            }
        }
        assert!(found > 0);
    }
}
