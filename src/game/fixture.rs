//! What a game is, before it is played.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::othello::{ByColor, Color};

/// A bot's place in its run's roster. Bots are only ever added at the end, so it never changes.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct BotId(pub usize);

impl BotId {
    /// The ids in a roster of `count` bots.
    pub fn all(count: usize) -> impl ExactSizeIterator<Item = BotId> + Clone {
        (0..count).map(BotId)
    }
}

impl<T> Index<BotId> for Vec<T> {
    type Output = T;

    fn index(&self, bot: BotId) -> &T {
        &self[bot.0]
    }
}

impl<T> IndexMut<BotId> for Vec<T> {
    fn index_mut(&mut self, bot: BotId) -> &mut T {
        &mut self[bot.0]
    }
}

/// Two bots that meet, the earlier-listed first.
pub type Pairing = [BotId; 2];

pub fn pairing_of([one, other]: [BotId; 2]) -> Pairing {
    [one.min(other), one.max(other)]
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixture {
    pub number: u64,
    /// Its place in the run's openings, from 1. Two bots play one pair of games at most in a round.
    pub round: u64,
    pub bots: ByColor<BotId>,
    /// With the run's seed and the move, this gives each request's `seed`.
    pub seed_key: u64,
}

impl Fixture {
    /// A game that belongs to no run.
    pub fn friendly(number: u64) -> Fixture {
        let bots = ByColor { black: BotId(0), white: BotId(1) };
        Fixture { number, round: 1, bots, seed_key: number }
    }

    pub fn pairing(&self) -> Pairing {
        pairing_of([self.bots.black, self.bots.white])
    }

    /// The colour of the pairing's earlier-listed bot.
    pub fn first_bots_color(&self) -> Color {
        if self.bots.black < self.bots.white { Color::Black } else { Color::White }
    }

    /// The same for both games of a colour-swapped pair.
    pub fn pair(&self) -> (u64, Pairing) {
        (self.round, self.pairing())
    }
}
