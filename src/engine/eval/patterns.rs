//! Tracks the contents of the evaluation's patterns. A pattern is a group of squares, and the
//! evaluation has a weight for each way to fill it.
//!
//! A pattern's contents are stored as a number in balanced ternary: a digit is 1 for a disc of the
//! side to move, -1 for an opposing disc and 0 for an empty square. Changing the side to move then
//! only changes the sign.

use crate::engine::board::Board;
use crate::othello::{Square, Squares};

/// A group of squares that the evaluation looks at, with the rotations and reflections of the board
/// in which it is used (see [`apply_symmetry`]).
pub struct Shape {
    pub squares: &'static [u8],
    pub views: &'static [u8],
}

/// The length of the array of pattern contents: enough for any board size, rounded up to whole SIMD
/// vectors.
const LANES: usize = 48;

/// The number of unused weights at each end of the weight table. With this padding, any `i16`
/// offset from a pattern's base index lies inside the table, so the compiler drops the bounds
/// checks.
pub const MARGIN: usize = (1 << 15) - 3usize.pow(10) / 2;

impl Shape {
    /// Returns the number of ways to fill the shape's squares, each of which is empty or holds a
    /// disc of either side.
    pub const fn fillings(&self) -> usize {
        3usize.pow(self.squares.len() as u32)
    }
}

/// Returns the square to which the board symmetry `view` maps `square`. In `view`, the bit 4
/// reflects in the diagonal, 1 swaps left and right, and 2 swaps top and bottom.
pub const fn apply_symmetry(square: u8, view: u8, width: u8) -> u8 {
    let (row, column) =
        if view & 4 == 0 { (square / 8, square % 8) } else { (square % 8, square / 8) };
    let column = if view & 1 == 0 { column } else { width - 1 - column };
    let row = if view & 2 == 0 { row } else { width - 1 - row };
    8 * row + column
}

/// The positions in the weight table of all patterns of one board size.
pub struct Layout {
    /// The number of patterns, counting each shape once for each of its symmetries.
    pub patterns: usize,
    /// The length of the pattern weight table. It has a weight for each way to fill each shape, in
    /// the order of the shapes, and padding at both ends.
    pub table_length: usize,
    /// For each pattern, the index of the weight that applies when all its squares are empty.
    centres: [usize; LANES],
    /// For each square, the amount that a disc of the side to move on that square adds to each
    /// pattern's number.
    digits: [Patterns; 64],
}

impl Layout {
    pub const fn of(shapes: &[Shape], width: u8) -> Layout {
        let digits = [Patterns([0; LANES]); 64];
        let mut layout = Layout { patterns: 0, table_length: MARGIN, centres: [0; LANES], digits };
        let mut shape = 0;
        while shape < shapes.len() {
            let Shape { squares, views } = shapes[shape];
            let mut view = 0;
            while view < views.len() {
                let mut place = 0;
                while place < squares.len() {
                    let square = apply_symmetry(squares[place], views[view], width) as usize;
                    layout.digits[square].0[layout.patterns] = 3i16.pow(place as u32);
                    place += 1;
                }
                layout.centres[layout.patterns] =
                    layout.table_length + shapes[shape].fillings() / 2;
                layout.patterns += 1;
                view += 1;
            }
            layout.table_length += shapes[shape].fillings();
            shape += 1;
        }
        layout.table_length += MARGIN;
        layout
    }
}

/// The contents of all evaluation patterns of one position, each as a number in balanced ternary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(32))]
pub struct Patterns([i16; LANES]);

impl Patterns {
    #[inline(always)]
    pub fn of(board: Board, layout: &Layout) -> Patterns {
        let mut patterns = Patterns([0; LANES]);
        patterns.add(board.own, 1, layout);
        patterns.add(board.other, -1, layout);
        patterns
    }

    #[inline(always)]
    pub fn play(&self, square: Square, flipped: u64, layout: &Layout) -> Patterns {
        let mut next = *self;
        next.add_one(square, 1, layout);
        next.add(flipped, 2, layout);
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

    /// Returns the index in the weight table of the weight for the current contents of `pattern`.
    #[inline(always)]
    pub fn place(&self, pattern: usize, layout: &Layout) -> usize {
        layout.centres[pattern].wrapping_add_signed(self.0[pattern].into())
    }

    #[inline(always)]
    fn add(&mut self, squares: u64, times: i16, layout: &Layout) {
        for square in Squares::from_bits(squares) {
            self.add_one(square, times, layout);
        }
    }

    #[inline(always)]
    fn add_one(&mut self, square: Square, times: i16, layout: &Layout) {
        let digits = &layout.digits[square.index()].0[..layout.patterns.next_multiple_of(16)];
        for (lane, digit) in self.0.iter_mut().zip(digits) {
            *lane = lane.wrapping_add(digit.wrapping_mul(times));
        }
    }
}
