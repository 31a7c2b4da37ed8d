//! Moves handed out cheapest first. Most searches stop after one or two, so nothing is sorted.

use crate::othello::{Square, Squares};

/// `N` is at least the number of moves.
pub struct MoveList<const N: usize> {
    /// Each is a cost above six bits of square.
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
