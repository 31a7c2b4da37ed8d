//! Finds the mistakes in a game, and how many discs each mistake cost.
//!
//! The analysis goes backwards from the end of the game. The value of a played move is the value
//! already found for the position after it. The value of a position is the higher of the played
//! move's value and the best other move's value. So a bot that sees further than the engine is not
//! blamed for its good moves, and the difference between the two sides' losses is exactly the
//! difference between the game's result and the value of its first position.

use std::sync::Mutex;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::mistake_kind::MistakeKind;
use crate::base::sync::lock_ignoring_poison;
use crate::engine::best_move::{Engine, EngineMove};
use crate::engine::solver::{Solver, max_solvable_empties};
use crate::game::record::GameRecord;
use crate::othello::{ByColor, Color, PlayedMove, Position, Size, Square, Squares};

/// To save time, the engine looks for a better move than the played move with a shallow search
/// first, and searches deeper only if needed. This is how many moves shallower that first search is
/// than the deepest search.
const SHALLOW_SEARCH_DEPTH_REDUCTION: u8 = 4;
/// If a shallow search finds that every other move is at least this many discs worse than the
/// played move, the analysis saves time by not searching deeper.
const OBVIOUS_BEST_MOVE_DISC_LEAD: f64 = 2.0;
/// If another move seems at least this many discs better than the played move, the played move
/// counts as a mistake without being confirmed by the engine's deepest search.
const OBVIOUS_MISTAKE_DISC_LOSS: f64 = 8.0;

/// The settings of an analysis: which moves are solved exactly, and how deep the engine searches
/// the other moves.
#[derive(Clone, Copy)]
pub struct AnalysisSettings {
    /// Moves that were made with at most this many empty squares are compared with perfect play.
    pub exact_empties: u8,
    /// The engine's search depth for the moves before the endgame, or `None` if those moves are not
    /// analysed.
    pub depth: Option<u8>,
}

impl AnalysisSettings {
    /// Creates the settings, with `empties` capped at what the solver can handle. If whole games
    /// are analysed on 4x4, every move is solved exactly.
    pub fn new(size: Size, empties: u8, depth: Option<u8>) -> AnalysisSettings {
        let is_all_exact = size == Size::Four && depth.is_some();
        let most = Position::start(size).empties().min(max_solvable_empties(size));
        AnalysisSettings {
            exact_empties: if is_all_exact { most } else { empties.min(most) },
            depth,
        }
    }
}

/// The part of a game in which a move was made.
#[derive(Clone, Copy)]
pub enum Phase {
    Opening,
    Midgame,
    /// The last moves of a game, whose values the solver computes exactly. The endgame begins where
    /// exact solving begins, so that no phase's totals mix exact values with the engine's
    /// estimates.
    Endgame,
}

impl Phase {
    /// Returns the phase of move number `ply`. A move that is solved exactly is in the endgame. Any
    /// other move is in the opening during the first third of the game, and then in the midgame.
    fn from_ply(ply: usize, is_exact: bool, size: Size) -> Phase {
        match is_exact {
            true => Phase::Endgame,
            false if ply <= usize::from(Position::start(size).empties() / 3) => Phase::Opening,
            false => Phase::Midgame,
        }
    }
}

/// A move that lost discs compared with the best move. Both margins are the mover's final lead,
/// with empty squares counted for the winner.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Mistake {
    /// The move's number in the game, counted from 1 without passes.
    pub ply: usize,
    pub played: Square,
    pub best: Square,
    pub best_margin: i8,
    pub played_margin: i8,
    /// Whether the two margins were proved by the solver, and are not the engine's estimates.
    #[serde(default = "default_for_exact_field")]
    pub exact: bool,
    #[serde(skip)]
    pub habit: Option<MistakeKind>,
}

/// Returns the default for `Mistake::exact`. An analysis saved in version 1 of the run folder's
/// format lacks that key, and holds only mistakes that the solver proved.
fn default_for_exact_field() -> bool {
    true
}

