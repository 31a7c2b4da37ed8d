//! Takes snapshots of new bots, and starts the bots to see which files they use.
//!
//! A snapshot is a stored copy of a bot's files, so later edits to the originals do not change the
//! bot.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use super::ignored_files::ensure_no_gitignored_file_needed;
use super::stale_build::refuse_stale_build;
use super::trial::{play_a_few_moves, treat_changed_bot_as_bad_input, try_starting_bot};
use crate::base::files::file_name_of;
use crate::bots::files::mismatch::FileMismatch;
use crate::bots::files::project::{PathsUsedByBot, ProjectTooLargeError};
use crate::bots::files::snapshot::FilesInVersionHash;
use crate::bots::files::snapshotter::Snapshotter;
use crate::bots::files::store::SnapshotStore;
use crate::bots::recipe::{BotRecipe, FileOrigin};
use crate::bots::setup_error::catch_setup_error;
use crate::bots::{
    Bot, BotBuilder, BotChangedError, BotFileScope, BotProgram, Entrant, GameConditions,
};

/// Builds `bots` and returns them ready to launch. If a bot cannot run from its original location,
/// such as an archive or a git commit, a copy of its files (a snapshot) is stored first.
pub fn snapshot_and_build(
    bots: &mut [Bot],
    conditions: &GameConditions,
    run_folder: Option<&Path>,
    on_build: &dyn Fn(&str),
) -> Result<Vec<Entrant>> {
    let builder = BotBuilder::new(bots, conditions, run_folder, on_build)?;
    let needs_one = |bot: &&mut Bot| bot.recipe().is_some_and(BotRecipe::needs_snapshot);
    snapshot_each_bot(bots.iter_mut().filter(needs_one).collect(), &builder)?;
    // A resumed run keeps the programs that it built at its start, so those are not checked again.
    let to_build =
        Vec::from_iter((0..bots.len()).filter(|&it| bots[it].files.kept_program.is_none()));
    let entrants = builder.build(bots)?;
    to_build.iter().try_for_each(|&it| refuse_stale_build(&bots[it], bots))?;
    Ok(entrants)
}

/// Stores a copy of the files (a snapshot) of each of `bots` that has files but no copy yet, and
/// records the hash that identifies every bot's version. A bot whose files cannot be copied is
/// marked as unusable.
pub fn take_snapshots(
    bots: &mut [Bot],
    conditions: &GameConditions,
    run_folder: Option<&Path>,
    on_build: &dyn Fn(&str),
) -> Result<()> {
    let builder = BotBuilder::new(bots, conditions, run_folder, on_build)?;
    snapshot_each_bot(bots.iter_mut().collect(), &builder)?;
    bots.iter_mut().filter(|bot| bot.version.is_none()).try_for_each(Bot::update_version_hash)
}

/// Builds a bot and returns it ready for a trial start. A submission runs from a copy, so that the
/// trial cannot change the submission's folder.
pub fn build_bot_for_startup_test(bot: &mut Bot, conditions: &GameConditions) -> Result<Entrant> {
    let bots = std::slice::from_mut(bot);
    if bots[0].submission.is_some() {
        take_snapshots(bots, conditions, None, &|_| ())?;
    }
    let entrant = snapshot_and_build(bots, conditions, None, &|_| ())?.remove(0);
    entrant.tracker.prepare_files_for_bot_start()?;
    Ok(entrant.with_parameter_values(&conditions.trial_values))
}

