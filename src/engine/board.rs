//! Defines the minimal form of a position that the searches use.

use crate::othello::{Position, Square};

/// A position as two bitboards: the discs of the side to move, and the discs of its opponent. It
/// stores no colours and no board size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Board {
    /// The bitboard of the discs of the side to move.
    pub own: u64,
    pub other: u64,
}

impl Board {
    pub fn from_position(position: &Position) -> Board {
        let (own, other) = position.bitboards();
        Board { own, other }
    }

    /// Returns the board after a move on `square` that flips the discs in `flipped`. The opponent
    /// is then the side to move.
    #[inline(always)]
    pub fn play(self, square: Square, flipped: u64) -> Board {
        Board { own: self.other ^ flipped, other: self.own ^ flipped ^ square.bitboard_mask() }
    }

    #[inline(always)]
    pub fn pass(self) -> Board {
        Board { own: self.other, other: self.own }
    }

    /// Returns the bitboard of the empty squares. On a board smaller than 8x8, it includes the
    /// squares outside the board.
    #[inline(always)]
    pub fn empty_squares(self) -> u64 {
        !(self.own | self.other)
    }

    /// Returns the lead in discs of the side to move if the game ends here. The `empties` empty
    /// squares count for the winner.
    #[inline(always)]
    pub fn final_margin(self, empties: u32) -> i32 {
        let lead = self.own.count_ones() as i32 - self.other.count_ones() as i32;
        lead + lead.signum() * empties as i32
    }

    /// Hashes the board to an index into a table that has `2^bits` slots.
    #[inline(always)]
    pub fn hash_table_index(self, bits: u32) -> usize {
        let mixed = self.own.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(31) ^ self.other;
        (mixed.wrapping_mul(0xc2b2_ae3d_27d4_eb4f) >> (64 - bits)) as usize
    }
}
