//! Orders the moves of a position for an alpha-beta search.

use crate::othello::{Square, Squares};

/// A list of up to `N` moves that yields the move with the lowest cost first. It finds each next
/// move on demand instead of sorting, because most searches stop after one or two moves.
pub struct MoveList<const N: usize> {
    /// One integer for each move: the square's index in the low six bits, and the move's cost in
    /// the higher bits.
    keys: [i32; N],
    length: usize,
}

impl<const N: usize> MoveList<N> {
    #[inline(always)]
    pub fn new() -> Self {
        MoveList { keys: [0; N], length: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, square: Square, cost: i32) {
        self.keys[self.length] = cost << 6 | square.index() as i32;
        self.length += 1;
    }
}

impl<const N: usize> Iterator for MoveList<N> {
    type Item = Square;

    #[inline(always)]
    fn next(&mut self) -> Option<Square> {
        self.length = self.length.checked_sub(1)?;
        let mut least = self.keys[self.length];
        for key in &mut self.keys[..self.length] {
            let larger = least.max(*key);
            least = least.min(*key);
            *key = larger;
        }
        Squares::from_bits(1 << (least & 63)).next()
    }
}
