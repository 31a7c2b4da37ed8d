//! Computes how much statistical weight two bots' games keep when they replay the same openings.
//!
//! A pair is one opening played once with each colour. The pairs from one opening are treated as a
//! cluster, as in survey sampling. A "couple" is any two pairs in one cluster. All sums are whole
//! numbers, so the order in which pairs are added makes no difference.

use super::Z95;
use super::pairs::{Moments, Pairs};

/// The fewest pairs of games after which the openings can be declared used up. A few replays can
/// end alike by chance.
const PAIRS_BEFORE_GIVING_UP: u64 = 20;
/// The openings are used up once replaying them endlessly would remove less than this share of the
/// score's variance.
const SHARE_WORTH_PLAYING_FOR: f64 = 0.1;

/// The totals of the pairs of games that two bots have played from one opening.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cluster {
    pairs: u32,
    half_points: u32,
}

impl Cluster {
    /// Records a pair of games with the result `half_points`. Returns the earlier totals if the
    /// opening had been played before, and otherwise `None`.
    pub fn add(&mut self, half_points: u8) -> Option<Cluster> {
        let earlier = *self;
        self.pairs += 1;
        self.half_points += u32::from(half_points);
        (earlier.pairs > 0).then_some(earlier)
    }
}

/// Running sums that measure how alike two bots' games are when they replay an opening. The sums
/// run over "couples": any two pairs of games that share an opening.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Replays {
    /// The number of pairs of games whose opening had been played before.
    replayed: u64,
    /// The number of ways to choose two pairs of games that share an opening.
    couples: u64,
    /// The sum of `a + b` over every two pairs of games that share an opening, where `a` and `b`
    /// are their half-points.
    sums: u64,
    /// The sum of `a * b` over every two pairs of games that share an opening, where `a` and `b`
    /// are their half-points.
    products: u64,
    /// The number of ways to choose two games, with the same opening and colours, whose moves were
    /// still the same half-way through.
    agreements: u64,
    /// The number of ways to choose two pairs of games that were identical move for move. It is
    /// counted only if the run uses every possible opening. There is then no uncertainty about
    /// unplayed openings, so only exact repeats lose weight.
    repeats: Option<u64>,
}

impl Replays {
    /// Records a pair of games that replays an opening. `earlier` holds the totals of the pairs
    /// played from that opening before.
    pub fn add(&mut self, earlier: Cluster, half_points: u8) {
        self.replayed += 1;
        self.couples += u64::from(earlier.pairs);
        self.sums +=
            u64::from(earlier.half_points) + u64::from(earlier.pairs) * u64::from(half_points);
        self.products += u64::from(earlier.half_points) * u64::from(half_points);
    }

    /// Returns the same sums from the opponent's point of view.
    pub fn reversed(self) -> Replays {
        let products = 16 * self.couples + self.products - 4 * self.sums;
        Replays { sums: 8 * self.couples - self.sums, products, ..self }
    }

    /// Records a game whose first half had the same moves as `earlier_games` previous games.
    pub fn add_agreements(&mut self, earlier_games: u32) {
        self.agreements += u64::from(earlier_games);
    }

    /// Records a replayed pair of games that is identical to `earlier_pairs` previous pairs. Call
    /// it only if the run uses every possible opening.
    pub fn add_repeats(&mut self, earlier_pairs: u32) {
        *self.repeats.get_or_insert(0) += u64::from(earlier_pairs);
    }

    /// Returns the number of different openings among `pairs`.
    pub fn openings(&self, pairs: &Pairs) -> u64 {
        pairs.total() - self.replayed
    }

    /// Returns the results `counts` together with the correlation that replayed openings cause, so
    /// that confidence intervals widen accordingly.
    pub fn weigh(&self, counts: [u64; 5]) -> Pairs {
        let pairs = Pairs::unrelated(counts);
        if self.couples == 0 {
            return pairs;
        }
        let total = pairs.total() as f64;
        // A variance that was measured on few openings may be too small by luck, so it is scaled up
        // by Student's t quantile.
        let caution = (student_95(total / self.depth(&pairs) - 1.0) / Z95).powi(2);
        Pairs { counts, overlap: total * (self.design_effect(&pairs, caution) - 1.0) }
    }

