//! The parts of a board that the search reasons about, on raw bits.

use crate::othello::Size;
use crate::othello::bitboard::{FIRST_COLUMN, LAST_COLUMN, moves};

/// For each kind of line: its step, and where a step up and a step down cannot land.
const LINES: [(u32, u64, u64); 4] = [
    (1, FIRST_COLUMN, LAST_COLUMN),
    (7, LAST_COLUMN, FIRST_COLUMN),
    (8, 0, 0),
    (9, FIRST_COLUMN, LAST_COLUMN),
];

pub struct Geometry {
    pub board: u64,
    pub corners: u64,
    quadrants: [u64; 4],
    /// For each kind of line, the squares at which one ends.
    ends: [u64; 4],
}

impl Geometry {
    pub fn new(size: Size) -> Geometry {
        let (board, half, mut quadrants) = (size.bits(), size.width() / 2, [0; 4]);
        for square in size.squares() {
            quadrants[usize::from(square.row() / half * 2 + square.column() / half)] |=
                square.bit();
        }
        let ends = LINES
            .map(|(step, not_up, not_down)| !(board << step & !not_up & board >> step & !not_down));
        Geometry { board, corners: size.corners(), quadrants, ends }
    }

    /// How well off the side to move is, from 1 up. Moves that leave it little are refuted or confirmed soonest.
    pub fn freedom(&self, own: u64, other: u64) -> u32 {
        let replies = moves(own, other, self.board);
        let sideways = other | (other & !LAST_COLUMN) << 1 | (other & !FIRST_COLUMN) >> 1;
        let frontier = (sideways | sideways << 8 | sideways >> 8) & !(own | other) & self.board;
        4 * (replies.count_ones() + (replies & self.corners).count_ones())
            + frontier.count_ones()
            + 3 * (self.corners & !other).count_ones()
            + 1
    }

    /// The quadrants with an odd number of these squares.
    pub fn odd_quadrants(&self, vacant: u64) -> u64 {
        let odd =
            self.quadrants.iter().filter(|&quadrant| (quadrant & vacant).count_ones() % 2 == 1);
        odd.fold(0, |all, quadrant| all | quadrant)
    }

    /// Some of the discs that can never be flipped: on each of its four lines, such a disc has
    /// no vacancy, or is beside the rim or another like it.
    pub fn stable(&self, discs: u64, vacant: u64) -> u64 {
        let safe: [u64; 4] = std::array::from_fn(|line| {
            let (step, not_up, not_down) = LINES[line];
            let (mut open, mut up, mut down) = (vacant, !not_up, !not_down);
            for stride in [step, 2 * step, 4 * step] {
                open |= open << stride & up | open >> stride & down;
                (up, down) = (up & up << stride, down & down >> stride);
            }
            !open | self.ends[line]
        });
        let mut stable = 0;
        loop {
            // A step that wraps lands on the end of a line, which is safe anyway.
            let lines = LINES.iter().zip(safe);
            let more = lines.fold(discs, |all, ((step, ..), safe)| {
                all & (safe | stable << step | stable >> step)
            });
            if std::mem::replace(&mut stable, more) == more {
                return stable;
            }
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
            let (geometry, mut stable) = (Geometry::new(size), [0; 2]);
            for step in random_game(size, seed, 0).steps() {
                let discs = Color::BOTH.map(|color| step.after.discs(color).bits());
                assert_eq!([stable[0] & !discs[0], stable[1] & !discs[1]], [0, 0]);
                stable =
                    discs.map(|own| geometry.stable(own, size.bits() & !(discs[0] | discs[1])));
                found += (stable[0] & !geometry.corners).count_ones();
            }
        }
        assert!(found > 0);
    }
}
