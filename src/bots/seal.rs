//! Detects changes to a cache folder that a bot can write to. Sealing a folder saves a list of its
//! files' sizes and dates, to be compared with the folder later.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::stamp::Stamp;
use crate::base::error::is_exhaustion;
use crate::base::files::{UNFINISHED_PREFIX, cannot_write, name_under};

const SEAL: &str = ".referee-seal";

/// The size and dates of each file in a folder, by relative path. Folders and links have `None`.
type SnapshotListing = BTreeMap<String, Option<Stamp>>;

fn listing(folder: &Path) -> SnapshotListing {
    let entries = WalkDir::new(folder).min_depth(1).into_iter().flatten();
    let entries = entries.filter(|entry| entry.file_name() != SEAL);
    entries
        .map(|entry| {
            let stamp = Stamp::of(entry.path()).filter(|_| entry.file_type().is_file());
            (name_under(folder, entry.path()), stamp)
        })
        .collect()
}

/// Saves a list of the files in `folder`, so that later changes can be detected. If a build has
/// made the list impossible to write, the folder stays unsealed and is not reused.
pub fn seal(folder: &Path) -> Result<()> {
    let path = folder.join(SEAL);
    let text = serde_json::to_vec(&listing(folder))?;
    // A build may have left a symbolic link with the seal's name, and writing must not follow that
    // link.
    let _ = fs::remove_file(&path);
    match fs::File::create_new(&path).and_then(|mut file| file.write_all(&text)) {
        Err(error) if is_exhaustion(&error) => Err(error).with_context(|| cannot_write(&path)),
        _ => Ok(()),
    }
}

/// Removes `folder`, or renames it out of the way if a bot has made part of it read-only.
pub fn discard(folder: &Path) -> Result<()> {
    let aside = folder.with_file_name(format!("{UNFINISHED_PREFIX}{}", rand::random::<u64>()));
    fs::remove_dir_all(folder)
        .or_else(|_| fs::rename(folder, aside))
        .with_context(|| cannot_write(folder))
}

/// Returns the paths added to `folder` since it was sealed. Returns `None` if the folder has no
/// seal, or if any sealed file was changed or removed.
pub fn additions(folder: &Path) -> Option<Vec<PathBuf>> {
    let sealed = sealed_listing(folder)?;
    let now = listing(folder);
    let is_intact = sealed.iter().all(|(name, stamp)| now.get(name) == Some(stamp));
    let added = now.keys().filter(|name| !sealed.contains_key(*name));
    is_intact.then(|| added.map(|name| folder.join(name)).collect())
}

fn sealed_listing(folder: &Path) -> Option<SnapshotListing> {
    let path = Some(folder.join(SEAL)).filter(|path| path.is_file() && !path.is_symlink())?;
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

pub fn is_sealed(folder: &Path) -> bool {
    folder.join(SEAL).is_file()
}

/// Returns the paths removed from `folder` since it was sealed, or the folder itself if its seal is
/// gone.
pub fn losses(folder: &Path) -> Vec<PathBuf> {
    let Some(sealed) = sealed_listing(folder) else { return vec![folder.to_owned()] };
    sealed
        .keys()
        .map(|name| folder.join(name))
        .filter(|path| path.symlink_metadata().is_err())
        .collect()
}
