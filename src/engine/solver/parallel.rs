//! Splits the top of the solver's search tree among threads. A position's first move is searched
//! alone, because it often causes a cut-off, and then the other moves are searched in parallel (the
//! "young brothers wait" method).

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::null_window::{BestMove, NullWindowSolver, SolverMoveList};
use super::progress::{PROGRESS_UNITS_PER_SEARCH, SolverProgress};
use super::table::BoundsTable;
use crate::engine::board::Board;
use crate::engine::cpu::{InstructionSet, PortableInstructions};
use crate::othello::bitboard::symmetries;
use crate::othello::{Size, Square, Squares};

/// The fewest empty squares at which a search is split among threads. Smaller searches take well
/// under a millisecond.
const MIN_EMPTIES_FOR_PARALLEL_SEARCH: u32 = 15;

/// A position whose moves are being searched in parallel. It links to its parent, so that a cut-off
/// higher up in the tree cancels the searches below.
struct SplitPoint<'a> {
    parent: Option<&'a SplitPoint<'a>>,
    /// Whether one of the position's moves has reached the target, so that its other moves need not
    /// be searched.
    has_cutoff: AtomicBool,
}

impl SplitPoint<'_> {
    /// Returns whether the search of this position is still needed: neither it nor an ancestor has
    /// had a cut-off.
    fn is_still_needed(&self) -> bool {
        !self.has_cutoff.load(Relaxed) && self.parent.is_none_or(SplitPoint::is_still_needed)
    }
}

/// One null-window search to carry out: can the side to move on `board` finish at least `target`
/// discs ahead?
#[derive(Clone, Copy)]
struct SearchTask {
    board: Board,
    empties: u32,
    target: i32,
    /// This search's share of the progress of the whole search, out of
    /// [`PROGRESS_UNITS_PER_SEARCH`].
    progress_share: u32,
}

/// The solver's search at the top of the tree, where the work can be split among threads.
pub struct ParallelSolver<'a, C> {
    pub cpu: C,
    pub table: &'a BoundsTable,
    pub size: Size,
    pub progress: &'a SolverProgress,
    pub uses_all_cores: bool,
}

