//! Implements the generalised sequential probability ratio test (SPRT), which stops a match as soon
//! as the games show whether a bot is stronger. The method is Michel Van den Bergh's, as run by
//! fishtest, Stockfish's testing framework.

use serde::{Deserialize, Serialize};

use super::pairs::{
    GamePairCounts, MeanAndVariance, counts_to_nonzero_weights, evenly_spaced_scores,
};
use super::{NotConvergedError, elo};

/// The iteration limit for Newton's method in `fit_constrained_distribution`. It is far more than
/// has been seen to be needed.
const MAX_NEWTON_STEPS: usize = 1000;
/// The iteration limit for `fit_distribution_for_normalized_elo`. It is far more than has been seen
/// to be needed.
const MAX_NORMALIZED_ELO_FIT_ITERATIONS: usize = 100_000;
const NOT_CONVERGED_ERROR: NotConvergedError = NotConvergedError("the log-likelihood ratio");

/// The Elo scale on which the sequential test's two hypotheses are stated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EloModel {
    /// Ordinary Elo, which depends only on the expected score.
    #[default]
    Logistic,
    /// Normalized Elo, which divides the lead by the standard deviation of the results.
    Normalized,
}

impl EloModel {
    pub fn name(self) -> &'static str {
        match self {
            EloModel::Logistic => "logistic",
            EloModel::Normalized => "normalized",
        }
    }

    /// Returns the largest Elo difference that a hypothesis may state on this scale. Beyond about
    /// 231 normalized Elo the test's equations have no solution.
    pub fn max_hypothesis_elo(self) -> f64 {
        match self {
            EloModel::Logistic => 1000.0,
            EloModel::Normalized => 200.0,
        }
    }

    /// Returns the maximum-likelihood distribution of outcomes for the observed frequencies `seen`,
    /// given that the bot leads by `elo`. Returns `None` if no solution is found.
    pub(super) fn fit_distribution<const K: usize>(
        self,
        seen: &[f64; K],
        elo: f64,
    ) -> Option<[f64; K]> {
        match self {
            EloModel::Logistic => {
                let score = elo::expected_score(elo);
                fit_constrained_distribution(
                    seen,
                    evenly_spaced_scores().map(|outcome| outcome - score),
                )
            }
            EloModel::Normalized => fit_distribution_for_normalized_elo(seen, elo),
        }
    }
}

/// The settings of a sequential probability ratio test. It decides between the hypotheses H0, "the
/// bot leads by `elo0`", and H1, "the bot leads by `elo1`".
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sprt {
    pub elo0: f64,
    pub elo1: f64,
    /// The probability of accepting H1 when H0 is true: a false pass.
    pub alpha: f64,
    /// The probability of accepting H0 when H1 is true: a false failure.
    pub beta: f64,
    pub model: EloModel,
}

/// One of the two hypotheses of a sequential test: H0, that the bot leads by `elo0`, or H1, that it
/// leads by `elo1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hypothesis {
    H0,
    H1,
}

impl Sprt {
    /// Returns the log-likelihood ratios at which the test stops: the lower bound accepts H0, and
    /// the upper bound accepts H1.
    pub fn llr_bounds(&self) -> (f64, f64) {
        ((self.beta / (1.0 - self.alpha)).ln(), ((1.0 - self.beta) / self.alpha).ln())
    }

    /// Returns the hypothesis that is accepted at the log-likelihood ratio `llr`, or `None` if the
    /// test must go on.
    pub fn accepted_hypothesis(&self, llr: f64) -> Option<Hypothesis> {
        let (lower, upper) = self.llr_bounds();
        (llr <= lower).then_some(Hypothesis::H0).or((llr >= upper).then_some(Hypothesis::H1))
    }

    /// Returns the log-likelihood ratio of `pairs`, reduced for the correlation between games that
    /// replay an opening.
    pub fn llr_adjusted_for_repeated_openings(
        &self,
        pairs: &GamePairCounts,
    ) -> Result<f64, NotConvergedError> {
        Ok(self.llr(&pairs.counts)? / pairs.variance_inflation_factor())
    }

