//! Implements the solver's transposition table, which all threads share without locks.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::engine::board::Board;
use crate::engine::cpu::InstructionSet;
use crate::othello::{Square, Squares};

/// The proven lower and upper bounds on a position's final lead in discs, with the best move found.
#[derive(Clone, Copy)]
pub struct MarginBounds {
    pub lower: i32,
    pub upper: i32,
    pub best_move: Option<Square>,
}

impl MarginBounds {
    const UNKNOWN: MarginBounds = MarginBounds { lower: -64, upper: 64, best_move: None };

    /// Packs the bounds, the best move and `empties` into one word. `empties` is stored because the
    /// same discs are a different position on another size of board.
    #[inline(always)]
    fn to_packed_u64(self, empties: u32) -> u64 {
        let best = self.best_move.map_or(64, |square| square.index() as u8);
        u32::from_le_bytes([empties as u8, self.lower as u8, self.upper as u8, best]).into()
    }

    #[inline(always)]
    fn from_packed_u64(word: u64) -> MarginBounds {
        let [_, lower, upper, best, ..] = word.to_le_bytes();
        let best_move = Squares::from_bits(1u64.unbounded_shl(best.into())).next();
        MarginBounds { lower: (lower as i8).into(), upper: (upper as i8).into(), best_move }
    }
}

/// One slot of the solver's transposition table. The discs are stored XORed with a hash of the
/// bounds, so that a slot that two threads wrote at once matches no position (Hyatt and Mann's
/// lockless hashing).
#[derive(Default)]
struct BoundsTableSlot {
    own: AtomicU64,
    other: AtomicU64,
    bounds: AtomicU64,
}

/// Returns the hash of the packed `bounds` with which an entry's discs are XORed.
#[inline(always)]
fn hash_of_packed_bounds(bounds: u64) -> u64 {
    bounds.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl BoundsTableSlot {
    #[inline(always)]
    fn read(&self) -> (Board, u64) {
        let bounds = self.bounds.load(Relaxed);
        let own = self.own.load(Relaxed) ^ hash_of_packed_bounds(bounds);
        let other = self.other.load(Relaxed) ^ hash_of_packed_bounds(bounds);
        (Board { own, other }, bounds)
    }

    #[inline(always)]
    fn write(&self, board: Board, bounds: u64) {
        self.own.store(board.own ^ hash_of_packed_bounds(bounds), Relaxed);
        self.other.store(board.other ^ hash_of_packed_bounds(bounds), Relaxed);
        self.bounds.store(bounds, Relaxed);
    }
}

/// A hash bucket of two entries, which fills one cache line. One entry keeps the position with the
/// most empty squares, and the other keeps the most recent position.
#[derive(Default)]
#[repr(align(64))]
struct BoundsTableBucket {
    deepest: BoundsTableSlot,
    latest: BoundsTableSlot,
}

/// The solver's transposition table: a lock-free hash table from positions to bounds on their final
/// lead.
pub struct BoundsTable {
    buckets: Vec<BoundsTableBucket>,
    index_bits: u32,
}

impl BoundsTable {
    pub fn new(index_bits: u32) -> BoundsTable {
        BoundsTable {
            buckets: (0..1 << index_bits).map(|_| BoundsTableBucket::default()).collect(),
            index_bits,
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, cpu: impl InstructionSet, board: Board) {
        cpu.prefetch(self.bucket_for(board));
    }

    #[inline(always)]
    pub fn get(&self, board: Board, empties: u32) -> MarginBounds {
        let BoundsTableBucket { deepest, latest } = self.bucket_for(board);
        for entry in [deepest, latest] {
            let (stored, bounds) = entry.read();
            if stored == board && bounds as u8 == empties as u8 {
                return MarginBounds::from_packed_u64(bounds);
            }
        }
        MarginBounds::UNKNOWN
    }

    #[inline(always)]
    pub fn set(&self, board: Board, empties: u32, bounds: MarginBounds) {
        let BoundsTableBucket { deepest, latest } = self.bucket_for(board);
        let (kept, kept_bounds) = deepest.read();
        if kept_bounds as u8 > empties as u8 {
            return latest.write(board, bounds.to_packed_u64(empties));
        }
        if kept != board {
            latest.write(kept, kept_bounds);
        }
        deepest.write(board, bounds.to_packed_u64(empties));
    }

    #[inline(always)]
    fn bucket_for(&self, board: Board) -> &BoundsTableBucket {
        &self.buckets[board.hash_table_index(self.index_bits)]
    }
}
