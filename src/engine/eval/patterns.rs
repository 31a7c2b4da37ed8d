//! The groups of squares whose contents the evaluation looks up.
//!
//! A pattern's contents are a number in balanced ternary: a digit is 1 for the side to move, -1 for
//! its opponent and 0 for an empty square. Handing the turn over then only changes the sign.

use crate::engine::board::Board;
use crate::othello::{Square, Squares};

/// A group of squares, and the views of the board (see [`viewed`]) in which it is read.
pub struct Shape {
    pub squares: &'static [u8],
    views: &'static [u8],
}

const CORNERS: &[u8] = &[0, 1, 2, 3];
const SIDES: &[u8] = &[0, 2, 4, 5];

/// The first and the last are the largest, which keeps [`MARGIN`] small.
pub const SHAPES: [Shape; 11] = [
    // An edge with the two squares diagonally next to its corners.
    Shape { squares: &[9, 0, 1, 2, 3, 4, 5, 6, 7, 14], views: SIDES },
    // A triangle and a block in the corner.
    Shape { squares: &[0, 1, 8, 9, 2, 16, 10, 17, 3, 24], views: CORNERS },
    Shape { squares: &[0, 1, 8, 9, 2, 16, 10, 17, 18], views: CORNERS },
    // The inner rows.
    Shape { squares: &[8, 9, 10, 11, 12, 13, 14, 15], views: SIDES },
    Shape { squares: &[16, 17, 18, 19, 20, 21, 22, 23], views: SIDES },
    Shape { squares: &[24, 25, 26, 27, 28, 29, 30, 31], views: SIDES },
    // The diagonals.
    Shape { squares: &[0, 9, 18, 27, 36, 45, 54, 63], views: &[0, 1] },
    Shape { squares: &[1, 10, 19, 28, 37, 46, 55], views: CORNERS },
    Shape { squares: &[2, 11, 20, 29, 38, 47], views: CORNERS },
    Shape { squares: &[3, 12, 21, 30, 39], views: CORNERS },
    // Two rows of five from a corner.
    Shape { squares: &[0, 1, 8, 9, 2, 10, 3, 11, 4, 12], views: &[0, 1, 2, 3, 4, 5, 6, 7] },
];

/// How many patterns a board has: each shape in each of its views.
pub const PATTERNS: usize = 46;
/// [`PATTERNS`], rounded up to whole vectors.
const LANES: usize = 48;

/// Unused weights at both ends of a table. With them any `i16` from any centre lies inside it,
/// and the compiler drops the bounds checks.
pub const MARGIN: usize = (1 << 15) - 3usize.pow(10) / 2;

impl Shape {
    /// In how many ways its squares can be filled.
    pub const fn fillings(&self) -> usize {
        3usize.pow(self.squares.len() as u32)
    }
}

/// `square` after a flip of the diagonal (4), of left and right (1) and of top and bottom (2).
pub const fn viewed(square: u8, view: u8) -> u8 {
    let turned = if view & 4 == 0 { square } else { square % 8 * 8 + square / 8 };
    turned ^ ((view & 1) * 7) ^ ((view >> 1 & 1) * 56)
}

struct Layout {
    centres: [usize; PATTERNS],
    digits: [Patterns; 64],
    end: usize,
}

const LAYOUT: Layout = {
    let mut layout =
        Layout { centres: [0; PATTERNS], digits: [Patterns([0; LANES]); 64], end: MARGIN };
    let mut pattern = 0;
    let mut shape = 0;
    while shape < SHAPES.len() {
        let Shape { squares, views } = SHAPES[shape];
        let mut view = 0;
        while view < views.len() {
            let mut place = 0;
            while place < squares.len() {
                let square = viewed(squares[place], views[view]) as usize;
                layout.digits[square].0[pattern] = 3i16.pow(place as u32);
                place += 1;
            }
            layout.centres[pattern] = layout.end + SHAPES[shape].fillings() / 2;
            pattern += 1;
            view += 1;
        }
        layout.end += SHAPES[shape].fillings();
        shape += 1;
    }
    assert!(pattern == PATTERNS);
    layout
};

/// The length of a table with a weight for each filling of each shape, in the order of [`SHAPES`].
pub const TABLE_LENGTH: usize = LAYOUT.end + MARGIN;

/// For each pattern, where in a table the weight of its empty filling is.
const CENTRES: [usize; PATTERNS] = LAYOUT.centres;

/// What a disc of the side to move on each square adds to each pattern.
static DIGITS: [Patterns; 64] = LAYOUT.digits;

/// The contents of all patterns of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(32))]
pub struct Patterns([i16; LANES]);

impl Patterns {
    #[inline(always)]
    pub fn of(board: Board) -> Patterns {
        let mut patterns = Patterns([0; LANES]);
        patterns.add(board.own, 1);
        patterns.add(board.other, -1);
        patterns
    }

    #[inline(always)]
    pub fn play(&self, square: Square, flipped: u64) -> Patterns {
        let mut next = *self;
        next.add_one(square, 1);
        next.add(flipped, 2);
        next.pass()
    }

    #[inline(always)]
    pub fn pass(&self) -> Patterns {
        let mut next = *self;
        for lane in &mut next.0 {
            *lane = -*lane;
        }
        next
    }

    /// Where in a table the weight for one pattern's contents is.
    #[inline(always)]
    pub fn place(&self, pattern: usize) -> usize {
        CENTRES[pattern].wrapping_add_signed(self.0[pattern].into())
    }

    #[inline(always)]
    fn add(&mut self, squares: u64, times: i16) {
        for square in Squares::from_bits(squares) {
            self.add_one(square, times);
        }
    }

    #[inline(always)]
    fn add_one(&mut self, square: Square, times: i16) {
        let digits = &DIGITS[square.index()].0;
        for (lane, digit) in self.0.iter_mut().zip(digits) {
            *lane = lane.wrapping_add(digit.wrapping_mul(times));
        }
    }
}
