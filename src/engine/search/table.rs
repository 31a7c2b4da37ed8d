//! Implements the engine's transposition table, which stores search results for positions that may
//! be reached again.

use crate::engine::board::Board;
use crate::othello::Square;

/// The stored result of searching one position: lower and upper bounds on its value, and the best
/// move found.
#[derive(Clone, Copy, Default)]
pub struct Known {
    pub lower: i16,
    pub upper: i16,
    /// The depth of the search that found the bounds. They are valid for any search that is no
    /// deeper.
    pub draft: u8,
    pub best: Option<Square>,
}

/// One slot of the transposition table: a position and the result of searching it.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Entry {
    board: Board,
    known: Known,
    /// The number of the search that wrote this entry, which tells how old the entry is.
    search: u64,
}

/// The engine's transposition table: a hash table from positions to earlier search results.
pub struct SearchTable {
    /// The hash buckets, of two entries each. The first entry keeps the deeper search, and the
    /// second keeps the most recent.
    pairs: Vec<[Entry; 2]>,
    index_bits: u32,
    search: u64,
    /// The number of the oldest search whose entries are still valid.
    oldest_remembered: u64,
}

impl SearchTable {
    pub fn new(index_bits: u32) -> SearchTable {
        let pairs = vec![[Entry::default(); 2]; 1 << index_bits];
        SearchTable { pairs, index_bits, search: 1, oldest_remembered: 1 }
    }

    /// Starts a new search. Existing entries can still be read, but any new result may overwrite
    /// them.
    pub fn age(&mut self) {
        self.search += 1;
    }

    /// Empties the table in constant time, by marking all existing entries as invalid.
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
