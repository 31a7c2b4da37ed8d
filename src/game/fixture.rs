//! Describes a scheduled game: its number, its round and its two bots.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::othello::{ByColor, Color};

/// A bot's index in its run's list of bots. The index never changes, because new bots are only
/// added at the end of the list.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct BotId(pub usize);

impl BotId {
    /// Returns the ids of all bots in a run that has `count` bots.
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

/// Two bots that play each other. The bot that is earlier in the run's list of bots comes first.
pub type Pairing = [BotId; 2];

pub fn sorted_pairing([one, other]: [BotId; 2]) -> Pairing {
    [one.min(other), one.max(other)]
}

/// A game that has been scheduled: its number, its round, and which bot has which colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScheduledGame {
    pub number: u64,
    /// The game's round, counted from 1, which selects the opening. Two bots play each other at
    /// most twice in a round, once with each colour.
    pub round: u64,
    pub bots: ByColor<BotId>,
    /// The number from which the random `seed` of each move request in this game is derived,
    /// together with the run's seed and the move number.
    pub seed_key: u64,
}

impl ScheduledGame {
    /// Returns the number, round and colours for a game outside any run, such as a test game of
    /// `referee check`.
    pub fn outside_tournament(number: u64) -> ScheduledGame {
        let bots = ByColor { black: BotId(0), white: BotId(1) };
        ScheduledGame { number, round: 1, bots, seed_key: number }
    }

    pub fn pairing(&self) -> Pairing {
        sorted_pairing([self.bots.black, self.bots.white])
    }

    /// Returns the colour that is played by whichever of the two bots comes first in the run's list
    /// of bots.
    pub fn color_of_lower_id_bot(&self) -> Color {
        if self.bots.black < self.bots.white { Color::Black } else { Color::White }
    }

    /// Returns the game's round and its two bots. The two games that those bots play in one round,
    /// one with each colour, have the same key.
    pub fn game_pair_key(&self) -> (u64, Pairing) {
        (self.round, self.pairing())
    }
}
