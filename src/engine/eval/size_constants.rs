//! Defines the constants of the evaluation and the search for the 6x6 and 8x8 boards.

use super::patterns::{PatternLayout, PatternShape};
use crate::othello::Size;

/// The board symmetries that map a pattern to each of the four corners.
const CORNER_SYMMETRIES: &[u8] = &[0, 1, 2, 3];
/// The board symmetries that map a pattern to each of the four edges.
const EDGE_SYMMETRIES: &[u8] = &[0, 2, 4, 5];

/// The constants that the evaluation and the search need for one board size. The search is compiled
/// once for each size.
pub trait BoardSizeConstants: Copy + Send + Sync + 'static {
    const SIZE: Size;
    const BOARD_MASK: u64 = Self::SIZE.board_mask();
    /// The shapes of the evaluation's patterns. The first and the last must be the largest, which
    /// keeps the padding at the ends of the weight table small.
    const PATTERN_SHAPES: &[PatternShape];
    const PATTERN_LAYOUT: &PatternLayout =
        &PatternLayout::from_shapes(Self::PATTERN_SHAPES, Self::SIZE.width());
    /// The number of game phases, each of which has its own evaluation weights.
    const PHASE_COUNT: usize;
    /// Four bitboards for move ordering, from the squares most likely to be good to the least:
    /// corners, ordinary squares, squares beside a corner, and squares diagonally next to a corner.
    const SQUARE_MASKS_FOR_MOVE_ORDERING: [u64; 4];

    /// Returns the evaluation weights for this board size, which the program in `trainer/`
    /// produced.
    fn trained_weights() -> &'static [u8];
}

/// The evaluation's patterns and weights for the 8x8 board.
#[derive(Clone, Copy)]
pub struct Board8x8;

impl BoardSizeConstants for Board8x8 {
    const SIZE: Size = Size::Eight;
    const PATTERN_SHAPES: &[PatternShape] = &[
        // This pattern is an edge, with the two squares diagonally next to its corners.
        PatternShape { squares: &[9, 0, 1, 2, 3, 4, 5, 6, 7, 14], symmetries: EDGE_SYMMETRIES },
        // These patterns are a triangle and a 3x3 block in a corner.
        PatternShape {
            squares: &[0, 1, 8, 9, 2, 16, 10, 17, 3, 24],
            symmetries: CORNER_SYMMETRIES,
        },
        PatternShape { squares: &[0, 1, 8, 9, 2, 16, 10, 17, 18], symmetries: CORNER_SYMMETRIES },
        // These patterns are the inner rows.
        PatternShape { squares: &[8, 9, 10, 11, 12, 13, 14, 15], symmetries: EDGE_SYMMETRIES },
        PatternShape { squares: &[16, 17, 18, 19, 20, 21, 22, 23], symmetries: EDGE_SYMMETRIES },
        PatternShape { squares: &[24, 25, 26, 27, 28, 29, 30, 31], symmetries: EDGE_SYMMETRIES },
        // These patterns are the diagonals.
        PatternShape { squares: &[0, 9, 18, 27, 36, 45, 54, 63], symmetries: &[0, 1] },
        PatternShape { squares: &[1, 10, 19, 28, 37, 46, 55], symmetries: CORNER_SYMMETRIES },
        PatternShape { squares: &[2, 11, 20, 29, 38, 47], symmetries: CORNER_SYMMETRIES },
        PatternShape { squares: &[3, 12, 21, 30, 39], symmetries: CORNER_SYMMETRIES },
        // This pattern is a 2x5 block in a corner.
        PatternShape {
            squares: &[0, 1, 8, 9, 2, 10, 3, 11, 4, 12],
            symmetries: &[0, 1, 2, 3, 4, 5, 6, 7],
        },
    ];
    const PHASE_COUNT: usize = 12;
    const SQUARE_MASKS_FOR_MOVE_ORDERING: [u64; 4] = [
        0x8100_0000_0000_0081,
        0x3c3c_ffff_ffff_3c3c,
        0x4281_0000_0000_8142,
        0x0042_0000_0000_4200,
    ];

    #[inline]
    fn trained_weights() -> &'static [u8] {
        static WEIGHTS: &[u8] = include_bytes!("weights-8.bin");
        WEIGHTS
    }
}

/// The evaluation's patterns and weights for the 6x6 board.
#[derive(Clone, Copy)]
pub struct Board6x6;

impl BoardSizeConstants for Board6x6 {
    const SIZE: Size = Size::Six;
    const PATTERN_SHAPES: &[PatternShape] = &[
        // This pattern is an edge, with the middle four squares of the next row.
        PatternShape { squares: &[0, 1, 2, 3, 4, 5, 9, 10, 11, 12], symmetries: EDGE_SYMMETRIES },
        // These patterns are a quarter of the board, and half of its inner 4x4 squares.
        PatternShape { squares: &[0, 1, 8, 9, 2, 16, 10, 17, 18], symmetries: CORNER_SYMMETRIES },
        PatternShape { squares: &[9, 10, 11, 12, 17, 18, 19, 20], symmetries: EDGE_SYMMETRIES },
        // These patterns are the inner rows.
        PatternShape { squares: &[8, 9, 10, 11, 12, 13], symmetries: EDGE_SYMMETRIES },
        PatternShape { squares: &[16, 17, 18, 19, 20, 21], symmetries: EDGE_SYMMETRIES },
        // These patterns are the diagonals.
        PatternShape { squares: &[0, 9, 18, 27, 36, 45], symmetries: &[0, 1] },
        PatternShape { squares: &[1, 10, 19, 28, 37], symmetries: CORNER_SYMMETRIES },
        // This pattern is a triangle in a corner.
        PatternShape {
            squares: &[0, 1, 8, 9, 2, 16, 10, 17, 3, 24],
            symmetries: CORNER_SYMMETRIES,
        },
    ];
    const PHASE_COUNT: usize = 6;
    const SQUARE_MASKS_FOR_MOVE_ORDERING: [u64; 4] =
        [0x2100_0000_0021, 0x0c0c_3f3f_0c0c, 0x1221_0000_2112, 0x0012_0000_1200];

    #[inline]
    fn trained_weights() -> &'static [u8] {
        static WEIGHTS: &[u8] = include_bytes!("weights-6.bin");
        WEIGHTS
    }
}

/// Evaluates `$work` with `$grid` bound to the [`BoardSizeConstants`] type for the board size
/// `$size`. The 4x4 board has no learned evaluation, so for that size it evaluates `$exact`
/// instead.
macro_rules! with_grid {
    ($size:expr, |$grid:ident| $work:expr, $exact:expr) => {
        match $size {
            $crate::othello::Size::Four => $exact,
            $crate::othello::Size::Six => {
                type $grid = $crate::engine::eval::size_constants::Board6x6;
                $work
            }
            $crate::othello::Size::Eight => {
                type $grid = $crate::engine::eval::size_constants::Board8x8;
                $work
            }
        }
    };
}
pub(crate) use with_grid;
