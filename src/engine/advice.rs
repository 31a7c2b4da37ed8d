//! What the engine thinks of 8x8 positions.

use std::time::{Duration, Instant};

use super::board::Board;
use super::cpu::with_cpu;
use super::eval::{DISC, Node, Weights};
use super::search::Search;
use super::search::root::{Choice, Reach, RootMove};
use super::search::table::SearchTable;
use crate::othello::{Position, Size, Square};

/// How deep `is_near_even` looks, and how many eighths of a disc it lets either side be ahead.
const BALANCE_DEPTHS: [u32; 3] = [4, 6, 8];
const BALANCE_LIMIT: i32 = 3 * DISC / 2;

/// A move and what the engine expects of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Advice {
    pub square: Square,
    /// The mover's final margin in discs. It is an estimate, unless the search was exact.
    pub margin: f64,
    /// The deepest search that was finished.
    pub depth: u32,
    pub nodes: u64,
}

/// A move that was played, against the best one. Margins are the mover's, in discs, and estimates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Judgement {
    pub best: Square,
    pub best_margin: f64,
    /// Never above `best_margin`. If it is equal, `best` is the move played.
    pub played_margin: f64,
}

/// Searches to a fixed depth. Its answers depend on the question alone, not on earlier ones.
///
/// Every method takes an 8x8 position in which the side to move has a move.
pub struct Engine {
    table: SearchTable,
    depth: u32,
    /// It plays perfectly from this many empty squares.
    solved: u32,
}

impl Engine {
    pub fn new(depth: u8) -> Engine {
        Engine::solving(depth, (2 * depth).min(depth + 6))
    }

    pub(super) fn solving(depth: u8, solved: u8) -> Engine {
        let table = SearchTable::new(u32::from(depth + 5).min(19));
        Engine { table, depth: depth.into(), solved: solved.into() }
    }

    pub fn best(&mut self, position: &Position) -> Advice {
        self.best_of(position, &mut candidates(position))
    }

    /// `played` is a legal move.
    pub fn judge(&mut self, position: &Position, played: Square) -> Judgement {
        let best = self.best(position);
        let played_margin = if best.square == played {
            best.margin
        } else {
            self.search(position, &mut [RootMove { square: played, bias: 0 }]).margin
        };
        if played_margin >= best.margin {
            return Judgement { best: played, best_margin: played_margin, played_margin };
        }
        Judgement { best: best.square, best_margin: best.margin, played_margin }
    }

    pub(super) fn best_of(&mut self, position: &Position, candidates: &mut [RootMove]) -> Advice {
        self.table.forget();
        self.search(position, candidates)
    }

    fn search(&mut self, position: &Position, candidates: &mut [RootMove]) -> Advice {
        let node = Node::new(Board::of(position));
        let is_solved = node.empties() <= self.solved;
        let reach = if is_solved { Reach::Exact } else { Reach::Depth(self.depth) };
        with_cpu!(|cpu| {
            let mut search = Search::new(cpu, Weights::trained(), Some(&mut self.table));
            let choice = search.choose(&node, candidates, reach);
            Advice::new(&node, choice, search.nodes())
        })
    }
}

/// Searches as deep as time allows, and remembers what it can from one move to the next.
pub struct TimedEngine {
    table: SearchTable,
}

impl TimedEngine {
    /// An engine whose memory suits moves of about this long, and takes a small part of one to set up.
    pub fn new(time: Duration) -> TimedEngine {
        let index_bits = 10 + time.as_millis().max(1).ilog2();
        TimedEngine { table: SearchTable::new(index_bits.min(18)) }
    }

    /// `position` is 8x8, and the side to move has a move.
    pub fn best(&mut self, position: &Position, deadline: Instant) -> Advice {
        self.table.age();
        let node = Node::new(Board::of(position));
        let mut candidates = candidates(position);
        // A forced move is searched only for an estimate to report.
        let is_forced = candidates.len() == 1;
        let stop = |nodes| (is_forced && nodes > 2000) || Instant::now() >= deadline;
        with_cpu!(|cpu| {
            let mut search = Search::new(cpu, Weights::trained(), Some(&mut self.table));
            let choice = search.choose_until(&node, &mut candidates, &stop);
            Advice::new(&node, choice, search.nodes())
        })
    }
}

impl Advice {
    fn new(node: &Node, choice: Choice, nodes: u64) -> Advice {
        let depth = match choice.reach {
            Reach::Depth(depth) => depth,
            Reach::Exact => node.empties(),
        };
        let margin = f64::from(choice.value) / f64::from(DISC);
        Advice { square: choice.square, margin, depth, nodes }
    }
}

/// Whether neither side seems clearly ahead. The engine knows only 8x8, and passes other boards.
pub fn is_near_even(position: &Position) -> bool {
    if position.size() != Size::Eight {
        return true;
    }
    let node = Node::new(Board::of(position));
    let mut table = SearchTable::new(10);
    with_cpu!(|cpu| {
        let mut search = Search::new(cpu, Weights::trained(), Some(&mut table));
        // Most openings fail at the first depth, and so cost little.
        BALANCE_DEPTHS.iter().all(|&depth| search.estimate(&node, depth).abs() <= BALANCE_LIMIT)
    })
}

fn candidates(position: &Position) -> Vec<RootMove> {
    position.legal_moves().map(|square| RootMove { square, bias: 0 }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::testing::random_game;
    use crate::engine::solver::Solver;

    fn positions(empties: u8) -> impl Iterator<Item = Position> {
        let positions = (0..8).map(move |seed| *random_game(Size::Eight, seed, empties).position());
        positions.filter(|position| !position.legal_moves().is_empty())
    }

    #[test]
    fn near_the_end_a_judgement_is_the_solvers() {
        let mut engine = Engine::new(6);
        let mut solver = Solver::new(12);
        for position in positions(12) {
            for (square, next) in position.successors() {
                let Judgement { best_margin, played_margin, .. } = engine.judge(&position, square);
                let exact = [solver.margin(&position), -solver.margin(&next)];
                assert_eq!([best_margin, played_margin], exact.map(f64::from));
            }
        }
    }

    #[test]
    fn earlier_questions_change_no_answer() {
        let mut used = Engine::new(5);
        for position in positions(40).chain(positions(39)).chain(positions(40)) {
            assert_eq!(used.best(&position), Engine::new(5).best(&position));
        }
    }
}
