//! The one runner. It owns the run's folder, its workers and its tally.
//!
//! Each worker thread owns its bots' processes and plays one game at a time. It tells the
//! dispatcher, on the calling thread, which alone writes the folder and the tally.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::thread;
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::dispatcher::{BACKLOG, Dispatcher, await_trials};
use super::queue::Queue;
use super::sources::{ChangedFiles, check_unchanged, make_entrants};
use super::worker::{self, Shared, StartFailures};
use super::{Event, Ledger, Listener, View};
use crate::base::error::{BadInput, Interrupted, refuse};
use crate::base::text::{counted, indented, shell_path};
use crate::bots::roster::Entrant;
use crate::game::opening::Book;
use crate::game::{BotId, evidence};
use crate::othello::{Game, Size};
use crate::process::Tap;
use crate::process::machine;
use crate::process::signals::Halt;
use crate::results::anonymity::CensoredLog;
use crate::results::store::{GamesFile, LiveFolder, Log, Manifest, Run};

/// What a command wants played.
pub struct Plan {
    pub folder: LiveFolder,
    pub manifest: Manifest,
    /// What the folder holds already. `manifest` may differ in its length, its paths, and further bots.
    pub stored: Option<Manifest>,
    /// A new run's openings, if they have been read already.
    pub book: Option<Book>,
    pub changed_files: ChangedFiles,
}

pub struct Finished {
    /// Still locked, for the results to be written.
    pub folder: LiveFolder,
    pub run: Run,
    pub ledger: Ledger,
    pub is_interrupted: bool,
}

/// The referee or the machine failed, in a run that can be resumed.
#[derive(Debug, thiserror::Error)]
#[error(
    "{cause:#}\nNo bot lost a game to this. Once it is put right, carry on with:\n    referee resume {}",
    shell_path(folder)
)]
pub struct Stopped {
    pub cause: anyhow::Error,
    pub folder: PathBuf,
}

/// Plays whatever games the run lacks.
pub fn run(plan: Plan, listener: &mut dyn Listener) -> Result<Finished> {
    let Plan { mut folder, manifest, stored, book, changed_files } = plan;
    let mut run = Run { folder: folder.path().to_owned(), manifest };
    let began = SystemTime::now();
    let (mut ledger, stored_games) = match &stored {
        Some(stored) => reopen(&folder, &mut run, stored, listener)?,
        None => Ledger::fill(&run, |_| Ok(None))?,
    };
    note_place(&mut run, &ledger);
    let is_over =
        stored.is_some() && (ledger.tally.ends_the_run() || ledger.view(&run).is_complete());
    let unbuilt = run.manifest.clone();
    let mut entrants = BTreeMap::new();
    if !is_over || changed_files == ChangedFiles::Refuse {
        entrants = build(&mut run, &ledger, listener)?;
        if let Some(stored) = &stored {
            check_unchanged(&mut run.manifest, stored, changed_files)?;
        }
    }
    if let Some(stored) = stored.as_ref().filter(|_| is_over) {
        // No bot has played, so what is known of their files stays as it was.
        run.manifest = unbuilt;
        for (bot, before) in run.manifest.bots.iter_mut().zip(&stored.bots) {
            bot.program.clone_from(&before.program);
            bot.digests.clone_from(&before.digests);
            bot.version.clone_from(&before.version);
        }
        save_if_changed(&run, stored)?;
        return Ok(Finished { folder, run, ledger, is_interrupted: false });
    }

    let book = book.map_or_else(|| run.book(), Ok)?;
    let mut games = match stored_games {
        Some(games) => games,
        None => {
            let games = folder.begin(&mut run, &book)?;
            folder.establish(&run)?;
            games
        }
    };
    let job = Job { run: &run, stored: stored.as_ref(), book: &book, entrants: &entrants };
    let outcome = job.play(&mut ledger, &mut games, listener);
    listener.hear(&Event::Ended(ledger.view(&run)));
    let is_interrupted = match (outcome, games.close()) {
        (Err(error), _) if error.is::<BadInput>() => {
            if stored.is_none() {
                folder.discard();
            }
            return Err(error);
        }
        (Err(cause), _) if !cause.is::<Interrupted>() => Err(cause),
        (Ok(()), Ok(())) if !ledger.tally.ends_the_run() && note_place(&mut run, &ledger) => {
            run.save_manifest().map(|()| false)
        }
        (outcome, closed) => closed.map(|()| outcome.is_err()),
    };
    let is_interrupted =
        is_interrupted.map_err(|cause| Stopped { cause, folder: run.folder.clone() })?;
    if entrants.keys().filter(|&&bot| run.manifest.bots[bot].note_data(began)).count() > 0 {
        run.save_manifest()?;
    }
    Ok(Finished { folder, run, ledger, is_interrupted })
}

/// Returns whether the kind of run keeps its place in the manifest.
fn note_place(run: &mut Run, ledger: &Ledger) -> bool {
    let kind = ledger.scheduler.lock().outlook().kind_to_store();
    kind.map(|kind| run.manifest.settings.kind = kind).is_some()
}

