//! What the engine thinks of positions. On 4x4 it knows.

use std::time::{Duration, Instant};

use super::board::Board;
use super::cpu::with_cpu;
use super::eval::grid::with_grid;
use super::eval::{DISC, Node, Weights};
use super::search::Search;
use super::search::root::{Choice, Reach, RootMove};
use super::search::table::SearchTable;
use super::solver::Solver;
use crate::othello::{Position, Size, Square, Squares};

/// How deep `is_near_even` looks, and how many eighths of a disc it lets either side be ahead.
const BALANCE_DEPTHS: [u32; 3] = [4, 6, 8];
const BALANCE_LIMIT: i32 = 3 * DISC / 2;
/// Exact margins are even, and few openings on 4x4 are drawn.
const EXACT_BALANCE_LIMIT: i8 = 2;

/// A move and what the engine expects of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Advice {
    pub square: Square,
    /// The mover's final margin in discs.
    pub margin: f64,
    /// Whether that is proved, and no estimate.
    pub is_exact: bool,
    /// The deepest search that was finished.
    pub depth: u32,
    pub nodes: u64,
}

/// Searches to a fixed depth. Its answers depend on the question alone, not on earlier ones.
///
/// Every method takes a position in which the side to move has a move.
pub struct Engine {
    table: SearchTable,
    depth: u32,
    /// It plays perfectly from this many empty squares.
    solved: u8,
    /// For 4x4.
    solver: Option<Solver>,
}

impl Engine {
    pub fn new(depth: u8) -> Engine {
        Engine::solving(depth, (2 * depth).min(depth + 6))
    }

    pub fn solving(depth: u8, solved: u8) -> Engine {
        let table = SearchTable::new(u32::from(depth + 5).min(19));
        Engine { table, depth: depth.into(), solved, solver: None }
    }

    pub fn best(&mut self, position: &Position) -> Advice {
        self.best_among(position, position.legal_moves())
    }

    /// `moves` are legal, and there is at least one.
    pub fn best_among(&mut self, position: &Position, moves: Squares) -> Advice {
        self.best_of(position, &mut candidates(moves))
    }

    pub(super) fn best_of(&mut self, position: &Position, candidates: &mut [RootMove]) -> Advice {
        self.table.forget();
        let is_solved = position.empties() <= self.solved;
        let reach = if is_solved { Reach::Exact } else { Reach::Depth(self.depth) };
        with_grid!(
            position.size(),
            |G| with_cpu!(|cpu| {
                let mut search = Search::new(cpu, Weights::<G>::trained(), Some(&mut self.table));
                let choice = search.choose(&Node::new(Board::of(position)), candidates, reach);
                Advice::new(position, choice, search.nodes())
            }),
            solved(&mut self.solver, position, candidates)
        )
    }
}

/// Searches as deep as time allows, and remembers what it can from one move to the next.
pub struct TimedEngine {
    table: SearchTable,
    /// That of the positions in the table.
    size: Size,
    solver: Option<Solver>,
}

impl TimedEngine {
    /// An engine whose memory suits moves of about this long, and takes a small part of one to set up.
    pub fn new(time: Duration) -> TimedEngine {
        let index_bits = 10 + time.as_millis().max(1).ilog2();
        TimedEngine { table: SearchTable::new(index_bits.min(18)), size: Size::Eight, solver: None }
    }

    /// The side to move has a move.
    pub fn best(&mut self, position: &Position, deadline: Instant) -> Advice {
        match std::mem::replace(&mut self.size, position.size()) == position.size() {
            true => self.table.age(),
            false => self.table.forget(),
        }
        let mut candidates = candidates(position.legal_moves());
        // A forced move is searched only for an estimate to report.
        let is_forced = candidates.len() == 1;
        let stop = |nodes| (is_forced && nodes > 2000) || Instant::now() >= deadline;
        with_grid!(
            position.size(),
            |G| with_cpu!(|cpu| {
                let mut search = Search::new(cpu, Weights::<G>::trained(), Some(&mut self.table));
                let choice =
                    search.choose_until(&Node::new(Board::of(position)), &mut candidates, &stop);
                Advice::new(position, choice, search.nodes())
            }),
            solved(&mut self.solver, position, &candidates)
        )
    }
}

impl Advice {
    fn new(position: &Position, choice: Choice, nodes: u64) -> Advice {
        let depth = match choice.reach {
            Reach::Depth(depth) => depth,
            Reach::Exact => position.empties().into(),
        };
        let margin = f64::from(choice.value) / f64::from(DISC);
        Advice {
            square: choice.square,
            margin,
            is_exact: choice.reach == Reach::Exact,
            depth,
            nodes,
        }
    }
}

/// The first of the best candidates, by the solver. It counts them as its nodes.
fn solved(solver: &mut Option<Solver>, position: &Position, candidates: &[RootMove]) -> Advice {
    let solver = solver.get_or_insert_with(|| Solver::new(position.empties()));
    let choices = candidates.iter().filter_map(|&RootMove { square, bias }| {
        let margin = -solver.margin(&position.play(square).ok()?);
        Some(Choice { square, value: DISC * i32::from(margin) + bias, reach: Reach::Exact })
    });
    let best = choices.min_by_key(|choice| -choice.value).expect("there is a legal candidate");
    Advice::new(position, best, candidates.len() as u64)
}

/// Whether neither side seems clearly ahead.
pub fn is_near_even(position: &Position) -> bool {
    let mut table = SearchTable::new(10);
    with_grid!(
        position.size(),
        |G| with_cpu!(|cpu| {
            let node = Node::<G>::new(Board::of(position));
            let mut search = Search::new(cpu, Weights::trained(), Some(&mut table));
            // Most openings fail at the first depth, and so cost little.
            BALANCE_DEPTHS.iter().all(|&depth| search.estimate(&node, depth).abs() <= BALANCE_LIMIT)
        }),
        Solver::new(position.empties()).margin(position).abs() <= EXACT_BALANCE_LIMIT
    )
}

fn candidates(moves: Squares) -> Vec<RootMove> {
    moves.map(|square| RootMove { square, bias: 0 }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::testing::random_game;

    fn positions(size: Size, empties: u8) -> impl Iterator<Item = Position> {
        let positions = (0..8).map(move |seed| *random_game(size, seed, empties).position());
        positions.filter(|position| !position.legal_moves().is_empty())
    }

    #[test]
    fn near_the_end_the_advice_is_the_solvers_on_every_board() {
        let (mut engine, mut solver) = (Engine::new(6), Solver::new(12));
        let mut timed = TimedEngine::new(Duration::ZERO);
        let never = Instant::now() + Duration::from_secs(3600);
        for position in Size::ALL.into_iter().flat_map(|size| positions(size, 11)) {
            let margin = f64::from(solver.margin(&position));
            for advice in [engine.best(&position), timed.best(&position, never)] {
                let after = -solver.margin(&position.play(advice.square).unwrap());
                assert_eq!(f64::from(after), margin);
                assert!(
                    (advice.is_exact && advice.margin == margin)
                        || position.legal_moves().len() == 1
                );
            }
        }
    }

    #[test]
    fn earlier_questions_change_no_answer() {
        let mut used = Engine::new(5);
        for (size, empties) in
            [(Size::Eight, 40), (Size::Six, 24), (Size::Eight, 39), (Size::Eight, 40)]
        {
            for position in positions(size, empties) {
                assert_eq!(used.best(&position), Engine::new(5).best(&position));
            }
        }
    }
}
