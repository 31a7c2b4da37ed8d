//! Holds the state of a run that follows from the games played so far: the running totals of
//! results, and the scheduler that chooses the next games.

use std::sync::{Mutex, MutexGuard};

use anyhow::{Context, Result};

use super::scheduler::{Scheduler, SchedulerFactory, StoredGamesReader};
use crate::base::sync::lock_ignoring_poison;
use crate::game::record::GameRecord;
use crate::results::standings::RunTally;
use crate::store::{GamesFileSummary, Run};

/// A scheduler behind a mutex. The lock is needed because workers ask the scheduler for games while
/// the dispatcher's thread asks it about the run's progress.
pub struct SharedScheduler(Mutex<Box<dyn Scheduler>>);

impl SharedScheduler {
    pub fn lock(&self) -> MutexGuard<'_, Box<dyn Scheduler>> {
        lock_ignoring_poison(&self.0)
    }
}

/// The state of a run that follows from its finished games: the tally of results, and the scheduler
/// that chooses the next games.
pub struct RunState {
    pub tally: RunTally,
    pub scheduler: SharedScheduler,
}

impl RunState {
    /// Creates the state of a run from its stored games. `read` must pass each stored game to the
    /// callback that it receives. The value that `read` returns is returned with the state.
    pub fn from_games<T>(
        run: &Run,
        new_scheduler: SchedulerFactory,
        read: impl FnOnce(&mut dyn FnMut(GameRecord) -> Result<()>) -> Result<T>,
    ) -> Result<(RunState, T)> {
        let mut tally = RunTally::new(&run.manifest);
        let mut outcome = None;
        let history = StoredGamesReader::new(|tell| {
            outcome =
                Some(read(&mut |record| tell(&record).and_then(|()| tally.add_game(record)))?);
            Ok(())
        });
        let scheduler = SharedScheduler(Mutex::new(new_scheduler(&run.manifest, history)?));
        Ok((
            RunState { tally, scheduler },
            outcome.context(
                "the referee did not load the games already played before it chose the next \
                 games. This is a bug in the referee, so please report it",
            )?,
        ))
    }

    /// Creates the state of a run by reading its stored games. Nothing in the run folder is
    /// changed.
    pub fn read(
        run: &Run,
        new_scheduler: SchedulerFactory,
    ) -> Result<(RunState, GamesFileSummary)> {
        RunState::from_games(run, new_scheduler, |add| run.read_games(add))
    }

    pub fn results_view<'a>(&'a self, run: &'a Run) -> RunResultsView<'a> {
        RunResultsView { run, tally: &self.tally, scheduler: &self.scheduler }
    }
}

/// A borrowed view of a run, its tally and its scheduler. A view is cheap to create, because no
/// statistics are computed until they are requested.
#[derive(Clone, Copy)]
pub struct RunResultsView<'a> {
    pub run: &'a Run,
    pub tally: &'a RunTally,
    pub scheduler: &'a SharedScheduler,
}

impl<'a> RunResultsView<'a> {
    pub fn planned_games(&self) -> Option<u64> {
        self.scheduler.lock().planned_game_count()
    }

    /// Returns whether the run has nothing left to play, because the sequential test has a verdict
    /// or the scheduler is done.
    pub fn is_complete(&self) -> bool {
        self.tally.sequential_test_verdict().is_some() || self.scheduler.lock().is_done()
    }
}
