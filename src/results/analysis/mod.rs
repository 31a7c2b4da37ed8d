//! Measures how accurately each bot played. Endgame moves are compared with perfect play, and
//! earlier moves with the engine's choice.

mod game_analysis;
mod mistake_kind;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::standings::RunTally;
use crate::game::record::GameRecord;
use crate::othello::Color;
use crate::store::Run;
use game_analysis::Phase;

pub use game_analysis::{
    AnalysisSettings, EvaluationChartPoint, GameAnalysis, Mistake, analyze_games,
    last_mistake_giving_up_a_win, worst_move,
};
pub use mistake_kind::MistakeKind;

/// The fewest times that a bot must make one kind of mistake for the report to point it out.
const MIN_RECURRING_MISTAKE_COUNT: u64 = 10;
/// The smallest share of a bot's lost discs that one kind of mistake must cause for the report to
/// point it out.
const MIN_DISC_LOSS_SHARE_TO_REPORT: f64 = 0.2;
/// The fewest discs per game that one kind of mistake must cost for the report to point it out.
const MIN_DISC_LOSS_PER_GAME_TO_REPORT: f64 = 2.0;

/// A number of analysed moves, and the total discs that they lost compared with the best moves.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct DiscLossTally {
    pub moves: u64,
    pub discs: u64,
}

/// The totals of how accurately one bot played. `opening`, `midgame` and `habits` (the totals for
/// each kind of mistake) rest on the engine's estimates, and the other fields are exact.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct BotAccuracy {
    pub games: u64,
    /// The number of endgame moves in which the bot had more than one legal move.
    pub moves: u64,
    pub perfect_moves: u64,
    /// The total discs that the bot's endgame moves lost compared with perfect play.
    pub discs_lost: u64,
    /// The number of games in which the bot had a won endgame, gave the win away, and did not win.
    pub games_thrown: u64,
    pub opening: DiscLossTally,
    pub midgame: DiscLossTally,
    /// The moves and lost discs for each kind of mistake, in the order of `MistakeKind::ALL`.
    habits: [DiscLossTally; MistakeKind::ALL.len()],
}

impl BotAccuracy {
    fn add_game(&mut self, record: &GameRecord, review: &GameAnalysis, color: Color) {
        let [opening, midgame, endgame] = review.unforced_move_counts[color];
        self.games += 1;
        self.opening.moves += opening;
        self.midgame.moves += midgame;
        self.moves += endgame;
        self.perfect_moves += endgame;
        let mut has_given_up_a_win = false;
        for (_, mistake) in review.mistakes.iter().filter(|(mover, _)| *mover == color) {
            let discs = u64::from(mistake.discs_lost());
            match mistake.phase(record.game.position().size()) {
                Phase::Opening => self.opening.discs += discs,
                Phase::Midgame => self.midgame.discs += discs,
                Phase::Endgame => {
                    self.discs_lost += discs;
                    self.perfect_moves -= 1;
                    has_given_up_a_win |= mistake.gives_up_a_win();
                }
            }
            if let Some(habit) = mistake.habit {
                self.habits[habit as usize].moves += 1;
                self.habits[habit as usize].discs += discs;
            }
        }
        self.games_thrown +=
            u64::from(has_given_up_a_win && record.outcome.winner() != Some(color));
    }

    /// Returns the number of endgame moves that were compared with perfect play, and the discs that
    /// they lost.
    pub fn discs_lost_in_endgame(&self) -> DiscLossTally {
        DiscLossTally { moves: self.moves, discs: self.discs_lost }
    }

    /// Returns the discs that the bot's moves lost in the opening, the midgame and the endgame
    /// together. Moves are not counted for this total, so the result's `moves` field holds the
    /// number of games instead.
    pub fn discs_lost_in_all_phases(&self) -> DiscLossTally {
        DiscLossTally {
            moves: self.games,
            discs: self.opening.discs + self.midgame.discs + self.discs_lost,
        }
    }

