//! Chooses a move by iterative deepening: it searches deeper and deeper, and each search orders the
//! moves for the next.

use super::{INFINITY, Search, StopCallback};
use crate::engine::cpu::InstructionSet;
use crate::engine::eval::size_constants::BoardSizeConstants;
use crate::engine::eval::{EVALUATION_UNITS_PER_DISC, SearchNode};
use crate::othello::Square;

/// Half the width of the aspiration window: each search first assumes that its value is this close
/// to the previous search's value.
const ASPIRATION_HALF_WIDTH: i32 = 2 * EVALUATION_UNITS_PER_DISC;
/// Iterative deepening jumps to the end of the game once it is this many moves short of the end,
/// because both searches cost about the same.
const PLIES_SKIPPED_BEFORE_EXACT_SEARCH: u32 = 9;

/// How deep a search looks: a fixed number of moves, or to the end of the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchDepth {
    /// Looks this many moves ahead, and prunes lines that are very likely bad.
    Plies(u32),
    /// Looks to the end of the game, and prunes only lines that cannot change the result.
    Exact,
}

/// A legal move in the position being searched, with a bias that is added to its value when the
/// best move is chosen.
#[derive(Clone, Copy)]
pub struct RootMove {
    pub square: Square,
    pub bias: i32,
}

/// The best move that a search found, with its value and the depth that was completed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RootSearchResult {
    pub square: Square,
    /// The move's value plus its bias, in eighths of a disc.
    pub value: i32,
    pub completed_depth: SearchDepth,
}

impl<'a, C: InstructionSet, G: BoardSizeConstants> Search<'a, C, G> {
    /// Returns the best of `candidates`, searched as deep as `reach` says. There must be at least
    /// one candidate.
    pub fn choose_move(
        &mut self,
        node: &SearchNode<G>,
        candidates: &mut [RootMove],
        reach: SearchDepth,
    ) -> RootSearchResult {
        let depth = match reach {
            SearchDepth::Plies(depth) => depth,
            SearchDepth::Exact => node.empties().saturating_sub(PLIES_SKIPPED_BEFORE_EXACT_SEARCH),
        };
        let mut choice = self.sort_by_one_ply_search(node, candidates);
        for depth in (2..=depth).filter(|step| step % 2 == depth % 2) {
            choice = self.search_one_iteration(node, candidates, SearchDepth::Plies(depth), choice);
        }
        if reach == SearchDepth::Exact {
            choice = self.search_one_iteration(node, candidates, reach, choice);
        }
        choice
    }

    /// Searches deeper and deeper until `stop` returns `true` or the position is solved, and
    /// returns the best of `candidates` found so far.
    pub fn choose_move_until(
        &mut self,
        node: &SearchNode<G>,
        candidates: &mut [RootMove],
        stop: StopCallback<'a>,
    ) -> RootSearchResult {
        self.stop_callback = Some(stop);
        let empties = node.empties();
        let short_of_end = 2..=empties.saturating_sub(PLIES_SKIPPED_BEFORE_EXACT_SEARCH);
        let mut choice = self.sort_by_one_ply_search(node, candidates);
        for reach in
            short_of_end.chain([empties]).map(SearchDepth::Plies).chain([SearchDepth::Exact])
        {
            choice = self.search_one_iteration(node, candidates, reach, choice);
            if self.has_stopped {
                break;
            }
        }
        choice
    }

    /// Returns the value of `node` from a search of `depth`. It also works if the side to move has
    /// no legal move.
    pub fn estimate_value(&mut self, node: &SearchNode<G>, depth: u32) -> i32 {
        let mut value = self.evaluate(node);
        for depth in (1..=depth).filter(|step| step % 2 == depth % 2) {
            value = self.aspiration_search(node, depth, value);
        }
        value
    }

    fn node_after_move(&self, node: &SearchNode<G>, square: Square) -> SearchNode<G> {
        self.cpu.run_with_target_features(
            #[inline(always)]
            || node.play(self.cpu, square),
        )
    }

    /// Sorts `candidates` by a search of depth 1, best first, and returns the best.
    fn sort_by_one_ply_search(
        &mut self,
        node: &SearchNode<G>,
        candidates: &mut [RootMove],
    ) -> RootSearchResult {
        let mut costs = [0; 64];
        for RootMove { square, bias } in candidates.iter().copied() {
            costs[square.index()] = self.evaluate(&self.node_after_move(node, square)) - bias;
        }
        candidates.sort_by_key(|candidate| costs[candidate.square.index()]);
        let square = candidates[0].square;
        RootSearchResult {
            square,
            value: -costs[square.index()],
            completed_depth: SearchDepth::Plies(1),
        }
    }

    /// Runs one iteration of iterative deepening. `choice` is the previous iteration's best move,
    /// and must be the first candidate. Returns the new best move, and moves it to the front of
    /// `candidates`.
    fn search_one_iteration(
        &mut self,
        node: &SearchNode<G>,
        candidates: &mut [RootMove],
        completed_depth: SearchDepth,
        mut choice: RootSearchResult,
    ) -> RootSearchResult {
        self.is_exact = completed_depth == SearchDepth::Exact;
        let depth = match completed_depth {
            SearchDepth::Plies(depth) => depth.min(node.empties()),
            SearchDepth::Exact => node.empties(),
        };
        for index in 0..candidates.len() {
            let RootMove { square, bias } = candidates[index];
            let next = self.node_after_move(node, square);
            let mut guess = choice.value - bias;
            if index > 0 {
                let bound = -self.alpha_beta(&next, depth - 1, -guess - 1, -guess);
                if bound <= guess {
                    continue;
                }
                guess = bound;
            }
            let value = bias - self.aspiration_search(&next, depth - 1, -guess);
            if self.has_stopped {
                break;
            }
            if index == 0 || value > choice.value {
                choice = RootSearchResult { square, value, ..choice };
                candidates[..=index].rotate_right(1);
            }
        }
        if self.has_stopped { choice } else { RootSearchResult { completed_depth, ..choice } }
    }

    /// Returns the value of `node` at `depth`. It searches with an aspiration window around
    /// `guess`, and widens the window until the value lies inside.
    fn aspiration_search(&mut self, node: &SearchNode<G>, depth: u32, guess: i32) -> i32 {
        let mut alpha = guess - ASPIRATION_HALF_WIDTH;
        let mut beta = guess + ASPIRATION_HALF_WIDTH;
        let mut widening = ASPIRATION_HALF_WIDTH;
        loop {
            let value = self.alpha_beta(node, depth, alpha, beta);
            if self.has_stopped || (alpha < value && value < beta) {
                return value;
            } else if value <= alpha {
                alpha = (value - widening).max(-INFINITY);
            } else {
                beta = (value + widening).min(INFINITY);
            }
            widening *= 2;
        }
    }
}
