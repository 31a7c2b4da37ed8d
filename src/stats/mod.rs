//! Numbers in, numbers out. `docs/statistics.md` explains each method.

pub mod elo;
pub mod estimate;
pub mod pairs;
pub mod rating;
pub mod sprt;

#[cfg(test)]
mod reference_tests;
#[cfg(test)]
mod simulation_tests;

/// The normal quantile for a two-sided 95% interval.
const Z95: f64 = 1.959_963_984_540_054;