impl<'a, C: InstructionSet> ParallelSolver<'a, C> {
    fn single_thread_solver(&self) -> NullWindowSolver<'a, C> {
        NullWindowSolver::new(self.cpu, self.table, self.size)
    }

    /// Tests whether the side to move can finish at least `target` discs ahead, as
    /// [`NullWindowSolver::null_window_search`] does. The bound that it returns depends on the
    /// threads' timing, but whether the bound reaches `target` does not.
    pub fn null_window_search(&self, board: Board, empties: u32, target: i32) -> i32 {
        self.progress.reset_fraction_done();
        let root = SplitPoint { parent: None, has_cutoff: AtomicBool::new(false) };
        let task = SearchTask { board, empties, target, progress_share: PROGRESS_UNITS_PER_SEARCH };
        self.run_task(task, &root).expect("nothing settles the root")
    }

    /// Carries out the null-window search `task`, and returns a bound on the final lead.
    /// Returns `None` if a cut-off higher up in the tree cancelled the search.
    fn run_task(&self, task: SearchTask, parent: &SplitPoint) -> Option<i32> {
        let SearchTask { board, empties, target, progress_share } = task;
        if !parent.is_still_needed() {
            return None;
        }
        let mut solver = self.single_thread_solver();
        let finish = |bound: i32, share: u32| {
            self.progress.add_completed_work(share);
            Some(bound)
        };
        let legal_moves = |board| PortableInstructions.legal_moves(board) & self.size.board_mask();
        let legal = legal_moves(board);
        if empties < MIN_EMPTIES_FOR_PARALLEL_SEARCH
            || (legal == 0 && legal_moves(board.pass()) == 0)
        {
            return finish(solver.null_window_search(board, empties, target), progress_share);
        }
        if legal == 0 {
            let passed = SearchTask { board: board.pass(), target: 1 - target, ..task };
            return Some(-self.run_task(passed, parent)?);
        }
        let looked_up = self.cpu.run_with_target_features(
            #[inline(always)]
            || solver.try_stability_or_table_cutoff(board, legal, empties, target),
        );
        let known = match looked_up {
            ControlFlow::Break(bound) => return finish(bound, progress_share),
            ControlFlow::Continue(known) => known,
        };
        let legal = self.without_symmetric_moves(board, legal, known.best_move);
        let (best, share_left) = self.search_moves(task, legal, known.best_move, parent)?;
        finish(solver.store_result(board, empties, target, known, best), share_left)
    }

    /// Returns `legal` with only one move from each set of symmetric moves, such as the four first
    /// moves of a game. The move `first` is always kept.
    fn without_symmetric_moves(&self, board: Board, mut legal: u64, first: Option<Square>) -> u64 {
        let [own, other] = [board.own, board.other].map(|discs| symmetries(discs, self.size));
        for view in (1..8).filter(|&view| own[view] == board.own && other[view] == board.other) {
            for square in first.into_iter().chain(Squares::from_bits(legal)) {
                if legal & square.bitboard_mask() != 0 {
                    legal &= !symmetries(square.bitboard_mask(), self.size)[view]
                        | square.bitboard_mask();
                }
            }
        }
        legal
    }

    /// Searches the `legal` moves: the most promising alone, and then the rest in parallel. Returns
    /// the best move found and the share of progress that is not reported yet, or `None` if the
    /// search was cancelled.
    fn search_moves(
        &self,
        task: SearchTask,
        legal: u64,
        first: Option<Square>,
        parent: &SplitPoint,
    ) -> Option<(BestMove, u32)> {
        let SearchTask { board, empties, target, progress_share } = task;
        let branch = SplitPoint { parent: Some(parent), has_cutoff: AtomicBool::new(false) };
        let best = Mutex::new(BestMove::NONE);
        let share_left = AtomicU32::new(progress_share);
        let try_move = |square: Square, progress_share: u32| {
            let board = board.play(square, PortableInstructions.flips(board, square));
            let reply =
                SearchTask { board, empties: empties - 1, target: 1 - target, progress_share };
            if let Some(bound) = self.run_task(reply, &branch) {
                share_left.fetch_sub(progress_share, Relaxed);
                best.lock().expect("no search panics").replace_if_better(square, -bound);
                branch.has_cutoff.fetch_or(-bound >= target, Relaxed);
            }
        };
        let mut moves = None;
        let first =
            first.or_else(|| moves.insert(self.ordered_moves_for_task(task, legal)).next())?;
        try_move(first, progress_share / 2);
        if branch.is_still_needed() {
            let moves = moves.unwrap_or_else(|| {
                self.ordered_moves_for_task(task, legal ^ first.bitboard_mask())
            });
            let share = progress_share / 2 / legal.count_ones();
            if self.uses_all_cores {
                let try_move = &try_move;
                rayon::scope_fifo(|scope| {
                    moves.for_each(|square| scope.spawn_fifo(move |_| try_move(square, share)));
                });
            } else {
                moves.for_each(|square| try_move(square, share));
            }
        }
        // A cancelled search has not tried every move, so its result counts only if it reached the
        // target.
        let best = best.into_inner().expect("no search panics");
        (best.margin >= target || parent.is_still_needed())
            .then_some((best, share_left.into_inner()))
    }

    fn ordered_moves_for_task(&self, task: SearchTask, legal: u64) -> SolverMoveList {
        self.ordered_moves_for_board(task.board, legal, task.empties, task.target)
    }

    /// Returns the `legal` moves in the order in which to search them, as
    /// [`NullWindowSolver::ordered_moves`] does.
    pub fn ordered_moves_for_board(
        &self,
        board: Board,
        legal: u64,
        empties: u32,
        target: i32,
    ) -> SolverMoveList {
        self.cpu.run_with_target_features(
            #[inline(always)]
            || self.single_thread_solver().ordered_moves(board, legal, empties, target),
        )
    }
}
