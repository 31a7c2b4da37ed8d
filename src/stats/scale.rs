//! Ratings on the fixed scale of the levels, and the levels that a bot should play to get one.

use super::league::field::FAR;
use super::rating::{Rating, reach};

/// Enough to tell roughly where a bot stands.
const FIRST_PAIRS: usize = 5;
const FEWEST_PAIRS: f64 = 4.0;
/// A bot beyond an end of the scale is given its bound after this many pairs.
const PAIRS_OFF_THE_SCALE: u64 = 100;

/// The levels' ratings, lowest first.
#[derive(Clone, Copy)]
pub struct Scale<'a>(pub &'a [f64]);

/// What can be said of a bot's rating.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    Between { rating: f64, low: f64, high: f64 },
    AtLeast(f64),
    AtMost(f64),
}

impl Scale<'_> {
    /// Of an interval that lies beyond an end of the scale, only the near end is given.
    pub fn read(self, rating: Rating) -> Option<Reading> {
        let low = rating.low.filter(|_| rating.high.is_none_or(|high| high >= self.0[0]));
        let top = self.0[self.0.len() - 1];
        let high = rating.high.filter(|_| rating.low.is_none_or(|low| low <= top));
        match (low, high) {
            (Some(low), Some(high)) => Some(Reading::Between { rating: rating.elo, low, high }),
            (low, high) => low.map(Reading::AtLeast).or(high.map(Reading::AtMost)),
        }
    }

    /// The level for each of a bot's next pairs: none once it is rated to `within` or has its bound.
    pub fn next_batch(self, rating: Option<Rating>, pairs: u64, within: f64) -> Vec<usize> {
        let Some(rating) = rating else {
            let spread = |turn: usize| (2 * turn + 1) * self.0.len() / (2 * FIRST_PAIRS);
            return (0..FIRST_PAIRS).map(spread).collect();
        };
        let gap = |level: usize| (self.0[level] - rating.elo).abs();
        let mut nearest: Vec<usize> = (0..self.0.len()).collect();
        nearest.sort_by(|&a, &b| gap(a).total_cmp(&gap(b)));
        let found = rating.low.zip(rating.high).map(|(low, high)| (high - low) / 2.0);
        let lacking = match found {
            Some(found) if found <= within => 0,
            _ if gap(nearest[0]) > FAR => PAIRS_OFF_THE_SCALE.saturating_sub(pairs),
            Some(found) => {
                let between_equals = (reach(2.0) / within).powi(2);
                let half = between_equals * (1.0 - (within / found).powi(2)) / 2.0;
                half.max(between_equals / 25.0).max(FEWEST_PAIRS) as u64
            }
            None => FIRST_PAIRS as u64,
        };
        // Two levels, where both are near, even out how the bot's style suits either.
        let near = nearest.iter().take(2).filter(|&&level| gap(level) <= FAR).count().max(1);
        let count = lacking.min(pairs.max(FIRST_PAIRS as u64)) as usize;
        let mut batch: Vec<usize> = nearest[..near].iter().copied().cycle().take(count).collect();
        batch.sort_unstable();
        batch
    }
}