fn reopen(
    folder: &LiveFolder,
    run: &mut Run,
    stored: &Manifest,
    listener: &mut dyn Listener,
) -> Result<(Ledger, Option<GamesFile>)> {
    run.manifest.take_over_from(stored);
    let settings = &run.manifest.settings;
    if settings.rounds != stored.settings.rounds && !settings.kind.can_be_extended() {
        refuse!(
            "{} is {}, whose games depend on its --rounds. Leave that as it was, or start a new run.",
            run.folder.display(),
            settings.kind.name()
        );
    }
    // Rows are checked against the length that they were written under.
    let mut as_written = Run { folder: run.folder.clone(), manifest: run.manifest.clone() };
    as_written.manifest.settings.rounds = stored.settings.rounds;
    let (ledger, (games, reading)) = Ledger::fill(run, |add| GamesFile::reopen(&as_written, add))?;
    let played = ledger.tally.last_round_played;
    if settings.last_round() < played {
        refuse!(
            "this run has already played round {played}, and games are never dropped. Give --rounds {played} or more."
        );
    }
    folder.tidy(&reading.games);
    listener.hear(&Event::Resumed(ledger.view(run)));
    Ok((ledger, Some(games)))
}

fn build(
    run: &mut Run,
    ledger: &Ledger,
    listener: &mut dyn Listener,
) -> Result<BTreeMap<BotId, Entrant>> {
    let may_play = |&bot: &BotId| ledger.scheduler.lock().outlook().may_play(bot);
    let bots: Vec<BotId> = BotId::all(run.manifest.bots.len()).filter(may_play).collect();
    let listener = RefCell::new(listener);
    make_entrants(run, &bots, &|bot| listener.borrow_mut().hear(&Event::Building { bot }))
}

/// Looking at an old run does not rewrite its settings.
fn save_if_changed(run: &Run, stored: &Manifest) -> Result<()> {
    if run.manifest.is_same_as(stored)? { Ok(()) } else { run.save_manifest() }
}

struct Job<'a> {
    run: &'a Run,
    stored: Option<&'a Manifest>,
    book: &'a Book,
    entrants: &'a BTreeMap<BotId, Entrant>,
}

impl Job<'_> {
    /// Whatever the outcome, every game in the tally has been handed to `games`.
    fn play(
        &self,
        ledger: &mut Ledger,
        games: &mut GamesFile,
        listener: &mut dyn Listener,
    ) -> Result<()> {
        let Job { run, stored, book, entrants } = *self;
        let settings = &run.manifest.settings;
        let left =
            ledger.view(run).planned_games().map(|all| all.saturating_sub(ledger.tally.done.len()));
        let workers = left.unwrap_or(u64::MAX).clamp(1, settings.capacity.workers() as u64);
        machine::make_room_for(settings.capacity.processes());
        let Ledger { tally, scheduler } = ledger;
        let is_in_blocks = entrants.len() > 2 && !settings.counts_in_order();
        let trials = if scheduler.lock().outlook().needs_trials() { entrants.len() } else { 0 };
        let censor = |bot: BotId| Some(run.manifest.key.as_ref()?.censor(&run.manifest.bots[bot]));
        let log = |bot: BotId| -> Arc<dyn Tap> {
            match censor(bot) {
                Some(censor) => Arc::new(CensoredLog::new(Log::new(run, bot), censor)),
                None => Arc::new(Log::new(run, bot)),
            }
        };
        let shared = Shared {
            settings,
            book,
            entrants,
            logs: entrants.keys().map(|&bot| (bot, log(bot))).collect(),
            censors: entrants.keys().filter_map(|&bot| Some((bot, censor(bot)?))).collect(),
            queue: Queue::new(scheduler, is_in_blocks.then_some(workers)),
            untried: Mutex::new(entrants.keys().rev().take(trials).copied().collect()),
            start_failures: OnceLock::new(),
            follows_moves: settings.record_moves || listener.wants_moves(),
            in_play: (0..workers).map(|_| Mutex::default()).collect(),
            halt: Halt::default(),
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
            let failures = await_trials(trials, &receiver)?;
            judge_trials(&run.manifest, &failures, listener)?;
            // Only now: bots that do not start have played nothing, and leave a stored run as it was.
            stored.map_or(Ok(()), |stored| save_if_changed(run, stored))?;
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
                has_told_of_cramping: false,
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
            evidence::start_failure(failure, &Game::new(size))
        )
    });
    let accounts = indented(&Vec::from_iter(accounts).join("\n"));
    let account = format!("{} could not start:\n{accounts}", counted(failures.len(), "bot"));
    if !manifest.settings.keep_going {
        let or_else = match manifest.bots.len() {
            2 => "",
            _ => " To play on, with their games lost, add --keep-going.",
        };
        let size = match size {
            Size::Eight => String::new(),
            size => format!(" --size {}", size.width()),
        };
        refuse!("{account}\nNothing was played. `referee check BOT{size}` tests one bot.{or_else}");
    }
    listener.hear(&Event::StartFailures(&account));
    Ok(())
}

/// However the dispatcher ends, no worker may be left waiting or playing.
struct ReleaseWorkers<'a>(&'a Shared<'a>);

impl Drop for ReleaseWorkers<'_> {
    fn drop(&mut self) {
        self.0.stop();
    }
}
