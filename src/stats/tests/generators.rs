//! Generates simulated game results and test inputs, and provides simple numerical methods for the
//! statistics tests.

use crate::base::seed::SeededRng;
use crate::stats::elo::expected_score;
use crate::stats::pairs::GamePairCounts;
use crate::stats::rating::PairingTotals;

/// Returns the probabilities of the five outcomes of a pair of games, for a bot that leads by
/// `elo`. Up to one game in twenty is drawn. Up to a fifth of the openings favour one colour so
/// much that each bot wins one game.
pub fn pair_outcome_probabilities(elo: f64) -> [f64; 5] {
    let score = expected_score(elo);
    let lopsided = f64::min(0.2, score.min(1.0 - score));
    let open_score = (score - lopsided / 2.0) / (1.0 - lopsided);
    let drawn = f64::min(0.05, 2.0 * open_score.min(1.0 - open_score));
    let game = [1.0 - open_score - drawn / 2.0, drawn, open_score - drawn / 2.0];
    let mut pair = [0.0, 0.0, lopsided, 0.0, 0.0];
    (0..9).for_each(|both| {
        pair[both / 3 + both % 3] += (1.0 - lopsided) * game[both / 3] * game[both % 3]
    });
    pair
}

pub fn uniform(rng: &mut SeededRng) -> f64 {
    rng.random_below(1 << 30) as f64 / f64::from(1 << 30)
}

pub fn sample_pair_outcome(rng: &mut SeededRng, chances: &[f64; 5]) -> u8 {
    let mut left = uniform(rng);
    let below = chances[..4].iter().take_while(|&chance| {
        left -= chance;
        left >= 0.0
    });
    below.count() as u8
}

pub fn simulate_pairs(rng: &mut SeededRng, elo: f64, rounds: usize) -> GamePairCounts {
    let chances = pair_outcome_probabilities(elo);
    let mut pairs = GamePairCounts::default();
    (0..rounds).for_each(|_| pairs.add_pair(sample_pair_outcome(rng, &chances)));
    pairs
}

pub fn totals_from_pairs(bots: [usize; 2], pairs: GamePairCounts) -> PairingTotals {
    let half_points: u64 = (0..).zip(pairs.counts).map(|(value, count)| value * count).sum();
    PairingTotals {
        bots,
        games: 2.0 * pairs.total() as f64,
        points: half_points as f64 / 2.0,
        pairs,
    }
}

/// Returns every array of five counts whose sum is at most `most`.
pub fn small_counts(most: u64) -> Vec<[u64; 5]> {
    (0..5).fold(vec![[0; 5]], |all, place| {
        let extended = all.into_iter().flat_map(|counts| {
            (0..=most - counts.iter().sum::<u64>()).map(move |count| {
                std::array::from_fn(|i| if i == place { count } else { counts[i] })
            })
        });
        extended.collect()
    })
}

/// Returns five random counts of very different sizes: each is 0, a handful, or anything up to 200
/// million.
pub fn lopsided_counts(rng: &mut SeededRng) -> [u64; 5] {
    std::array::from_fn(|_| {
        let bound = [1, 1, 4, 30, 1000, 100_000, 200_000_000][rng.random_below(7)];
        rng.random_below(bound) as u64
    })
}

/// Finds by bisection where the decreasing function `falling` crosses zero between `low` and
/// `high`.
pub fn bisect(mut low: f64, mut high: f64, falling: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..64 {
        let middle = (low + high) / 2.0;
        if falling(middle) > 0.0 {
            low = middle;
        } else {
            high = middle;
        }
    }
    (low + high) / 2.0
}

/// Integrates `function` from `from` to `to` by Simpson's rule.
pub fn integral(from: f64, to: f64, steps: u32, function: impl Fn(f64) -> f64) -> f64 {
    let width = (to - from) / f64::from(steps);
    let slice = |start: f64| {
        (function(start) + 4.0 * function(start + width / 2.0) + function(start + width)) / 6.0
    };
    width * (0..steps).map(|step| slice(from + f64::from(step) * width)).sum::<f64>()
}
