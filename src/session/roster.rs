//! Finds the bots that a command names. A marks folder among them gives the work that was marked.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;

use super::kind::Kinds;
use super::options::GameOptions;
use crate::base::error::bad_input;
use crate::bots::files::store::copy_snapshots;
use crate::bots::junk::{is_run_folder, is_zip};
use crate::bots::roster::{Entry, Roster};
use crate::bots::{Bot, Conditions};
use crate::classes::Expecting;
use crate::classes::folder::find_roster_with;
use crate::intake::programs::choose_programs;
use crate::report::terminal::console;

/// What a command takes over from a marks folder that it names, unless its own options say otherwise.
pub struct GradedTerms {
    /// The board, the limits and the sandbox.
    pub options: GameOptions,
    pub is_anonymous: bool,
}

/// Returns the bots of `entries`, each settled on one program.
pub fn find_bots(
    entries: &[Entry],
    conditions: &Conditions,
    expecting: Expecting,
    kinds: Kinds,
) -> Result<Roster> {
    let read_run = |folder: &Path| {
        let run = kinds.open(folder)?;
        (kinds.of(&run.manifest)?.roster)(&run)?.ok_or_else(|| {
            bad_input!(
                "{} holds {}. Of run folders, only a grading's can be named in place of bots.",
                folder.display(),
                run.manifest.rules.name
            )
        })
    };
    let mut roster = find_roster_with(entries, conditions, expecting, &read_run)?;
    settle_programs(&mut roster, conditions)?;
    Ok(roster)
}

/// Settles each bot on one program and form. If that takes long, it tells the user what it is waiting for.
pub fn settle_programs(roster: &mut Roster, conditions: &Conditions) -> Result<()> {
    const PATIENCE: Duration = Duration::from_secs(8);
    if roster.bots.iter().all(|bot| bot.function().is_none()) {
        return choose_programs(roster, conditions);
    }
    let (_working, done) = mpsc::channel::<()>();
    std::thread::Builder::new().spawn(move || {
        if done.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            console::note("Still importing the Python functions and trying how they take the board. For a slow function, --form saves the trials.");
        }
    })?;
    choose_programs(roster, conditions)
}

/// Whether `entry` names a run's folder in place of a bot.
pub fn names_a_run(entry: &Entry) -> bool {
    path_of(entry).is_some_and(|path| is_run_folder(&path))
}

fn path_of(entry: &Entry) -> Option<PathBuf> {
    entry.command_text().map(|text| entry.base.join(text))
}

/// Returns the terms of the marks folders among `entries`, if there are any. The first one decides the limits.
pub fn graded_terms(entries: &[Entry], kinds: Kinds) -> Result<Option<GradedTerms>> {
    let (folders, others): (Vec<_>, Vec<_>) =
        entries.iter().filter_map(path_of).partition(|path| is_run_folder(path));
    let runs = folders.iter().map(|folder| kinds.open(folder)).collect::<Result<Vec<_>>>()?;
    let settings = || runs.iter().map(|run| &run.manifest.settings);
    // A grading without the sandbox says nothing of whether other people's bots can be trusted.
    let no_sandbox = settings().all(|it| !it.conditions.sandbox && !it.conditions.sandbox_folders)
        && !others.iter().any(|path| path.is_dir() || is_zip(path));
    Ok(settings().next().map(|first| {
        // A grading confines every bot, but here a bot that the user names beside it is the user's own.
        let mut options = GameOptions::giving(&first.conditions);
        (options.sandbox, options.no_sandbox) = (false, no_sandbox);
        GradedTerms { options, is_anonymous: settings().any(|it| it.anonymize) }
    }))
}

/// Gives `folder` the files of those `bots` that were taken from a grading.
pub fn copy_graded_work(bots: &[Bot], folder: &Path) -> Result<()> {
    let gradings = bots.iter().filter_map(|bot| bot.submission.as_ref()?.graded_in.as_ref());
    BTreeSet::from_iter(gradings).into_iter().try_for_each(|marks| copy_snapshots(marks, folder))
}
