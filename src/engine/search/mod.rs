//! Implements the engine's alpha-beta search (principal variation search), which scores its leaves
//! with the learned evaluation. Values are in eighths of a disc.

mod pruning;
pub mod root;
pub mod table;

use super::cpu::InstructionSet;
use super::endgame::{self, EndgameSearch};
use super::eval::size_constants::BoardSizeConstants;
use super::eval::{EVALUATION_UNITS_PER_DISC, EvaluationWeights, SearchNode};
use super::move_list::MoveList;
use crate::othello::{Square, Squares};
use table::{StoredSearchResult, TranspositionTable};

/// A search value that is greater than the value of any position.
pub const INFINITY: i32 = 1000 * EVALUATION_UNITS_PER_DISC;

/// The depth that is stored in the transposition table for a search that reached the end of the
/// game without ProbCut pruning.
const FULLY_SOLVED_DEPTH: u8 = u8::MAX;
/// The number of positions that a search visits between two checks of whether it should stop.
const NODES_BETWEEN_STOP_CHECKS: u64 = 500;

/// A callback that gets the number of positions visited so far, and returns `true` to stop the
/// search.
pub type StopCallback<'a> = &'a dyn Fn(u64) -> bool;

/// The state of one alpha-beta search, for the instruction set `C` and the board size `G`.
pub struct Search<'a, C, G> {
    cpu: C,
    weights: EvaluationWeights<G>,
    table: Option<&'a mut TranspositionTable>,
    endgame: EndgameSearch<C>,
    /// Whether ProbCut pruning is turned off for lines that reach the end of the game, so that the
    /// result is exact.
    is_exact: bool,
    evaluations: u64,
    stop_callback: Option<StopCallback<'a>>,
    /// The node count at which `stop_callback` is next called.
    next_stop_check: u64,
    /// Whether the search was told to stop. The values that it returns after that are meaningless.
    has_stopped: bool,
}

