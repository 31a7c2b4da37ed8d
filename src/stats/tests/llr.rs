//! Tests the sequential test's log-likelihood ratio (LLR) against a slow version that uses
//! bisection.

use super::generators::{bisect, lopsided_counts, small_counts, uniform};
use crate::base::seed::SeededRng;
use crate::stats::sprt::{EloModel, Sprt};

const OUTCOMES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

fn sprt(model: EloModel, elo0: f64, elo1: f64) -> Sprt {
    Sprt { elo0, elo1, alpha: 0.05, beta: 0.05, model }
}

fn mean_and_deviation(shares: [f64; 5]) -> (f64, f64) {
    let mean: f64 = (0..5).map(|i| shares[i] * OUTCOMES[i]).sum();
    (mean, (0..5).map(|i| shares[i] * (OUTCOMES[i] - mean).powi(2)).sum::<f64>().sqrt())
}

/// Returns the maximum-likelihood distribution for the frequencies `seen` under which `gaps`
/// average zero, and the log-likelihood per sample that this constraint costs.
fn slow_constrained_fit(seen: [f64; 5], gaps: [f64; 5]) -> ([f64; 5], f64) {
    let low = -1.0 / gaps.into_iter().fold(f64::MIN, f64::max);
    let high = -1.0 / gaps.into_iter().fold(f64::MAX, f64::min);
    let tilt = bisect(low, high, |tilt| {
        let term = |i: usize| seen[i] * gaps[i] / (1.0 + tilt * gaps[i]);
        term(0) + term(1) + term(2) + term(3) + term(4)
    });
    let loss = (0..5).map(|i| seen[i] * (tilt * gaps[i]).ln_1p()).sum();
    (std::array::from_fn(|i| seen[i] / (1.0 + tilt * gaps[i])), loss)
}

/// Returns the log-likelihood per sample that is lost by assuming that the bot leads by `elo`,
/// given the observed frequencies `seen`.
fn slow_log_likelihood_loss(seen: [f64; 5], model: EloModel, elo: f64) -> f64 {
    if model == EloModel::Logistic {
        let score = 1.0 / (1.0 + 10f64.powf(-elo / 400.0));
        return slow_constrained_fit(seen, OUTCOMES.map(|outcome| outcome - score)).1;
    }
    let target = 2f64.sqrt() * elo * 10f64.ln() / 800.0;
    let mut shares = [0.2; 5];
    let mut loss = f64::NAN;
    for _ in 0..2000 {
        let (mean, deviation) = mean_and_deviation(shares);
        let gap = |outcome: f64| {
            outcome
                - 0.5
                - target * deviation * (1.0 + ((outcome - mean) / deviation).powi(2)) / 2.0
        };
        let before = shares;
        (shares, loss) = slow_constrained_fit(seen, OUTCOMES.map(gap));
        if (0..5).all(|i| (shares[i] - before[i]).abs() < 1e-9) {
            break;
        }
    }
    loss
}

/// Checks the log-likelihood ratio of `counts` against the slow version, with each two neighbouring
/// Elo values in `bounds` as the hypotheses.
fn check_against_slow_llr(counts: [u64; 5], model: EloModel, bounds: &[f64]) {
    let weights = counts.map(|count| (count as f64).max(0.001));
    let total: f64 = weights.iter().sum();
    let seen = weights.map(|weight| weight / total);
    let losses: Vec<f64> =
        bounds.iter().map(|&elo| total * slow_log_likelihood_loss(seen, model, elo)).collect();
    for (two, losses) in bounds.windows(2).zip(losses.windows(2)) {
        let expected = losses[0] - losses[1];
        let found = sprt(model, two[0], two[1]).llr(&counts).unwrap();
        assert!(
            (found - expected).abs() <= 1e-6 * expected.abs().max(1.0) + 1e-12 * total,
            "{counts:?}, {model:?}, {two:?}: {found}, not {expected}"
        );
    }
}

#[test]
fn steps_that_land_beside_a_pole_are_not_taken_for_the_answer() {
    let llr = |counts, elo0, elo1| sprt(EloModel::Logistic, elo0, elo1).llr::<5>(&counts).unwrap();
    assert!((llr([20, 11, 36, 1, 1], -10.0, 0.0) + 1.80).abs() < 0.005);
    assert!((llr([1, 1, 16, 11, 16], 0.0, 20.0) - 2.27).abs() < 0.005);
}

#[test]
fn the_logistic_llr_is_right_for_all_small_counts() {
    let all = small_counts(20);
    assert_eq!(all.len(), 53_130);
    for counts in all {
        check_against_slow_llr(counts, EloModel::Logistic, &[-10.0, 0.0, 20.0, 400.0]);
    }
}

#[test]
fn the_normalized_llr_is_right_for_all_small_counts() {
    for counts in small_counts(20) {
        check_against_slow_llr(counts, EloModel::Normalized, &[-5.0, 0.0, 50.0]);
    }
}

#[test]
fn the_llr_is_right_for_large_and_lopsided_counts_at_any_bounds() {
    let mut rng = SeededRng::new(1);
    for model in [EloModel::Logistic, EloModel::Normalized] {
        for _ in 0..1500 {
            let widest = model.max_hypothesis_elo();
            let [wide, narrow] = [widest, 10.0].map(|most| most * (2.0 * uniform(&mut rng) - 1.0));
            check_against_slow_llr(
                lopsided_counts(&mut rng),
                model,
                &[-widest, wide, 0.0, narrow, widest],
            );
        }
    }
}

#[test]
fn a_fit_has_the_lead_that_was_asked_for() {
    for counts in small_counts(8) {
        let weights = counts.map(|count| (count as f64).max(0.001));
        let seen = weights.map(|weight| weight / weights.iter().sum::<f64>());
        for elo in [-200.0, 5.0, 100.0] {
            let fit =
                |model: EloModel| mean_and_deviation(model.fit_distribution(&seen, elo).unwrap());
            let (mean, _) = fit(EloModel::Logistic);
            assert!((400.0 * (mean / (1.0 - mean)).log10() - elo).abs() < 1e-6, "{counts:?}");
            let (mean, deviation) = fit(EloModel::Normalized);
            let normalized = 800.0 / 10f64.ln() * (mean - 0.5) / (2f64.sqrt() * deviation);
            assert!((normalized - elo).abs() < 1e-6, "{counts:?}");
        }
    }
}

#[test]
fn bounds_with_no_solution_are_an_error() {
    assert!(sprt(EloModel::Normalized, 0.0, 250.0).llr(&[20, 0, 50, 0, 30]).is_err());
    assert!(sprt(EloModel::Logistic, 0.0, f64::NAN).llr(&[20, 0, 50, 0, 30]).is_err());
}
