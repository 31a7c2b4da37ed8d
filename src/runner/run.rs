//! Plays a run from start to finish: creates or reopens the run folder, builds the bots, plays the
//! missing games and saves the manifest. Every kind of run goes through [`run`].

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::bot_versions::{
    ChangedFilesPolicy, build_and_verify_bots, copy_run_with_updated_file_lists,
    restore_stored_bot_versions,
};
use super::event::{Event, Listener};
use super::run_state::RunState;
use super::scheduler::SchedulerFactory;
use super::worker_pool::WorkerPool;
use crate::base::error::{BadInput, Interrupted, refuse};
use crate::base::text::shell_quoted_path;
use crate::game::BotId;
use crate::game::opening::OpeningBook;
use crate::store::{GamesFile, LockedRunFolder, Manifest, Run};

/// A description of the run that a command wants the runner to play.
pub struct RunPlan {
    pub folder: LockedRunFolder,
    pub manifest: Manifest,
    /// The manifest that is already in the folder, or `None` for a new run. `manifest` may differ
    /// from the stored manifest in the run's length, in its paths, and by having more bots.
    pub stored_manifest: Option<Manifest>,
    /// The opening book of a new run, if the book has already been read.
    pub book: Option<OpeningBook>,
    pub changed_files: ChangedFilesPolicy,
}

/// The state of a run after the runner has stopped playing, either because the run is over or
/// because it was interrupted.
pub struct RunOutcome {
    /// The run folder, which is still locked so that the caller can write the results.
    pub folder: LockedRunFolder,
    pub run: Run,
    pub state: RunState,
    pub is_interrupted: bool,
}

/// The error for a run that stopped because the referee or the machine failed. The run can be
/// resumed.
#[derive(Debug, thiserror::Error)]
#[error(
    "{cause:#}\nNo bot lost a game because of this error. When you have fixed the problem, \
     continue with:\n    referee resume {}",
    shell_quoted_path(folder)
)]
pub struct RunStoppedError {
    pub cause: anyhow::Error,
    pub folder: PathBuf,
}