impl Mistake {
    pub fn discs_lost(&self) -> u8 {
        self.best_margin.abs_diff(self.played_margin)
    }

    pub fn gives_up_a_win(&self) -> bool {
        self.best_margin > 0 && self.played_margin <= 0
    }

    pub(super) fn phase(&self, size: Size) -> Phase {
        Phase::from_ply(self.ply, self.exact, size)
    }
}

/// Returns the last of `mistakes` that turned a won position into a drawn or lost position. Pass
/// the mistakes of a side that did not win.
pub fn last_mistake_giving_up_a_win(mistakes: &[Mistake]) -> Option<&Mistake> {
    mistakes.iter().rfind(|mistake| mistake.gives_up_a_win())
}

/// Returns the mistake at which the replay of a lost game should start. That is the loser's last
/// move that turned a won position into a draw or a loss. If there is no such move, or the engine
/// only estimates that it lost a few discs, the move that lost the most discs is returned instead.
pub fn worst_move(mistakes: &[Mistake]) -> Option<&Mistake> {
    let is_sure =
        |it: &&Mistake| it.exact || f64::from(it.discs_lost()) >= OBVIOUS_MISTAKE_DISC_LOSS;
    let costliest = || mistakes.iter().max_by_key(|mistake| mistake.discs_lost());
    last_mistake_giving_up_a_win(mistakes).filter(is_sure).or_else(costliest)
}

/// One point of a game's evaluation chart: the number of moves played, Black's final lead under
/// best play from there, and whether that lead is exact.
pub type EvaluationChartPoint = (u8, i8, bool);

/// The analysis of one game: both sides' mistakes, and Black's expected final lead after each move.
#[derive(Default)]
pub struct GameAnalysis {
    pub mistakes: Vec<(Color, Mistake)>,
    pub evaluations: Vec<EvaluationChartPoint>,
    /// For each side and each phase of the game, the number of analysed moves in which there was
    /// more than one legal move.
    pub(super) unforced_move_counts: ByColor<[u64; 3]>,
}

/// Analyses every game, using all processor cores. Calls `on_game` each time a game is finished.
pub fn analyze_games(
    records: &[GameRecord],
    scope: AnalysisSettings,
    on_game: impl FnMut() + Send,
) -> Vec<GameAnalysis> {
    let on_game = Mutex::new(on_game);
    let reviews = records.par_iter().map_init(
        || GameAnalyzer::new(scope),
        |analyzer, record| {
            let review = analyzer.analyze_game(record);
            lock_ignoring_poison(&on_game)();
            review
        },
    );
    reviews.collect()
}

/// The solver and the engines with which one thread analyses games.
struct GameAnalyzer {
    exact_empties: u8,
    solver: Solver,
    /// Three engines of increasing search depth, or `None` if only endgames are analysed.
    engines: Option<[Engine; 3]>,
}

impl GameAnalyzer {
    fn new(scope: AnalysisSettings) -> GameAnalyzer {
        let engines = scope.depth.map(|deepest| {
            [SHALLOW_SEARCH_DEPTH_REDUCTION, SHALLOW_SEARCH_DEPTH_REDUCTION / 2, 0]
                .map(|less| Engine::new(deepest.saturating_sub(less).max(1)))
        });
        GameAnalyzer {
            exact_empties: scope.exact_empties,
            solver: Solver::new(scope.exact_empties),
            engines,
        }
    }

