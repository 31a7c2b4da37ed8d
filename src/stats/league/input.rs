//! Defines the input to a league's statistics: its bots, their results and the target precision.

use std::collections::BTreeSet;

use crate::stats::rating::PairingTotals;

/// The Elo difference at which the stronger bot scores 80%. Games between bots that are further
/// apart say little about their ratings.
pub const MAX_INFORMATIVE_ELO_GAP: f64 = 240.8;

/// The most games that a league spends on measuring a gap between neighbouring bots that is wider
/// than [`MAX_INFORMATIVE_ELO_GAP`].
pub const MAX_GAMES_ACROSS_ELO_GAP: f64 = 500.0;

/// The part that a bot plays when a league's games are scheduled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeagueBotStatus {
    /// The bot plays until its rating is as precise as the league's target.
    Current,
    /// The bot is an earlier version, and plays only when that helps to rate another bot.
    EarlierVersion,
    /// The bot plays no more games, but its past results still count.
    Retired,
}

/// The input to a league's ratings and scheduling: the bots' roles, their results so far, and the
/// target precision.
pub struct LeagueSchedulingInput<'a> {
    pub roles: &'a [LeagueBotStatus],
    pub pairing_totals: &'a [PairingTotals],
    /// The pairs of bots for which more games would add no information, because those games would
    /// only repeat openings that the two have played. Each lists the lower bot number first.
    pub exhausted_pairings: &'a BTreeSet<[usize; 2]>,
    /// The target margin of error of a rating, in Elo: half the width of its 95% confidence
    /// interval.
    pub target_elo_margin: f64,
    /// For each bot, its fixed rating if it is one of the built-in bots that define the rating
    /// scale. If any bot has a fixed rating, the target precision applies to ratings on that scale.
    pub fixed_ratings: &'a [Option<f64>],
    /// Whether bots are slow to start, because each must load a model. The league then prefers
    /// opponents that a bot has already played.
    pub starts_are_slow: bool,
    /// A bot and the rating that the user gave it, relative to which the other ratings are shown.
    /// It does not affect which games are played.
    pub anchor: Option<(usize, f64)>,
}
