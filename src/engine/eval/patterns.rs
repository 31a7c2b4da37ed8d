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
pub struct PatternShape {
    pub squares: &'static [u8],
    pub symmetries: &'static [u8],
}

/// The length of the array of pattern contents: enough for any board size, rounded up to whole SIMD
/// vectors.
const PADDED_PATTERN_COUNT: usize = 48;

/// The number of unused weights at each end of the weight table. With this padding, any `i16`
/// offset from a pattern's base index lies inside the table, so the compiler drops the bounds
/// checks.
pub const WEIGHT_TABLE_PADDING: usize = (1 << 15) - 3usize.pow(10) / 2;

impl PatternShape {
    /// Returns the number of ways to fill the shape's squares, each of which is empty or holds a
    /// disc of either side.
    pub const fn configuration_count(&self) -> usize {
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

/// The place in the evaluation's weight table of each pattern (a group of squares that is scored
/// together), for one board size.
pub struct PatternLayout {
    /// The number of groups of squares that the evaluation scores. Each rotation or reflection of a
    /// shape counts as a separate group.
    pub pattern_count: usize,
    /// The length of the pattern weight table. It has a weight for each way to fill each shape, in
    /// the order of the shapes, and padding at both ends.
    pub table_length: usize,
    /// For each pattern, the index of the weight that applies when all its squares are empty.
    base_indices: [usize; PADDED_PATTERN_COUNT],
    /// For each square, the amount that a disc of the side to move on that square adds to each
    /// base-3 number that encodes the contents of a group of squares.
    increments_by_square: [PatternConfigurations; 64],
}

impl PatternLayout {
    pub const fn from_shapes(shapes: &[PatternShape], width: u8) -> PatternLayout {
        let increments_by_square = [PatternConfigurations([0; PADDED_PATTERN_COUNT]); 64];
        let mut layout = PatternLayout {
            pattern_count: 0,
            table_length: WEIGHT_TABLE_PADDING,
            base_indices: [0; PADDED_PATTERN_COUNT],
            increments_by_square,
        };
        let mut shape = 0;
        while shape < shapes.len() {
            let PatternShape { squares, symmetries } = shapes[shape];
            let mut view = 0;
            while view < symmetries.len() {
                let mut place = 0;
                while place < squares.len() {
                    let square = apply_symmetry(squares[place], symmetries[view], width) as usize;
                    layout.increments_by_square[square].0[layout.pattern_count] =
                        3i16.pow(place as u32);
                    place += 1;
                }
                layout.base_indices[layout.pattern_count] =
                    layout.table_length + shapes[shape].configuration_count() / 2;
                layout.pattern_count += 1;
                view += 1;
            }
            layout.table_length += shapes[shape].configuration_count();
            shape += 1;
        }
        layout.table_length += WEIGHT_TABLE_PADDING;
        layout
    }
}

/// The contents of all evaluation patterns of one position, each as a number in balanced ternary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(32))]
pub struct PatternConfigurations([i16; PADDED_PATTERN_COUNT]);

impl PatternConfigurations {
    #[inline(always)]
    pub fn from_board(board: Board, layout: &PatternLayout) -> PatternConfigurations {
        let mut patterns = PatternConfigurations([0; PADDED_PATTERN_COUNT]);
        patterns.add_discs(board.own, 1, layout);
        patterns.add_discs(board.other, -1, layout);
        patterns
    }

    #[inline(always)]
    pub fn play(
        &self,
        square: Square,
        flipped: u64,
        layout: &PatternLayout,
    ) -> PatternConfigurations {
        let mut next = *self;
        next.add_disc(square, 1, layout);
        next.add_discs(flipped, 2, layout);
        next.pass()
    }

    #[inline(always)]
    pub fn pass(&self) -> PatternConfigurations {
        let mut next = *self;
        for lane in &mut next.0 {
            *lane = -*lane;
        }
        next
    }

    /// Returns the index in the weight table of the weight for the current contents of `pattern`.
    #[inline(always)]
    pub fn weight_index(&self, pattern: usize, layout: &PatternLayout) -> usize {
        layout.base_indices[pattern].wrapping_add_signed(self.0[pattern].into())
    }

    #[inline(always)]
    fn add_discs(&mut self, squares: u64, times: i16, layout: &PatternLayout) {
        for square in Squares::from_bits(squares) {
            self.add_disc(square, times, layout);
        }
    }

    #[inline(always)]
    fn add_disc(&mut self, square: Square, times: i16, layout: &PatternLayout) {
        let digits = &layout.increments_by_square[square.index()].0
            [..layout.pattern_count.next_multiple_of(16)];
        for (lane, digit) in self.0.iter_mut().zip(digits) {
            *lane = lane.wrapping_add(digit.wrapping_mul(times));
        }
    }
}
