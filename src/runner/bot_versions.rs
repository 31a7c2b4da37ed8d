//! Builds a run's bots, and checks that they are still the versions with which the run began.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use crate::base::error::refuse;
use crate::bots::files::mismatch::FileMismatch;
use crate::bots::recipe::FileOrigin;
use crate::bots::{Bot, BotChangedError, Entrant, GameConditions};
use crate::game::BotId;
use crate::intake::versions::{
    VersionDifference, copy_version_hash_and_file_list, version_difference,
};
use crate::intake::{snapshot_and_build, take_snapshots};
use crate::store::{Manifest, Run};

/// The policy for bots whose files have changed since a stored run began.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChangedFilesPolicy {
    /// Changed files are an error only if the run has games left to play.
    RefuseIfPlaying,
    /// Changed files are an error even if the run has no games left to play. This policy is for a
    /// user who names the bots again, and who would otherwise mistake the stored results for
    /// results of the changed bots.
    Refuse,
    /// Changed files are accepted, as with `--allow-changed`, and the manifest records which bots
    /// changed.
    Allow,
}

/// Builds `bots`, updates their entries in the manifest, and returns them ready to launch. Fails if
/// a bot has changed since the run began, unless `rule` allows changes.
pub fn build_and_verify_bots(
    run: &mut Run,
    stored: Option<&Manifest>,
    bots: &[BotId],
    rule: ChangedFilesPolicy,
    on_build: &dyn Fn(&str),
) -> Result<BTreeMap<BotId, Entrant>> {
    let Run { folder, manifest } = run;
    let conditions = &manifest.settings.conditions;
    let mut chosen: Vec<Bot> = bots.iter().map(|&bot| manifest.bots[bot].clone()).collect();
    let mut changed = Vec::new();
    for (bot, before) in
        chosen.iter_mut().zip(bots).filter_map(|(bot, id)| Some((bot, stored?.bots.get(id.0)?)))
    {
        changed.extend(
            reuse_stored_bot_snapshot(bot, before, conditions, folder)?
                .map(|file| (bot.name.clone(), file.to_string())),
        );
        if rule != ChangedFilesPolicy::RefuseIfPlaying
            && !bot.recipe().is_some_and(|it| {
                it.origin == FileOrigin::Callable && !it.dir.join(&it.command[0]).exists()
            })
        {
            // The run folder holds a copy of the bot's executable from when the run began. That
            // copy is not reused here, so that the bot is built again from its present files, and
            // any change since the run began is detected.
            bot.files.kept_program = None;
        }
    }
    let entrants = snapshot_and_build(&mut chosen, conditions, Some(folder), on_build)?;
    for (bot, entrant) in chosen.iter().zip(&entrants) {
        let Some(file) = entrant.changed_file.clone() else { continue };
        if let Some(recipe) = bot.recipe().filter(|it| it.snapshot.is_some())
            && rule != ChangedFilesPolicy::Allow
        {
            let mismatch = FileMismatch::for_changed_file(recipe, file);
            refuse!("{}", BotChangedError { bot: bot.name.clone(), mismatch });
        }
        changed.push((entrant.name.clone(), file));
    }
    if !changed.is_empty() && rule != ChangedFilesPolicy::Allow {
        let files: Vec<String> =
            changed.iter().map(|(bot, file)| format!("{file} (used by {bot})")).collect();
        refuse!(
            "these files were changed or removed since the run began: {}. Continuing would mix \
             the results of two versions of a bot. Put the old files back, start a new run, or \
             add --allow-changed to continue anyway.",
            files.join(", ")
        );
    }
    if rule != ChangedFilesPolicy::Allow {
        entrants.iter().for_each(|entrant| entrant.tracker.forbid_unexplained_file_changes());
    }
    manifest.changed_bots.extend(changed.into_iter().map(|(bot, _)| bot));
    bots.iter().zip(chosen).for_each(|(&id, bot)| manifest.bots[id] = bot);
    Ok(bots.iter().copied().zip(entrants).collect())
}

fn has_saved_copy_of_files(bot: &Bot) -> bool {
    bot.recipe().is_some_and(|recipe| recipe.snapshot.is_some())
}

/// Prepares `bot` for resuming a run, by giving it the saved copy of its files (its snapshot) and
/// the file list of `stored`, which is the same bot as the run recorded it. Returns `None` on
/// success. If the bot's files or setup now differ from the saved copy, returns the difference
/// instead.
fn reuse_stored_bot_snapshot(
    bot: &mut Bot,
    stored: &Bot,
    conditions: &GameConditions,
    folder: &Path,
) -> Result<Option<VersionDifference>> {
    if has_saved_copy_of_files(stored) && !has_saved_copy_of_files(bot) {
        let commit = |bot: &Bot| Some(bot.recipe()?.revision()?.commit.clone());
        let difference = if commit(stored).is_some() {
            (commit(bot) != commit(stored)).then_some(VersionDifference::Commit)
        } else {
            take_snapshots(std::slice::from_mut(bot), conditions, Some(folder), &|_| ())?;
            version_difference(bot, stored, folder)?
        };
        if difference.is_some() {
            return Ok(difference);
        }
        bot.program.clone_from(&stored.program);
    }
    // A league's bot comes from the stored run itself, and may have newer hashes of the files that
    // it writes.
    let is_from_stored_run = bot.files.since.is_some() && bot.files.since == stored.files.since;
    let written = is_from_stored_run.then(|| bot.files.written.clone());
    copy_version_hash_and_file_list(bot, stored);
    bot.files.written.extend(written.into_iter().flatten());
    Ok(None)
}

/// Returns `manifest` with each bot's program, file list and version restored from `stored`. This
/// is for reopening a run that is already finished: its `run.json` must go on describing the bots
/// that played the games, even if their files have changed since.
pub fn restore_stored_bot_versions(mut manifest: Manifest, stored: &Manifest) -> Manifest {
    for (bot, before) in manifest.bots.iter_mut().zip(&stored.bots) {
        bot.program.clone_from(&before.program);
        bot.files.clone_from(&before.files);
        bot.version.clone_from(&before.version);
    }
    manifest
}

/// Returns a copy of `run` in which each bot's file list is updated with the files that the bot's
/// processes were seen to use.
pub fn copy_run_with_updated_file_lists(run: &Run, entrants: &BTreeMap<BotId, Entrant>) -> Run {
    let mut manifest = run.manifest.clone();
    for (&bot, list) in
        entrants.iter().filter_map(|(bot, entrant)| Some((bot, entrant.tracker.file_list()?)))
    {
        manifest.bots[bot].files = list;
    }
    Run { folder: run.folder.clone(), manifest }
}
