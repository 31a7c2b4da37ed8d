//! Defines the three sizes of board: 4x4, 6x6 and 8x8.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::square::{Square, Squares};

/// The size of the board: 4x4, 6x6 or 8x8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "u64", into = "u64")]
#[non_exhaustive]
pub enum Size {
    /// The 4x4 board.
    Four,
    /// The 6x6 board.
    Six,
    /// The standard 8x8 board.
    #[default]
    Eight,
}

/// The error for a board width that is not 4, 6 or 8.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the board size must be 4, 6 or 8")]
#[non_exhaustive]
pub struct SizeError;

impl Size {
    pub(crate) const ALL: [Size; 3] = [Size::Four, Size::Six, Size::Eight];

    /// Returns the number of squares along one edge of the board.
    pub const fn width(self) -> u8 {
        match self {
            Size::Four => 4,
            Size::Six => 6,
            Size::Eight => 8,
        }
    }

    /// Returns every square of the board, row by row from a1.
    pub fn squares(self) -> Squares {
        Squares::from_bits(self.board_mask())
    }

    pub(crate) fn contains(self, square: Square) -> bool {
        self.board_mask() & square.bitboard_mask() != 0
    }

    /// Returns the bitboard of all squares of this size of board. The small boards lie in the top
    /// left corner of the 8x8 bitboard.
    pub(crate) const fn board_mask(self) -> u64 {
        match self {
            Size::Four => 0x0f0f_0f0f,
            Size::Six => 0x3f3f_3f3f_3f3f,
            Size::Eight => u64::MAX,
        }
    }

    /// Returns the bitboard of the board's four corners.
    pub(crate) const fn corners(self) -> u64 {
        let last = self.width() - 1;
        let top = 1 | 1 << last;
        top | top << (8 * last)
    }
}

impl TryFrom<u64> for Size {
    type Error = SizeError;

    fn try_from(width: u64) -> Result<Size, SizeError> {
        Size::ALL.into_iter().find(|size| u64::from(*size) == width).ok_or(SizeError)
    }
}

impl From<Size> for u64 {
    fn from(size: Size) -> u64 {
        size.width().into()
    }
}

impl FromStr for Size {
    type Err = SizeError;

    fn from_str(text: &str) -> Result<Size, SizeError> {
        Size::ALL
            .into_iter()
            .find(|size| text == size.width().to_string() || text == size.to_string())
            .ok_or(SizeError)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{0}x{0}", self.width())
    }
}
