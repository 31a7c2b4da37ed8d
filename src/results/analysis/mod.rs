//! Judges the bots' moves: against perfect play in the endgame, and by the engine before it.

mod habit;
mod review;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::standings::Tally;
use crate::game::record::Record;
use crate::othello::Color;
use crate::store::Run;
use review::Phase;

pub use habit::Habit;
pub use review::{Mistake, Prospect, Review, Scope, deciding_move, review_all, worst_move};

/// A habit stands out if it was seen this often, and cost this share of all discs and this many a game.
const HABIT_CASES: u64 = 10;
const HABIT_SHARE: f64 = 0.2;
const HABIT_DISCS_A_GAME: f64 = 2.0;

/// A number of moves that were judged, and the discs that they lost in all.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Loss {
    pub moves: u64,
    pub discs: u64,
}

/// One bot's play. Only `opening`, `midgame` and `habits` hold estimates.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Accuracy {
    pub games: u64,
    /// Endgame moves where the bot had a choice.
    pub moves: u64,
    pub perfect_moves: u64,
    pub discs_lost: u64,
    /// Games in which it gave up a won endgame and did not win.
    pub games_thrown: u64,
    pub opening: Loss,
    pub midgame: Loss,
    habits: [Loss; Habit::ALL.len()],
}

impl Accuracy {
    fn add(&mut self, record: &Record, review: &Review, color: Color) {
        let [opening, midgame, endgame] = review.choices[color];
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

    /// Returns the moves that were judged exactly, and the discs that they lost.
    pub fn endgame(&self) -> Loss {
        Loss { moves: self.moves, discs: self.discs_lost }
    }

    /// Returns the discs lost in all phases together. Each game counts as one move.
    pub fn whole_game(&self) -> Loss {
        Loss { moves: self.games, discs: self.opening.discs + self.midgame.discs + self.discs_lost }
    }

    /// Returns the discs of `loss` for a game on average, or `None` if no move was judged.
    pub fn per_game(&self, loss: Loss) -> Option<f64> {
        (loss.moves > 0).then(|| loss.discs as f64 / self.games as f64)
    }

    /// Of the moves that were judged exactly.
    pub fn perfect_share(&self) -> Option<f64> {
        (self.moves > 0).then(|| self.perfect_moves as f64 / self.moves as f64)
    }

    /// The habit that stands out, if one does, with its share of the discs lost.
    pub fn worst_habit(&self) -> Option<(Habit, f64)> {
        let (habit, loss) =
            Habit::ALL.into_iter().zip(self.habits).max_by_key(|(_, loss)| loss.discs)?;
        let share = loss.discs as f64 / self.whole_game().discs as f64;
        let is_costly = loss.discs as f64 >= HABIT_DISCS_A_GAME * self.games as f64;
        (loss.moves >= HABIT_CASES && share >= HABIT_SHARE && is_costly).then_some((habit, share))
    }
}

/// What the report shows of an analysis.
#[derive(Debug, Serialize, Deserialize)]
pub struct Analysis {
    pub empties: u8,
    #[serde(default)]
    pub is_whole: bool,
    pub games: u64,
    pub bots: Vec<Accuracy>,
    /// By game, for the games that the report holds. So is `outlooks`.
    pub marks: BTreeMap<u64, Vec<Mistake>>,
    #[serde(default)]
    pub outlooks: BTreeMap<u64, Vec<Prospect>>,
}

impl Analysis {
    pub fn has_estimates(&self) -> bool {
        self.bots.iter().any(|bot| bot.opening.moves + bot.midgame.moves > 0)
    }
    pub fn new(scope: Scope, tally: &Tally, records: &[Record], reviews: &[Review]) -> Analysis {
        let mut analysis = Analysis {
            empties: scope.empties,
            is_whole: scope.depth.is_some(),
            games: records.len() as u64,
            bots: vec![Accuracy::default(); tally.bots.len()],
            marks: BTreeMap::new(),
            outlooks: BTreeMap::new(),
        };
        for (record, review) in records.iter().zip(reviews) {
            for color in Color::BOTH {
                analysis.bots[record.fixture.bots[color]].add(record, review, color);
            }
            if tally.samples.contains(record) {
                let mistakes = review.mistakes.iter().map(|&(_, mistake)| mistake);
                analysis.marks.insert(record.fixture.number, mistakes.collect());
                analysis.outlooks.insert(record.fixture.number, review.outlook.clone());
            }
        }
        analysis
    }
}

/// The last analysis of this run, if there is one. `analyze` writes it anew at any time.
pub fn stored_analysis(run: &Run) -> Option<Analysis> {
    let analysis: Analysis =
        serde_json::from_slice(&std::fs::read(run.folder.join(ANALYSIS)).ok()?).ok()?;
    (analysis.bots.len() <= run.manifest.bots.len()).then_some(analysis)
}

pub const ANALYSIS: &str = "analysis.json";
