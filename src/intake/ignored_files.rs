//! Refuses a revision that would silently lack weights which git ignores.
//!
//! A search such as `glob("nets/*.pt")` never shows what it missed. So the work tree's version of the
//! bot is tried first, to see whether it reads a file that git ignores.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::files::name_of;
use crate::bots::files::installed::is_package_folder;
use crate::bots::files::mismatch::Mismatch;
use crate::bots::files::names::name_in_list;
use crate::bots::files::scanner::is_build_output;
use crate::bots::junk::is_run_folder;
use crate::bots::language::is_native;
use crate::bots::revision::Revision;
use crate::bots::tree::{LITTER, files_under};
use crate::bots::{Bot, OtherVersion, Workshop};

/// Fails if the work tree's bot reads a file that git ignores, and that the copy of `bot` has not even once it is built.
/// `files_read` tries the work tree's bot, and is called only if git ignores something that could matter.
pub fn refuse_ignored_files(
    bot: &Bot,
    revision: &Revision,
    workshop: &Workshop,
    files_read: impl FnOnce() -> Result<Vec<PathBuf>>,
) -> Result<()> {
    let Some(recipe) = bot.recipe() else { return Ok(()) };
    let could_matter = |path: &Path| {
        let is_output = || is_build_output(path, path.is_dir()) || is_native(path);
        !(LITTER.contains(&name_of(path).as_str())
            || path.ends_with(".gitignore")
            || is_package_folder(path)
            || is_run_folder(path)
            || recipe.files.iter().any(|listed| path.starts_with(listed))
            || (recipe.build.is_some() && is_output()))
    };
    let mut ignored = revision.ignored_paths()?;
    ignored.retain(|path| could_matter(path) && files_under(path, could_matter).next().is_some());
    if ignored.is_empty() {
        return Ok(());
    }
    let mut read = files_read()?;
    read.retain(|file| could_matter(file) && ignored.iter().any(|path| file.starts_with(path)));
    if read.is_empty() {
        return Ok(());
    }
    let tracker = workshop.build(&mut [bot.clone()])?.remove(0).tracker;
    tracker.prepare_start()?;
    let is_missing =
        |file: &&PathBuf| tracker.in_copy(|watch| watch.copy.copy_of(file).exists()) == Some(false);
    read.iter().find(is_missing).map_or(Ok(()), |file| {
        let mismatch = Mismatch::Ignored(name_in_list(&recipe.dir, &revision.repository, file));
        Err(OtherVersion { bot: bot.name.clone(), mismatch }.into())
    })
}
