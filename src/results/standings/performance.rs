//! How a bot fared, against one opponent or all.

use crate::game::record::Ending;
use crate::stats::pairs::Pairs;

/// Losses, draws and wins: indexed by half-points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Results(pub [u64; 3]);

impl Results {
    pub fn games(self) -> u64 {
        self.0.iter().sum()
    }

    pub fn points(self) -> f64 {
        self.0[2] as f64 + self.0[1] as f64 / 2.0
    }

    pub fn score(self) -> Option<f64> {
        (self.games() > 0).then(|| self.points() / self.games() as f64)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Performance {
    pub results: Results,
    pub pairs: Pairs,
    pub forfeits: u64,
    pub forfeit_wins: u64,
}

impl Performance {
    pub(super) fn add(&mut self, half_points: u8, ending: Ending) {
        self.results.0[usize::from(half_points)] += 1;
        self.forfeits += u64::from(ending.is_forfeit() && half_points == 0);
        self.forfeit_wins += u64::from(ending.is_forfeit() && half_points == 2);
    }

    /// The same games from the opponent's side.
    pub fn reversed(mut self) -> Performance {
        self.results.0.reverse();
        Performance {
            pairs: self.pairs.reversed(),
            forfeits: self.forfeit_wins,
            forfeit_wins: self.forfeits,
            ..self
        }
    }
}
