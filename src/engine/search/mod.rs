//! Implements the engine's alpha-beta search (principal variation search), which scores its leaves
//! with the learned evaluation. Values are in eighths of a disc.

mod pruning;
pub mod root;
pub mod table;

use super::cpu::Cpu;
use super::endgame::{self, EndgameSearch};
use super::eval::grid::Grid;
use super::eval::{DISC, Node, Weights};
use super::move_list::MoveList;
use crate::othello::{Square, Squares};
use table::{Known, SearchTable};

/// A search value that is greater than the value of any position.
pub const INFINITY: i32 = 1000 * DISC;

/// The depth that is stored in the transposition table for a search that reached the end of the
/// game without ProbCut pruning.
const EXACT: u8 = u8::MAX;
/// The number of positions that a search visits between two checks of whether it should stop.
const NODES_BETWEEN_CHECKS: u64 = 500;

/// A callback that gets the number of positions visited so far, and returns `true` to stop the
/// search.
pub type Stop<'a> = &'a dyn Fn(u64) -> bool;

/// The state of one alpha-beta search, for the instruction set `C` and the board size `G`.
pub struct Search<'a, C, G> {
    cpu: C,
    weights: Weights<G>,
    table: Option<&'a mut SearchTable>,
    endgame: EndgameSearch<C>,
    /// Whether ProbCut pruning is turned off for lines that reach the end of the game, so that the
    /// result is exact.
    is_exact: bool,
    evaluations: u64,
    stop: Option<Stop<'a>>,
    /// The node count at which the `stop` callback is next called.
    next_check: u64,
    /// Whether the search was told to stop. The values that it returns after that are meaningless.
    has_stopped: bool,
}

