//! Tests scores, confidence intervals and the likelihood of superiority against slow versions
//! written from their definitions.

use std::f64::consts::PI;

use super::generators::{bisect, integral, lopsided_counts, small_counts};
use crate::base::seed::SeededRng;
use crate::stats::pairs::GamePairCounts;
use crate::stats::score_interval::ScoreInterval;
use crate::stats::{Z_SCORE_95_PERCENT, elo};

fn slow_normal_cdf(z: f64) -> f64 {
    0.5 + integral(0.0, z.clamp(-7.0, 7.0), 40, |x| (-x * x / 2.0).exp()) / (2.0 * PI).sqrt()
}

/// Returns the count, mean and variance of the pair scores that have the given `weights`. The
/// variance is computed as half the mean squared difference between two scores.
fn slow_moments(weights: [f64; 5]) -> [f64; 3] {
    let total: f64 = weights.iter().sum();
    let mean = (weights[1] + 2.0 * weights[2] + 3.0 * weights[3] + 4.0 * weights[4]) / 4.0 / total;
    let square_gap = |i: usize, j: usize| weights[i] * weights[j] * (i as f64 - j as f64).powi(2);
    let gaps: f64 = (0..25).map(|both| square_gap(both / 5, both % 5)).sum();
    [total, mean, gaps / 32.0 / total / total]
}

fn check_against_slow_interval(counts: [u64; 5]) {
    let [total, mean, variance] = slow_moments(counts.map(|count| count as f64));
    let coin = mean * (1.0 - mean);
    let size =
        if coin > 0.0 { total * (total + 2.0) / (total * variance / coin + 2.0) } else { total };
    // The Wilson interval holds every score that is less than 1.96 of its own standard errors from
    // the observed mean.
    let slack = |score: f64| {
        Z_SCORE_95_PERCENT * (score * (1.0 - score) / size).sqrt() - (score - mean).abs()
    };
    let low = bisect(0.0, mean, |score| -slack(score));
    let high = bisect(mean, 1.0, slack);
    let [samples, centre, spread] = slow_moments(counts.map(|count| (count as f64).max(0.001)));
    let z = if total >= 100.0 {
        (centre - 0.5) / (spread / samples).sqrt()
    } else {
        (mean - 0.5) / (0.25 / size).sqrt()
    };
    let is_open = low <= 0.5 && 0.5 <= high;
    let los = if is_open { slow_normal_cdf(z).clamp(0.025, 0.975) } else { slow_normal_cdf(z) };

    let pairs = GamePairCounts::from_independent_pairs(counts);
    let found = ScoreInterval::new(pairs.score_mean_and_variance().unwrap().mean, &pairs).unwrap();
    let errors = [found.low - low, found.high - high, found.los - los];
    assert!(errors.iter().all(|error| error.abs() < 1e-6), "{counts:?}: {found:?}, {errors:?}");
    assert_eq!(found.is_significant(), !is_open, "{counts:?}");
    if let Some(needed) = found.pairs_for_significance {
        let reach = Z_SCORE_95_PERCENT * (0.25 / (size * needed / total)).sqrt();
        assert!((reach - (mean - 0.5).abs()).abs() < 1e-6, "{counts:?}: {needed}");
    }
}

#[test]
fn intervals_and_los_are_right_for_all_small_counts_and_for_lopsided_ones() {
    let mut rng = SeededRng::new(1);
    let lopsided = (0..3000).map(|_| lopsided_counts(&mut rng));
    small_counts(20)
        .into_iter()
        .chain(lopsided)
        .filter(|&counts| counts != [0; 5])
        .for_each(check_against_slow_interval);
}

#[test]
fn elo_and_score_convert_both_ways() {
    for gap in (-2000..=2000).map(f64::from) {
        let score = 1.0 / (1.0 + 10f64.powf(-gap / 400.0));
        assert!((elo::expected_score(gap) - score).abs() < 1e-12);
        assert!((elo::elo_difference_from_score(score).unwrap() - gap).abs() < 1e-6);
    }
    assert_eq!([0.0, 1.0].map(elo::elo_difference_from_score), [None, None]);
}
