//! Defines a square of the board and a set of squares, and reads and writes names such as `d3`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A square from `a1` (top left) to `h8`. The letter is the column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square(u8);

/// The error for text that is not the name of a square from `a1` to `h8`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a square is a column letter and a row number, such as d3")]
#[non_exhaustive]
pub struct SquareError;

impl Square {
    pub(super) const A1: Square = Square(0);

    /// Returns the square at `row` and `column`, which are counted from 0, or `None` unless both
    /// are below 8.
    pub fn new(row: u8, column: u8) -> Option<Square> {
        (row < 8 && column < 8).then(|| Square(row * 8 + column))
    }

    /// Returns the square's row, counted from 0 at the top.
    pub fn row(self) -> u8 {
        self.0 / 8
    }

    /// Returns the square's column, counted from 0 at the left.
    pub fn column(self) -> u8 {
        self.0 % 8
    }

    pub(crate) fn index(self) -> usize {
        usize::from(self.0 & 63)
    }

    pub(crate) fn bitboard_mask(self) -> u64 {
        1 << self.index()
    }

    /// Returns the square with its row and column swapped.
    pub(crate) fn transposed(self) -> Square {
        Square(self.column() * 8 + self.row())
    }

    /// Returns the square's name, such as `d3`, as two bytes.
    pub(crate) fn ascii_name(self) -> [u8; 2] {
        [b'a' + self.column(), b'1' + self.row()]
    }

    pub(crate) fn from_ascii(text: &[u8]) -> Option<Square> {
        let &[letter, digit] = text else { return None };
        Square::new(digit.wrapping_sub(b'1'), letter.to_ascii_lowercase().wrapping_sub(b'a'))
    }
}

impl Serialize for Square {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Square {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Square, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl FromStr for Square {
    type Err = SquareError;

    /// Parses a square's name such as `d3`, in upper or lower case, with or without spaces around
    /// it.
    fn from_str(text: &str) -> Result<Square, SquareError> {
        Square::from_ascii(text.trim_ascii().as_bytes()).ok_or(SquareError)
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [letter, digit] = self.ascii_name().map(char::from);
        write!(f, "{letter}{digit}")
    }
}

impl fmt::Debug for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A set of squares. As an iterator it yields them row by row, from a1 to h8.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Squares(u64);

impl Squares {
    /// Returns whether the set holds `square`.
    pub fn contains(&self, square: Square) -> bool {
        self.0 & square.bitboard_mask() != 0
    }

    /// Returns whether the set holds no squares.
    pub fn is_empty(&self) -> bool {
        self.0 == 0
    }

    pub(crate) fn from_bits(bits: u64) -> Squares {
        Squares(bits)
    }

    pub(crate) fn bits(&self) -> u64 {
        self.0
    }
}

impl Iterator for Squares {
    type Item = Square;

    fn next(&mut self) -> Option<Square> {
        if self.0 == 0 {
            return None;
        }
        let first = Square(self.0.trailing_zeros() as u8);
        self.0 &= self.0 - 1;
        Some(first)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = self.0.count_ones() as usize;
        (count, Some(count))
    }
}

impl ExactSizeIterator for Squares {}

impl fmt::Display for Squares {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<String> = self.clone().map(|square| square.to_string()).collect();
        f.write_str(&names.join(" "))
    }
}