    /// Returns the mean number of discs per game in `loss`, or `None` if no move was analysed.
    pub fn discs_lost_per_game(&self, loss: DiscLossTally) -> Option<f64> {
        (loss.moves > 0).then(|| loss.discs as f64 / self.games as f64)
    }

    /// Returns the share of the bot's endgame moves that were perfect, or `None` if no endgame move
    /// was analysed.
    pub fn perfect_move_share(&self) -> Option<f64> {
        (self.moves > 0).then(|| self.perfect_moves as f64 / self.moves as f64)
    }

    /// Returns the kind of mistake that cost the bot the most discs, with its share of all discs
    /// lost. Returns `None` unless that kind is frequent and costly enough to point out.
    pub fn costliest_mistake_kind(&self) -> Option<(MistakeKind, f64)> {
        let (habit, loss) =
            MistakeKind::ALL.into_iter().zip(self.habits).max_by_key(|(_, loss)| loss.discs)?;
        let share = loss.discs as f64 / self.discs_lost_in_all_phases().discs as f64;
        let is_costly = loss.discs as f64 >= MIN_DISC_LOSS_PER_GAME_TO_REPORT * self.games as f64;
        (loss.moves >= MIN_RECURRING_MISTAKE_COUNT
            && share >= MIN_DISC_LOSS_SHARE_TO_REPORT
            && is_costly)
            .then_some((habit, share))
    }
}

/// The result of `referee analyze`, which is stored in `analysis.json` and shown in the report.
#[derive(Debug, Serialize, Deserialize)]
pub struct Analysis {
    /// Moves that were made with at most this many empty squares were compared with perfect play.
    pub empties: u8,
    /// Whether the moves before the endgame were analysed too, by the engine.
    #[serde(default)]
    pub is_whole: bool,
    pub games: u64,
    pub bots: Vec<BotAccuracy>,
    /// The mistakes in each game that the report can replay, keyed by game number.
    pub marks: BTreeMap<u64, Vec<Mistake>>,
    /// Black's expected final lead after each analysed move, for each game that the report can
    /// replay, keyed by game number.
    #[serde(default)]
    pub outlooks: BTreeMap<u64, Vec<EvaluationChartPoint>>,
}

impl Analysis {
    pub fn has_estimated_disc_losses(&self) -> bool {
        self.bots.iter().any(|bot| bot.opening.moves + bot.midgame.moves > 0)
    }

    pub fn new(
        scope: AnalysisSettings,
        tally: &RunTally,
        records: &[GameRecord],
        reviews: &[GameAnalysis],
    ) -> Analysis {
        let mut analysis = Analysis {
            empties: scope.exact_empties,
            is_whole: scope.depth.is_some(),
            games: records.len() as u64,
            bots: vec![BotAccuracy::default(); tally.bots.len()],
            marks: BTreeMap::new(),
            outlooks: BTreeMap::new(),
        };
        for (record, review) in records.iter().zip(reviews) {
            for color in Color::BOTH {
                analysis.bots[record.fixture.bots[color]].add_game(record, review, color);
            }
            if tally.samples.contains(record) {
                let mistakes = review.mistakes.iter().map(|&(_, mistake)| mistake);
                analysis.marks.insert(record.fixture.number, mistakes.collect());
                analysis.outlooks.insert(record.fixture.number, review.evaluations.clone());
            }
        }
        analysis
    }
}

/// Reads the run's `analysis.json`, or returns `None` if the file is missing or unusable. That is
/// no error, because `referee analyze` can write the file again at any time.
pub fn read_analysis(run: &Run) -> Option<Analysis> {
    let analysis: Analysis =
        serde_json::from_slice(&std::fs::read(run.folder.join(ANALYSIS_FILE)).ok()?).ok()?;
    (analysis.bots.len() <= run.manifest.bots.len()).then_some(analysis)
}

pub const ANALYSIS_FILE: &str = "analysis.json";
