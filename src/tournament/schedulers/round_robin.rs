//! The plain run: whatever the results, every game of a fixed list.

use anyhow::{Context, Result};
use roaring::RoaringTreemap;

use super::{Next, Outlook, Scheduler};
use crate::game::record::Record;
use crate::results::kinds::Numbering;
use crate::results::store::Manifest;

pub struct RoundRobin {
    numbering: Numbering,
    has_cap: bool,
    played: RoaringTreemap,
    /// In the order of play.
    next_place: u64,
}

impl RoundRobin {
    pub fn new(manifest: &Manifest) -> Result<RoundRobin> {
        Ok(RoundRobin {
            numbering: manifest.numbering().context("the run is not a round robin")?,
            has_cap: manifest.settings.rounds.is_some(),
            played: RoaringTreemap::new(),
            next_place: 0,
        })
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
                return Next::Play(fixture);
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

    fn outlook(&self) -> &dyn Outlook {
        self
    }
}

impl Outlook for RoundRobin {
    fn planned_games(&self) -> Option<u64> {
        self.has_cap.then(|| self.numbering.games())
    }
}
