//! Refuses a bot from a git revision if the bot would silently run without files that git ignores,
//! such as network weights.
//!
//! A search such as `glob("nets/*.pt")` does not reveal which files it failed to find. So the work
//! tree's version of the bot is started too, to see whether it reads a file that git ignores.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::trial::play_a_few_moves;
use crate::base::files::{file_name_of, parent_folder};
use crate::bots::file_kinds::{NAMES_NEVER_COPIED, is_log, is_run_folder};
use crate::bots::files::installed::is_package_folder;
use crate::bots::files::mismatch::FileMismatch;
use crate::bots::files::names::format_path_for_files_setting;
use crate::bots::files::scanner::is_build_output;
use crate::bots::folder_files::files_under;
use crate::bots::language::{Language, is_native_executable};
use crate::bots::revision::Revision;
use crate::bots::{Bot, BotBuilder, BotChangedError};

/// The most files that one error asks the user to add to `files`.
const MAX_FILES_LISTED_IN_ERROR: usize = 10;

/// Fails if `bot`, which comes from `revision`, may need a file that git ignores and that the bot's
/// copy still lacks after the build.
///
/// A file may be needed if the work tree's version of the bot reads it, or if the file is in a data
/// folder that `bot` lists. A data folder is a folder without source code.
///
/// `files_read` starts the work tree's version and returns the files that it reads. If that version
/// does not start, `files_read` returns `None`, and every folder that `bot` lists is treated as a
/// data folder.
pub fn ensure_no_gitignored_file_needed(
    bot: &Bot,
    revision: &Revision,
    builder: &BotBuilder,
    files_read: impl FnOnce() -> Result<Option<Vec<PathBuf>>>,
) -> Result<()> {
    let Some(recipe) = bot.recipe() else { return Ok(()) };
    let could_matter = |path: &Path| {
        let is_output = || is_build_output(path, path.is_dir()) || is_native_executable(path);
        !(NAMES_NEVER_COPIED.contains(&file_name_of(path).as_str())
            || path.ends_with(".gitignore")
            || is_log(path)
            || is_package_folder(path)
            || is_run_folder(path)
            || recipe.is_in_files_setting(path)
            || (recipe.build.is_some() && is_output()))
    };
    let mut ignored = revision.ignored_paths()?;
    ignored.retain(|path| could_matter(path) && files_under(path, could_matter).next().is_some());
    if ignored.is_empty() {
        return Ok(());
    }
    let read = files_read()?;
    let entrant = builder.build(&mut [bot.clone()])?.remove(0);
    // The bot from the git commit plays a few moves, to show which files and folders it looks for.
    // An error here names at most one missing file, so it is kept as a last resort: the checks
    // below may find several missing files, which can be reported together.
    let first_miss = play_a_few_moves(&entrant, builder.conditions);
    let tracker = entrant.tracker;
    let is_searched = |file: &&PathBuf| {
        let mut neighbours = parent_folder(file).read_dir().into_iter().flatten().flatten();
        tracker
            .with_working_copy_watcher(|watch| watch.listed_folders.contains(parent_folder(file)))
            == Some(true)
            && file.is_file()
            && (read.is_none()
                || !neighbours.any(|it| Language::from_extension(&it.path()).is_some()))
    };
    let is_ignored =
        |file: &&PathBuf| could_matter(file) && ignored.iter().any(|it| file.starts_with(it));
    let needed = read.iter().flatten().filter(is_ignored).chain(ignored.iter().filter(is_searched));
    let is_missing = |file: &&PathBuf| {
        tracker.with_working_copy_watcher(|watch| watch.copy.path_in_copy(file).exists())
            == Some(false)
    };
    let names = needed.filter(is_missing).map(|file| format_path_for_files_setting(recipe, file));
    let names =
        Vec::from_iter(BTreeSet::from_iter(names).into_iter().take(MAX_FILES_LISTED_IN_ERROR));
    if names.is_empty() {
        return first_miss.map(drop);
    }
    let mismatch = FileMismatch::UntrackedByGit(names);
    Err(BotChangedError { bot: bot.name.clone(), mismatch }.into())
}