/// Plays the games of `plan` that are not yet stored in the run folder.
pub fn execute_run_plan(
    plan: RunPlan,
    new_scheduler: SchedulerFactory,
    listener: &mut dyn Listener,
) -> Result<RunOutcome> {
    let RunPlan { mut folder, manifest, stored_manifest, book, changed_files } = plan;
    let mut run = Run { folder: folder.path().to_owned(), manifest };

    let (mut state, stored_games) = match &stored_manifest {
        Some(stored) => reopen_stored_run(&folder, &mut run, stored, new_scheduler, listener)?,
        None => RunState::from_games(&run, new_scheduler, |_| Ok(None))?,
    };
    copy_progress_to_manifest(&mut run, &state);
    let is_over = stored_manifest.is_some()
        && (state.tally.should_stop_run() || state.results_view(&run).is_complete());
    let unbuilt = run.manifest.clone();
    let mut entrants = BTreeMap::new();
    if !is_over || changed_files == ChangedFilesPolicy::Refuse {
        let may_play = |&bot: &BotId| state.scheduler.lock().may_bot_still_play(bot);
        let bots: Vec<BotId> = BotId::all(run.manifest.bots.len()).filter(may_play).collect();
        let listener = RefCell::new(&mut *listener);
        let on_build = |bot: &str| listener.borrow_mut().on_event(&Event::Building { bot });
        entrants = build_and_verify_bots(
            &mut run,
            stored_manifest.as_ref(),
            &bots,
            changed_files,
            &on_build,
        )?;
    }
    if let Some(stored) = stored_manifest.as_ref().filter(|_| is_over) {
        run.manifest = restore_stored_bot_versions(unbuilt, stored);
        run.save_manifest_if_changed(stored)?;
        return Ok(RunOutcome { folder, run, state, is_interrupted: false });
    }

    let book = book.map_or_else(|| run.load_opening_book(), Ok)?;
    let mut games = match stored_games {
        Some(games) => games,
        None => {
            let games = folder.write_initial_files(&mut run, &book)?;
            folder.save_manifest_and_keep_folder(&run)?;
            games
        }
    };
    let worker_pool = WorkerPool {
        run: &run,
        stored_manifest: stored_manifest.as_ref(),
        book: &book,
        entrants: &entrants,
    };
    let outcome = worker_pool.play_remaining_games(&mut state, &mut games, listener);
    listener.on_event(&Event::Ended(state.results_view(&run)));
    entrants.values().for_each(|entrant| entrant.tracker.record_final_hashes());
    run = copy_run_with_updated_file_lists(&run, &entrants);
    let has_news = entrants.values().any(|entrant| entrant.tracker.take_file_list_changed_flag());
    let is_interrupted = match (outcome, games.close()) {
        (Err(error), _) if error.is::<BadInput>() => {
            if stored_manifest.is_none() {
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
        (Ok(()), Ok(()))
            if !state.tally.should_stop_run() && copy_progress_to_manifest(&mut run, &state) =>
        {
            run.save_manifest().map(|()| false)
        }
        // `run.json` is saved again because its lists of the bots' files have changed, as happens
        // when a bot writes a file while exiting.
        (outcome, Ok(())) if has_news => run.save_manifest().map(|()| outcome.is_err()),
        (outcome, closed) => closed.map(|()| outcome.is_err()),
    };
    let is_interrupted =
        is_interrupted.map_err(|cause| RunStoppedError { cause, folder: run.folder.clone() })?;

    if run.manifest.settings.max_forfeits.is_some() {
        // When `--max-forfeits` stops a run, games that finished after the deciding forfeit are not
        // stored, but the scheduler may already have counted them. So the state is rebuilt from the
        // stored games only.
        (state, _) = RunState::read(&run, new_scheduler)?;
    }
    Ok(RunOutcome { folder, run, state, is_interrupted })
}

/// Copies the scheduler's updated settings, which record the run's progress, into the manifest in
/// memory. Returns whether this kind of run records its progress in its settings.
fn copy_progress_to_manifest(run: &mut Run, state: &RunState) -> bool {
    let kind = state.scheduler.lock().settings_to_save();
    kind.map(|kind| run.manifest.settings.kind = kind).is_some()
}

/// Reads the games of a run that is being resumed, and returns its state and its open games file.
/// Fails if the run cannot be changed to the requested number of rounds.
fn reopen_stored_run(
    folder: &LockedRunFolder,
    run: &mut Run,
    stored: &Manifest,
    new_scheduler: SchedulerFactory,
    listener: &mut dyn Listener,
) -> Result<(RunState, Option<GamesFile>)> {
    run.manifest.copy_run_identity_from(stored);
    let Manifest { settings, rules, .. } = &run.manifest;
    if settings.rounds != stored.settings.rounds && !rules.can_be_extended {
        refuse!(
            "{folder} holds {kind_of_run}. Its games are planned from --rounds, so the number of \
             rounds cannot change. Keep the original --rounds, or start a new run.",
            folder = run.folder.display(),
            kind_of_run = rules.kind_name
        );
    }
    // The user may be resuming the run with a different `--rounds`. The rows of `games.csv` are
    // therefore validated against the run's old length, under which they were written.
    let mut as_written = Run { folder: run.folder.clone(), manifest: run.manifest.clone() };
    as_written.manifest.rules = stored.rules.clone();
    let (state, (games, reading)) =
        RunState::from_games(run, new_scheduler, |add| GamesFile::reopen(&as_written, add))?;
    let played = state.tally.last_round_played;
    if rules.last_round < played {
        refuse!(
            "this run has already played round {played}, and games that were played cannot be \
             removed. Use --rounds {played} or more."
        );
    }
    folder.remove_stale_files(&reading.games);
    listener.on_event(&Event::Resumed(state.results_view(run)));
    Ok((state, Some(games)))
}
