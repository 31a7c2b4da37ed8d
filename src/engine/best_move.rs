//! Finds the best move in a position, by searching to a fixed depth or until a deadline. On 4x4 the
//! exact solver is used instead.

use std::time::{Duration, Instant};

use super::board::Board;
use super::cpu::with_cpu;
use super::eval::size_constants::with_grid;
use super::eval::{EVALUATION_UNITS_PER_DISC, EvaluationWeights, SearchNode};
use super::search::Search;
use super::search::root::{RootMove, RootSearchResult, SearchDepth};
use super::search::table::TranspositionTable;
use super::solver::Solver;
use crate::othello::{Position, Size, Square, Squares};

/// The search depths at which `is_position_balanced` evaluates a position.
const BALANCED_POSITION_SEARCH_DEPTHS: [u32; 3] = [4, 6, 8];
/// The largest lead, in eighths of a disc, at which a position still counts as nearly even.
const BALANCED_POSITION_MAX_ESTIMATED_LEAD: i32 = 3 * EVALUATION_UNITS_PER_DISC / 2;
/// The largest exact lead, in discs, at which a 4x4 position counts as nearly even. It is 2 because
/// exact leads are even numbers, and few 4x4 openings are draws.
const BALANCED_POSITION_MAX_EXACT_LEAD: i8 = 2;

/// The result of an engine search: the best move found, and the final lead that it is expected to
/// give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EngineMove {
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
    table: TranspositionTable,
    depth: u32,
    /// The number of empty squares at or below which the engine searches to the end of the game and
    /// plays perfectly.
    exact_empties: u8,
    /// The exact solver that is used on 4x4, created when first needed.
    solver: Option<Solver>,
}

impl Engine {
    /// Creates an engine that looks `depth` moves ahead, and solves endgames of a size that suits
    /// that depth.
    pub fn new(depth: u8) -> Engine {
        Engine::with_endgame_solve_threshold(depth, (2 * depth).min(depth + 6))
    }

    /// Creates an engine that looks `depth` moves ahead, and plays perfectly once at most
    /// `exact_empties` squares are empty.
    pub fn with_endgame_solve_threshold(depth: u8, exact_empties: u8) -> Engine {
        let table = TranspositionTable::new(u32::from(depth + 5).min(19));
        Engine { table, depth: depth.into(), exact_empties, solver: None }
    }

    pub fn best_move(&mut self, position: &Position) -> EngineMove {
        self.best_move_among(position, position.legal_moves())
    }

    /// Returns the best of `moves`, which must all be legal and must not be empty.
    pub fn best_move_among(&mut self, position: &Position, moves: Squares) -> EngineMove {
        self.best_move_with_score_bonuses(position, &mut root_moves_without_score_bonus(moves))
    }

    /// Returns the best of the moves in `candidates`, after adding to each move's searched value
    /// the bonus or penalty that the caller gave it.
    pub(super) fn best_move_with_score_bonuses(
        &mut self,
        position: &Position,
        candidates: &mut [RootMove],
    ) -> EngineMove {
        self.table.clear();
        let is_solved = position.empties() <= self.exact_empties;
        let reach = if is_solved { SearchDepth::Exact } else { SearchDepth::Plies(self.depth) };
        with_grid!(
            position.size(),
            |G| with_cpu!(|cpu| {
                let mut search = Search::new(
                    cpu,
                    EvaluationWeights::<G>::with_trained_values(),
                    Some(&mut self.table),
                );
                let choice = search.choose_move(
                    &SearchNode::new(Board::from_position(position)),
                    candidates,
                    reach,
                );
                EngineMove::new(position, choice, search.visited_node_count())
            }),
            best_move_by_solver(&mut self.solver, position, candidates)
        )
    }
}

/// An engine that searches as deep as its time allows, and keeps its transposition table from one
/// move to the next.
pub struct TimedEngine {
    table: TranspositionTable,
    /// The board size of the positions that are in the transposition table.
    size: Size,
    solver: Option<Solver>,
}

