//! Schedules a round robin, which plays every game of a fixed list whatever the results are.

use anyhow::Result;

use super::numbering::Numbering;
use super::settings::Plain;
use crate::base::number_set::NumberSet;
use crate::game::record::Record;
use crate::runner::{Next, Scheduler};
use crate::store::Manifest;

/// The scheduler of a round robin, which hands out each game of a fixed list that has not been
/// played yet.
pub struct RoundRobin {
    pub plain: Plain,
    numbering: Numbering,
    /// Whether the run has a set number of rounds. A sequential test may have none.
    has_cap: bool,
    /// The numbers of the games that have been played.
    played: NumberSet,
    /// The index, in the order of play, of the next game to consider.
    next_place: u64,
}

impl RoundRobin {
    pub fn new(plain: Plain, manifest: &Manifest) -> RoundRobin {
        RoundRobin {
            plain,
            numbering: Numbering::new(&plain, manifest),
            has_cap: manifest.settings.rounds.is_some(),
            played: NumberSet::default(),
            next_place: 0,
        }
    }
}

impl Scheduler for RoundRobin {
    fn record(&mut self, record: &Record) -> Result<()> {
        self.played.insert(record.fixture.number);
        Ok(())
    }

    fn next(&mut self) -> Next {
        while self.next_place < self.numbering.games() {
            let fixture = self.numbering.in_play_order(self.next_place);
            self.next_place += 1;
            if !self.played.contains(fixture.number) {
                return Next::Play(fixture.into());
            }
        }
        Next::Done
    }

    fn ready_games(&self) -> u64 {
        self.numbering.games() - self.next_place
    }

    fn is_done(&self) -> bool {
        self.played.len() >= self.numbering.games()
    }

    fn planned_games(&self) -> Option<u64> {
        self.has_cap.then(|| self.numbering.games())
    }
}
