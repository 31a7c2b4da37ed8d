//! Works out which bots one `referee league` command adds, from the bots that it names and those
//! that the league already has.

use anyhow::Result;

use super::settings::{BotVersionHistory, LeagueSettings};
use crate::base::error::refuse;
use crate::base::files::path_to_string;
use crate::base::text::escape_control_characters;
use crate::bots::checkpoint::Checkpoint;
use crate::bots::recipe::BotRecipe;
use crate::bots::roster::BotSpec;
use crate::bots::{Bot, GameConditions};
use crate::classes::anonymity::PseudonymTable;
use crate::classes::{ExpectedFolderContents, find_roster};
use crate::report::terminal::console;
use crate::session::roster::is_path_to_run_folder;

/// Expands each entry that contains `{}` into one entry for each checkpoint that matches `pattern`
/// and is not in the league yet. The bot's newest checkpoint in the league gets an entry too, in
/// case its code has changed.
pub fn expand_checkpoint_placeholders(
    entries: Vec<BotSpec>,
    pattern: &str,
    league: &LeagueSettings,
    bots: &[Bot],
    key: &PseudonymTable,
    is_anonymous: bool,
) -> Result<Vec<BotSpec>> {
    if !entries.iter().any(BotSpec::has_checkpoint_placeholder) {
        refuse!(
            "--each needs a bot with {{}} in its command, as in \"net=net.py {{}}\". The referee \
             replaces {{}} with each file that the pattern matches. Put the pattern in quotes too."
        );
    }
    let found = Checkpoint::find_matching(pattern)?;
    let mut filled = Vec::new();
    for entry in entries {
        if !entry.has_checkpoint_placeholder() {
            filled.push(entry);
            continue;
        }
        let name = entry.name_shared_by_checkpoints()?;
        let is_its = |line: &&BotVersionHistory| {
            key.student_for_pseudonym(&line.name).map_or(&line.name, |it| &it.name) == &name
        };
        let versions = league.lines.iter().filter(is_its).flat_map(|line| &line.versions);
        let entered =
            Vec::from_iter(versions.filter_map(|&id| bots.get(id.0)?.checkpoint.as_ref()));
        for mut checkpoint in found.iter().cloned() {
            if checkpoint.is_temporary {
                report_skipped_checkpoint(&checkpoint, is_anonymous);
                continue;
            }
            match checkpoint.is_already_in_run(&entered) {
                // The newest checkpoint stays in the list, so that it is entered again if the code
                // that loads it has changed.
                Ok(true) if entered.last().is_some_and(|it| it.is_same_as(&checkpoint)) => {
                    filled.push(entry.with_checkpoint(checkpoint)?)
                }
                Ok(true) => {}
                Ok(false) if !checkpoint.is_being_written()? && !checkpoint.has_changed() => {
                    filled.push(entry.with_checkpoint(checkpoint)?)
                }
                Err(error) if !checkpoint.has_changed() => return Err(error),
                _ => report_skipped_checkpoint(&checkpoint, is_anonymous),
            }
        }
    }
    Ok(filled)
}

/// Tells the user that a checkpoint was skipped because it is still being written. An anonymized
/// run does not print the checkpoint's path.
pub fn report_skipped_checkpoint(checkpoint: &Checkpoint, is_anonymous: bool) {
    let path = if is_anonymous { "a checkpoint".into() } else { path_to_string(&checkpoint.path) };
    console::print_note(format!(
        "Skipped {}, which is still being written.",
        escape_control_characters(&path)
    ));
}

/// Lets the user name a league's bot again without repeating how its code is called. Each entry
/// that names a file or folder already in the league gets the driver (the wrapper program or Python
/// function) that was used last time, unless the entry's own settings override it.
pub fn inherit_drivers_from_earlier_versions(
    entries: &mut [BotSpec],
    league: &LeagueSettings,
    bots: &[Bot],
    conditions: &GameConditions,
) -> Result<()> {
    let latest = league.lines.iter().filter_map(|line| bots.get(line.versions.last()?.0));
    let driven = Vec::from_iter(
        latest.filter_map(|bot| Some((bot, bot.recipe().filter(|it| it.driver.is_some())?))),
    );
    for entry in entries.iter_mut().filter(|it| {
        !driven.is_empty() && !it.has_checkpoint_placeholder() && !is_path_to_run_folder(it)
    }) {
        let found = find_roster(
            std::slice::from_ref(entry),
            conditions,
            ExpectedFolderContents::SeveralBots,
        )?
        .bots;
        let is_named_again = |(stored, recipe): &&(&Bot, &BotRecipe)| {
            found.iter().any(|bot| match (&bot.submission, &stored.submission) {
                (Some(ours), Some(theirs)) => {
                    ours.download == theirs.download
                        && (bot.is_from_class_folder() || bot.name == stored.name)
                }
                _ => bot.recipe().is_some_and(|it| {
                    it.files_named_in_command().next() == recipe.files_named_in_command().next()
                }),
            })
        };
        entry.driver = driven.iter().rfind(is_named_again).and_then(|(_, it)| it.driver.clone());
    }
    Ok(())
}
