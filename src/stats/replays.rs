//! How much a pairing's replays of the same opening are worth.
//!
//! Pairs from one opening are a cluster, as in survey sampling. All sums are whole numbers, so the
//! order in which pairs come makes no difference.

use super::Z95;
use super::pairs::{Moments, Pairs};

/// A few replays can agree by chance.
const PAIRS_BEFORE_GIVING_UP: u64 = 20;
/// Replays are used up once the chance within openings is less than this share of the doubt.
const SHARE_WORTH_PLAYING_FOR: f64 = 0.1;

/// The pairs that one pairing has played from one opening.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cluster {
    pairs: u32,
    half_points: u32,
}

impl Cluster {
    /// If the pair is a replay, gives the cluster as it was before.
    pub fn add(&mut self, half_points: u8) -> Option<Cluster> {
        let earlier = *self;
        self.pairs += 1;
        self.half_points += u32::from(half_points);
        (earlier.pairs > 0).then_some(earlier)
    }
}

/// Sums over every couple of pairs that share an opening.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Replays {
    /// Pairs whose opening had been played before.
    replayed: u64,
    couples: u64,
    /// Of the half-points of a couple's two pairs.
    sums: u64,
    products: u64,
    /// Couples of games, with the same opening and seats, that were still the same half-way through.
    agreements: u64,
    /// Couples of pairs that were the same move for move. It is counted only on a list of all the
    /// openings there are, which leaves no doubt about others, so that only repeats are discounted.
    repeats: Option<u64>,
}

impl Replays {
    /// Adds a pair that replays the opening of the `earlier` ones.
    pub fn add(&mut self, earlier: Cluster, half_points: u8) {
        self.replayed += 1;
        self.couples += u64::from(earlier.pairs);
        self.sums +=
            u64::from(earlier.half_points) + u64::from(earlier.pairs) * u64::from(half_points);
        self.products += u64::from(earlier.half_points) * u64::from(half_points);
    }

    /// The same replays from the opponent's side.
    pub fn reversed(self) -> Replays {
        let products = 16 * self.couples + self.products - 4 * self.sums;
        Replays { sums: 8 * self.couples - self.sums, products, ..self }
    }

    /// Notes a game that followed this many earlier ones for half of its length.
    pub fn add_agreements(&mut self, earlier_games: u32) {
        self.agreements += u64::from(earlier_games);
    }

    /// On a list of all openings: notes a replay, which repeats this many earlier pairs.
    pub fn add_repeats(&mut self, earlier_pairs: u32) {
        *self.repeats.get_or_insert(0) += u64::from(earlier_pairs);
    }

    pub fn openings(&self, pairs: &Pairs) -> u64 {
        pairs.total() - self.replayed
    }

    /// The pairs that were added, discounted for what they share.
    pub fn weigh(&self, counts: [u64; 5]) -> Pairs {
        let pairs = Pairs::unrelated(counts);
        if self.couples == 0 {
            return pairs;
        }
        let total = pairs.total() as f64;
        // A spread that was measured on few openings may be too small by luck.
        let caution = (student_95(total / self.depth(&pairs) - 1.0) / Z95).powi(2);
        Pairs { counts, overlap: total * (self.design_effect(&pairs, caution) - 1.0) }
    }

    /// Between two pairs from one opening, from 0 to 1. `None` until an opening is replayed.
    pub fn correlation(&self, pairs: &Pairs) -> Option<f64> {
        (self.couples > 0)
            .then(|| (self.design_effect(pairs, 1.0) - 1.0) / (self.depth(pairs) - 1.0))
    }

    /// Whether no number of further replays would narrow the interval to speak of.
    pub fn are_used_up(&self, pairs: &Pairs) -> bool {
        let is_known = pairs.total() >= PAIRS_BEFORE_GIVING_UP && self.depth(pairs) >= 2.0;
        is_known
            && self.correlation(pairs).is_some_and(|correlation| {
                1.0 - correlation < SHARE_WORTH_PLAYING_FOR * self.design_effect(pairs, 1.0)
            })
    }

    /// How many pairs in all would be worth `wanted` independent ones, on a list of `listed`
    /// openings. `None` if the list is too short for that, or may be.
    pub fn pairs_needed(&self, pairs: &Pairs, wanted: f64, listed: u64) -> Option<f64> {
        if self.couples == 0 {
            return (wanted <= listed as f64).then_some(wanted);
        }
        // The design effect grows evenly with the pairs, from 1 when each opening is played once.
        let openings = self.openings(pairs) as f64;
        let growth = (pairs.design_effect() - 1.0) / self.replayed as f64;
        let room = 1.0 - wanted * growth;
        (room > SHARE_WORTH_PLAYING_FOR && !self.are_used_up(pairs))
            .then(|| wanted * (1.0 - openings * growth).max(room) / room)
    }

    /// How many pairs share the opening of the average pair, itself included.
    fn depth(&self, pairs: &Pairs) -> f64 {
        1.0 + 2.0 * self.couples as f64 / pairs.total() as f64
    }

    /// The larger of what the results and the moves show. Results alone miss bots that are nearly
    /// fixed, when a few openings happen to end alike.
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

    /// The cluster-robust variance of the score, over the variance that unrelated pairs would have.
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

/// Student's quantile for a two-sided 95% interval. From 5 degrees of freedom on it is the series
/// of Cornish and Fisher.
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