/// Stores a copy of the files (a snapshot) of each bot that has files but no copy yet, records
/// which files the bot uses, and updates its version hash. Fails if a bot needs a file that cannot
/// be added to its copy.
fn snapshot_each_bot(mut bots: Vec<&mut Bot>, builder: &BotBuilder) -> Result<()> {
    bots.retain(|bot| bot.recipe().is_some_and(|recipe| recipe.snapshot.is_none()));
    let store = SnapshotStore::for_run_folder(builder.run_folder);
    let mut snapshotter = Snapshotter::new(&store);
    let as_found = Vec::from_iter(bots.iter().map(|bot| (**bot).clone()));
    let mut copied = as_found
        .iter()
        .map(|bot| snapshot_bot_project(bot, builder, &mut snapshotter))
        .collect::<Result<Vec<_>>>()?;
    let failures = run_bots_and_record_used_files(&mut copied, builder)?;
    for (((bot, found), mut copy), failure) in
        bots.into_iter().zip(as_found).zip(copied).zip(failures)
    {
        let is_revision = found.recipe().is_some_and(|recipe| recipe.revision().is_some());
        let failure = match failure {
            // The bot searches a large folder outside its project. The bot is started in its
            // original location to see which files it uses, and only those files are copied.
            Some(BotChangedError { mismatch: FileMismatch::FolderTooLarge(_), .. })
                if !is_revision =>
            {
                copy = run_bot_and_snapshot_used_files(&found, builder, &mut snapshotter)?;
                run_bots_and_record_used_files(std::slice::from_mut(&mut copy), builder)?.remove(0)
            }
            other => other,
        };
        if let Some(revision) = found.recipe().and_then(|recipe| recipe.revision()) {
            let read = || files_read_by_uncommitted_bot(&found, builder);
            ensure_no_gitignored_file_needed(&copy, revision, builder, read)
                .map_err(treat_changed_bot_as_bad_input)?;
        }
        if let Some(failure) = failure {
            return Err(treat_changed_bot_as_bad_input(failure.into()));
        }
        copy.update_version_hash()?;
        *bot = copy;
    }
    Ok(())
}

/// Returns a clone of `bot` that has a snapshot. If the bot's project is too large to copy whole,
/// the bot is first started in its original location to see which files it uses.
fn snapshot_bot_project(
    bot: &Bot,
    builder: &BotBuilder,
    snapshotter: &mut Snapshotter,
) -> Result<Bot> {
    match clone_bot_and_take_snapshot(bot, builder, snapshotter, None) {
        Err(error) if error.is::<ProjectTooLargeError>() => {
            run_bot_and_snapshot_used_files(bot, builder, snapshotter)
        }
        outcome => outcome,
    }
}

fn run_bot_and_snapshot_used_files(
    bot: &Bot,
    builder: &BotBuilder,
    snapshotter: &mut Snapshotter,
) -> Result<Bot> {
    let mut in_place = bot.clone();
    if let BotProgram::Files(recipe) = &mut in_place.program {
        // This trial runs the bot in its original folder. The wrapper program (driver) for a
        // course's bots has to be copied beside the bot's files, so it cannot be used here and is
        // removed. The wrapper that calls a Python function needs no copying, and stays.
        recipe.driver.take_if(|_| bot.python_function().is_none());
    }
    let entrant = builder.build(&mut [in_place])?.remove(0);
    // A failure to start is ignored here, because the command that enters the bot reports it later.
    play_a_few_moves(&entrant, builder.conditions).map_err(treat_changed_bot_as_bad_input)?;
    clone_bot_and_take_snapshot(
        bot,
        builder,
        snapshotter,
        Some(&entrant.tracker.original_paths_used()),
    )
}

fn clone_bot_and_take_snapshot(
    bot: &Bot,
    builder: &BotBuilder,
    snapshotter: &mut Snapshotter,
    seen: Option<&PathsUsedByBot>,
) -> Result<Bot> {
    let mut copy = bot.clone();
    let Some(recipe) = bot.recipe() else { return Ok(copy) };
    let taken = builder
        .with_toolchain(&mut copy, |_, tools| snapshotter.take_snapshot(bot, recipe, tools, seen));
    (copy.program, copy.files) = match catch_setup_error(taken)? {
        Ok((snapshot, files)) => {
            (BotProgram::Files(BotRecipe { snapshot: Some(snapshot), ..recipe.clone() }), files)
        }
        Err(reason) => (BotProgram::Unusable(reason.to_string()), copy.files),
    };
    Ok(copy)
}

