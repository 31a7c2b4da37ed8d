//! Bounds on the margins of positions already searched.

use crate::othello::Square;

#[derive(Clone, Copy)]
pub struct Bounds {
    pub lower: i8,
    pub upper: i8,
    pub best: Option<Square>,
}

impl Bounds {
    const UNKNOWN: Bounds = Bounds { lower: -64, upper: 64, best: None };
}

/// The same discs mean another position on another board, so the number of empty squares is part of the key.
pub type Key = (u64, u64, u8);

#[derive(Clone, Copy)]
struct Entry {
    own: u64,
    other: u64,
    empties: u8,
    bounds: Bounds,
}

impl Entry {
    fn key(&self) -> Key {
        (self.own, self.other, self.empties)
    }
}

pub struct Table {
    /// The first of each pair keeps the larger search, and the second the latest.
    pairs: Vec<[Entry; 2]>,
    index_bits: u32,
}

impl Table {
    pub fn new(index_bits: u32) -> Table {
        let unused = Entry { own: 0, other: 0, empties: 0, bounds: Bounds::UNKNOWN };
        Table { pairs: vec![[unused; 2]; 1 << index_bits], index_bits }
    }

    pub fn get(&self, key: Key) -> Bounds {
        let found = self.pairs[self.index(key)].iter().find(|entry| entry.key() == key);
        found.map_or(Bounds::UNKNOWN, |entry| entry.bounds)
    }

    pub fn set(&mut self, key: Key, bounds: Bounds) {
        let (index, entry) =
            (self.index(key), Entry { own: key.0, other: key.1, empties: key.2, bounds });
        let [larger, latest] = &mut self.pairs[index];
        if larger.key() == key {
            *larger = entry;
        } else if larger.empties <= entry.empties {
            *latest = std::mem::replace(larger, entry);
        } else {
            *latest = entry;
        }
    }

    fn index(&self, (own, other, _): Key) -> usize {
        let mixed = own.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(31) ^ other;
        (mixed.wrapping_mul(0xc2b2_ae3d_27d4_eb4f) >> (64 - self.index_bits)) as usize
    }
}
