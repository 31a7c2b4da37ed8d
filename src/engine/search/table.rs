//! Implements the engine's transposition table, which stores search results for positions that may
//! be reached again.

use crate::engine::board::Board;
use crate::othello::Square;

/// The stored result of searching one position: lower and upper bounds on its value, and the best
/// move found.
#[derive(Clone, Copy, Default)]
pub struct StoredSearchResult {
    pub lower: i16,
    pub upper: i16,
    /// The depth of the search that found the bounds. They are valid for any search that is no
    /// deeper.
    pub depth: u8,
    pub best_move: Option<Square>,
}

/// One slot of the transposition table: a position and the result of searching it.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct TranspositionSlot {
    board: Board,
    result: StoredSearchResult,
    /// The number of the search that wrote this entry, which tells how old the entry is.
    generation: u64,
}

/// The engine's transposition table: a hash table from positions to earlier search results.
pub struct TranspositionTable {
    /// The hash buckets, of two entries each. The first entry keeps the deeper search, and the
    /// second keeps the most recent.
    buckets: Vec<[TranspositionSlot; 2]>,
    index_bits: u32,
    generation: u64,
    /// The number of the oldest search whose entries are still valid.
    oldest_valid_generation: u64,
}

impl TranspositionTable {
    pub fn new(index_bits: u32) -> TranspositionTable {
        let buckets = vec![[TranspositionSlot::default(); 2]; 1 << index_bits];
        TranspositionTable { buckets, index_bits, generation: 1, oldest_valid_generation: 1 }
    }

    /// Starts a new search. Existing entries can still be read, but any new result may overwrite
    /// them.
    pub fn start_new_search(&mut self) {
        self.generation += 1;
    }

    /// Empties the table in constant time, by marking all existing entries as invalid.
    pub fn clear(&mut self) {
        self.start_new_search();
        self.oldest_valid_generation = self.generation;
    }

    #[inline(always)]
    pub fn get(&self, board: Board) -> Option<StoredSearchResult> {
        for entry in &self.buckets[board.hash_table_index(self.index_bits)] {
            if entry.board == board && entry.generation >= self.oldest_valid_generation {
                return Some(entry.result);
            }
        }
        None
    }

    #[inline(always)]
    pub fn set(&mut self, board: Board, result: StoredSearchResult) {
        let entry = TranspositionSlot { board, result, generation: self.generation };
        let [deeper, latest] = &mut self.buckets[board.hash_table_index(self.index_bits)];
        if deeper.generation != self.generation || deeper.result.depth <= result.depth {
            if deeper.board != board && deeper.generation >= self.oldest_valid_generation {
                *latest = *deeper;
            }
            *deeper = entry;
        } else {
            *latest = entry;
        }
    }
}
