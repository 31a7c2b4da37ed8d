//! Decides how much of a project a copy holds: all of it, or of a large one what the bot uses.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::installed::{is_common_folder, is_hidden_in_home, is_package_folder};
use super::listing::Extent;
use super::scanner::{Scanner, is_build_output};
use crate::base::files::folder_of;
use crate::bots::language::is_native;
use crate::bots::recipe::{Layout, Recipe};
use crate::bots::revision::unignored_files;
use crate::bots::tree::{LARGEST, LARGEST_PROJECT, Limit};
use crate::bots::unfit::unfit;

/// Of a project that is too large to copy whole, git's files up to this size are taken for sources.
const LARGEST_SOURCE: u64 = 1 << 20;

/// What a bot used when it was tried where it lies.
#[derive(Default)]
pub struct SeenInPlace {
    pub files: Vec<PathBuf>,
    /// The folders that it listed.
    pub folders: BTreeSet<PathBuf>,
}

/// The error for a project that cannot be copied until the bot has been tried where it lies.
#[derive(Debug, thiserror::Error)]
#[error("its project is too large to copy whole")]
pub struct NeedsTrial;

/// Adds the files that the bot does not name: all of its project, or of a large one what it was seen to use.
pub fn add_project(
    scanner: &mut Scanner,
    recipe: &Recipe,
    is_observed: bool,
    seen: Option<&SeenInPlace>,
) -> Result<()> {
    let project = scanner.project.clone();
    scanner.add_folder(&recipe.dir, Extent::Bare);
    if let Some(revision) = recipe.revision() {
        scanner.add_needed(&project)?;
        for path in revision.ignored_paths()? {
            if is_package_folder(&path) && !scanner.is_isolated {
                scanner.add_installed(&path);
            } else if recipe.files.iter().any(|listed| path.starts_with(listed)) {
                // The commit may have a listed folder, and yet lack the weights in it.
                scanner.add_needed(&path)?;
            }
        }
        return Ok(());
    }
    if scanner.is_isolated {
        let has_its_folder = matches!(recipe.layout, Layout::Folder | Layout::Workspace);
        return if has_its_folder { scanner.add_needed(&recipe.dir) } else { Ok(()) };
    }
    let mut add_whole = |folder: &Path, mut room: Limit| {
        !is_common_folder(folder) && scanner.add(folder, &mut room).is_ok()
    };
    let is_whole = add_whole(&project, LARGEST_PROJECT);
    // What a build reads is not seen, and a folder that is a bot has been named.
    let has_its_folder = is_whole
        || ((recipe.build.is_some() || recipe.layout == Layout::Folder)
            && add_whole(&recipe.dir, LARGEST));
    if !has_its_folder && seen.is_none() {
        if is_observed {
            return Err(NeedsTrial.into());
        } else if recipe.files.is_empty() {
            return Err(unfit!(
                "its project {} is too large to copy, and this system does not show which files it opens. Move it to a folder of its own, or name its data in a [[bot]] table, as in `files = [\"weights.bin\"]`",
                project.display()
            ));
        }
    }
    if !is_whole && project.join(".git").exists() {
        let is_source = |file: &PathBuf| {
            file.metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST_SOURCE)
        };
        let mut room = LARGEST_PROJECT;
        for file in unignored_files(&project).unwrap_or_default().into_iter().filter(is_source) {
            let is_output = scanner.is_built && is_build_output(&file, false);
            if !is_output && !scanner.left_out.contains(&file) && !scanner.postponed.contains(&file)
            {
                let _ = scanner.add(&file, &mut room);
            }
        }
    }
    let Some(seen) = seen else { return Ok(()) };
    let mut room = LARGEST_PROJECT;
    let is_near = |path: &Path| path.starts_with(&project) || project.starts_with(path);
    for folder in seen.folders.iter().rev().filter(|folder| is_near(folder)) {
        if is_common_folder(folder)
            || project.starts_with(folder)
            || scanner.add(folder, &mut room).is_err()
        {
            scanner.add_folder(folder, Extent::Searched);
        }
    }
    let is_output = |file: &Path| recipe.build.is_some() && is_native(file);
    let is_found_by_search =
        |file: &Path| is_near(folder_of(file)) && seen.folders.contains(folder_of(file));
    for file in seen
        .files
        .iter()
        .filter(|it| (it.starts_with(&project) || is_found_by_search(it)) && !is_output(it))
    {
        if !is_hidden_in_home(file, &project) {
            scanner.add_needed(file)?;
        }
    }
    Ok(())
}
