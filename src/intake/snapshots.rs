//! Takes snapshots of new bots, and starts the bots to see which files they use.
//!
//! A snapshot is a stored copy of a bot's files, so later edits to the originals do not change the
//! bot.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use super::ignored_files::refuse_ignored_files;
use super::trial::{play_a_few_moves, refusal_of_other_version, try_out};
use crate::base::files::name_of;
use crate::bots::files::mismatch::Mismatch;
use crate::bots::files::project::{NeedsTrialStart, SeenInPlace};
use crate::bots::files::snapshot::Counted;
use crate::bots::files::snapshotter::Snapshotter;
use crate::bots::files::store::SnapshotStore;
use crate::bots::recipe::{BotRecipe, FileOrigin};
use crate::bots::unfit::or_reason;
use crate::bots::{Bot, BotChangedError, Conditions, Entrant, Layout, Program, Workshop};

/// Builds `bots` and returns them ready to launch. A bot that cannot run from its original
/// location, such as a bot in an archive or a git commit, is first given a snapshot.
pub fn get_ready(
    bots: &mut [Bot],
    conditions: &Conditions,
    run_folder: Option<&Path>,
    on_build: &dyn Fn(&str),
) -> Result<Vec<Entrant>> {
    let workshop = Workshop::new(bots, conditions, run_folder, on_build)?;
    let needs_one = |bot: &&mut Bot| bot.recipe().is_some_and(BotRecipe::needs_snapshot);
    take_each(bots.iter_mut().filter(needs_one).collect(), &workshop)?;
    workshop.build(bots)
}

/// Takes a snapshot of each of `bots` that has files but no snapshot yet, and records every bot's
/// version. A bot whose files cannot be copied is marked as unusable.
pub fn take_snapshots(
    bots: &mut [Bot],
    conditions: &Conditions,
    run_folder: Option<&Path>,
    on_build: &dyn Fn(&str),
) -> Result<()> {
    let workshop = Workshop::new(bots, conditions, run_folder, on_build)?;
    take_each(bots.iter_mut().collect(), &workshop)?;
    bots.iter_mut().filter(|bot| bot.version.is_none()).try_for_each(Bot::note_version)
}

/// Builds a bot and returns it ready for a trial start. A submission runs from a copy, so that the
/// trial cannot change the submission's folder.
pub fn ready_for_trial(bot: &mut Bot, conditions: &Conditions) -> Result<Entrant> {
    let bots = std::slice::from_mut(bot);
    if bots[0].submission.is_some() {
        take_snapshots(bots, conditions, None, &|_| ())?;
    }
    let entrant = get_ready(bots, conditions, None, &|_| ())?.remove(0);
    entrant.tracker.prepare_start()?;
    Ok(entrant.with_values(&conditions.trial_values))
}

fn take_each(mut bots: Vec<&mut Bot>, workshop: &Workshop) -> Result<()> {
    bots.retain(|bot| bot.recipe().is_some_and(|recipe| recipe.snapshot.is_none()));
    let store = SnapshotStore::of(workshop.run_folder);
    let mut snapshotter = Snapshotter::new(&store);
    let as_found = Vec::from_iter(bots.iter().map(|bot| (**bot).clone()));
    let mut copied = as_found
        .iter()
        .map(|bot| copy_of(bot, workshop, &mut snapshotter))
        .collect::<Result<Vec<_>>>()?;
    let failures = try_copies(&mut copied, workshop)?;
    for (((bot, found), mut copy), failure) in
        bots.into_iter().zip(as_found).zip(copied).zip(failures)
    {
        let is_revision = found.recipe().is_some_and(|recipe| recipe.revision().is_some());
        let failure = match failure {
            // The bot searches a large folder outside its project. The bot is started in its
            // original location to see which files it uses, and only those files are copied.
            Some(BotChangedError { mismatch: Mismatch::LargeFolder(_), .. }) if !is_revision => {
                copy = copy_of_what_it_uses(&found, workshop, &mut snapshotter)?;
                try_copies(std::slice::from_mut(&mut copy), workshop)?.remove(0)
            }
            other => other,
        };
        if let Some(failure) = failure {
            return Err(refusal_of_other_version(failure.into()));
        }
        if let Some(revision) = found.recipe().and_then(|recipe| recipe.revision()) {
            let read = || files_read_by_work_tree(&found, workshop);
            refuse_ignored_files(&copy, revision, workshop, read)
                .map_err(refusal_of_other_version)?;
        }
        copy.note_version()?;
        *bot = copy;
    }
    Ok(())
}

/// Returns a clone of `bot` that has a snapshot. If the bot's project is too large to copy whole,
/// the bot is first started in its original location to see which files it uses.
fn copy_of(bot: &Bot, workshop: &Workshop, snapshotter: &mut Snapshotter) -> Result<Bot> {
    match with_snapshot(bot, workshop, snapshotter, None) {
        Err(error) if error.is::<NeedsTrialStart>() => {
            copy_of_what_it_uses(bot, workshop, snapshotter)
        }
        outcome => outcome,
    }
}

