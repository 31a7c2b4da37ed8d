//! Implements the solver's single-threaded alpha-beta search to the end of the game. Every search
//! is a null-window search, which only asks "is the final lead at least `target`?" and so prunes
//! the most. The solver finds the exact lead by asking repeatedly.

use std::ops::ControlFlow;

use super::table::{BoundsTable, MarginBounds};
use crate::engine::board::Board;
use crate::engine::cpu::InstructionSet;
use crate::engine::endgame::{self, EndgameSearch};
use crate::engine::eval::size_constants::{BoardSizeConstants, with_grid};
use crate::engine::eval::{EVALUATION_UNITS_PER_DISC, EvaluationWeights, SearchNode};
use crate::engine::move_list::MoveList;
use crate::engine::search::{INFINITY, Search};
use crate::othello::{Size, Square, Squares};

/// The fewest empty squares at which it saves time to order moves by the learned evaluation.
const MIN_EMPTIES_TO_SORT_BY_EVALUATION: u32 = 12;
/// The fewest empty squares at which it saves time to look up every move's position in the
/// transposition table before searching (enhanced transposition cut-off).
const MIN_EMPTIES_FOR_CHILD_LOOKUP: u32 = 13;
/// If a position is evaluated more than this many discs below the target, its moves are ordered
/// cheaply. All of them will probably have to be searched, so their order matters little.
const DISC_DEFICIT_FOR_CHEAP_ORDERING: i32 = 12;

/// A move list with room for every legal move of any position that the solver accepts.
pub type SolverMoveList = MoveList<{ max_solvable_empties(Size::Six) as usize }>;

/// The best of the moves that have been searched so far in one position, with its final lead in
/// discs.
#[derive(Clone, Copy)]
pub struct BestMove {
    pub margin: i32,
    pub square: Option<Square>,
}

impl BestMove {
    pub const NONE: BestMove = BestMove { margin: i32::MIN, square: None };

    /// Makes `square` the best move if `margin` is higher than the best margin so far.
    #[inline(always)]
    pub fn replace_if_better(&mut self, square: Square, margin: i32) {
        if margin > self.margin {
            *self = BestMove { margin, square: Some(square) };
        }
    }
}

/// A single-threaded search that proves whether the side to move can reach a target lead in discs.
pub struct NullWindowSolver<'a, C> {
    cpu: C,
    table: &'a BoundsTable,
    endgame: EndgameSearch<C>,
    size: Size,
}

