//! Plays a run's remaining games.
//!
//! Each worker thread owns its bots' processes and plays one game at a time. It tells the
//! dispatcher, on the calling thread, which alone writes the run folder and the tally.

mod dispatcher;
mod queue;
mod worker;

use std::sync::{Arc, OnceLock, mpsc};
use std::thread;

use anyhow::{Context, Result};

use crate::bots::roster::Entrant;
use crate::game::opening::Book;
use crate::game::player::Forfeit;
use crate::game::record::Record;
use crate::process::machine;
use crate::process::signals::Halt;
use crate::results::standings::Tally;
use crate::results::store::{GamesFile, Log, Run};
use dispatcher::Dispatcher;
use queue::Queue;
use worker::Shared;

/// Finished games that may wait for the dispatcher before workers have to.
const BACKLOG: usize = 4096;

/// For each bot, why it did not start, if it did not.
pub type StartFailures = Vec<Option<Box<Forfeit>>>;

pub struct Tournament<'a> {
    pub run: &'a Run,
    pub entrants: &'a [Entrant],
    pub book: &'a Book,
}

/// Hears how a run is going. It is called on the thread that plays the tournament.
pub trait Observer {
    /// Every bot has been warmed up once. An error ends the run before its first game.
    fn tried_out(&mut self, failures: &StartFailures) -> Result<()>;
    fn first_forfeit(&mut self, bot: usize, record: &Record);
    fn progress(&mut self, tally: &Tally);
}

impl Tournament<'_> {
    /// Whatever the outcome, every game in `tally` has been handed to `games`.
    pub fn play(
        &self,
        tally: &mut Tally,
        games: &mut GamesFile,
        observer: &mut dyn Observer,
    ) -> Result<()> {
        let capacity = self.run.manifest.settings.capacity;
        let remaining = tally.schedule.games() - tally.done.len();
        let workers = capacity.workers().min(remaining.try_into().unwrap_or(usize::MAX)).max(1);
        machine::make_room_for(capacity.processes());
        let shared = Shared {
            tournament: self,
            logs: (0..self.entrants.len()).map(|bot| Arc::new(Log::new(self.run, bot))).collect(),
            queue: Queue::new(tally.schedule.clone(), tally.done.clone(), workers),
            workers,
            processes_each: capacity.processes() / workers,
            next_tryout: Default::default(),
            start_failures: OnceLock::new(),
            halt: Halt::default(),
        };
        thread::scope(|scope| {
            let _release = ReleaseWorkers(&shared);
            let (sender, receiver) = mpsc::sync_channel(BACKLOG);
            for index in 0..workers {
                let (shared, sender) = (&shared, sender.clone());
                thread::Builder::new()
                    .spawn_scoped(scope, move || worker::work(shared, index, &sender))
                    .context("cannot start a thread")?;
            }
            drop(sender);
            Dispatcher::new(&shared, tally, games, observer).run(&receiver)
        })
    }
}

/// However the dispatcher ends, no worker may be left waiting or playing.
struct ReleaseWorkers<'a>(&'a Shared<'a>);

impl Drop for ReleaseWorkers<'_> {
    fn drop(&mut self) {
        self.0.stop();
    }
}
