//! Splits the top of the solver's search tree among threads. A position's first move is searched
//! alone, because it often causes a cut-off, and then the other moves are searched in parallel (the
//! "young brothers wait" method).

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::headway::{FULL_PROGRESS, Headway};
use super::prover::{Best, Moves, NullWindowSolver};
use super::table::BoundsTable;
use crate::engine::board::Board;
use crate::engine::cpu::{Cpu, Plain};
use crate::othello::bitboard::symmetries;
use crate::othello::{Size, Square, Squares};

/// The fewest empty squares at which a search is split among threads. Smaller searches take well
/// under a millisecond.
const LEAST_SHARED: u32 = 15;

/// A position whose moves are being searched in parallel. It links to its parent, so that a cut-off
/// higher up in the tree cancels the searches below.
struct Branch<'a> {
    parent: Option<&'a Branch<'a>>,
    /// Whether one of the position's moves has reached the target, so that its other moves need not
    /// be searched.
    is_settled: AtomicBool,
}

impl Branch<'_> {
    /// Returns whether the search of this position is still needed: neither it nor an ancestor has
    /// had a cut-off.
    fn is_wanted(&self) -> bool {
        !self.is_settled.load(Relaxed) && self.parent.is_none_or(Branch::is_wanted)
    }
}

/// One null-window search to carry out: can the side to move on `board` finish at least `target`
/// discs ahead?
#[derive(Clone, Copy)]
struct Question {
    board: Board,
    empties: u32,
    target: i32,
    /// This search's share of the progress of the whole search, out of [`FULL_PROGRESS`].
    share: u32,
}

/// The solver's search at the top of the tree, where the work can be split among threads.
pub struct Team<'a, C> {
    pub cpu: C,
    pub table: &'a BoundsTable,
    pub size: Size,
    pub headway: &'a Headway,
    pub uses_all_cores: bool,
}

impl<'a, C: Cpu> Team<'a, C> {
    fn prover(&self) -> NullWindowSolver<'a, C> {
        NullWindowSolver::new(self.cpu, self.table, self.size)
    }

    /// Tests whether the side to move can finish at least `target` discs ahead, as
    /// [`NullWindowSolver::null_window_search`] does. The bound that it returns depends on the
    /// threads' timing, but whether the bound reaches `target` does not.
    pub fn null_window_search(&self, board: Board, empties: u32, target: i32) -> i32 {
        self.headway.begin_question();
        let root = Branch { parent: None, is_settled: AtomicBool::new(false) };
        let question = Question { board, empties, target, share: FULL_PROGRESS };
        self.answer(question, &root).expect("nothing settles the root")
    }

    /// Carries out the null-window search `question`, and returns a bound on the final lead.
    /// Returns `None` if a cut-off higher up in the tree cancelled the search.
    fn answer(&self, question: Question, parent: &Branch) -> Option<i32> {
        let Question { board, empties, target, share } = question;
        if !parent.is_wanted() {
            return None;
        }
        let mut prover = self.prover();
        let finish = |bound: i32, share: u32| {
            self.headway.advance(share);
            Some(bound)
        };
        let legal_moves = |board| Plain.moves(board) & self.size.bits();
        let legal = legal_moves(board);
        if empties < LEAST_SHARED || (legal == 0 && legal_moves(board.pass()) == 0) {
            return finish(prover.null_window_search(board, empties, target), share);
        }
        if legal == 0 {
            let passed = Question { board: board.pass(), target: 1 - target, ..question };
            return Some(-self.answer(passed, parent)?);
        }
        let looked_up = self.cpu.enter(
            #[inline(always)]
            || prover.look_up(board, legal, empties, target),
        );
        let known = match looked_up {
            ControlFlow::Break(bound) => return finish(bound, share),
            ControlFlow::Continue(known) => known,
        };
        let legal = self.without_mirror_images(board, legal, known.best);
        let (best, share_left) = self.try_moves(question, legal, known.best, parent)?;
        finish(prover.remember(board, empties, target, known, best), share_left)
    }

    /// Returns `legal` with only one move from each set of symmetric moves, such as the four first
    /// moves of a game. The move `first` is always kept.
    fn without_mirror_images(&self, board: Board, mut legal: u64, first: Option<Square>) -> u64 {
        let [own, other] = [board.own, board.other].map(|discs| symmetries(discs, self.size));
        for view in (1..8).filter(|&view| own[view] == board.own && other[view] == board.other) {
            for square in first.into_iter().chain(Squares::from_bits(legal)) {
                if legal & square.bit() != 0 {
                    legal &= !symmetries(square.bit(), self.size)[view] | square.bit();
                }
            }
        }
        legal
    }

    /// Searches the `legal` moves: the most promising alone, and then the rest in parallel. Returns
    /// the best move found and the share of progress that is not reported yet, or `None` if the
    /// search was cancelled.
    fn try_moves(
        &self,
        question: Question,
        legal: u64,
        first: Option<Square>,
        parent: &Branch,
    ) -> Option<(Best, u32)> {
        let Question { board, empties, target, share } = question;
        let branch = Branch { parent: Some(parent), is_settled: AtomicBool::new(false) };
        let best = Mutex::new(Best::NONE);
        let share_left = AtomicU32::new(share);
        let try_move = |square: Square, share: u32| {
            let board = board.play(square, Plain.flips(board, square));
            let reply = Question { board, empties: empties - 1, target: 1 - target, share };
            if let Some(bound) = self.answer(reply, &branch) {
                share_left.fetch_sub(share, Relaxed);
                best.lock().expect("no search panics").consider(square, -bound);
                branch.is_settled.fetch_or(-bound >= target, Relaxed);
            }
        };
        let mut moves = None;
        let first = first.or_else(|| moves.insert(self.ordered_moves(question, legal)).next())?;
        try_move(first, share / 2);
        if branch.is_wanted() {
            let moves = moves.unwrap_or_else(|| self.ordered_moves(question, legal ^ first.bit()));
            let share = share / 2 / legal.count_ones();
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
        (best.margin >= target || parent.is_wanted()).then_some((best, share_left.into_inner()))
    }

    fn ordered_moves(&self, question: Question, legal: u64) -> Moves {
        self.order(question.board, legal, question.empties, question.target)
    }

    /// Returns the `legal` moves in the order in which to search them, as
    /// [`NullWindowSolver::ordered_moves`] does.
    pub fn order(&self, board: Board, legal: u64, empties: u32, target: i32) -> Moves {
        self.cpu.enter(
            #[inline(always)]
            || self.prover().ordered_moves(board, legal, empties, target),
        )
    }
}