impl<'a, C: InstructionSet> NullWindowSolver<'a, C> {
    pub fn new(cpu: C, table: &'a BoundsTable, size: Size) -> NullWindowSolver<'a, C> {
        NullWindowSolver { cpu, table, endgame: EndgameSearch::new(cpu, size), size }
    }

    /// Tests whether the side to move can finish at least `target` discs ahead. Returns a lower
    /// bound on its final lead (at least `target`) if so, and otherwise an upper bound (below
    /// `target`).
    #[inline(always)]
    pub fn null_window_search(&mut self, board: Board, empties: u32, target: i32) -> i32 {
        if empties <= endgame::MAX_ENDGAME_EMPTIES {
            return self.endgame.null_window_search(board, target);
        }
        self.cpu.run_with_target_features(
            #[inline(always)]
            move || self.search_with_table(board, empties, target),
        )
    }

    /// Carries out a null-window search of a position that has too many empty squares for the
    /// endgame search, using the transposition table.
    #[inline(always)]
    fn search_with_table(&mut self, board: Board, empties: u32, target: i32) -> i32 {
        let legal = self.legal_moves(board);
        if legal == 0 {
            if self.legal_moves(board.pass()) == 0 {
                return board.final_margin(empties);
            }
            return -self.null_window_search(board.pass(), empties, 1 - target);
        }
        let known = match self.try_stability_or_table_cutoff(board, legal, empties, target) {
            ControlFlow::Break(bound) => return bound,
            ControlFlow::Continue(known) => known,
        };
        let mut best = BestMove::NONE;
        // The move from the transposition table often causes a cut-off, and then the other moves
        // need not be sorted.
        if let Some(square) = known.best_move {
            best.replace_if_better(
                square,
                -self.null_window_search(
                    self.board_after_move(board, square),
                    empties - 1,
                    1 - target,
                ),
            );
        }
        if best.margin < target {
            for square in self.ordered_moves(
                board,
                legal & !known.best_move.map_or(0, Square::bitboard_mask),
                empties,
                target,
            ) {
                best.replace_if_better(
                    square,
                    -self.null_window_search(
                        self.board_after_move(board, square),
                        empties - 1,
                        1 - target,
                    ),
                );
                if best.margin >= target {
                    break;
                }
            }
        }
        self.store_result(board, empties, target, known, best)
    }

    #[inline(always)]
    fn legal_moves(&self, board: Board) -> u64 {
        self.cpu.legal_moves(board) & self.endgame.masks.all_squares
    }

    #[inline(always)]
    fn board_after_move(&self, board: Board, square: Square) -> Board {
        board.play(square, self.cpu.flips(board, square))
    }

    /// Tries to answer without searching, from stable discs and the transposition table. Returns
    /// `Break` with a bound that decides whether `target` is reached, or else `Continue` with the
    /// stored bounds.
    #[inline(always)]
    pub fn try_stability_or_table_cutoff(
        &self,
        board: Board,
        legal: u64,
        empties: u32,
        target: i32,
    ) -> ControlFlow<i32, MarginBounds> {
        if let Some(ceiling) = self.endgame.masks.stability_cutoff(target, board) {
            return ControlFlow::Break(ceiling);
        }
        let known = self.table.get(board, empties);
        if known.lower >= target {
            return ControlFlow::Break(known.lower);
        } else if known.upper < target {
            return ControlFlow::Break(known.upper);
        }
        if empties >= MIN_EMPTIES_FOR_CHILD_LOOKUP {
            for square in Squares::from_bits(legal) {
                self.table.prefetch(self.cpu, self.board_after_move(board, square));
            }
            for square in Squares::from_bits(legal) {
                let margin =
                    -self.table.get(self.board_after_move(board, square), empties - 1).upper;
                if margin >= target {
                    let best = BestMove { margin, square: Some(square) };
                    return ControlFlow::Break(
                        self.store_result(board, empties, target, known, best),
                    );
                }
            }
        }
        ControlFlow::Continue(known)
    }

    /// Stores the result of a search in the transposition table, and returns the bound that the
    /// search found.
    #[inline(always)]
    pub fn store_result(
        &self,
        board: Board,
        empties: u32,
        target: i32,
        known: MarginBounds,
        best: BestMove,
    ) -> i32 {
        let learnt = if best.margin >= target {
            MarginBounds { lower: best.margin, best_move: best.square, ..known }
        } else {
            MarginBounds { upper: best.margin, ..known }
        };
        self.table.set(board, empties, learnt);
        best.margin
    }

    /// Returns the `legal` moves in the order in which to search them: good moves that leave the
    /// opponent few replies come first. The order does not depend on the contents of the
    /// transposition table.
    #[inline(always)]
    pub fn ordered_moves(
        &mut self,
        board: Board,
        legal: u64,
        empties: u32,
        target: i32,
    ) -> SolverMoveList {
        if empties >= MIN_EMPTIES_TO_SORT_BY_EVALUATION && !legal.is_power_of_two() {
            with_grid!(
                self.size,
                |G| return self.order_moves_by_evaluation::<G>(board, legal, empties, target),
                ()
            );
        }
        let mut moves = SolverMoveList::new();
        let odd = self.endgame.masks.odd_quadrants(board.empty_squares());
        for square in Squares::from_bits(legal) {
            let next = self.board_after_move(board, square);
            if empties > endgame::MAX_ENDGAME_EMPTIES + 1 {
                self.table.prefetch(self.cpu, next);
            }
            let is_even = odd & square.bitboard_mask() == 0;
            moves.push(
                square,
                self.endgame.masks.mobility_score(self.cpu, next) + 2 * i32::from(is_even),
            );
        }
        moves
    }

    /// Orders the `legal` moves by a shallow search with the learned evaluation, and by the
    /// opponent's mobility.
    #[inline(always)]
    fn order_moves_by_evaluation<G: BoardSizeConstants>(
        &self,
        board: Board,
        legal: u64,
        empties: u32,
        target: i32,
    ) -> SolverMoveList {
        let mut guide = Search::new(self.cpu, EvaluationWeights::<G>::with_trained_values(), None);
        let node = SearchNode::new(board);
        let is_hopeless = guide.alpha_beta(&node, 0, -INFINITY, INFINITY)
            < EVALUATION_UNITS_PER_DISC * (target - DISC_DEFICIT_FOR_CHEAP_ORDERING);
        let depth = if is_hopeless { 0 } else { (empties - MIN_EMPTIES_TO_SORT_BY_EVALUATION) / 3 };
        let mut moves = SolverMoveList::new();
        for square in Squares::from_bits(legal) {
            let next = node.play(self.cpu, square);
            self.table.prefetch(self.cpu, next.board);
            let freedom = self.endgame.masks.mobility_score(self.cpu, next.board);
            let value = guide.alpha_beta(&next, depth, -INFINITY, INFINITY);
            moves.push(square, value + 5 * freedom);
        }
        moves
    }
}

/// Returns the most empty squares that the solver accepts on a board of `size`. The small boards
/// can be solved whole. On 8x8 the hardest positions at the limit take minutes, and each further
/// empty square about triples the time.
pub const fn max_solvable_empties(size: Size) -> u8 {
    match size {
        Size::Four => 16,
        Size::Six => 36,
        Size::Eight => 26,
    }
}
