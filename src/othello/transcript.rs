//! Stores the list of a game's moves without allocating memory.

use std::fmt;
use std::ops::Deref;

use super::square::Square;

const MAX_MOVES: usize = 60;

/// The moves of a game, without passes. They are stored in a fixed array, so that a game needs no
/// heap allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Transcript {
    squares: [Square; MAX_MOVES],
    len: u8,
}

impl Transcript {
    pub const EMPTY: Transcript = Transcript { squares: [Square::A1; MAX_MOVES], len: 0 };

    pub fn push(&mut self, square: Square) {
        self.squares[usize::from(self.len)] = square;
        self.len += 1;
    }

    /// Returns a transcript of the first `plies` moves.
    pub fn prefix(&self, plies: usize) -> Transcript {
        let mut prefix = Transcript::EMPTY;
        self.iter().take(plies).for_each(|&square| prefix.push(square));
        prefix
    }

    /// Calls `borrow` with the moves as text, such as `f5d6`, without allocating memory.
    pub fn with_ascii_text<T>(&self, borrow: impl FnOnce(&[u8]) -> T) -> T {
        let (text, length) = self.ascii_buffer();
        borrow(&text[..length])
    }

    /// Returns a buffer that starts with the moves as text, such as `f5d6`, and the length of that
    /// text in bytes.
    #[inline]
    pub fn ascii_buffer(&self) -> ([u8; 2 * MAX_MOVES], usize) {
        let mut text = [0; 2 * MAX_MOVES];
        text.copy_from_slice(self.squares.map(Square::ascii_name).as_flattened());
        (text, 2 * self.len())
    }
}

impl Deref for Transcript {
    type Target = [Square];

    fn deref(&self) -> &[Square] {
        &self.squares[..usize::from(self.len)]
    }
}

impl fmt::Display for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|square| square.fmt(f))
    }
}
