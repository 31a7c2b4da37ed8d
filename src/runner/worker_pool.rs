//! Starts the worker threads, checks that the bots start, and plays the run's games.
//!
//! Each worker thread owns its bots' processes, and plays one game or one batch of games at a time.
//! Workers send their finished games to the dispatcher, which runs on the calling thread. Only the
//! dispatcher stores games and updates the tally.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::thread;

use anyhow::{Context, Result};

use super::bot_cache::BotCacheSettings;
use super::bot_versions::copy_run_with_updated_file_lists;
use super::dispatcher::{CHANNEL_CAPACITY, Dispatcher, wait_for_bot_startup_checks};
use super::event::{Event, Listener};
use super::queue::GameQueue;
use super::run_state::{RunResultsView, RunState};
use super::worker::{self, SharedWorkerState, StartFailures};
use crate::base::error::refuse;
use crate::base::text::{count_with_noun, indent_lines};
use crate::bots::Entrant;
use crate::game::opening::OpeningBook;
use crate::game::{BotId, evidence};
use crate::intake::trial::treat_changed_bot_as_bad_input;
use crate::othello::Size;
use crate::process::signals::CancelToken;
use crate::process::{TrafficRecorder, machine};
use crate::store::{BotLog, GamesFile, Manifest, Run};

/// The inputs that the worker threads need to play a run: the run, its openings and its built bots.
pub struct WorkerPool<'a> {
    pub run: &'a Run,
    pub stored_manifest: Option<&'a Manifest>,
    pub book: &'a OpeningBook,
    pub entrants: &'a BTreeMap<BotId, Entrant>,
}

impl WorkerPool<'_> {
    /// Plays the run's remaining games. Even if this method fails, every game in the tally has been
    /// appended to `games`.
    pub fn play_remaining_games(
        &self,
        state: &mut RunState,
        games: &mut GamesFile,
        listener: &mut dyn Listener,
    ) -> Result<()> {
        let WorkerPool { run, stored_manifest, book, entrants } = *self;
        let settings = &run.manifest.settings;
        let left = state
            .results_view(run)
            .planned_games()
            .map(|all| all.saturating_sub(state.tally.finished_games.len()));
        let workers = left.unwrap_or(u64::MAX).clamp(1, settings.capacity.worker_count() as u64);
        machine::raise_open_file_limit(settings.capacity.process_limit());
        let RunState { tally, scheduler } = state;
        let hands_out_blocks = entrants.len() > 2 && !run.manifest.must_count_games_in_order();
        let trials = if run.manifest.rules.has_trial_starts { entrants.len() } else { 0 };
        let log = |bot: BotId| -> Arc<dyn TrafficRecorder> { Arc::new(BotLog::new(run, bot)) };
        let max_processes_per_worker = settings.capacity.process_limit() / workers as usize;
        // If a worker cannot keep every bot running, games are normally reordered to save restarts.
        // That is turned off when the live `--watch` page is in use, so that viewers see the games
        // in the order of their numbers.
        let exceeds_process_limit =
            entrants.len() > max_processes_per_worker && !listener.wants_moves();
        let shared = SharedWorkerState {
            manifest: &run.manifest,
            book,
            cache_settings: BotCacheSettings {
                entrants,
                conditions: &settings.conditions,
                logs: entrants.keys().map(|&bot| (bot, log(bot))).collect(),
                cancel_token: CancelToken::default(),
                max_processes_per_worker,
                max_idle_memory_per_worker: settings
                    .capacity
                    .idle_bots_memory_limit()
                    .map(|all| all / workers),
            },
            queue: GameQueue::new(scheduler, workers, hands_out_blocks, exceeds_process_limit),
            bots_awaiting_trial: Mutex::new(entrants.keys().rev().take(trials).copied().collect()),
            start_failures: OnceLock::new(),
            tracks_moves: settings.record_moves || listener.wants_moves(),
            current_games: (0..workers).map(|_| Mutex::default()).collect(),
        };
        thread::scope(|scope| {
            let _release = StopWorkersGuard(&shared);
            let (sender, receiver) = mpsc::sync_channel(CHANNEL_CAPACITY);
            for (index, sender) in std::iter::repeat_n(sender, workers as usize).enumerate() {
                let shared = &shared;
                thread::Builder::new()
                    .spawn_scoped(scope, move || worker::run_worker(shared, index, &sender))
                    .context("cannot start a thread")?;
            }
            let failures = wait_for_bot_startup_checks(trials, &receiver)
                .map_err(treat_changed_bot_as_bad_input)?;
            handle_start_failures(&run.manifest, &failures, listener)?;
            // `run.json` is saved only after checking that the bots start, so that a stored run
            // stays unchanged if it is refused because a bot does not start.
            entrants.values().for_each(|entrant| entrant.tracker.record_when_bot_joined_run());
            copy_run_with_updated_file_lists(run, entrants)
                .save_manifest_if_changed(stored_manifest.unwrap_or(&run.manifest))?;
            listener.on_event(&Event::Started(RunResultsView { run, tally, scheduler }));
            shared.start_failures.get_or_init(|| failures);
            let shared = &shared;
            Dispatcher {
                run,
                shared,
                scheduler,
                tally,
                games,
                listener,
                has_reported_core_shortage: false,
                has_reported_failed_batch: false,
            }
            .handle_worker_messages(&receiver)
        })
    }
}

/// Reports the bots that failed to start in the check before the first game. Returns an error if
/// there are any, unless `--keep-going` was given.
fn handle_start_failures(
    manifest: &Manifest,
    failures: &StartFailures,
    listener: &mut dyn Listener,
) -> Result<()> {
    if failures.is_empty() {
        return Ok(());
    }
    let size = manifest.settings.conditions.size;
    let descriptions = failures.iter().map(|(&bot, failure)| {
        format!(
            "{}: {}",
            manifest.bots[bot].name,
            evidence::start_failure_text_for_terminal(&manifest.bots[bot], failure, size)
        )
    });
    let descriptions = indent_lines(&Vec::from_iter(descriptions).join("\n"));
    let advice = evidence::sandbox_advice(
        failures.keys().map(|&bot| &manifest.bots[bot]),
        &manifest.settings.conditions,
    );
    let heading = format!("{} could not start", count_with_noun(failures.len(), "bot"));
    let message = format!("{heading}:\n{descriptions}{advice}");
    // In an anonymized run, the details of the failures are shown as a warning, and are left out of
    // the error below. An error message that mentions a bot's pseudonym is withheld from the
    // terminal, in case it identifies a student, so the user would not see the details there.
    let is_warning = manifest.settings.keep_going || manifest.settings.anonymize;
    if is_warning {
        listener.on_event(&Event::StartFailures(&message));
    }
    if !manifest.settings.keep_going {
        let or_else = match manifest.bots.len() {
            2 => "",
            _ => " To play anyway, add --keep-going. A bot that cannot start then loses its games.",
        };
        let size = match size {
            Size::Eight => String::new(),
            size => format!(" --size {}", size.width()),
        };
        let message = if is_warning { format!("{heading}.") } else { message };
        refuse!(
            "{message}\nNothing was played. To test one bot, run `referee check \
             BOT{size}`.{or_else}"
        );
    }
    Ok(())
}

/// A guard that stops the workers when it is dropped, so that no worker is left waiting or playing
/// however the dispatcher ends.
struct StopWorkersGuard<'a>(&'a SharedWorkerState<'a>);

impl Drop for StopWorkersGuard<'_> {
    fn drop(&mut self) {
        self.0.stop();
    }
}
