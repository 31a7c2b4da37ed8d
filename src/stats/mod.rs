//! Computes the statistics of a run: confidence intervals, ratings, the sequential test and a
//! league's pairings. It does no I/O. `docs/statistics.md` explains each method.

pub mod elo;
pub mod league;
pub mod pairs;
pub mod rating;
pub mod repeated_openings;
pub mod scale;
pub mod score_interval;
pub mod speed_ratio;
pub mod sprt;

#[cfg(test)]
mod tests;

/// The z-score for a two-sided 95% confidence interval: the 97.5% quantile of the normal
/// distribution.
const Z_SCORE_95_PERCENT: f64 = 1.959_963_984_540_054;

/// The error for a numerical method that did not converge. It holds the name of the statistic that
/// could not be computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0} could not be computed, because the calculation did not converge on an answer. This is a \
     bug in the referee, so please report it. The games that were played are still saved."
)]
pub struct NotConvergedError(&'static str);