    /// Returns the correlation between the results of two pairs of games from the same opening,
    /// from 0 to 1. Returns `None` until an opening is replayed.
    pub fn correlation(&self, pairs: &Pairs) -> Option<f64> {
        (self.couples > 0)
            .then(|| (self.design_effect(pairs, 1.0) - 1.0) / (self.depth(pairs) - 1.0))
    }

    /// Returns whether the openings are used up, so that no number of further replays would
    /// noticeably narrow the confidence interval.
    pub fn are_used_up(&self, pairs: &Pairs) -> bool {
        let is_known = pairs.total() >= PAIRS_BEFORE_GIVING_UP && self.depth(pairs) >= 2.0;
        is_known
            && self.correlation(pairs).is_some_and(|correlation| {
                1.0 - correlation < SHARE_WORTH_PLAYING_FOR * self.design_effect(pairs, 1.0)
            })
    }

    /// Returns how many pairs of games, in total, would carry as much information as `wanted`
    /// independent pairs, when the run has `listed` openings. Returns `None` if that may be too few
    /// openings.
    pub fn pairs_needed(&self, pairs: &Pairs, wanted: f64, listed: u64) -> Option<f64> {
        if self.couples == 0 {
            return (wanted <= listed as f64).then_some(wanted);
        }
        // The design effect grows linearly with the number of pairs, starting from 1 when each
        // opening has been played once.
        let openings = self.openings(pairs) as f64;
        let growth = (pairs.design_effect() - 1.0) / self.replayed as f64;
        let room = 1.0 - wanted * growth;
        (room > SHARE_WORTH_PLAYING_FOR && !self.are_used_up(pairs))
            .then(|| wanted * (1.0 - openings * growth).max(room) / room)
    }

    /// Returns how many pairs of games share the opening of an average pair, counting that pair
    /// too.
    fn depth(&self, pairs: &Pairs) -> f64 {
        1.0 + 2.0 * self.couples as f64 / pairs.total() as f64
    }

    /// Returns the factor by which replayed openings increase the variance of the score. It is
    /// estimated from the results, times `caution`, and from how often the moves agree, and the
    /// larger estimate is used. Results alone can miss bots that are nearly deterministic, when a
    /// few openings happen to end alike.
    fn design_effect(&self, pairs: &Pairs, caution: f64) -> f64 {
        if let Some(repeats) = self.repeats {
            return 1.0 + 2.0 * repeats as f64 / pairs.total() as f64;
        }
        let depth = self.depth(pairs);
        let agreement = self.agreements as f64 / (2 * self.couples) as f64;
        let by_moves = 1.0 + (depth - 1.0) * agreement * agreement;
        let by_results = self.spread_between_openings(pairs).map_or(1.0, |ratio| caution * ratio);
        by_moves.max(by_results).min(depth)
    }

    /// Returns the cluster-robust variance of the score, with each opening as a cluster, divided by
    /// the variance that independent pairs would have. Returns `None` if all results are equal or
    /// there is only one opening.
    pub(super) fn spread_between_openings(&self, pairs: &Pairs) -> Option<f64> {
        let Moments { mean, variance } = pairs.moments()?;
        if variance == 0.0 || self.openings(pairs) < 2 {
            return None;
        }
        let total = pairs.total() as f64;
        let covariance = self.products as f64 / 16.0 - mean * self.sums as f64 / 4.0
            + mean * mean * self.couples as f64;
        let ratio = 1.0 + 2.0 * covariance / (total * variance);
        Some(ratio * (total - 1.0) / (total - self.depth(pairs)))
    }
}

/// Returns the quantile of Student's t distribution for a two-sided 95% confidence interval, with
/// `freedom` degrees of freedom. From 5 degrees on, it uses the Cornish-Fisher expansion.
pub(super) fn student_95(freedom: f64) -> f64 {
    const FIRST: [f64; 4] = [12.706, 4.303, 3.182, 2.776];
    let freedom = freedom.round().max(1.0);
    let z = Z95;
    FIRST.get(freedom as usize - 1).copied().unwrap_or_else(|| {
        z + (z.powi(3) + z) / (4.0 * freedom)
            + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / (96.0 * freedom.powi(2))
            + (3.0 * z.powi(7) + 19.0 * z.powi(5) + 17.0 * z.powi(3) - 15.0 * z)
                / (384.0 * freedom.powi(3))
    })
}
