//! Receives finished games from the workers, writes each game to the run folder, and adds it to the
//! running totals of results.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Duration;

use anyhow::Result;

use super::bot_versions::copy_run_with_updated_file_lists;
use super::event::{Event, Listener};
use super::run_state::{RunResultsView, SharedScheduler};
use super::worker::{FinishedGame, SharedWorkerState, StartFailures, WorkerMessage};
use crate::base::error::Interrupted;
use crate::base::text::shell_quoted_path;
use crate::game::CompletedGame;
use crate::game::evidence::ForfeitEvidence;
use crate::results::standings::RunTally;
use crate::store::{GamesFile, Run};

/// The number of messages that can wait for the dispatcher, the thread that stores finished games.
/// When the channel is full, workers block.
pub const CHANNEL_CAPACITY: usize = 4096;
/// How long the dispatcher sleeps when no message is waiting. The dispatcher polls, because waking
/// up for every game would take CPU time from a worker.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
const MAX_EVIDENCE_FILES_PER_BOT: u64 = 100;

/// The receiver of the workers' messages, which stores finished games and sends events to the
/// listener. The dispatcher runs on the thread that started the run.
pub struct Dispatcher<'a> {
    pub run: &'a Run,
    pub shared: &'a SharedWorkerState<'a>,
    pub scheduler: &'a SharedScheduler,
    pub tally: &'a mut RunTally,
    pub games: &'a mut GamesFile,
    pub listener: &'a mut dyn Listener,
    pub has_reported_core_shortage: bool,
    pub has_reported_failed_batch: bool,
}

/// A reorder buffer for runs whose games must be counted in the order in which they were handed
/// out. `waiting_games` holds, by sequence number, the games that finished before their turn.
#[derive(Default)]
struct ReorderBuffer {
    waiting_games: BTreeMap<u64, FinishedGame>,
    next_sequence_number: u64,
}

/// Waits until the workers have tried to start `count` bots, as a check before the first game, and
/// returns the bots that did not start.
pub fn wait_for_bot_startup_checks(
    count: usize,
    workers: &Receiver<WorkerMessage>,
) -> Result<StartFailures> {
    let mut failures = StartFailures::new();
    for _ in 0..count {
        match workers.recv()? {
            WorkerMessage::TrialStartEnded(bot, failure) => {
                failures.extend(failure.map(|why| (bot, why)))
            }
            WorkerMessage::Stopped(error) => return Err(error),
            WorkerMessage::Played(_) | WorkerMessage::BatchFailed(..) => {
                anyhow::bail!(
                    "a game began before the referee had checked that every bot starts. This is \
                     a bug in the referee, so please report it"
                )
            }
        }
    }
    Ok(failures)
}

