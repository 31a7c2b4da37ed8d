//! A run as its games so far leave it.

use std::sync::{Mutex, MutexGuard};

use anyhow::Result;

use super::schedulers::{self, Findings, Scheduler};
use crate::base::sync::locked;
use crate::game::record::Record;
use crate::results::standings::{Tables, Tally};
use crate::results::store::{Reading, Run};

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
    pub(super) fn fill<T>(
        run: &Run,
        read: impl FnOnce(&mut dyn FnMut(Record) -> Result<()>) -> Result<T>,
    ) -> Result<(Ledger, T)> {
        let mut tally = Tally::new(&run.manifest);
        let mut scheduler = schedulers::for_run(&run.manifest)?;
        let outcome = read(&mut |record| {
            scheduler.record(&record)?;
            tally.add(record)
        })?;
        scheduler.catch_up()?;
        Ok((Ledger { tally, scheduler: SharedScheduler(Mutex::new(scheduler)) }, outcome))
    }

    /// Reads a run's games, and changes nothing in its folder.
    pub fn read(run: &Run) -> Result<(Ledger, Reading)> {
        Ledger::fill(run, |add| run.read_games(add))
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
    pub(super) scheduler: &'a SharedScheduler,
}

impl<'a> View<'a> {
    pub fn planned_games(&self) -> Option<u64> {
        self.scheduler.lock().outlook().planned_games()
    }

    /// Whether nothing is left to play.
    pub fn is_complete(&self) -> bool {
        self.tally.verdict().is_some() || self.scheduler.lock().is_done()
    }

    pub fn overview(&self) -> Result<Overview<'a>> {
        let findings = self.scheduler.lock().outlook().findings();
        Overview::new(self.run, self.tally, findings, self.planned_games(), self.is_complete())
    }

    pub fn moment(&self) -> Moment {
        let findings = self.scheduler.lock().outlook().findings();
        Moment {
            run: Run { folder: self.run.folder.clone(), manifest: self.run.manifest.clone() },
            tally: self.tally.copy_of_figures(),
            findings,
            planned_games: self.planned_games(),
            is_complete: self.is_complete(),
        }
    }
}

/// A quick copy of a run, whose figures another thread can work out.
pub struct Moment {
    run: Run,
    tally: Tally,
    findings: Findings,
    planned_games: Option<u64>,
    is_complete: bool,
}

impl Moment {
    pub fn with_overview<T>(self, show: impl FnOnce(&Overview) -> T) -> Result<T> {
        let Moment { run, tally, findings, planned_games, is_complete } = self;
        Ok(show(&Overview::new(&run, &tally, findings, planned_games, is_complete)?))
    }
}

/// Everything that the terminal, the tables and the pages show of a run.
pub struct Overview<'a> {
    pub run: &'a Run,
    pub tables: Tables<'a>,
    pub findings: Findings,
    pub planned_games: Option<u64>,
    pub is_complete: bool,
}

impl<'a> Overview<'a> {
    fn new(
        run: &'a Run,
        tally: &'a Tally,
        findings: Findings,
        planned_games: Option<u64>,
        is_complete: bool,
    ) -> Result<Overview<'a>> {
        let mut tables = match &findings {
            Findings::League(table) => Tables::rated(tally, &table.ratings, &table.encounters)?,
            _ => Tables::new(tally)?,
        };
        if let Some(places) = findings.places() {
            tables.rank_as(&places);
        }
        Ok(Overview { run, tables, findings, planned_games, is_complete })
    }
}