    /// Returns the log-likelihood ratio of H1 to H0. `counts` holds how often each outcome
    /// occurred, worst first: five outcomes for pairs of games, or three for single games.
    pub fn llr<const K: usize>(&self, counts: &[u64; K]) -> Result<f64, NotConvergedError> {
        let weights = counts_to_nonzero_weights(counts);
        let total: f64 = weights.iter().sum();
        let seen = weights.map(|weight| weight / total);
        let under_h0 = self.model.fit_distribution(&seen, self.elo0).ok_or(NOT_CONVERGED_ERROR)?;
        let under_h1 = self.model.fit_distribution(&seen, self.elo1).ok_or(NOT_CONVERGED_ERROR)?;
        let llr: f64 = (0..K).map(|i| weights[i] * (under_h1[i] / under_h0[i]).ln()).sum();
        if llr.is_finite() { Ok(llr) } else { Err(NOT_CONVERGED_ERROR) }
    }
}

/// Returns the maximum-likelihood distribution of outcomes for the observed frequencies `seen`,
/// given that the bot leads by `elo` normalized Elo.
fn fit_distribution_for_normalized_elo<const K: usize>(
    seen: &[f64; K],
    elo: f64,
) -> Option<[f64; K]> {
    let games_per_sample = (K - 1) as f64 / 2.0;
    let target = games_per_sample.sqrt() * elo / (2.0 * elo::ELO_PER_LOG_ODDS);
    let mut fit = [1.0 / K as f64; K];
    for _ in 0..MAX_NORMALIZED_ELO_FIT_ITERATIONS {
        let MeanAndVariance { mean, variance } = MeanAndVariance::from_score_frequencies(&fit);
        let gap = |outcome: f64| {
            outcome
                - 0.5
                - target * variance.sqrt() * (1.0 + (outcome - mean).powi(2) / variance) / 2.0
        };
        let gaps = evenly_spaced_scores().map(gap);
        let previous = std::mem::replace(&mut fit, fit_constrained_distribution(seen, gaps)?);
        if fit.iter().zip(previous).all(|(now, before)| (now - before).abs() < 1e-9) {
            return Some(fit);
        }
    }
    None
}

/// Returns the maximum-likelihood distribution of outcomes for the observed frequencies `seen`,
/// under the constraint that the expected value of `gaps` is zero.
fn fit_constrained_distribution<const K: usize>(
    seen: &[f64; K],
    gaps: [f64; K],
) -> Option<[f64; K]> {
    let mut low = -1.0 / gaps.into_iter().reduce(f64::max).filter(|&gap| gap > 0.0)?;
    let mut high = -1.0 / gaps.into_iter().reduce(f64::min).filter(|&gap| gap < 0.0)?;
    let mut tilt = 0.0;
    // Newton's method finds the Lagrange multiplier `tilt`, which is the root of a decreasing
    // function. A step that would leave `low..high` is replaced by bisection.
    for _ in 0..MAX_NEWTON_STEPS {
        let mut excess = 0.0;
        let mut scale = 0.0;
        let mut slope = 0.0;
        for i in 0..K {
            let term = gaps[i] / (1.0 + tilt * gaps[i]);
            excess += seen[i] * term;
            scale += seen[i] * term.abs();
            slope += seen[i] * term * term;
        }
        *(if excess > 0.0 { &mut low } else { &mut high }) = tilt;
        let middle = low.midpoint(high);
        // The search ends when the function's value (`excess`) is nearly zero, or when `low..high`
        // cannot be narrowed further. A short Newton step would not prove convergence, because the
        // function is so steep near the ends of the range that steps are short there too.
        if excess.abs() < 1e-14 * scale || middle <= low || middle >= high {
            return Some(probabilities_at_lagrange_multiplier(seen, gaps, tilt));
        }
        let next = tilt + excess / slope;
        tilt = if low < next && next < high { next } else { middle };
    }
    None
}

/// Returns the probabilities `seen[i] / (1 + tilt * gaps[i])`. If a divisor is nearly zero,
/// rounding spoils that probability, so it is computed as 1 minus the others.
fn probabilities_at_lagrange_multiplier<const K: usize>(
    seen: &[f64; K],
    gaps: [f64; K],
    tilt: f64,
) -> [f64; K] {
    let divisors = gaps.map(|gap| 1.0 + tilt * gap);
    let mut fit: [f64; K] = std::array::from_fn(|i| seen[i] / divisors[i]);
    if let Some(games_to_replay) = divisors.iter().position(|&divisor| divisor < 1e-6) {
        fit[games_to_replay] = 0.0;
        fit[games_to_replay] = 1.0 - fit.iter().sum::<f64>();
    }
    fit
}
