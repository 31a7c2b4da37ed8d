//! Plays a run from start to finish: creates or reopens the run folder, builds the bots, plays the
//! missing games and saves the manifest. Every kind of run goes through [`run`].

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::event::{Event, Listener};
use super::ledger::Ledger;
use super::scheduler::NewScheduler;
use super::sources::{ChangedFiles, keep_stored_files, make_entrants, with_files_seen};
use super::worker_pool::WorkerPool;
use crate::base::error::{BadInput, Interrupted, refuse};
use crate::base::text::shell_path;
use crate::game::BotId;
use crate::game::opening::Book;
use crate::store::{GamesFile, LiveFolder, Manifest, Run};

/// A description of the run that a command wants the runner to play.
pub struct Plan {
    pub folder: LiveFolder,
    pub manifest: Manifest,
    /// The manifest that is already in the folder, or `None` for a new run. `manifest` may differ
    /// from the stored manifest in the run's length, in its paths, and by having more bots.
    pub stored: Option<Manifest>,
    /// The opening book of a new run, if the book has already been read.
    pub book: Option<Book>,
    pub changed_files: ChangedFiles,
}

/// The state of a run after the runner has stopped playing, either because the run is over or
/// because it was interrupted.
pub struct Finished {
    /// The run folder, which is still locked so that the caller can write the results.
    pub folder: LiveFolder,
    pub run: Run,
    pub ledger: Ledger,
    pub is_interrupted: bool,
}

/// The error for a run that stopped because the referee or the machine failed. The run can be
/// resumed.
#[derive(Debug, thiserror::Error)]
#[error(
    "{cause:#}\nNo bot lost a game because of this error. When you have fixed the problem, \
     continue with:\n    referee resume {}",
    shell_path(folder)
)]
pub struct Stopped {
    pub cause: anyhow::Error,
    pub folder: PathBuf,
}

/// Plays the games of `plan` that are not yet stored in the run folder.
pub fn run(
    plan: Plan,
    new_scheduler: NewScheduler,
    listener: &mut dyn Listener,
) -> Result<Finished> {
    let Plan { mut folder, manifest, stored, book, changed_files } = plan;
    let mut run = Run { folder: folder.path().to_owned(), manifest };

    let (mut ledger, stored_games) = match &stored {
        Some(stored) => reopen(&folder, &mut run, stored, new_scheduler, listener)?,
        None => Ledger::fill(&run, new_scheduler, |_| Ok(None))?,
    };
    note_bookmark(&mut run, &ledger);
    let is_over =
        stored.is_some() && (ledger.tally.ends_the_run() || ledger.view(&run).is_complete());
    let unbuilt = run.manifest.clone();
    let mut entrants = BTreeMap::new();
    if !is_over || changed_files == ChangedFiles::Refuse {
        let may_play = |&bot: &BotId| ledger.scheduler.lock().may_play(bot);
        let bots: Vec<BotId> = BotId::all(run.manifest.bots.len()).filter(may_play).collect();
        let listener = RefCell::new(&mut *listener);
        let on_build = |bot: &str| listener.borrow_mut().hear(&Event::Building { bot });
        entrants = make_entrants(&mut run, stored.as_ref(), &bots, changed_files, &on_build)?;
    }
    if let Some(stored) = stored.as_ref().filter(|_| is_over) {
        run.manifest = keep_stored_files(unbuilt, stored);
        run.save_if_changed_from(stored)?;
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
    let worker_pool =
        WorkerPool { run: &run, stored: stored.as_ref(), book: &book, entrants: &entrants };
    let outcome = worker_pool.play(&mut ledger, &mut games, listener);
    listener.hear(&Event::Ended(ledger.view(&run)));
    entrants.values().for_each(|entrant| entrant.tracker.finish());
    run = with_files_seen(&run, &entrants);
    let has_news = entrants.values().any(|entrant| entrant.tracker.take_news());
    let is_interrupted = match (outcome, games.close()) {
        (Err(error), _) if error.is::<BadInput>() => {
            if stored.is_none() {
                folder.discard();
            }
            return Err(error);
        }
        (Err(cause), _) if !cause.is::<Interrupted>() => {
            // An error from saving the manifest is ignored. The user needs to see the original
            // cause, which may also be the reason why saving fails.
            let _ = has_news.then(|| run.save_manifest());
            Err(cause)
        }
        (Ok(()), Ok(())) if !ledger.tally.ends_the_run() && note_bookmark(&mut run, &ledger) => {
            run.save_manifest().map(|()| false)
        }
        // The manifest is saved again because its file lists have changed, as happens when a bot
        // writes a file while exiting.
        (outcome, Ok(())) if has_news => run.save_manifest().map(|()| outcome.is_err()),
        (outcome, closed) => closed.map(|()| outcome.is_err()),
    };
    let is_interrupted =
        is_interrupted.map_err(|cause| Stopped { cause, folder: run.folder.clone() })?;

    if run.manifest.settings.max_forfeits.is_some() {
        // The ledger is rebuilt from the stored games, because the scheduler may have been given
        // results that were dropped when the forfeit limit ended the run.
        (ledger, _) = Ledger::read(&run, new_scheduler)?;
    }
    Ok(Finished { folder, run, ledger, is_interrupted })
}

/// Copies the scheduler's bookmark, which records the run's progress, into the manifest in memory.
/// Returns whether this kind of run has a bookmark.
fn note_bookmark(run: &mut Run, ledger: &Ledger) -> bool {
    let kind = ledger.scheduler.lock().bookmark();
    kind.map(|kind| run.manifest.settings.kind = kind).is_some()
}

fn reopen(
    folder: &LiveFolder,
    run: &mut Run,
    stored: &Manifest,
    new_scheduler: NewScheduler,
    listener: &mut dyn Listener,
) -> Result<(Ledger, Option<GamesFile>)> {
    run.manifest.take_over_from(stored);
    let Manifest { settings, rules, .. } = &run.manifest;
    if settings.rounds != stored.settings.rounds && !rules.can_be_extended {
        refuse!(
            "{} is {}, whose games depend on its --rounds, so the number of rounds cannot \
             change. Keep the original --rounds, or start a new run.",
            run.folder.display(),
            rules.name
        );
    }
    // The stored games are validated against the stored rules, because the run may have had a
    // different length when those games were written.
    let mut as_written = Run { folder: run.folder.clone(), manifest: run.manifest.clone() };
    as_written.manifest.rules = stored.rules.clone();
    let (ledger, (games, reading)) =
        Ledger::fill(run, new_scheduler, |add| GamesFile::reopen(&as_written, add))?;
    let played = ledger.tally.last_round_played;
    if rules.last_round < played {
        refuse!(
            "this run has already played round {played}, and games that were played cannot be \
             removed. Use --rounds {played} or more."
        );
    }
    folder.tidy(&reading.games);
    listener.hear(&Event::Resumed(ledger.view(run)));
    Ok((ledger, Some(games)))
}
