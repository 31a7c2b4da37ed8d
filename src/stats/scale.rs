//! Places a bot on the fixed rating scale that the built-in `level:N` bots define, and chooses
//! which levels it should play next.

use super::league::input::MAX_INFORMATIVE_ELO_GAP;
use super::rating::{Rating, game_pairs_in_next_batch};

/// The number of pairs of games that an unrated bot plays first, spread over the built-in `level:N`
/// bots to find its rough strength.
const INITIAL_GAME_PAIRS: usize = 5;
/// The number of pairs of games after which a bot that is far above or below every built-in
/// `level:N` bot stops playing. It then gets only a lower or an upper bound on its rating.
const MAX_GAME_PAIRS_FOR_OFF_SCALE_BOT: u64 = 100;

/// The fixed rating scale: the Elo ratings of the built-in `level:N` bots, lowest first.
#[derive(Clone, Copy)]
pub struct FixedRatingScale<'a>(pub &'a [f64]);

/// A bot's rating on the fixed scale that the built-in `level:N` bots define: an estimate with its
/// 95% confidence interval, or only a lower or an upper bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FixedScaleRating {
    WithInterval { rating: f64, low: f64, high: f64 },
    AtLeast(f64),
    AtMost(f64),
}

impl FixedRatingScale<'_> {
    /// Converts `rating` to the form in which it is shown to the user. A bot that is clearly
    /// stronger than every built-in level cannot be measured precisely, so it gets only "at least"
    /// a rating. A bot that is clearly weaker than all of them gets only "at most". Returns `None`
    /// if the confidence interval has neither end.
    pub fn reported_rating(self, rating: Rating) -> Option<FixedScaleRating> {
        let low = rating.low.filter(|_| rating.high.is_none_or(|high| high >= self.0[0]));
        let top = self.0[self.0.len() - 1];
        let high = rating.high.filter(|_| rating.low.is_none_or(|low| low <= top));
        match (low, high) {
            (Some(low), Some(high)) => {
                Some(FixedScaleRating::WithInterval { rating: rating.elo, low, high })
            }
            (low, high) => {
                low.map(FixedScaleRating::AtLeast).or(high.map(FixedScaleRating::AtMost))
            }
        }
    }

    /// Returns the index of the built-in reference opponent (level) to play in each of a bot's next
    /// pairs of games. `pairs` is how many it has played. The list is empty once the rating is
    /// known to `within` Elo, or once a bot beyond the scale has played enough.
    pub fn next_reference_bots_to_play(
        self,
        rating: Option<Rating>,
        pairs: u64,
        within: f64,
    ) -> Vec<usize> {
        let Some(rating) = rating else {
            let spread = |turn: usize| (2 * turn + 1) * self.0.len() / (2 * INITIAL_GAME_PAIRS);
            return (0..INITIAL_GAME_PAIRS).map(spread).collect();
        };
        let gap = |level: usize| (self.0[level] - rating.elo).abs();
        let mut nearest: Vec<usize> = (0..self.0.len()).collect();
        nearest.sort_by(|&a, &b| gap(a).total_cmp(&gap(b)));
        let found = rating.low.zip(rating.high).map(|(low, high)| (high - low) / 2.0);
        let lacking = match found {
            Some(found) if found <= within => 0,
            _ if gap(nearest[0]) > MAX_INFORMATIVE_ELO_GAP => {
                MAX_GAME_PAIRS_FOR_OFF_SCALE_BOT.saturating_sub(pairs)
            }
            Some(found) => game_pairs_in_next_batch(found, within, f64::INFINITY) as u64,
            None => INITIAL_GAME_PAIRS as u64,
        };
        // The bot plays the two built-in reference opponents (levels) nearest to its rating if both
        // are close, which evens out how well its style happens to suit either opponent.
        let near = nearest
            .iter()
            .take(2)
            .filter(|&&level| gap(level) <= MAX_INFORMATIVE_ELO_GAP)
            .count()
            .max(1);
        let count = lacking.min(pairs.max(INITIAL_GAME_PAIRS as u64)) as usize;
        let mut batch: Vec<usize> = nearest[..near].iter().copied().cycle().take(count).collect();
        batch.sort_unstable();
        batch
    }
}
