//! A league's bots and games, as the statistics see them.

use std::collections::BTreeSet;

use crate::stats::rating::Encounter;

/// The gap at which the stronger bot scores 80%. Beyond it, games tell little.
pub const FAR: f64 = 240.8;

/// How many games are spent on a gap that is wider than that.
pub const GAMES_ACROSS_A_GAP: f64 = 500.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Plays until it is placed.
    Current,
    /// Plays when that helps to place another.
    Former,
    Retired,
}

pub struct LeagueField<'a> {
    pub roles: &'a [Role],
    pub encounters: &'a [Encounter],
    /// Pairings, lower number first, that have learnt all they can from the openings.
    pub used_up: &'a BTreeSet<[usize; 2]>,
    /// The target for half of a 95% interval, in Elo.
    pub within: f64,
    /// By bot, the ratings of those that define the fixed scale. If there are any, the target is about that scale.
    pub known_ratings: &'a [Option<f64>],
    /// Whether each further opponent costs the loading of a model.
    pub starts_are_slow: bool,
    /// A bot, and the rating that it is given. It decides no game.
    pub anchor: Option<(usize, f64)>,
}