impl<'a, C: Cpu, G: Grid> Search<'a, C, G> {
    #[inline(always)]
    pub fn new(
        cpu: C,
        weights: Weights<G>,
        table: Option<&'a mut SearchTable>,
    ) -> Search<'a, C, G> {
        Search {
            cpu,
            weights,
            table,
            endgame: EndgameSearch::new(cpu, G::SIZE),
            is_exact: false,
            evaluations: 0,
            stop: None,
            next_check: 0,
            has_stopped: false,
        }
    }

    pub fn nodes(&self) -> u64 {
        self.evaluations + self.endgame.nodes
    }

    /// Searches `node` to `depth`. Returns its value if that lies between `alpha` and `beta`.
    /// Otherwise it returns an upper bound of at most `alpha`, or a lower bound of at least `beta`.
    #[inline(always)]
    pub fn value(&mut self, node: &Node<G>, depth: u32, alpha: i32, beta: i32) -> i32 {
        match depth {
            0 => self.evaluate(node),
            1 => self.cpu.enter(
                #[inline(always)]
                move || self.last_ply(node, beta),
            ),
            _ => self.cpu.enter(
                #[inline(always)]
                move || self.inner_node(node, depth, alpha, beta),
            ),
        }
    }

    #[inline(always)]
    fn evaluate(&mut self, node: &Node<G>) -> i32 {
        self.evaluations += 1;
        let Search { cpu, weights, .. } = *self;
        cpu.enter(
            #[inline(always)]
            move || weights.evaluate(cpu, node),
        )
    }

    /// Searches `node` to depth 1, and stops at the first move whose value reaches `beta`.
    #[inline(always)]
    fn last_ply(&mut self, node: &Node<G>, beta: i32) -> i32 {
        let legal = node.moves(self.cpu);
        if legal == 0 {
            return self.pass(node, 1, -INFINITY, beta);
        }
        let mut best = -INFINITY;
        for class in G::SQUARE_CLASSES {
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
    fn pass(&mut self, node: &Node<G>, depth: u32, alpha: i32, beta: i32) -> i32 {
        if node.opponents_moves(self.cpu) == 0 {
            return DISC * node.board.final_margin(node.empties());
        }
        -self.value(&node.pass(), depth, -beta, -alpha)
    }

    /// Searches a node to a depth of 2 or more, using the transposition table and ProbCut pruning.
    #[inline(always)]
    fn inner_node(&mut self, node: &Node<G>, depth: u32, alpha: i32, beta: i32) -> i32 {
        let empties = node.empties();
        let reaches_end = depth >= empties;
        let is_null_window = alpha + 1 == beta;
        if reaches_end && is_null_window && empties <= endgame::MAX_ENDGAME_EMPTIES {
            return DISC * self.endgame.null_window_search(node.board, alpha.div_euclid(DISC) + 1);
        }
        if self.should_stop() {
            return alpha;
        }
        let legal = node.moves(self.cpu);
        if legal == 0 {
            return self.pass(node, depth, alpha, beta);
        }

        let is_exact = reaches_end && self.is_exact;
        let draft = if is_exact { EXACT } else { depth as u8 };
        let known = match &self.table {
            Some(table) => table.get(node.board),
            None => None,
        };
        if let Some(known) = known.filter(|known| known.draft >= draft) {
            if i32::from(known.lower) >= beta || known.lower == known.upper {
                return known.lower.into();
            } else if i32::from(known.upper) <= alpha {
                return known.upper.into();
            }
        }
        if is_null_window
            && !is_exact
            && let Some(bound) = self.predict(node, depth, beta)
        {
            return bound;
        }

        let first = known.and_then(|known| known.best);
        let (value, best) = self.try_moves(node, legal, first, depth, alpha, beta);
        if let Some(table) = &mut self.table
            && !self.has_stopped
        {
            let lower = if value > alpha { value } else { -INFINITY } as i16;
            let upper = if value < beta { value } else { INFINITY } as i16;
            table.set(node.board, Known { lower, upper, draft, best: best.or(first) });
        }
        value
    }

    /// Searches the `legal` moves, starting with `first`. Returns the best value, and the move that
    /// gives it if the value is above `alpha`.
    #[inline(always)]
    fn try_moves(
        &mut self,
        node: &Node<G>,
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
            best_value = -self.value(&node.play(self.cpu, square), depth - 1, -beta, -alpha);
            if best_value >= beta {
                return (best_value, first);
            } else if best_value > alpha {
                alpha = best_value;
                best_move = first;
            }
            legal ^= square.bit();
        }
        for square in self.sorted(node, legal, depth) {
            let next = node.play(self.cpu, square);
            let value = if best_value == -INFINITY {
                -self.value(&next, depth - 1, -beta, -alpha)
            } else {
                self.challenge(&next, depth - 1, alpha, beta)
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
    fn challenge(&mut self, next: &Node<G>, depth: u32, alpha: i32, beta: i32) -> i32 {
        let bound = -self.value(next, depth, -alpha - 1, -alpha);
        if bound <= alpha || bound >= beta {
            return bound;
        }
        -self.value(next, depth, -beta, -alpha)
    }

    /// Returns the `legal` moves in the order in which to search them, judged by a shallower search
    /// and by the opponent's number of replies.
    #[inline(always)]
    fn sorted(&mut self, node: &Node<G>, legal: u64, depth: u32) -> MoveList<64> {
        // Of two good moves, the move that leaves fewer replies is quicker to search, especially in
        // an endgame.
        let reaches_end = depth >= node.empties();
        let cost_of_reply = if reaches_end { 2 * DISC } else { DISC / 2 };
        let look_ahead = depth.saturating_sub(if reaches_end { 13 } else { 5 }) / 3;
        let mut moves = MoveList::new();
        for square in Squares::from_bits(legal) {
            let mut cost = 0;
            if !legal.is_power_of_two() {
                let next = node.play(self.cpu, square);
                cost = self.value(&next, look_ahead, -INFINITY, INFINITY);
                if depth > 3 {
                    cost += cost_of_reply * next.moves(self.cpu).count_ones() as i32;
                }
            }
            moves.push(square, cost);
        }
        moves
    }

    #[inline(always)]
    fn should_stop(&mut self) -> bool {
        if let Some(stop) = self.stop
            && self.nodes() >= self.next_check
        {
            self.next_check = self.nodes() + NODES_BETWEEN_CHECKS;
            self.has_stopped |= stop(self.nodes());
        }
        self.has_stopped
    }
}

#[cfg(test)]
mod tests;
