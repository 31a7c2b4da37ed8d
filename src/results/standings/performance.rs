//! Counts a bot's wins, draws, losses and forfeits, against one opponent or against all.

use crate::game::record::GameEnding;
use crate::stats::pairs::GamePairCounts;

/// The numbers of losses, draws and wins, in that order, so that the index is a game's half-points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OutcomeCounts(pub [u64; 3]);

impl OutcomeCounts {
    pub fn games(self) -> u64 {
        self.0.iter().sum()
    }

    pub fn points(self) -> f64 {
        self.0[2] as f64 + self.0[1] as f64 / 2.0
    }

    /// Returns the points per game, from 0 to 1, or `None` if there are no games.
    pub fn score(self) -> Option<f64> {
        (self.games() > 0).then(|| self.points() / self.games() as f64)
    }
}

/// A bot's results against one opponent or against all: by single games, by pairs of games, and by
/// forfeits.
#[derive(Clone, Copy, Debug, Default)]
pub struct BotPerformance {
    pub results: OutcomeCounts,
    pub pairs: GamePairCounts,
    pub forfeits: u64,
    pub forfeit_wins: u64,
}

impl BotPerformance {
    pub(super) fn add_game(&mut self, half_points: u8, ending: GameEnding) {
        self.results.0[usize::from(half_points)] += 1;
        self.forfeits += u64::from(ending.is_forfeit() && half_points == 0);
        self.forfeit_wins += u64::from(ending.is_forfeit() && half_points == 2);
    }

    /// Returns the same results from the opponent's point of view.
    pub fn as_seen_by_opponent(mut self) -> BotPerformance {
        self.results.0.reverse();
        BotPerformance {
            pairs: self.pairs.as_seen_by_opponent(),
            forfeits: self.forfeit_wins,
            forfeit_wins: self.forfeits,
            ..self
        }
    }
}