    /// Finds the mistakes in one game, going backwards from its last move as the top of this file
    /// describes.
    fn analyze_game(&mut self, record: &GameRecord) -> GameAnalysis {
        let mut review = GameAnalysis::default();
        let steps = (1..).zip(record.game.steps()).skip(record.opening_plies);
        let is_judged = |(_, step): &(usize, PlayedMove)| {
            self.engines.is_some() || step.before.empties() <= self.exact_empties
        };
        let steps = Vec::from_iter(steps.filter(is_judged));
        let Some((last_ply, last)) = steps.last() else { return review };
        let (margin, is_exact) = self.disc_lead_in_last_position(&last.after);
        let mut black_lead = negate_if_white(last.after.turn(), margin);
        review.evaluations.push((*last_ply as u8, black_lead, is_exact));
        for (ply, step) in steps.iter().rev() {
            let played_margin = negate_if_white(step.mover(), black_lead);
            let exact = step.before.empties() <= self.exact_empties;
            let better = match step.before.legal_moves().len() {
                1 => None,
                _ if exact => self.find_better_move_with_solver(step, played_margin),
                _ => self.find_better_move_with_engine(step, played_margin),
            };
            if step.before.legal_moves().len() > 1 {
                review.unforced_move_counts[step.mover()]
                    [Phase::from_ply(*ply, exact, step.before.size()) as usize] += 1;
            }
            if let Some((best, best_margin)) = better {
                let (ply, played) = (*ply, step.square);
                let habit = MistakeKind::classify(&step.before, played, best);
                let mistake =
                    Mistake { ply, played, best, best_margin, played_margin, exact, habit };
                review.mistakes.push((step.mover(), mistake));
                black_lead = negate_if_white(step.mover(), best_margin);
            }
            review.evaluations.push((*ply as u8 - 1, black_lead, exact));
        }
        review.mistakes.reverse();
        review.evaluations.reverse();
        review
    }

    /// Returns the final lead of the side to move in a game's last position, and whether that lead
    /// is exact. It is an estimate if the game was forfeited with too many empty squares to solve.
    fn disc_lead_in_last_position(&mut self, end: &Position) -> (i8, bool) {
        match &mut self.engines {
            Some([.., deepest]) if end.empties() > self.exact_empties && !end.is_over() => {
                let is_pass = end.legal_moves().is_empty();
                let margin =
                    deepest.best_move(&if is_pass { end.pass() } else { *end }).margin.round()
                        as i8;
                (if is_pass { -margin } else { margin }, false)
            }
            _ if end.is_over() => (end.final_margin(end.turn()), true),
            _ => (self.solver.solve_margin(end), true),
        }
    }

    /// Returns the best move and its exact final lead, if the solver finds a move that is better
    /// than the played move.
    fn find_better_move_with_solver(
        &mut self,
        step: &PlayedMove,
        played_margin: i8,
    ) -> Option<(Square, i8)> {
        let margin =
            Some(self.solver.solve_margin(&step.before)).filter(|&it| it > played_margin)?;
        Some((self.solver.first_move_achieving_margin(&step.before, margin)?, margin))
    }

    /// Returns the best move and its estimated final lead, if the engine finds a move that is
    /// better than the played move. The closer an alternative seems to the played move, the deeper
    /// it is searched.
    fn find_better_move_with_engine(
        &mut self,
        step: &PlayedMove,
        played_margin: i8,
    ) -> Option<(Square, i8)> {
        let [shallow, middle, deepest] = self.engines.as_mut()?;
        let others =
            || Squares::from_bits(step.before.legal_moves().bits() ^ step.square.bitboard_mask());
        let gain = |advice: EngineMove| advice.margin - f64::from(played_margin);
        let mut best = shallow.best_move_among(&step.before, others());
        if gain(best) > -OBVIOUS_BEST_MOVE_DISC_LEAD && !best.is_exact {
            best = middle.best_move_among(&step.before, others());
        }
        if (0.5..OBVIOUS_MISTAKE_DISC_LOSS).contains(&gain(best)) && !best.is_exact {
            best = deepest
                .best_move_among(&step.before, Squares::from_bits(best.square.bitboard_mask()));
        }
        Some((best.square, best.margin.round() as i8)).filter(|&(_, margin)| margin > played_margin)
    }
}

/// Converts the lead of `side` to Black's lead. The same call converts Black's lead back to the
/// lead of `side`.
fn negate_if_white(side: Color, margin: i8) -> i8 {
    if side == Color::Black { margin } else { -margin }
}
