//! Chooses a move by iterative deepening: it searches deeper and deeper, and each search orders the
//! moves for the next.

use super::{INFINITY, Search, Stop};
use crate::engine::cpu::Cpu;
use crate::engine::eval::grid::Grid;
use crate::engine::eval::{DISC, Node};
use crate::othello::Square;

/// Half the width of the aspiration window: each search first assumes that its value is this close
/// to the previous search's value.
const WINDOW: i32 = 2 * DISC;
/// Iterative deepening jumps to the end of the game once it is this many moves short of the end,
/// because both searches cost about the same.
const END_IN_REACH: u32 = 9;

/// How deep a search looks: a fixed number of moves, or to the end of the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Looks this many moves ahead, and prunes lines that are very likely bad.
    Depth(u32),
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
pub struct Choice {
    pub square: Square,
    /// The move's value plus its bias, in eighths of a disc.
    pub value: i32,
    pub reach: Reach,
}

impl<'a, C: Cpu, G: Grid> Search<'a, C, G> {
    /// Returns the best of `candidates`, searched as deep as `reach` says. There must be at least
    /// one candidate.
    pub fn choose(&mut self, node: &Node<G>, candidates: &mut [RootMove], reach: Reach) -> Choice {
        let depth = match reach {
            Reach::Depth(depth) => depth,
            Reach::Exact => node.empties().saturating_sub(END_IN_REACH),
        };
        let mut choice = self.glance(node, candidates);
        for depth in (2..=depth).filter(|step| step % 2 == depth % 2) {
            choice = self.deepen(node, candidates, Reach::Depth(depth), choice);
        }
        if reach == Reach::Exact {
            choice = self.deepen(node, candidates, reach, choice);
        }
        choice
    }

    /// Searches deeper and deeper until `stop` returns `true` or the position is solved, and
    /// returns the best of `candidates` found so far.
    pub fn choose_until(
        &mut self,
        node: &Node<G>,
        candidates: &mut [RootMove],
        stop: Stop<'a>,
    ) -> Choice {
        self.stop = Some(stop);
        let empties = node.empties();
        let short_of_end = 2..=empties.saturating_sub(END_IN_REACH);
        let mut choice = self.glance(node, candidates);
        for reach in short_of_end.chain([empties]).map(Reach::Depth).chain([Reach::Exact]) {
            choice = self.deepen(node, candidates, reach, choice);
            if self.has_stopped {
                break;
            }
        }
        choice
    }

    /// Returns the value of `node` from a search of `depth`. It also works if the side to move has
    /// no legal move.
    pub fn estimate(&mut self, node: &Node<G>, depth: u32) -> i32 {
        let mut value = self.evaluate(node);
        for depth in (1..=depth).filter(|step| step % 2 == depth % 2) {
            value = self.value_near(node, depth, value);
        }
        value
    }

    fn after(&self, node: &Node<G>, square: Square) -> Node<G> {
        self.cpu.enter(
            #[inline(always)]
            || node.play(self.cpu, square),
        )
    }

    /// Sorts `candidates` by a search of depth 1, best first, and returns the best.
    fn glance(&mut self, node: &Node<G>, candidates: &mut [RootMove]) -> Choice {
        let mut costs = [0; 64];
        for RootMove { square, bias } in candidates.iter().copied() {
            costs[square.index()] = self.evaluate(&self.after(node, square)) - bias;
        }
        candidates.sort_by_key(|candidate| costs[candidate.square.index()]);
        let square = candidates[0].square;
        Choice { square, value: -costs[square.index()], reach: Reach::Depth(1) }
    }

    /// Runs one iteration of iterative deepening. `choice` is the previous iteration's best move,
    /// and must be the first candidate. Returns the new best move, and moves it to the front of
    /// `candidates`.
    fn deepen(
        &mut self,
        node: &Node<G>,
        candidates: &mut [RootMove],
        reach: Reach,
        mut choice: Choice,
    ) -> Choice {
        self.is_exact = reach == Reach::Exact;
        let depth = match reach {
            Reach::Depth(depth) => depth.min(node.empties()),
            Reach::Exact => node.empties(),
        };
        for index in 0..candidates.len() {
            let RootMove { square, bias } = candidates[index];
            let next = self.after(node, square);
            let mut guess = choice.value - bias;
            if index > 0 {
                let bound = -self.value(&next, depth - 1, -guess - 1, -guess);
                if bound <= guess {
                    continue;
                }
                guess = bound;
            }
            let value = bias - self.value_near(&next, depth - 1, -guess);
            if self.has_stopped {
                break;
            }
            if index == 0 || value > choice.value {
                choice = Choice { square, value, ..choice };
                candidates[..=index].rotate_right(1);
            }
        }
        if self.has_stopped { choice } else { Choice { reach, ..choice } }
    }

    /// Returns the value of `node` at `depth`. It searches with an aspiration window around
    /// `guess`, and widens the window until the value lies inside.
    fn value_near(&mut self, node: &Node<G>, depth: u32, guess: i32) -> i32 {
        let mut alpha = guess - WINDOW;
        let mut beta = guess + WINDOW;
        let mut widening = WINDOW;
        loop {
            let value = self.value(node, depth, alpha, beta);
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