impl TimedEngine {
    /// Creates an engine for moves that take about `time`. Its transposition table is sized so that
    /// allocating it takes only a small part of one move.
    pub fn new(time: Duration) -> TimedEngine {
        let index_bits = 10 + time.as_millis().max(1).ilog2();
        TimedEngine {
            table: TranspositionTable::new(index_bits.min(18)),
            size: Size::Eight,
            solver: None,
        }
    }

    /// Returns the best move found by `deadline`. The side to move must have a legal move.
    pub fn best_move(&mut self, position: &Position, deadline: Instant) -> EngineMove {
        match std::mem::replace(&mut self.size, position.size()) == position.size() {
            true => self.table.start_new_search(),
            false => self.table.clear(),
        }
        let mut candidates = root_moves_without_score_bonus(position.legal_moves());
        // When there is only one legal move, a short search is enough: it only supplies an
        // evaluation to report.
        let is_forced = candidates.len() == 1;
        let stop = |nodes| (is_forced && nodes > 2000) || Instant::now() >= deadline;
        with_grid!(
            position.size(),
            |G| with_cpu!(|cpu| {
                let mut search = Search::new(
                    cpu,
                    EvaluationWeights::<G>::with_trained_values(),
                    Some(&mut self.table),
                );
                let choice = search.choose_move_until(
                    &SearchNode::new(Board::from_position(position)),
                    &mut candidates,
                    &stop,
                );
                EngineMove::new(position, choice, search.visited_node_count())
            }),
            best_move_by_solver(&mut self.solver, position, &candidates)
        )
    }
}

impl EngineMove {
    fn new(position: &Position, choice: RootSearchResult, nodes: u64) -> EngineMove {
        let depth = match choice.completed_depth {
            SearchDepth::Plies(depth) => depth,
            SearchDepth::Exact => position.empties().into(),
        };
        let margin = f64::from(choice.value) / f64::from(EVALUATION_UNITS_PER_DISC);
        EngineMove {
            square: choice.square,
            margin,
            is_exact: choice.completed_depth == SearchDepth::Exact,
            depth,
            nodes,
        }
    }
}

/// Returns the best of `candidates` according to the exact solver, and the first such move if
/// several tie. The reported node count is the number of candidates.
fn best_move_by_solver(
    solver: &mut Option<Solver>,
    position: &Position,
    candidates: &[RootMove],
) -> EngineMove {
    let solver = solver.get_or_insert_with(|| Solver::new(position.empties()));
    let choices = candidates.iter().filter_map(|&RootMove { square, bias }| {
        let margin = -solver.solve_margin(&position.play(square).ok()?);
        Some(RootSearchResult {
            square,
            value: EVALUATION_UNITS_PER_DISC * i32::from(margin) + bias,
            completed_depth: SearchDepth::Exact,
        })
    });
    let best = choices.min_by_key(|choice| -choice.value).expect("there is a legal candidate");
    EngineMove::new(position, best, candidates.len() as u64)
}

/// Returns whether the engine finds that neither side is clearly ahead in `position`.
pub fn is_position_balanced(position: &Position) -> bool {
    let mut table = TranspositionTable::new(10);
    with_grid!(
        position.size(),
        |G| with_cpu!(|cpu| {
            let node = SearchNode::<G>::new(Board::from_position(position));
            let mut search =
                Search::new(cpu, EvaluationWeights::with_trained_values(), Some(&mut table));
            // The depths are tried from the shallowest, and the test stops at the first that shows
            // a clear lead. Most uneven openings are therefore rejected quickly.
            BALANCED_POSITION_SEARCH_DEPTHS.iter().all(|&depth| {
                search.estimate_value(&node, depth).abs() <= BALANCED_POSITION_MAX_ESTIMATED_LEAD
            })
        }),
        Solver::new(position.empties()).solve_margin(position).abs()
            <= BALANCED_POSITION_MAX_EXACT_LEAD
    )
}

fn root_moves_without_score_bonus(moves: Squares) -> Vec<RootMove> {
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
            let margin = f64::from(solver.solve_margin(&position));
            for advice in [engine.best_move(&position), timed.best_move(&position, never)] {
                let after = -solver.solve_margin(&position.play(advice.square).unwrap());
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
                assert_eq!(used.best_move(&position), Engine::new(5).best_move(&position));
            }
        }
    }
}
