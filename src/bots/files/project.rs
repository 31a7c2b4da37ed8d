//! Decides how much of a bot's project a snapshot copies: all of a small project, but of a large
//! project only the parts that the bot uses.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::installed::{is_general_purpose_folder, is_package_folder, is_within_home_dotfiles};
use super::listing::IncludedFolderContents;
use super::scanner::{ProjectScanner, is_build_output};
use crate::base::files::parent_folder;
use crate::bots::file_kinds::is_run_folder;
use crate::bots::folder_files::{BOT_FOLDER_SIZE_LIMIT, FolderSizeLimit, PROJECT_SIZE_LIMIT};
use crate::bots::language::is_native_executable;
use crate::bots::recipe::{BotFileScope, BotRecipe};
use crate::bots::revision::unignored_files;
use crate::bots::setup_error::bot_setup_error;

/// The size in bytes up to which a file that git does not ignore is assumed to be source code, and
/// is copied even from a project that is too large to copy whole.
const MAX_SOURCE_FILE_BYTES: u64 = 1 << 20;

/// The files and folders that a bot used when it was started as a test in its original folder, to
/// find out which files must be copied.
#[derive(Default)]
pub struct PathsUsedByBot {
    pub files: Vec<PathBuf>,
    /// The folders whose contents the bot listed.
    pub listed_folders: BTreeSet<PathBuf>,
}

/// The error for a project that is too large to copy whole. The bot must first be started in its
/// original folder, to see which files it uses.
#[derive(Debug, thiserror::Error)]
#[error("the bot's project is too large to copy whole")]
pub struct ProjectTooLargeError;

/// Adds the project's files to `scanner`, apart from those that the bot's command names. A small
/// project is added whole. From a large project, only source files and the paths in `seen` are
/// added, which are those that the bot used when it was started as a test.
pub fn add_project_files_to_scanner(
    scanner: &mut ProjectScanner,
    recipe: &BotRecipe,
    is_observed: bool,
    seen: Option<&PathsUsedByBot>,
) -> Result<()> {
    let project = scanner.project.clone();
    scanner.add_folder_without_contents(&recipe.dir, IncludedFolderContents::Bare);
    if let Some(revision) = recipe.revision() {
        scanner.add_required_path(&project)?;
        for path in revision.ignored_paths()? {
            if is_package_folder(&path) && !scanner.is_isolated {
                scanner.add_path_without_copying(&path);
            } else if recipe.is_in_files_setting(&path) {
                // A folder in the bot's `files` setting may hold files that git ignores, such as
                // weights. The commit lacks those files, so they are copied from the user's current
                // folder.
                scanner.add_required_path(&path)?;
            }
        }
        return Ok(());
    }
    if scanner.is_isolated {
        let has_its_folder =
            matches!(recipe.layout, BotFileScope::Folder | BotFileScope::Workspace);
        return if has_its_folder { scanner.add_required_path(&recipe.dir) } else { Ok(()) };
    }
    let mut add_whole = |folder: &Path, mut size_budget: FolderSizeLimit| {
        !is_general_purpose_folder(folder)
            && scanner.add_path_within_size_limit(folder, &mut size_budget).is_ok()
    };
    let is_whole = add_whole(&project, PROJECT_SIZE_LIMIT);
    // If the whole project is too large to copy, the bot's own folder is still copied whole in two
    // cases: the bot has a build command, and the referee cannot see which files a build reads; or
    // the user named the folder itself as the bot.
    let has_its_folder = is_whole
        || ((recipe.build.is_some() || recipe.layout == BotFileScope::Folder)
            && add_whole(&recipe.dir, BOT_FOLDER_SIZE_LIMIT));
    if !has_its_folder && seen.is_none() {
        if is_observed {
            return Err(ProjectTooLargeError.into());
        } else if recipe.files.is_empty() {
            return Err(bot_setup_error!(
                "the bot's project {} is too large to copy, and on this system the referee cannot \
                 see which files the bot opens. Move the bot to a folder of its own, or list its \
                 data files in a [[bot]] table, as in `files = [\"weights.bin\"]`",
                project.display()
            ));
        }
    }
    if !is_whole && project.join(".git").exists() {
        let is_source = |file: &PathBuf| {
            file.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_SOURCE_FILE_BYTES)
        };
        let mut size_budget = PROJECT_SIZE_LIMIT;
        for file in unignored_files(&project).unwrap_or_default().into_iter().filter(is_source) {
            let is_output = scanner.has_build_command && is_build_output(&file, false);
            let is_left_out = |it: &Path| scanner.excluded_paths.contains(it) || is_run_folder(it);
            if !is_output
                && !file.ancestors().take_while(|it| *it != project).any(is_left_out)
                && !scanner.on_demand_paths.contains(&file)
            {
                let _ = scanner.add_path_within_size_limit(&file, &mut size_budget);
            }
        }
    }
    let Some(seen) = seen else { return Ok(()) };
    let mut size_budget = PROJECT_SIZE_LIMIT;
    let is_near = |path: &Path| path.starts_with(&project) || project.starts_with(path);
    for folder in seen.listed_folders.iter().rev().filter(|folder| is_near(folder)) {
        if is_general_purpose_folder(folder)
            || project.starts_with(folder)
            || scanner.add_path_within_size_limit(folder, &mut size_budget).is_err()
        {
            scanner.add_folder_without_contents(folder, IncludedFolderContents::Searched);
        }
    }
    let is_output = |file: &Path| recipe.build.is_some() && is_native_executable(file);
    let is_found_by_search = |file: &Path| {
        is_near(parent_folder(file)) && seen.listed_folders.contains(parent_folder(file))
    };
    for file in seen
        .files
        .iter()
        .filter(|it| (it.starts_with(&project) || is_found_by_search(it)) && !is_output(it))
    {
        if !is_within_home_dotfiles(file, &project) {
            scanner.add_required_path(file)?;
        }
    }
    Ok(())
}
