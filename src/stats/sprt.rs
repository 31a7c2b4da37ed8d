//! The generalised sequential probability ratio test, as fishtest runs it.
//! The method is Michel Van den Bergh's.

use serde::{Deserialize, Serialize};

use super::elo;
use super::pairs::{Moments, outcomes, regularised};

/// The scale on which the two hypotheses are stated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Model {
    #[default]
    Logistic,
    Normalized,
}

impl Model {
    pub fn name(self) -> &'static str {
        match self {
            Model::Logistic => "logistic",
            Model::Normalized => "normalized",
        }
    }

    /// Past about 231 normalized Elo the equations have no solution.
    pub fn widest_bound(self) -> f64 {
        match self {
            Model::Logistic => 1000.0,
            Model::Normalized => 200.0,
        }
    }
}

/// A test of H0, "the gap is `elo0`", against H1, "the gap is `elo1`".
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sprt {
    pub elo0: f64,
    pub elo1: f64,
    pub alpha: f64,
    pub beta: f64,
    pub model: Model,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hypothesis {
    H0,
    H1,
}

impl Sprt {
    /// The log-likelihood ratios at which H0 and H1 are accepted.
    pub fn bounds(&self) -> (f64, f64) {
        ((self.beta / (1.0 - self.alpha)).ln(), ((1.0 - self.beta) / self.alpha).ln())
    }

    pub fn accepted(&self, llr: f64) -> Option<Hypothesis> {
        let (lower, upper) = self.bounds();
        (llr <= lower).then_some(Hypothesis::H0).or((llr >= upper).then_some(Hypothesis::H1))
    }

    /// `counts` run from the worst outcome to the best: five for pairs, three for single games.
    pub fn llr<const K: usize>(&self, counts: &[u64; K]) -> f64 {
        let weights = regularised(counts);
        let total: f64 = weights.iter().sum();
        let seen = weights.map(|weight| weight / total);
        let [under_h0, under_h1] = [self.elo0, self.elo1].map(|elo| match self.model {
            Model::Logistic => {
                tilted(&seen, outcomes().map(|outcome| outcome - elo::expected_score(elo)))
            }
            Model::Normalized => fit_normalized(&seen, elo),
        });
        (0..K).map(|i| weights[i] * (under_h1[i] / under_h0[i]).ln()).sum()
    }
}

/// The likeliest distribution whose mean lies the given normalized Elo above a half.
fn fit_normalized<const K: usize>(seen: &[f64; K], elo: f64) -> [f64; K] {
    let games_per_sample = (K - 1) as f64 / 2.0;
    let target = games_per_sample.sqrt() * elo / (2.0 * elo::PER_LOG_ODDS);
    let mut fit = [1.0 / K as f64; K];
    for _ in 0..10 {
        let Moments { mean, variance } = Moments::of(&fit);
        let gap = |outcome: f64| {
            outcome
                - 0.5
                - target * variance.sqrt() * (1.0 + (outcome - mean).powi(2) / variance) / 2.0
        };
        let previous = std::mem::replace(&mut fit, tilted(seen, outcomes().map(gap)));
        if fit.iter().zip(previous).all(|(now, before)| (now - before).abs() < 1e-9) {
            break;
        }
    }
    fit
}

/// The distribution under which `seen` is likeliest, among those where `gaps` average zero.
fn tilted<const K: usize>(seen: &[f64; K], gaps: [f64; K]) -> [f64; K] {
    let mut low = -1.0 / gaps.into_iter().fold(f64::MIN_POSITIVE, f64::max);
    let mut high = -1.0 / gaps.into_iter().fold(-f64::MIN_POSITIVE, f64::min);
    let mut tilt = 0.0;
    // Newton's method on a falling function, halving the bracket whenever a step leaves it.
    for _ in 0..200 {
        let (mut excess, mut slope) = (0.0, 0.0);
        for (share, gap) in seen.iter().zip(gaps) {
            let term = gap / (1.0 + tilt * gap);
            excess += share * term;
            slope += share * term * term;
        }
        let next = tilt + excess / slope;
        if (next - tilt).abs() <= 1e-15 * tilt.abs().max(1.0) {
            break;
        }
        *(if excess > 0.0 { &mut low } else { &mut high }) = tilt;
        tilt = if low < next && next < high { next } else { low.midpoint(high) };
    }
    std::array::from_fn(|i| seen[i] / (1.0 + tilt * gaps[i]))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded;

    proptest! {
        #![proptest_config(seeded(3000))]

        #[test]
        fn the_llr_is_finite_for_all_allowed_bounds(
            counts in prop::array::uniform5(prop_oneof![Just(0u64), 0..4u64, 0..100_000u64]),
            model in prop_oneof![Just(Model::Logistic), Just(Model::Normalized)],
            shares in prop::array::uniform2(prop_oneof![Just(-1.0), Just(1.0), -1.0..1.0]),
        ) {
            let [elo0, elo1] = shares.map(|share| share * model.widest_bound());
            let llr = Sprt { elo0, elo1, alpha: 0.05, beta: 0.05, model }.llr(&counts);
            prop_assert!(llr.is_finite());
        }
    }
}
