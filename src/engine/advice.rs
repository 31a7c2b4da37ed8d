//! Finds the best move in a position, by searching to a fixed depth or until a deadline. On 4x4 the
//! exact solver is used instead.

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

/// The search depths at which `is_near_even` evaluates a position.
const BALANCE_DEPTHS: [u32; 3] = [4, 6, 8];
/// The largest lead, in eighths of a disc, at which a position still counts as nearly even.
const BALANCE_LIMIT: i32 = 3 * DISC / 2;
/// The largest exact lead, in discs, at which a 4x4 position counts as nearly even. It is 2 because
/// exact leads are even numbers, and few 4x4 openings are draws.
const EXACT_BALANCE_LIMIT: i8 = 2;

/// The result of an engine search: the best move found, and the final lead that it is expected to
/// give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Advice {
    pub square: Square,
    /// The expected final lead of the side to move, in discs.
    pub margin: f64,
    /// Whether `margin` was proved by searching to the end of the game, and is not an estimate.
    pub is_exact: bool,
    /// The depth of the deepest search that was completed.
    pub depth: u32,
    pub nodes: u64,
}

/// An engine that searches to a fixed depth. Its result depends only on the position, and not on
/// earlier searches.
///
/// Every method needs a position in which the side to move has a legal move.
pub struct Engine {
    table: SearchTable,
    depth: u32,
    /// The number of empty squares at or below which the engine searches to the end of the game and
    /// plays perfectly.
    solved: u8,
    /// The exact solver that is used on 4x4, created when first needed.
    solver: Option<Solver>,
}

impl Engine {
    /// Creates an engine that looks `depth` moves ahead, and solves endgames of a size that suits
    /// that depth.
    pub fn new(depth: u8) -> Engine {
        Engine::solving(depth, (2 * depth).min(depth + 6))
    }

    /// Creates an engine that looks `depth` moves ahead, and plays perfectly once at most `solved`
    /// squares are empty.
    pub fn solving(depth: u8, solved: u8) -> Engine {
        let table = SearchTable::new(u32::from(depth + 5).min(19));
        Engine { table, depth: depth.into(), solved, solver: None }
    }

    pub fn best(&mut self, position: &Position) -> Advice {
        self.best_among(position, position.legal_moves())
    }

    /// Returns the best of `moves`, which must all be legal and must not be empty.
    pub fn best_among(&mut self, position: &Position, moves: Squares) -> Advice {
        self.best_of(position, &mut candidates(moves))
    }

    /// Returns the best of `candidates`, after adding each candidate's bias to its value.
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

/// An engine that searches as deep as its time allows, and keeps its transposition table from one
/// move to the next.
pub struct TimedEngine {
    table: SearchTable,
    /// The board size of the positions that are in the transposition table.
    size: Size,
    solver: Option<Solver>,
}

impl TimedEngine {
    /// Creates an engine for moves that take about `time`. Its transposition table is sized so that
    /// allocating it takes only a small part of one move.
    pub fn new(time: Duration) -> TimedEngine {
        let index_bits = 10 + time.as_millis().max(1).ilog2();
        TimedEngine { table: SearchTable::new(index_bits.min(18)), size: Size::Eight, solver: None }
    }

    /// Returns the best move found by `deadline`. The side to move must have a legal move.
    pub fn best(&mut self, position: &Position, deadline: Instant) -> Advice {
        match std::mem::replace(&mut self.size, position.size()) == position.size() {
            true => self.table.age(),
            false => self.table.forget(),
        }
        let mut candidates = candidates(position.legal_moves());
        // When there is only one legal move, a short search is enough: it only supplies an
        // evaluation to report.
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

/// Returns the best of `candidates` according to the exact solver, and the first such move if
/// several tie. The reported node count is the number of candidates.
fn solved(solver: &mut Option<Solver>, position: &Position, candidates: &[RootMove]) -> Advice {
    let solver = solver.get_or_insert_with(|| Solver::new(position.empties()));
    let choices = candidates.iter().filter_map(|&RootMove { square, bias }| {
        let margin = -solver.margin(&position.play(square).ok()?);
        Some(Choice { square, value: DISC * i32::from(margin) + bias, reach: Reach::Exact })
    });
    let best = choices.min_by_key(|choice| -choice.value).expect("there is a legal candidate");
    Advice::new(position, best, candidates.len() as u64)
}

/// Returns whether the engine finds that neither side is clearly ahead in `position`.
pub fn is_near_even(position: &Position) -> bool {
    let mut table = SearchTable::new(10);
    with_grid!(
        position.size(),
        |G| with_cpu!(|cpu| {
            let node = Node::<G>::new(Board::of(position));
            let mut search = Search::new(cpu, Weights::trained(), Some(&mut table));
            // Most openings are already found uneven at the shallowest depth, so they take little
            // time.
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
