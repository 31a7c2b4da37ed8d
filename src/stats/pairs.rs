//! Counts pairs of games by the points that a bot scored in them. A pair is two games from the same
//! opening, with the colours swapped.

use std::ops::Add;

/// A bot's results in pairs of games, where a pair is one opening played once with each colour.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GamePairCounts {
    /// The number of pairs in which the bot scored 0, 0.5, 1, 1.5 and 2 points.
    pub counts: [u64; 5],
    /// The sum of the correlations between each pair of games and every other pair. It is 0 until
    /// an opening is played a second time.
    pub correlation_sum: f64,
}

impl GamePairCounts {
    /// Returns the results `counts` for pairs of games that are all statistically independent.
    pub fn from_independent_pairs(counts: [u64; 5]) -> GamePairCounts {
        GamePairCounts { counts, correlation_sum: 0.0 }
    }

    /// Records one more pair of games, in which the bot scored `half_points` (0 to 4).
    pub fn add_pair(&mut self, half_points: u8) {
        self.counts[usize::from(half_points)] += 1;
    }

    /// Returns the design effect: how many of these pairs of games carry as much information as one
    /// independent pair. It is 1 if no opening was replayed.
    pub fn variance_inflation_factor(&self) -> f64 {
        1.0 + self.correlation_sum / self.total().max(1) as f64
    }

    /// Returns how many independent pairs of games would carry as much information as these pairs.
    pub fn independent_pair_count(&self) -> f64 {
        self.total() as f64 / self.variance_inflation_factor()
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// Returns the same results from the opponent's point of view.
    pub fn as_seen_by_opponent(mut self) -> GamePairCounts {
        self.counts.reverse();
        self
    }

    /// Returns the mean and variance of a pair's score, scaled from 0 to 1, or `None` if there are
    /// no pairs.
    pub fn score_mean_and_variance(&self) -> Option<MeanAndVariance> {
        (self.total() > 0).then(|| {
            MeanAndVariance::from_score_frequencies(&self.counts.map(|count| count as f64))
        })
    }

    /// Returns the effective sample size: how many independent coin flips would carry as much
    /// information as these pairs of games. Returns `None` if there are no pairs.
    pub fn effective_sample_size(&self) -> Option<f64> {
        let MeanAndVariance { mean, variance } = self.score_mean_and_variance()?;
        let samples = self.independent_pair_count();
        let coin_variance = mean * (1.0 - mean);
        // `dispersion` is the variance of the results relative to that of coin flips. It is pulled
        // towards 1 by adding two imaginary coin flips. Otherwise a few results that happened to be
        // equal would have no variance, and the score would look certain.
        let dispersion = if coin_variance > 0.0 {
            (samples * variance / coin_variance + 2.0) / (samples + 2.0)
        } else {
            1.0
        };
        Some(samples / dispersion)
    }
}

impl Add for GamePairCounts {
    type Output = GamePairCounts;

    fn add(self, more: GamePairCounts) -> GamePairCounts {
        GamePairCounts {
            counts: std::array::from_fn(|i| self.counts[i] + more.counts[i]),
            correlation_sum: self.correlation_sum + more.correlation_sum,
        }
    }
}

/// The mean and variance of a score that ranges from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct MeanAndVariance {
    pub mean: f64,
    pub variance: f64,
}

impl MeanAndVariance {
    /// Computes the mean and variance of `K` outcomes that are spaced evenly from 0 to 1, and occur
    /// with the given `weights`.
    pub fn from_score_frequencies<const K: usize>(weights: &[f64; K]) -> MeanAndVariance {
        let total: f64 = weights.iter().sum();
        let average = |of: &dyn Fn(f64) -> f64| {
            weights
                .iter()
                .zip(evenly_spaced_scores::<K>())
                .map(|(weight, outcome)| weight * of(outcome))
                .sum::<f64>()
                / total
        };
        let mean = average(&|outcome| outcome);
        MeanAndVariance { mean, variance: average(&|outcome| (outcome - mean).powi(2)) }
    }
}

/// Returns `K` scores spaced evenly from 0 to 1. For pairs of games they are 0, 0.25, 0.5, 0.75 and
/// 1.
pub fn evenly_spaced_scores<const K: usize>() -> [f64; K] {
    std::array::from_fn(|index| index as f64 / (K - 1) as f64)
}

/// Converts `counts` to weights, and gives each outcome that never occurred a tiny weight, as
/// Stockfish's testing framework fishtest does.
pub fn counts_to_nonzero_weights<const K: usize>(counts: &[u64; K]) -> [f64; K] {
    counts.map(|count| if count == 0 { 0.001 } else { count as f64 })
}
