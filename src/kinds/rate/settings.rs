//! A rating's own settings.

use serde::{Deserialize, Serialize};

/// The roster has the bots to be rated, and after them the whole scale, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rate {
    /// The target for half of a 95% interval, in Elo.
    pub within: f64,
    pub entered: usize,
}
