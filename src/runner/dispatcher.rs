//! Receives finished games from the workers, writes each game to the run folder, and adds it to the
//! tally.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Duration;

use anyhow::Result;

use super::event::{Event, Listener};
use super::ledger::{SharedScheduler, View};
use super::sources::with_files_seen;
use super::worker::{FinishedGame, Message, Shared, StartFailures};
use crate::base::error::Interrupted;
use crate::base::text::shell_path;
use crate::game::Played;
use crate::game::evidence::Evidence;
use crate::results::standings::Tally;
use crate::store::{GamesFile, Run};

/// The number of messages that can wait for the dispatcher. When the channel is full, workers
/// block.
pub const BACKLOG: usize = 4096;
/// How long the dispatcher sleeps when no message is waiting. The dispatcher polls, because waking
/// up for every game would take CPU time from a worker.
const COLLECTION_INTERVAL: Duration = Duration::from_millis(10);
const EVIDENCE_FOR_EACH_BOT: u64 = 100;

/// The receiver of the workers' messages, which stores finished games and sends events to the
/// listener. The dispatcher runs on the thread that started the run.
pub struct Dispatcher<'a> {
    pub run: &'a Run,
    pub shared: &'a Shared<'a>,
    pub scheduler: &'a SharedScheduler,
    pub tally: &'a mut Tally,
    pub games: &'a mut GamesFile,
    pub listener: &'a mut dyn Listener,
    pub has_told_of_shortage: bool,
    pub has_told_of_failed_batch: bool,
}

/// A reorder buffer for runs whose games must be counted in the order in which they were handed
/// out. `early` holds, by ticket, the games that finished before their turn.
#[derive(Default)]
struct InOrder {
    early: BTreeMap<u64, FinishedGame>,
    next_ticket: u64,
}

pub fn await_trials(count: usize, workers: &Receiver<Message>) -> Result<StartFailures> {
    let mut failures = StartFailures::new();
    for _ in 0..count {
        match workers.recv()? {
            Message::TriedOut(bot, failure) => failures.extend(failure.map(|why| (bot, why))),
            Message::Stopped(error) => return Err(error),
            Message::Played(_) | Message::BatchFailed(..) => {
                anyhow::bail!("a game began before every bot had been tried")
            }
        }
    }
    Ok(failures)
}

impl Dispatcher<'_> {
    /// Handles the workers' messages until every worker has ended. Waiting for all workers ensures
    /// that a game that finished just before a stop is still stored.
    pub fn run(mut self, workers: &Receiver<Message>) -> Result<()> {
        let mut in_order = self.run.manifest.counts_in_order().then(InOrder::default);
        let mut stopped_by: Option<anyhow::Error> = None;
        loop {
            let mut quiet = None;
            for _ in 0..BACKLOG {
                match (workers.try_recv(), &mut in_order) {
                    (Ok(Message::Played(game)), Some(order)) => self.keep_in_order(game, order)?,
                    (Ok(Message::Played(game)), None) => self.keep(&game)?,
                    (Ok(Message::Stopped(error)), _) => {
                        self.shared.stop();
                        if stopped_by.as_ref().is_none_or(|earlier| earlier.is::<Interrupted>()) {
                            stopped_by = Some(error);
                        }
                    }
                    (Ok(Message::BatchFailed(bot, ending)), _) => {
                        if !std::mem::replace(&mut self.has_told_of_failed_batch, true) {
                            let bot = &self.run.manifest.bots[bot].name;
                            self.listener.hear(&Event::BatchFailed { bot, ending });
                        }
                    }
                    (Ok(Message::TriedOut(..)), _) => {}
                    (Err(reason), _) => {
                        quiet = Some(reason);
                        break;
                    }
                }
            }
            // The manifest is saved before the games are flushed, so that no game is stored without
            // the list of files that its bots used.
            if self
                .shared
                .seating
                .entrants
                .values()
                .filter(|entrant| entrant.tracker.take_news())
                .count()
                > 0
            {
                with_files_seen(self.run, self.shared.seating.entrants).save_manifest()?;
            }
            self.games.flush()?;
            let view = View { run: self.run, tally: self.tally, scheduler: self.scheduler };
            self.listener.hear(&Event::Progress { view, in_play: &|| self.shared.games_in_play() });
            match quiet {
                Some(TryRecvError::Disconnected) if self.tally.ends_the_run() => return Ok(()),
                Some(TryRecvError::Disconnected) => {
                    let is_moot =
                        |error: &anyhow::Error| error.is::<Interrupted>() && view.is_complete();
                    return stopped_by.filter(|error| !is_moot(error)).map_or(Ok(()), Err);
                }
                Some(TryRecvError::Empty) => std::thread::sleep(COLLECTION_INTERVAL),
                None => {}
            }
        }
    }

    /// Buffers `game`, and stores each buffered game whose turn has come. Games after the game that
    /// ends the run are dropped, so the stored games are the same for any `-j`.
    fn keep_in_order(&mut self, game: FinishedGame, order: &mut InOrder) -> Result<()> {
        order.early.insert(game.ticket, game);
        while !self.tally.ends_the_run() {
            let Some(game) = order.early.remove(&order.next_ticket) else { return Ok(()) };
            order.next_ticket += 1;
            self.keep(&game)?;
        }
        self.shared.stop();
        Ok(())
    }

    fn keep(&mut self, game: &FinishedGame) -> Result<()> {
        let record = self.shared.record_of(&game.played);
        if let Some(bot) = record.forfeiter() {
            let earlier = self.tally.bots[bot].forfeit_count();
            let is_over_limit = self.run.manifest.settings.max_forfeits == Some(earlier);
            // The evidence is written before the game's row, so that a stored row never lacks its
            // evidence file.
            if earlier < EVIDENCE_FOR_EACH_BOT || is_over_limit {
                self.write_evidence(&game.played)?;
            }
            if earlier == 0 {
                let bot = &self.run.manifest.bots[bot].name;
                self.listener.hear(&Event::FirstForfeit { bot, record: &record });
            }
        }
        if let Some((bot, core_shortage)) =
            game.core_shortage.filter(|_| !self.has_told_of_shortage)
        {
            self.has_told_of_shortage = true;
            self.listener.hear(&Event::CoreShortage {
                bot: &self.run.manifest.bots[bot].name,
                core_shortage,
            });
        }
        self.games.append(&record, &game.moves)?;
        let FinishedGame { ref moves, excused_moves, .. } = *game;
        self.listener.hear(&Event::Game { record: &record, moves, excused_moves });
        self.tally.add(record)
    }

    fn write_evidence(&self, played: &Played) -> Result<()> {
        let fixture = &played.record.fixture;
        let folder = shell_path(&std::path::absolute(&self.run.folder)?);
        let command = Some(format!("referee replay {folder} {} --rerun", fixture.number));
        self.run.save_evidence(
            fixture.number,
            &Evidence { command, ..Evidence::of(played, self.run.manifest.names(fixture)) },
        )
    }
}
