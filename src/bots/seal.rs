//! Detects changes to a cache folder that a bot can write to. Sealing a folder saves a list of its
//! files' sizes and dates, to be compared with the folder later.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::file_stamp::FileSizeAndTimes;
use crate::base::error::is_resource_exhausted;
use crate::base::files::{
    cannot_write_message, parent_folder, relative_slash_path, temporary_path_in,
};

const FOLDER_INVENTORY_FILE_NAME: &str = ".referee-seal";

/// The size and dates of each file in a folder, by relative path. Folders and links have `None`.
type FolderInventory = BTreeMap<String, Option<FileSizeAndTimes>>;

fn read_file_sizes_and_times(folder: &Path) -> FolderInventory {
    let entries = WalkDir::new(folder).min_depth(1).into_iter().flatten();
    let entries = entries.filter(|entry| entry.file_name() != FOLDER_INVENTORY_FILE_NAME);
    entries
        .map(|entry| {
            let stamp = FileSizeAndTimes::read_from_file(entry.path())
                .filter(|_| entry.file_type().is_file());
            (relative_slash_path(folder, entry.path()), stamp)
        })
        .collect()
}

/// Saves a list of the files in `folder`, so that later changes can be detected. If a build has
/// made the list impossible to write, the folder is left without one and is not reused.
pub fn write_folder_inventory(folder: &Path) -> Result<()> {
    let path = folder.join(FOLDER_INVENTORY_FILE_NAME);
    let text = serde_json::to_vec(&read_file_sizes_and_times(folder))?;
    // A build may have left a symbolic link where the list of files is saved, and writing must not
    // follow that link.
    let _ = fs::remove_file(&path);
    match fs::File::create_new(&path).and_then(|mut file| file.write_all(&text)) {
        Err(error) if is_resource_exhausted(&error) => {
            Err(error).with_context(|| cannot_write_message(&path))
        }
        _ => Ok(()),
    }
}

/// Removes `folder`, or renames it out of the way if a bot has made part of it read-only.
pub fn remove_or_move_aside(folder: &Path) -> Result<()> {
    let aside = temporary_path_in(parent_folder(folder));
    fs::remove_dir_all(folder)
        .or_else(|_| fs::rename(folder, aside))
        .with_context(|| cannot_write_message(folder))
}

/// Returns the paths added to `folder` since `write_folder_inventory` saved a list of its files.
/// Returns `None` if there is no such list, or if any listed file was changed or removed.
pub fn added_paths_if_rest_unchanged(folder: &Path) -> Option<Vec<PathBuf>> {
    let sealed = read_folder_inventory(folder)?;
    let now = read_file_sizes_and_times(folder);
    let is_intact = sealed.iter().all(|(name, stamp)| now.get(name) == Some(stamp));
    let added = now.keys().filter(|name| !sealed.contains_key(*name));
    is_intact.then(|| added.map(|name| folder.join(name)).collect())
}

fn read_folder_inventory(folder: &Path) -> Option<FolderInventory> {
    let path = Some(folder.join(FOLDER_INVENTORY_FILE_NAME))
        .filter(|path| path.is_file() && !path.is_symlink())?;
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

pub fn has_folder_inventory(folder: &Path) -> bool {
    folder.join(FOLDER_INVENTORY_FILE_NAME).is_file()
}

/// Returns the paths removed from `folder` since `write_folder_inventory` saved a list of its
/// files, or the folder itself if that list is gone.
pub fn paths_removed_since_inventory(folder: &Path) -> Vec<PathBuf> {
    let Some(sealed) = read_folder_inventory(folder) else { return vec![folder.to_owned()] };
    sealed
        .keys()
        .map(|name| folder.join(name))
        .filter(|path| path.symlink_metadata().is_err())
        .collect()
}
