//! Implements the built-in bot `minimax:DEPTH`: a fixed-depth alpha-beta search whose evaluation
//! values corners and mobility.

use crate::othello::bitboard::FIRST_COLUMN;
use crate::othello::{Position, Size};

pub const INFINITY: i32 = 1_000_000;

/// The value of each disc of the lead in a finished game. It is large enough to outweigh any
/// evaluation of an unfinished game.
const DISC_VALUE_AT_GAME_END: i32 = 10_000;
/// The value of holding a corner.
const CORNER_VALUE: i32 = 100;
/// The penalty for a disc diagonally next to an empty corner (an X-square), which tends to give the
/// opponent that corner.
const X_SQUARE_VALUE: i32 = -40;
/// The value of each legal move that a side has.
const VALUE_PER_LEGAL_MOVE: i32 = 8;

/// Returns the value of the move that led to `next`, searched to `depth`. A result below `best` is
/// only an upper bound.
pub fn value_of_move(next: &Position, depth: u8, best: i32) -> i32 {
    -search(next, depth - 1, -INFINITY, 1 - best)
}

fn search(position: &Position, depth: u8, mut alpha: i32, beta: i32) -> i32 {
    if position.legal_moves().is_empty() {
        if position.is_over() {
            return DISC_VALUE_AT_GAME_END * i32::from(position.final_margin(position.turn()));
        }
        return -search(&position.pass(), depth, -beta, -alpha);
    }
    if depth == 0 {
        return heuristic_score_of_side_to_move(position)
            - heuristic_score_of_side_to_move(&position.pass());
    }
    let mut nexts: Vec<Position> = position.successors().map(|(_, next)| next).collect();
    if depth > 2 {
        nexts.sort_by_cached_key(|next| next.legal_moves().len());
    }
    for next in nexts {
        alpha = alpha.max(-search(&next, depth - 1, -beta, -alpha));
        if alpha >= beta {
            break;
        }
    }
    alpha
}

/// Returns the heuristic score of the side to move alone, from its corners, its discs diagonally
/// next to empty corners, and its number of legal moves.
fn heuristic_score_of_side_to_move(position: &Position) -> i32 {
    let (own, other) = position.bitboards();
    let corners = position.size().corners();
    let count = |bits: u64| bits.count_ones() as i32;
    let x_squares = diagonal_neighbours(corners & !(own | other), position.size());
    CORNER_VALUE * count(own & corners)
        + X_SQUARE_VALUE * count(own & x_squares)
        + VALUE_PER_LEGAL_MOVE * position.legal_moves().len() as i32
}

fn diagonal_neighbours(corners: u64, size: Size) -> u64 {
    let left = corners & FIRST_COLUMN;
    let right = corners ^ left;
    (left << 9 | left >> 7 | right << 7 | right >> 9) & size.board_mask()
}
