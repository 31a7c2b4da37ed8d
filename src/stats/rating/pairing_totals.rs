//! Defines the totals of the games between two bots, from which ratings are fitted.

use crate::stats::pairs::GamePairCounts;

/// The totals of all games between two bots, from the point of view of `bots[0]`.
#[derive(Clone, Copy, Debug)]
pub struct PairingTotals {
    pub bots: [usize; 2],
    pub games: f64,
    /// The points that `bots[0]` scored: 1 for a win and 0.5 for a draw.
    pub points: f64,
    pub pairs: GamePairCounts,
}
