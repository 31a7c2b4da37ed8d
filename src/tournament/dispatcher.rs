//! Takes the workers' games, and writes each to the run folder and the tally.

use std::collections::BTreeMap;
use std::fs;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Duration;

use anyhow::{Context, Result};

use super::worker::{Message, Shared};
use super::{BACKLOG, Observer, StartFailures};
use crate::base::error::Interrupted;
use crate::base::files::folder_of;
use crate::base::text::shell_path;
use crate::game::Played;
use crate::game::evidence;
use crate::othello::Color;
use crate::results::standings::Tally;
use crate::results::store::GamesFile;

/// Games are collected this often. Being woken for each would take the core from a worker.
const COLLECTION_INTERVAL: Duration = Duration::from_millis(10);
const EVIDENCE_FOR_EACH_BOT: u64 = 100;

pub struct Dispatcher<'a> {
    shared: &'a Shared<'a>,
    tally: &'a mut Tally,
    games: &'a mut GamesFile,
    observer: &'a mut dyn Observer,
    tryouts: BTreeMap<usize, Option<Box<crate::game::player::Forfeit>>>,
    /// Under a sequential test: games that ended before their turn to be counted, and whose turn it is.
    early: BTreeMap<u64, Played>,
    next_in_order: u64,
    stopped_by: Option<anyhow::Error>,
}

impl<'a> Dispatcher<'a> {
    pub fn new(
        shared: &'a Shared<'a>,
        tally: &'a mut Tally,
        games: &'a mut GamesFile,
        observer: &'a mut dyn Observer,
    ) -> Self {
        Dispatcher {
            shared,
            tally,
            games,
            observer,
            tryouts: BTreeMap::new(),
            early: BTreeMap::new(),
            next_in_order: 1,
            stopped_by: None,
        }
    }

    /// Returns when every worker has ended, so that a game finished before a stop is still kept.
    pub fn run(mut self, workers: &Receiver<Message>) -> Result<()> {
        loop {
            let mut quiet = None;
            for _ in 0..BACKLOG {
                match workers.try_recv() {
                    Ok(message) => self.take(message)?,
                    Err(reason) => {
                        quiet = Some(reason);
                        break;
                    }
                }
            }
            self.games.flush()?;
            self.observer.progress(self.tally);
            match quiet {
                Some(TryRecvError::Disconnected) if self.tally.is_complete() => return Ok(()),
                Some(TryRecvError::Disconnected) => {
                    return Err(self.stopped_by.unwrap_or_else(|| Interrupted.into()));
                }
                Some(TryRecvError::Empty) => std::thread::sleep(COLLECTION_INTERVAL),
                None => {}
            }
        }
    }

    fn take(&mut self, message: Message) -> Result<()> {
        match message {
            Message::TriedOut(bot, failure) => {
                self.tryouts.insert(bot, failure);
                if self.tryouts.len() == self.tally.bots.len() {
                    let failures: StartFailures =
                        std::mem::take(&mut self.tryouts).into_values().collect();
                    self.observer.tried_out(&failures)?;
                    self.shared.start_failures.get_or_init(|| failures);
                }
            }
            Message::Played(played) if self.tally.sequential.is_some() => {
                self.keep_in_order(played)?
            }
            Message::Played(played) => self.keep(&played)?,
            Message::Stopped(error) => {
                self.shared.stop();
                if self.stopped_by.as_ref().is_none_or(|earlier| earlier.is::<Interrupted>()) {
                    self.stopped_by = Some(error);
                }
            }
        }
        Ok(())
    }

    /// Games past the pair that decides the test are dropped, so the run is the same at any `-j`.
    fn keep_in_order(&mut self, played: Played) -> Result<()> {
        self.early.insert(played.record.number, played);
        while self.tally.verdict().is_none() {
            while self.tally.done.contains(self.next_in_order) {
                self.next_in_order += 1;
            }
            let Some(played) = self.early.remove(&self.next_in_order) else { return Ok(()) };
            self.keep(&played)?;
        }
        self.shared.stop();
        Ok(())
    }

    fn keep(&mut self, played: &Played) -> Result<()> {
        let record = evidence::explained(played);
        if let Some(winner) = record.outcome.winner().filter(|_| record.ending.is_forfeit()) {
            let loser: Color = !winner;
            let bot = self.tally.schedule.fixture(record.number).bots[loser];
            let earlier = self.tally.bots[bot].forfeit_count();
            // The evidence goes first, so that no row lacks it.
            if earlier < EVIDENCE_FOR_EACH_BOT {
                self.write_evidence(played)?;
            }
            if earlier == 0 {
                self.observer.first_forfeit(bot, &record);
            }
        }
        self.games.append(&record);
        self.tally.add(record);
        Ok(())
    }

    fn write_evidence(&self, played: &Played) -> Result<()> {
        let (run, number) = (self.shared.tournament.run, played.record.number);
        let names = run.manifest.names(&self.tally.schedule.fixture(number));
        let folder = shell_path(&std::path::absolute(&run.folder)?);
        let text = format!(
            "{}To reproduce:\n    referee replay {folder} {number} --rerun\n",
            evidence::account(played, names)
        );
        let path = run.evidence_path(number);
        let written = fs::create_dir_all(folder_of(&path)).and_then(|()| fs::write(&path, text));
        written.with_context(|| format!("cannot write {}", path.display()))
    }
}