fn copy_of_what_it_uses(
    bot: &Bot,
    workshop: &Workshop,
    snapshotter: &mut Snapshotter,
) -> Result<Bot> {
    let mut in_place = bot.clone();
    if let Program::Files(recipe) = &mut in_place.program {
        // A course's driver runs only in a copy, so the driver is left out here. The driver for a
        // Python function is kept.
        recipe.driver.take_if(|_| bot.function().is_none());
    }
    let entrant = workshop.build(&mut [in_place])?.remove(0);
    // A failure to start is ignored here, because the command that enters the bot reports it later.
    try_out(&entrant, workshop.conditions).map_err(refusal_of_other_version)?;
    with_snapshot(bot, workshop, snapshotter, Some(&entrant.tracker.seen_in_place()))
}

fn with_snapshot(
    bot: &Bot,
    workshop: &Workshop,
    snapshotter: &mut Snapshotter,
    seen: Option<&SeenInPlace>,
) -> Result<Bot> {
    let mut copy = bot.clone();
    let Some(recipe) = bot.recipe() else { return Ok(copy) };
    let taken =
        workshop.with_toolchain(&mut copy, |_, tools| snapshotter.take(bot, recipe, tools, seen));
    (copy.program, copy.files) = match or_reason(taken)? {
        Ok((snapshot, files)) => {
            (Program::Files(BotRecipe { snapshot: Some(snapshot), ..recipe.clone() }), files)
        }
        Err(reason) => (Program::Unusable(reason.to_string()), copy.files),
    };
    Ok(copy)
}

/// Starts bots in their working copies, and stores in each bot the list of files that it used. A
/// bot is started only if its version depends on which files it uses.
///
/// Returns an entry for each of `bots`. The entry is an error if the bot's files did not match its
/// snapshot, as when the bot needed a file that could not be added to its copy.
fn try_copies(bots: &mut [Bot], workshop: &Workshop) -> Result<Vec<Option<BotChangedError>>> {
    let is_tried = |bot: &Bot| {
        bot.recipe()
            .and_then(|it| it.snapshot.as_ref())
            .is_some_and(|it| it.counted != Counted::All)
    };
    let mut tried = Vec::from_iter(bots.iter().filter(|bot| is_tried(bot)).cloned());
    let conditions = workshop.conditions;
    let try_one = |entrant: Entrant| {
        // A failure to start is ignored here, because the command that enters the bot reports it
        // later.
        let failure =
            try_out(&entrant, conditions).err().map(anyhow::Error::downcast).transpose()?;
        Ok((entrant.tracker.list(), failure))
    };
    let outcomes =
        workshop.build(&mut tried)?.into_par_iter().map(try_one).collect::<Result<Vec<_>>>()?;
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
fn files_read_by_work_tree(found: &Bot, workshop: &Workshop) -> Result<Option<Vec<PathBuf>>> {
    let mut twin = found.clone();
    if let Program::Files(recipe) = &mut twin.program {
        recipe.origin = FileOrigin::InPlace;
        twin.name = format!("the working copy, to find out which files {} needs", found.name);
    }
    let mut twin =
        [copy_of(&twin, workshop, &mut Snapshotter::new(&SnapshotStore::of(workshop.run_folder)))?];
    let entrant = workshop.build(&mut twin)?.remove(0);
    match play_a_few_moves(&entrant, workshop.conditions) {
        Ok(false) => return Ok(None),
        Err(error) if !error.is::<BotChangedError>() => return Err(error),
        Ok(true) | Err(_) => {}
    }
    let used = entrant.tracker.list().unwrap_or_default().used;
    let is_sandboxed = found.is_confined(workshop.conditions);
    Ok(entrant.tracker.in_copy(|watch| watch.files_read(&used, is_sandboxed)))
}

/// Gives the file of a single-file submission a neutral name. Submissions with identical files
/// share their games, and the evidence from those games must not show what another student called
/// the file.
pub fn forget_file_name(bot: &mut Bot, conditions: &Conditions, folder: &Path) -> Result<()> {
    let mut loose = [Bot { version: None, ..bot.clone() }];
    let Program::Files(recipe) = &mut loose[0].program else { return Ok(()) };
    let is_in_its_folder = matches!(&recipe.command[..], [only] if name_of(only.as_ref()) == *only);
    if recipe.layout == Layout::Loose
        || recipe.build.is_some()
        || !is_in_its_folder
        || bot.is_graded()
    {
        return Ok(());
    }
    recipe.layout = Layout::Loose;
    recipe.snapshot = None;
    take_snapshots(&mut loose, conditions, Some(folder), &|_| ())?;
    if loose[0].version == bot.version {
        [*bot] = loose;
    }
    Ok(())
}