/// Starts each bot in the copy of its project, and records which files it uses, because those files
/// identify its version. A bot for which all files count towards the version is not started.
///
/// Returns an entry for each of `bots`. The entry is an error if the bot's files did not match its
/// snapshot, as when the bot needed a file that could not be added to its copy.
fn run_bots_and_record_used_files(
    bots: &mut [Bot],
    builder: &BotBuilder,
) -> Result<Vec<Option<BotChangedError>>> {
    let is_tried = |bot: &Bot| {
        bot.recipe()
            .and_then(|it| it.snapshot.as_ref())
            .is_some_and(|it| it.counted != FilesInVersionHash::All)
    };
    let mut tried = Vec::from_iter(bots.iter().filter(|bot| is_tried(bot)).cloned());
    let conditions = builder.conditions;
    let try_one = |entrant: Entrant| {
        // A failure to start is ignored here, because the command that enters the bot reports it
        // later.
        let failure = try_starting_bot(&entrant, conditions)
            .err()
            .map(anyhow::Error::downcast)
            .transpose()?;
        Ok((entrant.tracker.file_list(), failure))
    };
    let outcomes =
        builder.build(&mut tried)?.into_par_iter().map(try_one).collect::<Result<Vec<_>>>()?;
    let mut outcomes = outcomes.into_iter();
    let note = |bot: &mut Bot| {
        let (list, failure) = is_tried(bot).then(|| outcomes.next()).flatten()?;
        list.into_iter().for_each(|list| bot.files = list);
        failure
    };
    Ok(bots.iter_mut().map(note).collect())
}

/// Lists the files that the work tree's version of a bot reads while it plays a few moves in a
/// copy. `found` is the same bot as entered from a git revision.
///
/// Returns `None` if the work tree's version does not start. Such a failure is not an error,
/// because the work tree may be half edited while the revision is sound.
fn files_read_by_uncommitted_bot(
    found: &Bot,
    builder: &BotBuilder,
) -> Result<Option<Vec<PathBuf>>> {
    let mut work_tree_bot = found.clone();
    if let BotProgram::Files(recipe) = &mut work_tree_bot.program {
        recipe.origin = FileOrigin::InPlace;
        work_tree_bot.name = format!(
            "your current version of the bot, to find out which files {} needs",
            found.name
        );
    }
    let mut work_tree_bot = [snapshot_bot_project(
        &work_tree_bot,
        builder,
        &mut Snapshotter::new(&SnapshotStore::for_run_folder(builder.run_folder)),
    )?];
    let entrant = builder.build(&mut work_tree_bot)?.remove(0);
    match play_a_few_moves(&entrant, builder.conditions) {
        Ok(false) => return Ok(None),
        Err(error) if !error.is::<BotChangedError>() => return Err(error),
        Ok(true) | Err(_) => {}
    }
    let list = entrant.tracker.file_list().unwrap_or_default();
    let is_sandboxed = found.is_sandboxed(builder.conditions);
    Ok(entrant
        .tracker
        .with_working_copy_watcher(|watch| watch.files_read_by_bot(&list, is_sandboxed)))
}

/// Gives the file of a single-file submission a generic name, such as `submission.py`. Submissions
/// with identical files share their games, and the error reports from those games must not show
/// what another student called the file.
pub fn anonymize_file_name(
    bot: &mut Bot,
    conditions: &GameConditions,
    folder: &Path,
) -> Result<()> {
    let mut loose = [Bot { version: None, ..bot.clone() }];
    let BotProgram::Files(recipe) = &mut loose[0].program else { return Ok(()) };
    let is_in_its_folder =
        matches!(&recipe.command[..], [only] if file_name_of(only.as_ref()) == *only);
    if recipe.layout == BotFileScope::Loose
        || recipe.build.is_some()
        || !is_in_its_folder
        || bot.is_from_grade_results()
    {
        return Ok(());
    }
    recipe.layout = BotFileScope::Loose;
    recipe.snapshot = None;
    take_snapshots(&mut loose, conditions, Some(folder), &|_| ())?;
    if loose[0].version == bot.version {
        [*bot] = loose;
    }
    Ok(())
}
