//! Computes the confidence interval of a bot's score, and its likelihood of superiority (LOS).

use super::Z_SCORE_95_PERCENT;
use super::pairs::{GamePairCounts, MeanAndVariance, counts_to_nonzero_weights};

/// The fewest independent pairs of games for which the probability that a bot is the stronger one
/// (its likelihood of superiority) is computed by the large-sample formula. With fewer pairs, it is
/// derived from the Wilson confidence interval.
const MIN_PAIRS_FOR_NORMAL_APPROXIMATION: f64 = 100.0;

/// The 95% confidence interval of a bot's score, and the likelihood that its true score is above
/// 50%.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScoreInterval {
    pub low: f64,
    pub high: f64,
    /// The likelihood of superiority: the probability that the bot's true score is above 50%.
    pub los: f64,
    /// About how many independent pairs of games, in total, would make the observed lead
    /// statistically significant. It is `None` if the score is exactly 50%.
    pub pairs_for_significance: Option<f64>,
}

impl ScoreInterval {
    /// Computes the Wilson confidence interval around `score`, or returns `None` if `pairs` is
    /// empty. `score` may include games whose colour-swapped partner has not finished yet.
    pub fn new(score: f64, pairs: &GamePairCounts) -> Option<ScoreInterval> {
        let size = pairs.effective_sample_size()?;
        let pull = Z_SCORE_95_PERCENT * Z_SCORE_95_PERCENT / size;
        let centre = (score + pull / 2.0) / (1.0 + pull);
        let half_width = (pull * score * (1.0 - score) + pull * pull / 4.0).sqrt() / (1.0 + pull);
        // A score of 0 or 1 gets an exact end of the interval, because a rounding error would turn
        // an infinite Elo bound into a huge finite number.
        let low = if score == 0.0 { 0.0 } else { centre - half_width };
        let high = if score == 1.0 { 1.0 } else { centre + half_width };

        let wilson_z = (score - 0.5) * 2.0 * size.sqrt();
        let mut los = if pairs.independent_pair_count() >= MIN_PAIRS_FOR_NORMAL_APPROXIMATION {
            approx_likelihood_of_superiority(&pairs.counts, pairs.variance_inflation_factor())
        } else {
            normal_cdf(wilson_z)
        };
        if (low..=high).contains(&0.5) {
            los = los.clamp(0.025, 0.975);
        }
        let pairs_for_significance = (score != 0.5)
            .then(|| pairs.independent_pair_count() * (Z_SCORE_95_PERCENT / wilson_z).powi(2));
        Some(ScoreInterval { low, high, los, pairs_for_significance })
    }

    /// Returns whether the confidence interval excludes 50%, so that one bot is significantly
    /// stronger.
    pub fn is_significant(&self) -> bool {
        self.low > 0.5 || self.high < 0.5
    }
}

/// Returns the likelihood of superiority by the normal approximation, as fishtest computes it.
/// `counts` holds how often each outcome occurred, worst first, and the sample size is divided by
/// `design_effect`.
pub(super) fn approx_likelihood_of_superiority<const K: usize>(
    counts: &[u64; K],
    design_effect: f64,
) -> f64 {
    let weights = counts_to_nonzero_weights(counts);
    let MeanAndVariance { mean, variance } = MeanAndVariance::from_score_frequencies(&weights);
    let samples = weights.iter().sum::<f64>() / design_effect;
    normal_cdf((mean - 0.5) / (variance / samples).sqrt())
}

fn normal_cdf(z: f64) -> f64 {
    libm::erfc(-z / std::f64::consts::SQRT_2) / 2.0
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded_proptest_config;

    fn estimate(counts: [u64; 5], independent: u64) -> ScoreInterval {
        let total = counts.iter().sum::<u64>() as f64;
        let pairs =
            GamePairCounts { counts, correlation_sum: total * (total / independent as f64 - 1.0) };
        ScoreInterval::new(pairs.score_mean_and_variance().unwrap().mean, &pairs).unwrap()
    }

    #[test]
    fn one_won_pair_proves_nothing() {
        let one = estimate([0, 0, 0, 0, 1], 1);
        assert!((one.low - 0.206_549).abs() < 1e-6 && one.high == 1.0, "{one:?}");
        assert!((one.los - 0.841_345).abs() < 1e-6, "{one:?}");
    }

    #[test]
    fn repeats_narrow_nothing() {
        assert_eq!(estimate([0, 0, 0, 0, 1000], 1), estimate([0, 0, 0, 0, 1], 1));
        assert_eq!(estimate([100, 0, 200, 0, 300], 6), estimate([1, 0, 2, 0, 3], 6));
    }

    proptest! {
        #![proptest_config(seeded_proptest_config(2000))]

        #[test]
        fn every_interval_has_width_and_bounds_los(counts in prop::array::uniform5(prop_oneof![Just(0u64), 0..4u64, 0..900u64])) {
            prop_assume!(counts != [0; 5]);
            let found = estimate(counts, counts.iter().sum());
            prop_assert!(0.0 <= found.low && found.low < found.high && found.high <= 1.0);
            prop_assert!((0.0..=1.0).contains(&found.los));
            prop_assert!(found.is_significant() || (0.025..=0.975).contains(&found.los));
        }
    }
}
