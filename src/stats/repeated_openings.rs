//! Computes how much statistical weight two bots' games keep when they replay the same openings.
//!
//! A pair is one opening played once with each colour. The pairs from one opening are treated as a
//! cluster, as in survey sampling. A "couple" is any two pairs in one cluster. All sums are whole
//! numbers, so the order in which pairs are added makes no difference.

use super::Z_SCORE_95_PERCENT;
use super::pairs::{GamePairCounts, MeanAndVariance};

/// The fewest pairs of games that two bots must play before the referee may conclude that repeating
/// their openings adds no information. A few repeats can end alike by chance.
const MIN_GAME_PAIRS_TO_EXHAUST_OPENINGS: u64 = 20;
/// Two bots' openings count as used up, so that more games are pointless, once replaying them
/// endlessly would remove less than this share of the score's variance.
const MIN_USEFUL_VARIANCE_REDUCTION: f64 = 0.1;

/// The totals of the pairs of games that two bots have played from one opening.
#[derive(Clone, Copy, Debug, Default)]
pub struct OpeningTotals {
    pairs: u32,
    half_points: u32,
}

impl OpeningTotals {
    /// Records a pair of games with the result `half_points`. Returns the earlier totals if the
    /// opening had been played before, and otherwise `None`.
    pub fn record_game_pair(&mut self, half_points: u8) -> Option<OpeningTotals> {
        let earlier = *self;
        self.pairs += 1;
        self.half_points += u32::from(half_points);
        (earlier.pairs > 0).then_some(earlier)
    }
}

/// Running sums that measure how alike two bots' games are when they replay an opening. The sums
/// run over "couples": any two pairs of games that share an opening.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RepeatedOpeningStats {
    /// The number of pairs of games whose opening had been played before.
    replayed_pairs: u64,
    /// The number of ways to choose two pairs of games that share an opening.
    same_opening_couples: u64,
    /// The sum of `a + b` over every two pairs of games that share an opening, where `a` and `b`
    /// are their half-points.
    half_point_sums: u64,
    /// The sum of `a * b` over every two pairs of games that share an opening, where `a` and `b`
    /// are their half-points.
    half_point_products: u64,
    /// The number of ways to choose two games, with the same opening and colours, whose moves were
    /// still the same half-way through.
    same_first_half_couples: u64,
    /// A count of exact repeats: the number of ways to choose two pairs of games that were
    /// identical move for move. It is `None` unless the run uses every possible opening. In such a
    /// run, replaying an opening is no loss in itself, so only exact repeats widen the confidence
    /// interval.
    identical_couples: Option<u64>,
}

impl RepeatedOpeningStats {
    /// Records a pair of games that replays an opening. `earlier` holds the totals of the pairs
    /// played from that opening before.
    pub fn record_replayed_opening(&mut self, earlier: OpeningTotals, half_points: u8) {
        self.replayed_pairs += 1;
        self.same_opening_couples += u64::from(earlier.pairs);
        self.half_point_sums +=
            u64::from(earlier.half_points) + u64::from(earlier.pairs) * u64::from(half_points);
        self.half_point_products += u64::from(earlier.half_points) * u64::from(half_points);
    }

    /// Returns the same sums from the opponent's point of view.
    pub fn as_seen_by_opponent(self) -> RepeatedOpeningStats {
        let half_point_products =
            16 * self.same_opening_couples + self.half_point_products - 4 * self.half_point_sums;
        RepeatedOpeningStats {
            half_point_sums: 8 * self.same_opening_couples - self.half_point_sums,
            half_point_products,
            ..self
        }
    }

    /// Records a game whose first half had the same moves as `earlier_games` previous games.
    pub fn record_repeated_first_half(&mut self, earlier_games: u32) {
        self.same_first_half_couples += u64::from(earlier_games);
    }

    /// Records a replayed pair of games that is identical to `earlier_pairs` previous pairs. Call
    /// it only if the run uses every possible opening.
    pub fn record_identical_game_pair(&mut self, earlier_pairs: u32) {
        *self.identical_couples.get_or_insert(0) += u64::from(earlier_pairs);
    }

    /// Returns the number of different openings among `pairs`.
    pub fn distinct_opening_count(&self, pairs: &GamePairCounts) -> u64 {
        pairs.total() - self.replayed_pairs
    }

    /// Returns the results `counts` together with the correlation that replayed openings cause, so
    /// that confidence intervals widen accordingly.
    pub fn pair_counts_adjusted_for_replays(&self, counts: [u64; 5]) -> GamePairCounts {
        let pairs = GamePairCounts::from_independent_pairs(counts);
        if self.same_opening_couples == 0 {
            return pairs;
        }
        let total = pairs.total() as f64;
        // With few different openings, the measured variance of the score may be too small by
        // chance. `caution` is a factor that enlarges it to allow for that, as using Student's t
        // distribution in place of the normal distribution would.
        let caution = (student_t_95(total / self.mean_pairs_per_opening(&pairs) - 1.0)
            / Z_SCORE_95_PERCENT)
            .powi(2);
        GamePairCounts {
            counts,
            correlation_sum: total * (self.variance_inflation_factor(&pairs, caution) - 1.0),
        }
    }

