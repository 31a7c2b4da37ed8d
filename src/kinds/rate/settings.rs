//! Defines the settings that only a rating run has.

use serde::{Deserialize, Serialize};

/// The settings of a `referee rate` run. The run's list of bots has the bots to be rated first, and
/// then all the built-in bots with fixed ratings (`random` and each `level:N`), weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RatingSettings {
    /// The precision to reach: half the width of each rating's 95% confidence interval, in Elo.
    pub within: f64,
    /// The number of bots that the user entered to be rated.
    pub entered: usize,
}
