//! A run as its games so far leave it.

use std::sync::{Mutex, MutexGuard};

use anyhow::{Context, Result};

use super::scheduler::{History, NewScheduler, Scheduler};
use crate::base::sync::locked;
use crate::game::record::Record;
use crate::results::standings::Tally;
use crate::store::{GamesRead, Run};

/// Workers ask it for games while the runner asks it how things stand.
pub struct SharedScheduler(Mutex<Box<dyn Scheduler>>);

impl SharedScheduler {
    pub fn lock(&self) -> MutexGuard<'_, Box<dyn Scheduler>> {
        locked(&self.0)
    }
}

pub struct Ledger {
    pub tally: Tally,
    pub scheduler: SharedScheduler,
}

impl Ledger {
    /// `read` is to hand each stored game to the function that it is given.
    pub fn fill<T>(
        run: &Run,
        new_scheduler: NewScheduler,
        read: impl FnOnce(&mut dyn FnMut(Record) -> Result<()>) -> Result<T>,
    ) -> Result<(Ledger, T)> {
        let mut tally = Tally::new(&run.manifest);
        let mut outcome = None;
        let history = History::new(|tell| {
            outcome = Some(read(&mut |record| tell(&record).and_then(|()| tally.add(record)))?);
            Ok(())
        });
        let scheduler = SharedScheduler(Mutex::new(new_scheduler(&run.manifest, history)?));
        Ok((
            Ledger { tally, scheduler },
            outcome.context("a scheduler did not read the stored games")?,
        ))
    }

    /// Reads a run's games, and changes nothing in its folder.
    pub fn read(run: &Run, new_scheduler: NewScheduler) -> Result<(Ledger, GamesRead)> {
        Ledger::fill(run, new_scheduler, |add| run.read_games(add))
    }

    pub fn view<'a>(&'a self, run: &'a Run) -> View<'a> {
        View { run, tally: &self.tally, scheduler: &self.scheduler }
    }
}

/// A look at a run that costs nothing until figures are asked for.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub run: &'a Run,
    pub tally: &'a Tally,
    pub scheduler: &'a SharedScheduler,
}

impl<'a> View<'a> {
    pub fn planned_games(&self) -> Option<u64> {
        self.scheduler.lock().planned_games()
    }

    /// Whether nothing is left to play.
    pub fn is_complete(&self) -> bool {
        self.tally.verdict().is_some() || self.scheduler.lock().is_done()
    }
}
