use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::square::{Square, Squares};

/// The width of the square board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "u64", into = "u64")]
#[non_exhaustive]
pub enum Size {
    /// 4x4.
    Four,
    /// 6x6.
    Six,
    /// 8x8, the standard board.
    #[default]
    Eight,
}

/// A width that is not 4, 6 or 8.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the board size must be 4, 6 or 8")]
#[non_exhaustive]
pub struct SizeError;

impl Size {
    pub(crate) const ALL: [Size; 3] = [Size::Four, Size::Six, Size::Eight];

    /// The number of squares along one edge.
    pub const fn width(self) -> u8 {
        match self {
            Size::Four => 4,
            Size::Six => 6,
            Size::Eight => 8,
        }
    }

    /// Every square of the board, in reading order.
    pub fn squares(self) -> Squares {
        Squares::from_bits(self.bits())
    }

    pub(crate) fn contains(self, square: Square) -> bool {
        self.bits() & square.bit() != 0
    }

    /// Small boards lie in the top left corner of the 8x8 bitboard.
    pub(crate) const fn bits(self) -> u64 {
        match self {
            Size::Four => 0x0f0f_0f0f,
            Size::Six => 0x3f3f_3f3f_3f3f,
            Size::Eight => u64::MAX,
        }
    }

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
