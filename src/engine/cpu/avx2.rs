//! Computes legal moves and flips with AVX2 vector instructions, along rows, columns and both
//! diagonals at once. All of the engine's unsafe code is here.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::InstructionSet;
use crate::engine::board::Board;
use crate::othello::Square;
use crate::othello::bitboard::{INNER_COLUMNS, RAYS_BY_SQUARE};

/// The AVX2 implementation of move generation. A value of this type exists only if the processor
/// has AVX2, BMI1, BMI2, LZCNT and POPCNT.
#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Avx2> {
        let is_present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        is_present.then_some(Avx2(()))
    }

    /// Returns the bit shifts that move `count` squares along a row, a column and each diagonal, in
    /// the order of [`RAYS_BY_SQUARE`].
    #[inline(always)]
    fn direction_shifts(self, count: i64) -> __m256i {
        // SAFETY: an `Avx2` value exists only if the processor has these instructions.
        unsafe { _mm256_setr_epi64x(count, 7 * count, 8 * count, 9 * count) }
    }

    /// Returns the bitwise OR of the four 64-bit lanes.
    #[inline(always)]
    fn bitwise_or_of_lanes(self, lanes: __m256i) -> u64 {
        // SAFETY: an `Avx2` value exists only if the processor has these instructions.
        unsafe {
            let halves =
                _mm_or_si128(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256::<1>(lanes));
            _mm_cvtsi128_si64(_mm_or_si128(halves, _mm_unpackhi_epi64(halves, halves))) as u64
        }
    }
}

impl InstructionSet for Avx2 {
    #[inline(always)]
    fn legal_moves(self, board: Board) -> u64 {
        let step = self.direction_shifts(1);
        let stride = self.direction_shifts(2);
        let inner = INNER_COLUMNS as i64;
        // SAFETY: an `Avx2` value exists only if the processor has these instructions.
        let ends = unsafe {
            let own = _mm256_set1_epi64x(board.own as i64);
            let flankable = _mm256_setr_epi64x(inner, inner, -1, inner);
            let other = _mm256_and_si256(_mm256_set1_epi64x(board.other as i64), flankable);
            let mut up = _mm256_and_si256(other, _mm256_sllv_epi64(own, step));
            let mut down = _mm256_and_si256(other, _mm256_srlv_epi64(own, step));
            up = _mm256_or_si256(up, _mm256_and_si256(other, _mm256_sllv_epi64(up, step)));
            down = _mm256_or_si256(down, _mm256_and_si256(other, _mm256_srlv_epi64(down, step)));
            let up_twos = _mm256_and_si256(other, _mm256_sllv_epi64(other, step));
            let down_twos = _mm256_srlv_epi64(up_twos, step);
            for _ in 0..2 {
                let further_up = _mm256_and_si256(up_twos, _mm256_sllv_epi64(up, stride));
                let further_down = _mm256_and_si256(down_twos, _mm256_srlv_epi64(down, stride));
                up = _mm256_or_si256(up, further_up);
                down = _mm256_or_si256(down, further_down);
            }
            _mm256_or_si256(_mm256_sllv_epi64(up, step), _mm256_srlv_epi64(down, step))
        };
        self.bitwise_or_of_lanes(ends) & board.empty_squares()
    }

    #[inline(always)]
    fn flips(self, board: Board, square: Square) -> u64 {
        let (rising, falling) = RAYS_BY_SQUARE[square.index()].split_at(4);
        // SAFETY: an `Avx2` value exists only if the processor has these instructions, and each
        // load reads a slice of four words.
        let flipped = unsafe {
            let own = _mm256_set1_epi64x(board.own as i64);
            let other = _mm256_set1_epi64x(board.other as i64);

            // Find the flipped discs in the four directions that lead to higher bits. Subtracting
            // one marks every square before the first square that has no opposing disc. The marked
            // opposing discs are flipped if that square holds one of our discs.
            let ray = _mm256_loadu_si256(rising.as_ptr().cast());
            let before = _mm256_add_epi64(_mm256_andnot_si256(other, ray), _mm256_set1_epi64x(-1));
            let anchor = _mm256_andnot_si256(before, _mm256_and_si256(own, ray));
            let is_open = _mm256_cmpeq_epi64(anchor, _mm256_setzero_si256());
            let up = _mm256_andnot_si256(is_open, _mm256_and_si256(before, ray));
            let up = _mm256_and_si256(up, other);

            // Find the flipped discs in the four directions that lead to lower bits. There the
            // nearest square is the highest bit. So a line of opposing discs ends at one of our
            // discs, and is flipped, if our discs on that ray form a greater number than its empty
            // squares do.
            let ray = _mm256_loadu_si256(falling.as_ptr().cast());
            let mut beyond = _mm256_andnot_si256(other, ray);
            let anchors = _mm256_and_si256(own, ray);
            let is_closed = _mm256_cmpgt_epi64(anchors, _mm256_xor_si256(beyond, anchors));
            beyond = _mm256_or_si256(beyond, _mm256_srlv_epi64(beyond, self.direction_shifts(1)));
            beyond = _mm256_or_si256(beyond, _mm256_srlv_epi64(beyond, self.direction_shifts(2)));
            beyond = _mm256_or_si256(beyond, _mm256_srlv_epi64(beyond, self.direction_shifts(4)));
            _mm256_or_si256(up, _mm256_andnot_si256(beyond, _mm256_and_si256(ray, is_closed)))
        };
        self.bitwise_or_of_lanes(flipped)
    }

    #[inline(always)]
    fn prefetch<T>(self, place: &T) {
        // SAFETY: every x86-64 processor has the prefetch instruction, and it changes no memory.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(place).cast()) }
    }

    #[inline(always)]
    fn run_with_target_features<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn with_instructions<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: an `Avx2` value exists only if the processor has these instructions.
        unsafe { with_instructions(work) }
    }
}
