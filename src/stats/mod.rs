//! Numbers in, numbers out. `docs/statistics.md` explains each method.

pub mod elo;
pub mod estimate;
pub mod league;
pub mod pairs;
pub mod rating;
pub mod ratio;
pub mod replays;
pub mod scale;
pub mod sprt;

#[cfg(test)]
mod tests;

/// The normal quantile for a two-sided 95% interval.
const Z95: f64 = 1.959_963_984_540_054;

/// A solver gave up, so there is no figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0} could not be worked out: the solver did not converge. This is a fault in the referee, and the games are safe."
)]
pub struct NotConverged(&'static str);
