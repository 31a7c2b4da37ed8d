//! Alpha-beta to the end of the game. Every search only asks "is the margin at least this?",
//! which prunes the most; the exact margin is closed in on by asking repeatedly.

use super::geometry::Geometry;

use super::table::{Bounds, Table};
use crate::othello::bitboard::{flips, moves};
use crate::othello::{Position, Square, Squares};

/// With so few squares left, sorting moves and keeping results cost more than they save.
const SHALLOW: u8 = 5;

/// With more than this left, it pays to look whether any move is already known to be good enough.
const LOOK_UP: u8 = 11;

pub struct Search<'a> {
    table: &'a mut Table,
    geometry: Geometry,
}

impl<'a> Search<'a> {
    pub fn new(table: &'a mut Table, position: &Position) -> Search<'a> {
        Search { table, geometry: Geometry::new(position.size()) }
    }

    pub fn exact(&mut self, position: &Position) -> i8 {
        let (own, other) = position.bits();
        let (mut lower, mut upper, mut target) = (-64, 64, 0);
        while lower < upper {
            let bound = self.probe(own, other, position.empties(), target);
            // Margins are always even.
            (lower, upper, target) =
                if bound >= target { (bound, upper, bound + 2) } else { (lower, bound, bound) };
        }
        lower
    }

    pub fn is_at_most(&mut self, position: &Position, margin: i8) -> bool {
        let (own, other) = position.bits();
        self.probe(own, other, position.empties(), margin + 1) <= margin
    }

    /// A lower bound on the margin if that reaches `target`, and otherwise an upper bound.
    fn probe(&mut self, own: u64, other: u64, empties: u8, target: i8) -> i8 {
        if empties <= SHALLOW {
            return self.probe_shallow(own, other, empties, target, false);
        }
        if let Some(most) = self.ceiling_below(target, own, other) {
            return most;
        }
        let key = (own, other, empties);
        let known = self.table.get(key);
        if known.lower >= target {
            return known.lower;
        } else if known.upper < target {
            return known.upper;
        }
        let legal = moves(own, other, self.geometry.board);
        if legal == 0 {
            let is_over = moves(other, own, self.geometry.board) == 0;
            return if is_over {
                final_margin(own, other, empties)
            } else {
                -self.probe(other, own, empties, 1 - target)
            };
        }

        let mut candidates = [(0, None, 0); MOST_MOVES];
        let candidates = &mut candidates[..legal.count_ones() as usize];
        for (candidate, square) in candidates.iter_mut().zip(Squares::from_bits(legal)) {
            let flipped = flips(own, other, square);
            let (next_own, next_other) = (other ^ flipped, own | flipped | square.bit());
            if empties > LOOK_UP {
                let least = -self.table.get((next_own, next_other, empties - 1)).upper;
                if least >= target {
                    self.table.set(key, Bounds { lower: least, best: Some(square), ..known });
                    return least;
                }
            }
            let cost = if known.best == Some(square) {
                0
            } else {
                self.geometry.freedom(next_own, next_other)
            };
            *candidate = (cost, Some(square), flipped);
        }
        candidates.sort_unstable_by_key(|&(cost, ..)| cost);

        let (mut best, mut best_move) = (i8::MIN, None);
        for &mut (_, square, flipped) in candidates {
            let placed = square.map_or(0, Square::bit);
            let margin =
                -self.probe(other ^ flipped, own | flipped | placed, empties - 1, 1 - target);
            if margin > best {
                (best, best_move) = (margin, square);
                if best >= target {
                    break;
                }
            }
        }
        let learnt = if best >= target {
            Bounds { lower: best, best: best_move, ..known }
        } else {
            Bounds { upper: best, ..known }
        };
        self.table.set(key, learnt);
        best
    }

    /// The most that the opponent's stable discs leave to be won, if that is less than `target`.
    fn ceiling_below(&self, target: i8, own: u64, other: u64) -> Option<i8> {
        let Geometry { board, corners, .. } = self.geometry;
        let ceiling = |lost: u64| (board & !lost).count_ones() as i8 - lost.count_ones() as i8;
        if other & corners == 0 || ceiling(other) >= target {
            return None;
        }
        Some(ceiling(self.geometry.stable(other, board & !(own | other))))
            .filter(|&most| most < target)
    }

    fn probe_shallow(&self, own: u64, other: u64, empties: u8, target: i8, passed: bool) -> i8 {
        let vacant = self.geometry.board & !(own | other);
        if empties <= 1 {
            return last_move_margin(own, other, vacant);
        }
        // The last move in a region tends to keep its discs, so regions with an odd number of squares come first.
        let odd = self.geometry.odd_quadrants(vacant);
        let playable = if empties > 3 { moves(own, other, self.geometry.board) } else { vacant };
        let mut best = i8::MIN;
        for group in [playable & odd, playable & !odd] {
            for square in Squares::from_bits(group) {
                let flipped = flips(own, other, square);
                if flipped != 0 {
                    best = best.max(-self.probe_shallow(
                        other ^ flipped,
                        own | flipped | square.bit(),
                        empties - 1,
                        1 - target,
                        false,
                    ));
                    if best >= target {
                        return best;
                    }
                }
            }
        }
        match (best, passed) {
            (i8::MIN, true) => final_margin(own, other, empties),
            (i8::MIN, false) => -self.probe_shallow(other, own, empties, 1 - target, true),
            _ => best,
        }
    }
}

const MOST_MOVES: usize = super::MOST_EMPTIES as usize;

fn last_move_margin(own: u64, other: u64, vacant: u64) -> i8 {
    let Some(square) = Squares::from_bits(vacant).next() else {
        return final_margin(own, other, 0);
    };
    match flips(own, other, square) {
        0 => match flips(other, own, square) {
            0 => final_margin(own, other, 1),
            flipped => final_margin(own ^ flipped, other | flipped | vacant, 0),
        },
        flipped => final_margin(own | flipped | vacant, other ^ flipped, 0),
    }
}

fn final_margin(own: u64, other: u64, empties: u8) -> i8 {
    let lead = own.count_ones() as i8 - other.count_ones() as i8;
    lead + lead.signum() * empties as i8
}
