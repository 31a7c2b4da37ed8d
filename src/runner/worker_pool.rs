//! Starts the worker threads, checks that the bots start, and plays the run's games.
//!
//! Each worker thread owns its bots' processes, and plays one game or one batch of games at a time.
//! Workers send their finished games to the dispatcher, which runs on the calling thread. Only the
//! dispatcher stores games and updates the tally.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::thread;

use anyhow::{Context, Result};

use super::dispatcher::{BACKLOG, Dispatcher, await_trials};
use super::event::{Event, Listener};
use super::ledger::{Ledger, View};
use super::queue::Queue;
use super::seats::BotCacheSettings;
use super::sources::with_files_seen;
use super::worker::{self, Shared, StartFailures};
use crate::base::error::refuse;
use crate::base::text::{counted, indented};
use crate::bots::Entrant;
use crate::game::opening::Book;
use crate::game::{BotId, evidence};
use crate::intake::trial::refusal_of_other_version;
use crate::othello::Size;
use crate::process::signals::Halt;
use crate::process::{Tap, machine};
use crate::store::{GamesFile, Log, Manifest, Run};

/// The inputs that the worker threads need to play a run: the run, its openings and its built bots.
pub struct WorkerPool<'a> {
    pub run: &'a Run,
    pub stored: Option<&'a Manifest>,
    pub book: &'a Book,
    pub entrants: &'a BTreeMap<BotId, Entrant>,
}

impl WorkerPool<'_> {
    /// Plays the run's remaining games. Even if this method fails, every game in the tally has been
    /// appended to `games`.
    pub fn play(
        &self,
        ledger: &mut Ledger,
        games: &mut GamesFile,
        listener: &mut dyn Listener,
    ) -> Result<()> {
        let WorkerPool { run, stored, book, entrants } = *self;
        let settings = &run.manifest.settings;
        let left =
            ledger.view(run).planned_games().map(|all| all.saturating_sub(ledger.tally.done.len()));
        let workers = left.unwrap_or(u64::MAX).clamp(1, settings.capacity.workers() as u64);
        machine::make_room_for(settings.capacity.processes());
        let Ledger { tally, scheduler } = ledger;
        let is_in_blocks = entrants.len() > 2 && !run.manifest.counts_in_order();
        let trials = if run.manifest.rules.tries_bots_first { entrants.len() } else { 0 };
        let log = |bot: BotId| -> Arc<dyn Tap> { Arc::new(Log::new(run, bot)) };
        let processes_each = settings.capacity.processes() / workers as usize;
        // Games are not reordered for the live page, because its viewers need the games in the
        // order of their numbers, even if more processes must be started.
        let is_crowded = entrants.len() > processes_each && !listener.wants_moves();
        let shared = Shared {
            manifest: &run.manifest,
            book,
            seating: BotCacheSettings {
                entrants,
                conditions: &settings.conditions,
                logs: entrants.keys().map(|&bot| (bot, log(bot))).collect(),
                halt: Halt::default(),
                processes_each,
                idle_memory_each: settings.capacity.idle_memory().map(|all| all / workers),
            },
            queue: Queue::new(scheduler, workers, is_in_blocks, is_crowded),
            untried: Mutex::new(entrants.keys().rev().take(trials).copied().collect()),
            start_failures: OnceLock::new(),
            follows_moves: settings.record_moves || listener.wants_moves(),
            in_play: (0..workers).map(|_| Mutex::default()).collect(),
        };
        thread::scope(|scope| {
            let _release = ReleaseWorkers(&shared);
            let (sender, receiver) = mpsc::sync_channel(BACKLOG);
            for (index, sender) in std::iter::repeat_n(sender, workers as usize).enumerate() {
                let shared = &shared;
                thread::Builder::new()
                    .spawn_scoped(scope, move || worker::work(shared, index, &sender))
                    .context("cannot start a thread")?;
            }
            let failures = await_trials(trials, &receiver).map_err(refusal_of_other_version)?;
            judge_trials(&run.manifest, &failures, listener)?;
            // The manifest is saved only after the trial starts, so that a stored run stays
            // unchanged if it is refused because a bot does not start.
            entrants.values().for_each(|entrant| entrant.tracker.close_entry());
            with_files_seen(run, entrants).save_if_changed_from(stored.unwrap_or(&run.manifest))?;
            listener.hear(&Event::Started(View { run, tally, scheduler }));
            shared.start_failures.get_or_init(|| failures);
            let shared = &shared;
            Dispatcher {
                run,
                shared,
                scheduler,
                tally,
                games,
                listener,
                has_told_of_shortage: false,
                has_told_of_failed_batch: false,
            }
            .run(&receiver)
        })
    }
}

fn judge_trials(
    manifest: &Manifest,
    failures: &StartFailures,
    listener: &mut dyn Listener,
) -> Result<()> {
    if failures.is_empty() {
        return Ok(());
    }
    let size = manifest.settings.conditions.size;
    let accounts = failures.iter().map(|(&bot, failure)| {
        format!(
            "{}: {}",
            manifest.bots[bot].name,
            evidence::start_failure_of(&manifest.bots[bot], failure, size)
        )
    });
    let accounts = indented(&Vec::from_iter(accounts).join("\n"));
    let advice = evidence::sandbox_advice(
        failures.keys().map(|&bot| &manifest.bots[bot]),
        &manifest.settings.conditions,
    );
    let heading = format!("{} could not start", counted(failures.len(), "bot"));
    let account = format!("{heading}:\n{accounts}{advice}");
    // An error that contains a pseudonym is not printed, so an anonymized run reports the details
    // as a warning instead.
    let is_warning = manifest.settings.keep_going || manifest.settings.anonymize;
    if is_warning {
        listener.hear(&Event::StartFailures(&account));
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
        let account = if is_warning { format!("{heading}.") } else { account };
        refuse!(
            "{account}\nNothing was played. To test one bot, run `referee check \
             BOT{size}`.{or_else}"
        );
    }
    Ok(())
}

/// A guard that stops the workers when it is dropped, so that no worker is left waiting or playing
/// however the dispatcher ends.
struct ReleaseWorkers<'a>(&'a Shared<'a>);

impl Drop for ReleaseWorkers<'_> {
    fn drop(&mut self) {
        self.0.stop();
    }
}
