//! A position as the searches see it: two sets of discs, with no colours and no size.

use crate::othello::{Position, Square};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Board {
    /// The discs of the side to move.
    pub own: u64,
    pub other: u64,
}

impl Board {
    pub fn of(position: &Position) -> Board {
        let (own, other) = position.bits();
        Board { own, other }
    }

    #[inline(always)]
    pub fn play(self, square: Square, flipped: u64) -> Board {
        Board { own: self.other ^ flipped, other: self.own ^ flipped ^ square.bit() }
    }

    #[inline(always)]
    pub fn pass(self) -> Board {
        Board { own: self.other, other: self.own }
    }

    /// The empty squares, if the board is 8x8.
    #[inline(always)]
    pub fn vacant(self) -> u64 {
        !(self.own | self.other)
    }

    /// The margin of the side to move if the game ends here, with `empties` going to the winner.
    #[inline(always)]
    pub fn final_margin(self, empties: u32) -> i32 {
        let lead = self.own.count_ones() as i32 - self.other.count_ones() as i32;
        lead + lead.signum() * empties as i32
    }

    /// A place in a table of `2^bits` places.
    #[inline(always)]
    pub fn hash(self, bits: u32) -> usize {
        let mixed = self.own.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(31) ^ self.other;
        (mixed.wrapping_mul(0xc2b2_ae3d_27d4_eb4f) >> (64 - bits)) as usize
    }
}
