//! Solves positions with only a few empty squares, where a transposition table costs more time than
//! it saves. Both the engine and the solver call this search, and spend most of an endgame in it.
//!
//! Each search function is a null-window search, which asks "is the final lead of the side to move
//! at least `target`?". It returns a lower bound on the lead if so, and otherwise an upper bound.

pub mod board_masks;

use super::board::Board;
use super::cpu::InstructionSet;
use super::move_list::MoveList;
use crate::othello::{Size, Square, Squares};
use board_masks::BoardMasks;

/// The most empty squares that [`EndgameSearch::null_window_search`] accepts.
pub const MAX_ENDGAME_EMPTIES: u32 = 8;
/// With at most this many empty squares, moves are searched without being sorted by mobility.
const MAX_EMPTIES_WITHOUT_MOVE_ORDERING: u32 = 5;
/// A value below every possible final lead, which means that no legal move has been found.
const NO_LEGAL_MOVE_SCORE: i32 = -65;

/// An exact search for positions with at most [`MAX_ENDGAME_EMPTIES`] empty squares.
#[derive(Clone, Copy)]
pub struct EndgameSearch<C> {
    cpu: C,
    pub masks: BoardMasks,
    /// The number of positions visited, not counting most positions within the last three moves of
    /// the game.
    pub nodes: u64,
}

impl<C: InstructionSet> EndgameSearch<C> {
    #[inline(always)]
    pub fn new(cpu: C, size: Size) -> EndgameSearch<C> {
        EndgameSearch { cpu, masks: BoardMasks::new(size), nodes: 0 }
    }

    /// Tests whether the side to move can finish at least `target` discs ahead. Returns a lower
    /// bound on its final lead if so, and otherwise an upper bound.
    #[inline(always)]
    pub fn null_window_search(&mut self, board: Board, target: i32) -> i32 {
        self.cpu.run_with_target_features(
            #[inline(always)]
            move || {
                let vacant = self.masks.all_squares & board.empty_squares();
                if vacant.count_ones() > MAX_EMPTIES_WITHOUT_MOVE_ORDERING {
                    return self.search_ordered_moves(board, vacant, target);
                }
                self.search_unordered_moves(board, vacant, target)
            },
        )
    }

    #[inline(always)]
    fn search_ordered_moves(&mut self, board: Board, vacant: u64, target: i32) -> i32 {
        self.nodes += 1;
        if let Some(ceiling) = self.masks.stability_cutoff(target, board) {
            return ceiling;
        }
        let legal = self.cpu.legal_moves(board) & vacant;
        if legal == 0 {
            return self.search_after_pass(board, vacant, target);
        }
        let odd = self.masks.odd_quadrants(vacant);
        let mut moves = MoveList::<{ MAX_ENDGAME_EMPTIES as usize }>::new();
        for square in Squares::from_bits(legal) {
            let next = board.play(square, self.cpu.flips(board, square));
            let is_even = odd & square.bitboard_mask() == 0;
            moves.push(square, self.masks.mobility_score(self.cpu, next) + 3 * i32::from(is_even));
        }
        let mut best = NO_LEGAL_MOVE_SCORE;
        for square in moves {
            let next = board.play(square, self.cpu.flips(board, square));
            best = best.max(-self.null_window_search(next, 1 - target));
            if best >= target {
                break;
            }
        }
        best
    }

    #[inline(always)]
    fn search_unordered_moves(&mut self, board: Board, vacant: u64, target: i32) -> i32 {
        self.nodes += 1;
        let legal = self.cpu.legal_moves(board) & vacant;
        if legal == 0 {
            return self.search_after_pass(board, vacant, target);
        }
        // The side that moves last in a region tends to keep its discs there, so quadrants with an
        // odd number of empty squares are tried first.
        let odd = self.masks.odd_quadrants(vacant);
        let mut best = NO_LEGAL_MOVE_SCORE;
        for group in [legal & odd, legal & !odd] {
            for square in Squares::from_bits(group) {
                let next = board.play(square, self.cpu.flips(board, square));
                let reply = if vacant.count_ones() == 4 {
                    self.search_three_empties(next, vacant ^ square.bitboard_mask(), 1 - target)
                } else {
                    self.null_window_search(next, 1 - target)
                };
                best = best.max(-reply);
                if best >= target {
                    return best;
                }
            }
        }
        best
    }

    #[inline(always)]
    fn search_after_pass(&mut self, board: Board, vacant: u64, target: i32) -> i32 {
        if self.cpu.legal_moves(board.pass()) & vacant == 0 {
            return board.final_margin(vacant.count_ones());
        }
        -self.null_window_search(board.pass(), 1 - target)
    }

    #[inline(always)]
    fn search_three_empties(&mut self, board: Board, vacant: u64, target: i32) -> i32 {
        let mut best = NO_LEGAL_MOVE_SCORE;
        for square in Squares::from_bits(vacant) {
            let flipped = self.cpu.flips(board, square);
            if flipped != 0 {
                let next = board.play(square, flipped);
                best = best.max(-self.search_two_empties(
                    next,
                    vacant ^ square.bitboard_mask(),
                    1 - target,
                ));
                if best >= target {
                    return best;
                }
            }
        }
        if best == NO_LEGAL_MOVE_SCORE {
            self.search_after_pass(board, vacant, target)
        } else {
            best
        }
    }

    #[inline(always)]
    fn search_two_empties(&self, board: Board, vacant: u64, target: i32) -> i32 {
        let mut squares = Squares::from_bits(vacant);
        let (Some(first), Some(second)) = (squares.next(), squares.next()) else {
            unreachable!("two squares are empty");
        };
        let best = self.search_moves_on_last_two_squares(board, first, second, target);
        if best != NO_LEGAL_MOVE_SCORE {
            return best;
        }
        match self.search_moves_on_last_two_squares(board.pass(), first, second, 1 - target) {
            NO_LEGAL_MOVE_SCORE => board.final_margin(2),
            reply => -reply,
        }
    }

    /// Searches the last two empty squares for the side to move. Returns `NO_LEGAL_MOVE_SCORE` if
    /// it can play neither.
    #[inline(always)]
    fn search_moves_on_last_two_squares(
        &self,
        board: Board,
        first: Square,
        second: Square,
        target: i32,
    ) -> i32 {
        let mut best = NO_LEGAL_MOVE_SCORE;
        let flipped = self.cpu.flips(board, first);
        if flipped != 0 {
            best = -self.solve_last_empty(board.play(first, flipped), second);
            if best >= target {
                return best;
            }
        }
        let flipped = self.cpu.flips(board, second);
        if flipped != 0 {
            best = best.max(-self.solve_last_empty(board.play(second, flipped), first));
        }
        best
    }

    /// Returns the exact final lead of the side to move when `square` is the only empty square.
    #[inline(always)]
    fn solve_last_empty(&self, board: Board, square: Square) -> i32 {
        let lead = board.own.count_ones() as i32 - board.other.count_ones() as i32;
        let gained = self.cpu.flips(board, square).count_ones() as i32;
        if gained != 0 {
            return lead + 2 * gained + 1;
        }
        match self.cpu.flips(board.pass(), square).count_ones() as i32 {
            0 => lead + lead.signum(),
            lost => lead - 2 * lost - 1,
        }
    }
}
