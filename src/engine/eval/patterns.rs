//! The groups of squares whose contents the evaluation looks up.
//!
//! A pattern's contents are a number in balanced ternary: a digit is 1 for the side to move, -1 for
//! its opponent and 0 for an empty square. Handing the turn over then only changes the sign.

use crate::engine::board::Board;
use crate::othello::{Square, Squares};

/// A group of squares, and the views of the board (see [`viewed`]) in which it is read.
pub struct Shape {
    pub squares: &'static [u8],
    pub views: &'static [u8],
}

/// Room for the patterns of any board, in whole vectors.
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
pub const fn viewed(square: u8, view: u8, width: u8) -> u8 {
    let (row, column) =
        if view & 4 == 0 { (square / 8, square % 8) } else { (square % 8, square / 8) };
    let column = if view & 1 == 0 { column } else { width - 1 - column };
    let row = if view & 2 == 0 { row } else { width - 1 - row };
    8 * row + column
}

/// Where the patterns of one board are in a table of weights.
pub struct Layout {
    /// How many patterns there are: each shape in each of its views.
    pub patterns: usize,
    /// The table has a weight for each filling of each shape, in the order of the shapes.
    pub table_length: usize,
    /// For each pattern, where the weight of its empty filling is.
    centres: [usize; LANES],
    /// What a disc of the side to move on each square adds to each pattern.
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
                    let square = viewed(squares[place], views[view], width) as usize;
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

/// The contents of all patterns of a board.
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

    /// Where in a table the weight for one pattern's contents is.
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
