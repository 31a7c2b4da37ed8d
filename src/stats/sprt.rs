//! The generalised sequential probability ratio test, as fishtest runs it.
//! The method is Michel Van den Bergh's.

use serde::{Deserialize, Serialize};

use super::pairs::{Moments, Pairs, outcomes, regularised};
use super::{NotConverged, elo};

/// Far more than either solver has been seen to need.
const MOST_TILT_STEPS: usize = 1000;
const MOST_REFITS: usize = 100_000;
const UNSOLVED: NotConverged = NotConverged("the log-likelihood ratio");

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

    /// The distribution under which `seen` is likeliest, among those that lead by `elo`.
    pub(super) fn fit<const K: usize>(self, seen: &[f64; K], elo: f64) -> Option<[f64; K]> {
        match self {
            Model::Logistic => {
                let score = elo::expected_score(elo);
                tilted(seen, outcomes().map(|outcome| outcome - score))
            }
            Model::Normalized => fit_normalized(seen, elo),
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

    /// The LLR of pairs that count only as far as they are independent.
    pub fn evidence(&self, pairs: &Pairs) -> Result<f64, NotConverged> {
        Ok(self.llr(&pairs.counts)? / pairs.design_effect())
    }

    /// `counts` run from the worst outcome to the best: five for pairs, three for single games.
    pub fn llr<const K: usize>(&self, counts: &[u64; K]) -> Result<f64, NotConverged> {
        let weights = regularised(counts);
        let total: f64 = weights.iter().sum();
        let seen = weights.map(|weight| weight / total);
        let under_h0 = self.model.fit(&seen, self.elo0).ok_or(UNSOLVED)?;
        let under_h1 = self.model.fit(&seen, self.elo1).ok_or(UNSOLVED)?;
        let llr: f64 = (0..K).map(|i| weights[i] * (under_h1[i] / under_h0[i]).ln()).sum();
        if llr.is_finite() { Ok(llr) } else { Err(UNSOLVED) }
    }
}

/// The likeliest distribution whose mean lies the given normalized Elo above a half.
fn fit_normalized<const K: usize>(seen: &[f64; K], elo: f64) -> Option<[f64; K]> {
    let games_per_sample = (K - 1) as f64 / 2.0;
    let target = games_per_sample.sqrt() * elo / (2.0 * elo::PER_LOG_ODDS);
    let mut fit = [1.0 / K as f64; K];
    for _ in 0..MOST_REFITS {
        let Moments { mean, variance } = Moments::of(&fit);
        let gap = |outcome: f64| {
            outcome
                - 0.5
                - target * variance.sqrt() * (1.0 + (outcome - mean).powi(2) / variance) / 2.0
        };
        let gaps = outcomes().map(gap);
        let previous = std::mem::replace(&mut fit, tilted(seen, gaps)?);
        if fit.iter().zip(previous).all(|(now, before)| (now - before).abs() < 1e-9) {
            return Some(fit);
        }
    }
    None
}

/// The distribution under which `seen` is likeliest, among those where `gaps` average zero.
fn tilted<const K: usize>(seen: &[f64; K], gaps: [f64; K]) -> Option<[f64; K]> {
    let mut low = -1.0 / gaps.into_iter().reduce(f64::max).filter(|&gap| gap > 0.0)?;
    let mut high = -1.0 / gaps.into_iter().reduce(f64::min).filter(|&gap| gap < 0.0)?;
    let mut tilt = 0.0;
    // Newton's method on a falling function, halving the bracket whenever a step leaves it.
    for _ in 0..MOST_TILT_STEPS {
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
        // A short step proves nothing: steps are shortest beside the poles at the bracket's ends.
        if excess.abs() < 1e-14 * scale || middle <= low || middle >= high {
            return Some(balanced(seen, gaps, tilt));
        }
        let next = tilt + excess / slope;
        tilt = if low < next && next < high { next } else { middle };
    }
    None
}

/// Beside a pole, rounding spoils one share. It is taken from the others, since all add up to 1.
fn balanced<const K: usize>(seen: &[f64; K], gaps: [f64; K], tilt: f64) -> [f64; K] {
    let divisors = gaps.map(|gap| 1.0 + tilt * gap);
    let mut fit: [f64; K] = std::array::from_fn(|i| seen[i] / divisors[i]);
    if let Some(spoilt) = divisors.iter().position(|&divisor| divisor < 1e-6) {
        fit[spoilt] = 0.0;
        fit[spoilt] = 1.0 - fit.iter().sum::<f64>();
    }
    fit
}