    /// Returns the correlation between the results of two pairs of games from the same opening,
    /// from 0 to 1. Returns `None` until an opening is replayed.
    pub fn within_opening_correlation(&self, pairs: &GamePairCounts) -> Option<f64> {
        (self.same_opening_couples > 0).then(|| {
            (self.variance_inflation_factor(pairs, 1.0) - 1.0)
                / (self.mean_pairs_per_opening(pairs) - 1.0)
        })
    }

    /// Returns whether the openings are used up, so that no number of further replays would
    /// noticeably narrow the confidence interval.
    pub fn are_openings_used_up(&self, pairs: &GamePairCounts) -> bool {
        let is_known = pairs.total() >= MIN_GAME_PAIRS_TO_EXHAUST_OPENINGS
            && self.mean_pairs_per_opening(pairs) >= 2.0;
        is_known
            && self.within_opening_correlation(pairs).is_some_and(|correlation| {
                1.0 - correlation
                    < MIN_USEFUL_VARIANCE_REDUCTION * self.variance_inflation_factor(pairs, 1.0)
            })
    }

    /// Returns how many pairs of games, in total, would carry as much information as `wanted`
    /// independent pairs, when the run has `listed` openings. Returns `None` if the run may have
    /// too few openings to give that much information.
    pub fn pairs_for_effective_sample_size(
        &self,
        pairs: &GamePairCounts,
        wanted: f64,
        listed: u64,
    ) -> Option<f64> {
        if self.same_opening_couples == 0 {
            return (wanted <= listed as f64).then_some(wanted);
        }
        // Replayed openings make each pair of games worth less. The number of pairs that are worth
        // one independent pair (the design effect) is assumed to start at 1, and to rise by
        // `growth` with each replayed pair. The formula below solves for the total that is worth
        // `wanted` independent pairs.
        let openings = self.distinct_opening_count(pairs) as f64;
        let growth = (pairs.variance_inflation_factor() - 1.0) / self.replayed_pairs as f64;
        let room = 1.0 - wanted * growth;
        (room > MIN_USEFUL_VARIANCE_REDUCTION && !self.are_openings_used_up(pairs))
            .then(|| wanted * (1.0 - openings * growth).max(room) / room)
    }

    /// Returns how many pairs of games share the opening of an average pair, counting that pair
    /// too.
    fn mean_pairs_per_opening(&self, pairs: &GamePairCounts) -> f64 {
        1.0 + 2.0 * self.same_opening_couples as f64 / pairs.total() as f64
    }

    /// Returns the factor by which replayed openings increase the variance of the score. It is the
    /// larger of two estimates. One comes from how alike the results from the same opening are, and
    /// is multiplied by the safety factor `caution`. The other comes from how often games from the
    /// same opening repeat the same moves, which is more reliable when there are few openings.
    fn variance_inflation_factor(&self, pairs: &GamePairCounts, caution: f64) -> f64 {
        if let Some(repeats) = self.identical_couples {
            return 1.0 + 2.0 * repeats as f64 / pairs.total() as f64;
        }
        let depth = self.mean_pairs_per_opening(pairs);
        let agreement =
            self.same_first_half_couples as f64 / (2 * self.same_opening_couples) as f64;
        let by_moves = 1.0 + (depth - 1.0) * agreement * agreement;
        let by_results = self.clustered_variance_ratio(pairs).map_or(1.0, |ratio| caution * ratio);
        by_moves.max(by_results).min(depth)
    }

    /// Returns the cluster-robust variance of the score, with each opening as a cluster, divided by
    /// the variance that independent pairs would have. Returns `None` if all results are equal or
    /// there is only one opening.
    pub(super) fn clustered_variance_ratio(&self, pairs: &GamePairCounts) -> Option<f64> {
        let MeanAndVariance { mean, variance } = pairs.score_mean_and_variance()?;
        if variance == 0.0 || self.distinct_opening_count(pairs) < 2 {
            return None;
        }
        let total = pairs.total() as f64;
        let covariance = self.half_point_products as f64 / 16.0
            - mean * self.half_point_sums as f64 / 4.0
            + mean * mean * self.same_opening_couples as f64;
        let ratio = 1.0 + 2.0 * covariance / (total * variance);
        Some(ratio * (total - 1.0) / (total - self.mean_pairs_per_opening(pairs)))
    }
}

/// Returns the quantile of Student's t distribution for a two-sided 95% confidence interval, with
/// the given degrees of freedom. From 5 degrees on, it uses the Cornish-Fisher expansion.
pub(super) fn student_t_95(degrees_of_freedom: f64) -> f64 {
    const SMALL_SAMPLE_QUANTILES: [f64; 4] = [12.706, 4.303, 3.182, 2.776];
    let freedom = degrees_of_freedom.round().max(1.0);
    let z = Z_SCORE_95_PERCENT;
    SMALL_SAMPLE_QUANTILES.get(freedom as usize - 1).copied().unwrap_or_else(|| {
        z + (z.powi(3) + z) / (4.0 * freedom)
            + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * freedom.powi(2))
            + (3.0 * z.powi(7) + 19.0 * z.powi(5) + 17.0 * z.powi(3) - 15.0 * z)
                / (384.0 * freedom.powi(3))
    })
}
