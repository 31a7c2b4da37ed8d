//! Alpha-beta to the end of the game, on one thread. Every search only asks "is the margin at least
//! this?", which prunes the most; the exact margin is closed in on by asking repeatedly.

use std::ops::ControlFlow;

use super::table::{Bounds, BoundsTable};
use crate::engine::board::Board;
use crate::engine::cpu::Cpu;
use crate::engine::endgame::{self, Endgame};
use crate::engine::eval::grid::{Grid, with_grid};
use crate::engine::eval::{DISC, Node, Weights};
use crate::engine::move_list::MoveList;
use crate::engine::search::{INFINITY, Search};
use crate::othello::{Size, Square, Squares};

/// From this many empty squares up, it pays to order moves by the evaluation.
const GUIDED: u32 = 12;
/// From this many up, it pays to look whether any move is already known to be good enough.
const LOOK_AT_REPLIES: u32 = 13;
/// So many discs short of the target, every move will have to be tried, and their order matters little.
const HOPELESS: i32 = 12;

pub type Moves = MoveList<{ most_empties(Size::Six) as usize }>;

/// The best of the moves tried so far.
#[derive(Clone, Copy)]
pub struct Best {
    pub margin: i32,
    pub square: Option<Square>,
}

impl Best {
    pub const NONE: Best = Best { margin: i32::MIN, square: None };

    #[inline(always)]
    pub fn consider(&mut self, square: Square, margin: i32) {
        if margin > self.margin {
            *self = Best { margin, square: Some(square) };
        }
    }
}

pub struct Prover<'a, C> {
    cpu: C,
    table: &'a BoundsTable,
    endgame: Endgame<C>,
    size: Size,
}

impl<'a, C: Cpu> Prover<'a, C> {
    pub fn new(cpu: C, table: &'a BoundsTable, size: Size) -> Prover<'a, C> {
        Prover { cpu, table, endgame: Endgame::new(cpu, size), size }
    }

    /// A lower bound on the margin if that reaches `target`, and otherwise an upper bound.
    #[inline(always)]
    pub fn probe(&mut self, board: Board, empties: u32, target: i32) -> i32 {
        if empties <= endgame::MOST_EMPTIES {
            return self.endgame.probe(board, target);
        }
        self.cpu.enter(
            #[inline(always)]
            move || self.probe_with_table(board, empties, target),
        )
    }

    #[inline(always)]
    fn probe_with_table(&mut self, board: Board, empties: u32, target: i32) -> i32 {
        let legal = self.legal_moves(board);
        if legal == 0 {
            if self.legal_moves(board.pass()) == 0 {
                return board.final_margin(empties);
            }
            return -self.probe(board.pass(), empties, 1 - target);
        }
        let known = match self.look_up(board, legal, empties, target) {
            ControlFlow::Break(bound) => return bound,
            ControlFlow::Continue(known) => known,
        };
        let mut best = Best::NONE;
        // The remembered move is often enough, and then the others need no sorting.
        if let Some(square) = known.best {
            best.consider(square, -self.probe(self.after(board, square), empties - 1, 1 - target));
        }
        if best.margin < target {
            for square in
                self.sorted(board, legal & !known.best.map_or(0, Square::bit), empties, target)
            {
                best.consider(
                    square,
                    -self.probe(self.after(board, square), empties - 1, 1 - target),
                );
                if best.margin >= target {
                    break;
                }
            }
        }
        self.remember(board, empties, target, known, best)
    }

    #[inline(always)]
    fn legal_moves(&self, board: Board) -> u64 {
        self.cpu.moves(board) & self.endgame.geometry.board
    }

    #[inline(always)]
    fn after(&self, board: Board, square: Square) -> Board {
        board.play(square, self.cpu.flips(board, square))
    }

    /// Breaks with the answer if it needs no search.
    #[inline(always)]
    pub fn look_up(
        &self,
        board: Board,
        legal: u64,
        empties: u32,
        target: i32,
    ) -> ControlFlow<i32, Bounds> {
        if let Some(ceiling) = self.endgame.geometry.ceiling_below(target, board) {
            return ControlFlow::Break(ceiling);
        }
        let known = self.table.get(board, empties);
        if known.lower >= target {
            return ControlFlow::Break(known.lower);
        } else if known.upper < target {
            return ControlFlow::Break(known.upper);
        }
        if empties >= LOOK_AT_REPLIES {
            for square in Squares::from_bits(legal) {
                self.table.prefetch(self.cpu, self.after(board, square));
            }
            for square in Squares::from_bits(legal) {
                let margin = -self.table.get(self.after(board, square), empties - 1).upper;
                if margin >= target {
                    let best = Best { margin, square: Some(square) };
                    return ControlFlow::Break(self.remember(board, empties, target, known, best));
                }
            }
        }
        ControlFlow::Continue(known)
    }

    /// Stores what a search found, and gives its answer.
    #[inline(always)]
    pub fn remember(
        &self,
        board: Board,
        empties: u32,
        target: i32,
        known: Bounds,
        best: Best,
    ) -> i32 {
        let learnt = if best.margin >= target {
            Bounds { lower: best.margin, best: best.square, ..known }
        } else {
            Bounds { upper: best.margin, ..known }
        };
        self.table.set(board, empties, learnt);
        best.margin
    }

    /// Good moves that leave the opponent few replies come first. The table has no say in this order.
    #[inline(always)]
    pub fn sorted(&mut self, board: Board, legal: u64, empties: u32, target: i32) -> Moves {
        if empties >= GUIDED && !legal.is_power_of_two() {
            with_grid!(self.size, |G| return self.guided::<G>(board, legal, empties, target), ());
        }
        let mut moves = Moves::new();
        let odd = self.endgame.geometry.odd_quadrants(board.vacant());
        for square in Squares::from_bits(legal) {
            let next = self.after(board, square);
            if empties > endgame::MOST_EMPTIES + 1 {
                self.table.prefetch(self.cpu, next);
            }
            let is_even = odd & square.bit() == 0;
            moves.push(
                square,
                self.endgame.geometry.freedom(self.cpu, next) + 2 * i32::from(is_even),
            );
        }
        moves
    }

    #[inline(always)]
    fn guided<G: Grid>(&self, board: Board, legal: u64, empties: u32, target: i32) -> Moves {
        let mut guide = Search::new(self.cpu, Weights::<G>::trained(), None);
        let node = Node::new(board);
        let is_hopeless = guide.value(&node, 0, -INFINITY, INFINITY) < DISC * (target - HOPELESS);
        let depth = if is_hopeless { 0 } else { (empties - GUIDED) / 3 };
        let mut moves = Moves::new();
        for square in Squares::from_bits(legal) {
            let next = node.play(self.cpu, square);
            self.table.prefetch(self.cpu, next.board);
            let freedom = self.endgame.geometry.freedom(self.cpu, next.board);
            let value = guide.value(&next, depth, -INFINITY, INFINITY);
            moves.push(square, value + 5 * freedom);
        }
        moves
    }
}

/// All of the small boards. On 8x8 the widest positions take minutes here, and each further empty square about triples that.
pub const fn most_empties(size: Size) -> u8 {
    match size {
        Size::Four => 16,
        Size::Six => 36,
        Size::Eight => 26,
    }
}
