//! Tells a broken bot from a weak one.

use super::standings::Pairings;
use crate::game::record::{Ending, GameResult};
use crate::othello::Color;

const FORFEITS_TO_JUDGE_BY: u64 = 8;

#[derive(Clone, Copy, Default)]
pub struct Conduct {
    pub forfeits: u64,
    completed: u64,
    failed_starts: u64,
    /// The number of the last game for which it could not be started.
    pub last_failed_start: Option<u64>,
}

/// Notes a game for both bots. One that never began says nothing of their strength.
pub fn learn(game: &GameResult, conduct: &mut [Conduct], pairings: &mut Pairings) {
    for color in Color::BOTH {
        conduct[game.fixture.bots[color].0].add(game, color);
    }
    if game.ending != Ending::NoStart {
        pairings.add(game);
    }
}

impl Conduct {
    fn add(&mut self, game: &GameResult, color: Color) {
        if !game.ending.is_forfeit() {
            self.completed += 1;
        } else if game.outcome.winner() != Some(color) {
            if game.ending == Ending::NoStart {
                self.failed_starts += 1;
                self.last_failed_start = self.last_failed_start.max(Some(game.fixture.number));
            } else {
                self.forfeits += u64::from(!game.is_starved);
            }
        }
    }

    pub fn mostly_fails_to_start(&self) -> bool {
        self.failed_starts > self.completed
    }

    /// Games that its opponents forfeited say nothing of it either way.
    pub fn is_broken(&self) -> bool {
        self.forfeits > self.completed
            && (self.completed == 0 || self.forfeits >= FORFEITS_TO_JUDGE_BY)
    }
}
