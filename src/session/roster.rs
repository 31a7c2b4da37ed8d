//! Finds the bots that a command names. If the command names a marks folder, which is the output of
//! `referee grade`, the submissions that were graded there become bots.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;

use super::kind::RunKindRegistry;
use super::options::GameOptions;
use crate::base::error::bad_input;
use crate::bots::file_kinds::{is_run_folder, is_zip};
use crate::bots::files::store::copy_snapshots;
use crate::bots::roster::{BotSpec, Roster};
use crate::bots::{Bot, GameConditions};
use crate::classes::ExpectedFolderContents;
use crate::classes::folder::find_roster_including_past_runs;
use crate::intake::programs::choose_program_for_each_bot;
use crate::report::terminal::console;

/// The settings that a command inherits from a `referee grade` folder that it names as its bots.
/// The command's own options override them.
pub struct InheritedGradingSettings {
    /// The board size, the time and memory limits, and the sandbox setting of the grading run.
    pub options: GameOptions,
    pub is_anonymous: bool,
}

/// Returns the bots that `entries` name, with one program chosen for each bot.
pub fn find_bots(
    entries: &[BotSpec],
    conditions: &GameConditions,
    expecting: ExpectedFolderContents,
    kinds: RunKindRegistry,
) -> Result<Roster> {
    let read_run = |folder: &Path| {
        let run = kinds.open_run(folder)?;
        (kinds.find_run_kind(&run.manifest)?.bots_from_stored_run)(&run)?.ok_or_else(|| {
            bad_input!(
                "{folder} holds {kind_of_run}. Only a folder written by `referee grade` can be \
                 named in place of bots. Name the bots themselves.",
                folder = folder.display(),
                kind_of_run = run.manifest.rules.kind_name
            )
        })
    };
    let mut roster = find_roster_including_past_runs(entries, conditions, expecting, &read_run)?;
    choose_programs_with_progress_notice(&mut roster, conditions)?;
    Ok(roster)
}

/// Chooses each bot's program and, for a Python function, how the function takes the board and
/// answers. If that takes long, a note tells the user what the referee is waiting for.
pub fn choose_programs_with_progress_notice(
    roster: &mut Roster,
    conditions: &GameConditions,
) -> Result<()> {
    const PROGRESS_NOTICE_DELAY: Duration = Duration::from_secs(8);
    if roster.bots.iter().all(|bot| bot.python_function().is_none()) {
        return choose_program_for_each_bot(roster, conditions);
    }
    let (_working, done) = mpsc::channel::<()>();
    std::thread::Builder::new().spawn(move || {
        if done.recv_timeout(PROGRESS_NOTICE_DELAY) == Err(RecvTimeoutError::Timeout) {
            console::print_note(
                "Still importing the Python functions and testing which board format they \
                 take. If a function is slow, give its format with --form to skip these tests.",
            );
        }
    })?;
    choose_program_for_each_bot(roster, conditions)
}

/// Returns whether `entry` names a run folder instead of a bot.
pub fn is_path_to_run_folder(entry: &BotSpec) -> bool {
    bot_argument_as_path(entry).is_some_and(|path| is_run_folder(&path))
}

fn bot_argument_as_path(entry: &BotSpec) -> Option<PathBuf> {
    entry.command_text().map(|text| entry.base.join(text))
}

/// Returns the settings to inherit from the `referee grade` folders among `entries`, if there are
/// any. The first such folder decides the limits.
pub fn inherited_grading_settings(
    entries: &[BotSpec],
    kinds: RunKindRegistry,
) -> Result<Option<InheritedGradingSettings>> {
    let (folders, others): (Vec<_>, Vec<_>) =
        entries.iter().filter_map(bot_argument_as_path).partition(|path| is_run_folder(path));
    let runs = folders.iter().map(|folder| kinds.open_run(folder)).collect::<Result<Vec<_>>>()?;
    let settings = || runs.iter().map(|run| &run.manifest.settings);
    // The sandbox is turned off only if the submissions were graded without it, and the command
    // names no other folder or zip of bots. The user trusted the graded submissions, but has not
    // said that those other bots can be trusted.
    let no_sandbox = settings().all(|it| !it.conditions.sandbox && !it.conditions.sandbox_folders)
        && !others.iter().any(|path| path.is_dir() || is_zip(path));
    Ok(settings().next().map(|first| {
        // The new run takes its options from the grading run, except for `--sandbox`, which puts
        // every bot in the sandbox. That would also confine the user's own bots, if the command
        // names any beside the graded folder. The submissions are still sandboxed by default, as
        // bots from a folder, unless `no_sandbox` is true.
        let mut options = GameOptions::from_game_conditions(&first.conditions);
        (options.sandbox, options.no_sandbox) = (false, no_sandbox);
        InheritedGradingSettings { options, is_anonymous: settings().any(|it| it.anonymize) }
    }))
}

/// Copies into `folder` the stored files of those `bots` that come from a `referee grade` folder.
pub fn copy_graded_submission_files(bots: &[Bot], folder: &Path) -> Result<()> {
    let gradings = bots.iter().filter_map(|bot| bot.submission.as_ref()?.graded_in.as_ref());
    BTreeSet::from_iter(gradings).into_iter().try_for_each(|marks| copy_snapshots(marks, folder))
}
