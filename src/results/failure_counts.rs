//! Counts each bot's forfeits and failed starts, to tell a broken bot from a bot that only plays
//! badly.

use super::standings::PairingTallies;
use crate::game::record::{GameEnding, GameResult};
use crate::othello::Color;

/// The fewest forfeits at which a bot that has also completed some games can count as broken.
const MIN_FORFEITS_TO_COUNT_AS_BROKEN: u64 = 8;

/// The counts of one bot's completed games, forfeits and failed starts.
#[derive(Clone, Copy, Default)]
pub struct FailureCounts {
    /// The number of games that the bot forfeited, not counting failed starts or timeouts in which
    /// it was starved of CPU time.
    pub forfeits: u64,
    completed_games: u64,
    failed_starts: u64,
    /// The number of the last game for which the bot could not be started.
    pub last_failed_start: Option<u64>,
}

/// Records `game` in both bots' failure counts, and in `pairings`. A game that never started is
/// left out of `pairings`, because it says nothing about the bots' strength.
pub fn record_game_result(
    game: &GameResult,
    failure_counts: &mut [FailureCounts],
    pairings: &mut PairingTallies,
) {
    for color in Color::BOTH {
        failure_counts[game.fixture.bots[color].0].add_game(game, color);
    }
    if game.ending != GameEnding::NoStart {
        pairings.add_game(game);
    }
}

impl FailureCounts {
    fn add_game(&mut self, game: &GameResult, color: Color) {
        if !game.ending.is_forfeit() {
            self.completed_games += 1;
        } else if game.outcome.winner() != Some(color) {
            if game.ending == GameEnding::NoStart {
                self.failed_starts += 1;
                self.last_failed_start = self.last_failed_start.max(Some(game.fixture.number));
            } else {
                self.forfeits += u64::from(!game.was_cpu_starved);
            }
        }
    }

    pub fn mostly_fails_to_start(&self) -> bool {
        self.failed_starts > self.completed_games
    }

    /// Returns whether the bot forfeited more games than it completed, and either completed none or
    /// forfeited many. Games that its opponents forfeited are not counted.
    pub fn is_bot_broken(&self) -> bool {
        self.forfeits > self.completed_games
            && (self.completed_games == 0 || self.forfeits >= MIN_FORFEITS_TO_COUNT_AS_BROKEN)
    }
}