impl<'a, C: InstructionSet, G: BoardSizeConstants> Search<'a, C, G> {
    #[inline(always)]
    pub fn new(
        cpu: C,
        weights: EvaluationWeights<G>,
        table: Option<&'a mut TranspositionTable>,
    ) -> Search<'a, C, G> {
        Search {
            cpu,
            weights,
            table,
            endgame: EndgameSearch::new(cpu, G::SIZE),
            is_exact: false,
            evaluations: 0,
            stop_callback: None,
            next_stop_check: 0,
            has_stopped: false,
        }
    }

    pub fn visited_node_count(&self) -> u64 {
        self.evaluations + self.endgame.nodes
    }

    /// Searches `node` to `depth`. Returns its value if that lies between `alpha` and `beta`.
    /// Otherwise it returns an upper bound of at most `alpha`, or a lower bound of at least `beta`.
    #[inline(always)]
    pub fn alpha_beta(&mut self, node: &SearchNode<G>, depth: u32, alpha: i32, beta: i32) -> i32 {
        match depth {
            0 => self.evaluate(node),
            1 => self.cpu.run_with_target_features(
                #[inline(always)]
                move || self.search_last_ply(node, beta),
            ),
            _ => self.cpu.run_with_target_features(
                #[inline(always)]
                move || self.search_inner_node(node, depth, alpha, beta),
            ),
        }
    }

    #[inline(always)]
    fn evaluate(&mut self, node: &SearchNode<G>) -> i32 {
        self.evaluations += 1;
        let Search { cpu, weights, .. } = *self;
        cpu.run_with_target_features(
            #[inline(always)]
            move || weights.evaluate(cpu, node),
        )
    }

    /// Searches `node` to depth 1, and stops at the first move whose value reaches `beta`.
    #[inline(always)]
    fn search_last_ply(&mut self, node: &SearchNode<G>, beta: i32) -> i32 {
        let legal = node.legal_moves(self.cpu);
        if legal == 0 {
            return self.search_after_pass(node, 1, -INFINITY, beta);
        }
        let mut best = -INFINITY;
        for class in G::SQUARE_MASKS_FOR_MOVE_ORDERING {
            for square in Squares::from_bits(legal & class) {
                best = best.max(-self.evaluate(&node.play(self.cpu, square)));
                if best >= beta {
                    return best;
                }
            }
        }
        best
    }

    /// Searches a node in which the side to move has no legal move, so that it passes or the game
    /// is over.
    #[inline(always)]
    fn search_after_pass(
        &mut self,
        node: &SearchNode<G>,
        depth: u32,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        if node.opponents_moves(self.cpu) == 0 {
            return EVALUATION_UNITS_PER_DISC * node.board.final_margin(node.empties());
        }
        -self.alpha_beta(&node.pass(), depth, -beta, -alpha)
    }

    /// Searches a node to a depth of 2 or more, using the transposition table and ProbCut pruning.
    #[inline(always)]
    fn search_inner_node(
        &mut self,
        node: &SearchNode<G>,
        depth: u32,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        let empties = node.empties();
        let reaches_end = depth >= empties;
        let is_null_window = alpha + 1 == beta;
        if reaches_end && is_null_window && empties <= endgame::MAX_ENDGAME_EMPTIES {
            return EVALUATION_UNITS_PER_DISC
                * self.endgame.null_window_search(
                    node.board,
                    alpha.div_euclid(EVALUATION_UNITS_PER_DISC) + 1,
                );
        }
        if self.should_stop() {
            return alpha;
        }
        let legal = node.legal_moves(self.cpu);
        if legal == 0 {
            return self.search_after_pass(node, depth, alpha, beta);
        }

        let is_exact = reaches_end && self.is_exact;
        let stored_depth = if is_exact { FULLY_SOLVED_DEPTH } else { depth as u8 };
        let known = match &self.table {
            Some(table) => table.get(node.board),
            None => None,
        };
        if let Some(known) = known.filter(|known| known.depth >= stored_depth) {
            if i32::from(known.lower) >= beta || known.lower == known.upper {
                return known.lower.into();
            } else if i32::from(known.upper) <= alpha {
                return known.upper.into();
            }
        }
        if is_null_window
            && !is_exact
            && let Some(bound) = self.try_probcut(node, depth, beta)
        {
            return bound;
        }

        let first = known.and_then(|known| known.best_move);
        let (value, best) = self.search_moves(node, legal, first, depth, alpha, beta);
        if let Some(table) = &mut self.table
            && !self.has_stopped
        {
            let lower = if value > alpha { value } else { -INFINITY } as i16;
            let upper = if value < beta { value } else { INFINITY } as i16;
            table.set(
                node.board,
                StoredSearchResult { lower, upper, depth: stored_depth, best_move: best.or(first) },
            );
        }
        value
    }

    /// Searches the `legal` moves, starting with `first`. Returns the best value, and the move that
    /// gives it if the value is above `alpha`.
    #[inline(always)]
    fn search_moves(
        &mut self,
        node: &SearchNode<G>,
        mut legal: u64,
        first: Option<Square>,
        depth: u32,
        mut alpha: i32,
        beta: i32,
    ) -> (i32, Option<Square>) {
        let mut best_value = -INFINITY;
        let mut best_move = None;
        // The move from the transposition table often causes a cut-off, and then the other moves
        // need not be sorted.
        if let Some(square) = first {
            best_value = -self.alpha_beta(&node.play(self.cpu, square), depth - 1, -beta, -alpha);
            if best_value >= beta {
                return (best_value, first);
            } else if best_value > alpha {
                alpha = best_value;
                best_move = first;
            }
            legal ^= square.bitboard_mask();
        }
        for square in self.ordered_moves(node, legal, depth) {
            let next = node.play(self.cpu, square);
            let value = if best_value == -INFINITY {
                -self.alpha_beta(&next, depth - 1, -beta, -alpha)
            } else {
                self.search_null_window_first(&next, depth - 1, alpha, beta)
            };
            best_value = best_value.max(value);
            if value > alpha {
                alpha = value;
                best_move = Some(square);
                if value >= beta {
                    break;
                }
            }
        }
        (best_value, best_move)
    }

    /// Returns the value of the move that led to `next`. The move is expected not to beat `alpha`,
    /// so it gets a null-window search first, and a full search only if it does beat `alpha`.
    #[inline(always)]
    fn search_null_window_first(
        &mut self,
        next: &SearchNode<G>,
        depth: u32,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        let bound = -self.alpha_beta(next, depth, -alpha - 1, -alpha);
        if bound <= alpha || bound >= beta {
            return bound;
        }
        -self.alpha_beta(next, depth, -beta, -alpha)
    }

    /// Returns the `legal` moves in the order in which to search them, judged by a shallower search
    /// and by the opponent's number of replies.
    #[inline(always)]
    fn ordered_moves(&mut self, node: &SearchNode<G>, legal: u64, depth: u32) -> MoveList<64> {
        // Of two good moves, the move that leaves fewer replies is quicker to search, especially in
        // an endgame.
        let reaches_end = depth >= node.empties();
        let cost_of_reply =
            if reaches_end { 2 * EVALUATION_UNITS_PER_DISC } else { EVALUATION_UNITS_PER_DISC / 2 };
        let look_ahead = depth.saturating_sub(if reaches_end { 13 } else { 5 }) / 3;
        let mut moves = MoveList::new();
        for square in Squares::from_bits(legal) {
            let mut cost = 0;
            if !legal.is_power_of_two() {
                let next = node.play(self.cpu, square);
                cost = self.alpha_beta(&next, look_ahead, -INFINITY, INFINITY);
                if depth > 3 {
                    cost += cost_of_reply * next.legal_moves(self.cpu).count_ones() as i32;
                }
            }
            moves.push(square, cost);
        }
        moves
    }

    #[inline(always)]
    fn should_stop(&mut self) -> bool {
        if let Some(stop) = self.stop_callback
            && self.visited_node_count() >= self.next_stop_check
        {
            self.next_stop_check = self.visited_node_count() + NODES_BETWEEN_STOP_CHECKS;
            self.has_stopped |= stop(self.visited_node_count());
        }
        self.has_stopped
    }
}

#[cfg(test)]
mod tests;