impl Dispatcher<'_> {
    /// Handles the workers' messages until every worker has ended. Waiting for all workers ensures
    /// that a game that finished just before a stop is still stored.
    pub fn handle_worker_messages(mut self, workers: &Receiver<WorkerMessage>) -> Result<()> {
        let mut in_order =
            self.run.manifest.must_count_games_in_order().then(ReorderBuffer::default);
        let mut stopped_by: Option<anyhow::Error> = None;
        loop {
            let mut quiet = None;
            for _ in 0..CHANNEL_CAPACITY {
                match (workers.try_recv(), &mut in_order) {
                    (Ok(WorkerMessage::Played(game)), Some(buffer)) => {
                        self.store_game_in_order(game, buffer)?
                    }
                    (Ok(WorkerMessage::Played(game)), None) => self.store_game(&game)?,
                    (Ok(WorkerMessage::Stopped(error)), _) => {
                        self.shared.stop();
                        if stopped_by.as_ref().is_none_or(|earlier| earlier.is::<Interrupted>()) {
                            stopped_by = Some(error);
                        }
                    }
                    (Ok(WorkerMessage::BatchFailed(bot, ending)), _) => {
                        if !std::mem::replace(&mut self.has_reported_failed_batch, true) {
                            let bot = &self.run.manifest.bots[bot].name;
                            self.listener.on_event(&Event::BatchFailed { bot, ending });
                        }
                    }
                    (Ok(WorkerMessage::TrialStartEnded(..)), _) => {}
                    (Err(reason), _) => {
                        quiet = Some(reason);
                        break;
                    }
                }
            }
            // If a bot has been seen to use more files, `run.json` is saved with the new list
            // before the games are flushed to `games.csv`. So even after a crash, `run.json` lists
            // every file that the stored games depended on.
            if self
                .shared
                .cache_settings
                .entrants
                .values()
                .filter(|entrant| entrant.tracker.take_file_list_changed_flag())
                .count()
                > 0
            {
                copy_run_with_updated_file_lists(self.run, self.shared.cache_settings.entrants)
                    .save_manifest()?;
            }
            self.games.flush()?;
            let view =
                RunResultsView { run: self.run, tally: self.tally, scheduler: self.scheduler };
            self.listener
                .on_event(&Event::Progress { view, in_play: &|| self.shared.games_in_play() });
            match quiet {
                Some(TryRecvError::Disconnected) if self.tally.should_stop_run() => return Ok(()),
                Some(TryRecvError::Disconnected) => {
                    let is_moot =
                        |error: &anyhow::Error| error.is::<Interrupted>() && view.is_complete();
                    return stopped_by.filter(|error| !is_moot(error)).map_or(Ok(()), Err);
                }
                Some(TryRecvError::Empty) => std::thread::sleep(POLL_INTERVAL),
                None => {}
            }
        }
    }

    /// Buffers `game`, and stores each buffered game whose turn has come. Games after the game that
    /// ends the run are dropped, so the stored games are the same for any `-j`.
    fn store_game_in_order(
        &mut self,
        game: FinishedGame,
        buffer: &mut ReorderBuffer,
    ) -> Result<()> {
        buffer.waiting_games.insert(game.sequence_number, game);
        while !self.tally.should_stop_run() {
            let Some(game) = buffer.waiting_games.remove(&buffer.next_sequence_number) else {
                return Ok(());
            };
            buffer.next_sequence_number += 1;
            self.store_game(&game)?;
        }
        self.shared.stop();
        Ok(())
    }

    /// Appends a finished game to `games.csv`, adds it to the running totals, and tells the
    /// listener. For a forfeit, a file that explains it is saved too, up to a limit for each bot.
    fn store_game(&mut self, game: &FinishedGame) -> Result<()> {
        let record = self.shared.build_game_record(&game.played);
        if let Some(bot) = record.forfeiter() {
            let earlier = self.tally.bots[bot].forfeit_count();
            let is_over_limit = self.run.manifest.settings.max_forfeits == Some(earlier);
            // The file that explains the forfeit is written before the game's row in `games.csv`,
            // so that a stored row never lacks that file.
            if earlier < MAX_EVIDENCE_FILES_PER_BOT || is_over_limit {
                self.write_forfeit_evidence(&game.played)?;
            }
            if earlier == 0 {
                let bot = &self.run.manifest.bots[bot].name;
                self.listener.on_event(&Event::FirstForfeit { bot, record: &record });
            }
        }
        if let Some((bot, core_shortage)) =
            game.core_shortage.filter(|_| !self.has_reported_core_shortage)
        {
            self.has_reported_core_shortage = true;
            self.listener.on_event(&Event::CoreShortage {
                bot: &self.run.manifest.bots[bot].name,
                core_shortage,
            });
        }
        self.games.append(&record, &game.moves)?;
        let FinishedGame { ref moves, excused_moves, .. } = *game;
        self.listener.on_event(&Event::Game { record: &record, moves, excused_moves });
        self.tally.add_game(record)
    }

    fn write_forfeit_evidence(&self, played: &CompletedGame) -> Result<()> {
        let fixture = &played.record.fixture;
        let folder = shell_quoted_path(&std::path::absolute(&self.run.folder)?);
        let command = Some(format!("referee replay {folder} {} --rerun", fixture.number));
        self.run.save_forfeit_evidence(
            fixture.number,
            &ForfeitEvidence {
                command,
                ..ForfeitEvidence::from_completed_game(played, self.run.manifest.bot_names(fixture))
            },
        )
    }
}
