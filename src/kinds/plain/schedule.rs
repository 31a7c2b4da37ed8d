//! Schedules a round robin, which plays every game of a fixed list whatever the results are.

use anyhow::Result;

use super::numbering::GameNumbering;
use super::settings::RoundRobinSettings;
use crate::base::number_set::SparseBitSet;
use crate::game::record::GameRecord;
use crate::runner::{NextGame, Scheduler};
use crate::store::Manifest;

/// The scheduler of a round robin, which hands out each game of a fixed list that has not been
/// played yet.
pub struct RoundRobinScheduler {
    pub settings: RoundRobinSettings,
    numbering: GameNumbering,
    /// Whether the run has a set number of rounds. A sequential test may have none.
    has_round_limit: bool,
    /// The numbers of the games that have been played.
    played: SparseBitSet,
    /// The index, in the order of play, of the next game to consider.
    next_play_index: u64,
}

impl RoundRobinScheduler {
    pub fn new(settings: RoundRobinSettings, manifest: &Manifest) -> RoundRobinScheduler {
        RoundRobinScheduler {
            settings,
            numbering: GameNumbering::new(&settings, manifest),
            has_round_limit: manifest.settings.rounds.is_some(),
            played: SparseBitSet::default(),
            next_play_index: 0,
        }
    }
}

impl Scheduler for RoundRobinScheduler {
    fn record_result(&mut self, record: &GameRecord) -> Result<()> {
        self.played.insert(record.fixture.number);
        Ok(())
    }

    fn next_game(&mut self) -> NextGame {
        while self.next_play_index < self.numbering.game_count() {
            let fixture = self.numbering.nth_game_in_play_order(self.next_play_index);
            self.next_play_index += 1;
            if !self.played.contains(fixture.number) {
                return NextGame::Play(fixture.into());
            }
        }
        NextGame::Done
    }

    fn ready_game_count(&self) -> u64 {
        self.numbering.game_count() - self.next_play_index
    }

    fn is_done(&self) -> bool {
        self.played.len() >= self.numbering.game_count()
    }

    fn planned_game_count(&self) -> Option<u64> {
        self.has_round_limit.then(|| self.numbering.game_count())
    }
}
