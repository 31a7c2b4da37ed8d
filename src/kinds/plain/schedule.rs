//! The plain run: whatever the results, every game of a fixed list.

use anyhow::Result;

use super::numbering::Numbering;
use super::settings::Plain;
use crate::base::number_set::NumberSet;
use crate::game::record::Record;
use crate::runner::{Next, Scheduler};
use crate::store::Manifest;

pub struct RoundRobin {
    pub plain: Plain,
    numbering: Numbering,
    has_cap: bool,
    played: NumberSet,
    /// In the order of play.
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
