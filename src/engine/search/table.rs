//! What the search has learnt about positions that it may meet again.

use crate::engine::board::Board;
use crate::othello::Square;

#[derive(Clone, Copy, Default)]
pub struct Known {
    pub lower: i16,
    pub upper: i16,
    /// The bounds serve searches of up to this draft.
    pub draft: u8,
    pub best: Option<Square>,
}

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Entry {
    board: Board,
    known: Known,
    /// The number of the search that wrote it.
    search: u64,
}

pub struct SearchTable {
    /// The first of each pair keeps the deeper search, and the second the latest.
    pairs: Vec<[Entry; 2]>,
    index_bits: u32,
    search: u64,
    oldest_remembered: u64,
}

impl SearchTable {
    pub fn new(index_bits: u32) -> SearchTable {
        let pairs = vec![[Entry::default(); 2]; 1 << index_bits];
        SearchTable { pairs, index_bits, search: 1, oldest_remembered: 1 }
    }

    /// Lets what is stored give way to the next search's results.
    pub fn age(&mut self) {
        self.search += 1;
    }

    /// Makes the table act as a new one, at no cost.
    pub fn forget(&mut self) {
        self.age();
        self.oldest_remembered = self.search;
    }

    #[inline(always)]
    pub fn get(&self, board: Board) -> Option<Known> {
        for entry in &self.pairs[board.hash(self.index_bits)] {
            if entry.board == board && entry.search >= self.oldest_remembered {
                return Some(entry.known);
            }
        }
        None
    }

    #[inline(always)]
    pub fn set(&mut self, board: Board, known: Known) {
        let entry = Entry { board, known, search: self.search };
        let [deeper, latest] = &mut self.pairs[board.hash(self.index_bits)];
        if deeper.search != self.search || deeper.known.draft <= known.draft {
            if deeper.board != board && deeper.search >= self.oldest_remembered {
                *latest = *deeper;
            }
            *deeper = entry;
        } else {
            *latest = entry;
        }
    }
}
