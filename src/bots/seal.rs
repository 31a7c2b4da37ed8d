//! Shows whether a folder in the cache is as the referee left it. A bot can write to its own files.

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

/// Folders and links have no stamp.
type Listing = BTreeMap<String, Option<Stamp>>;

fn listing(folder: &Path) -> Listing {
    let entries = WalkDir::new(folder).min_depth(1).into_iter().flatten();
    let entries = entries.filter(|entry| entry.file_name() != SEAL);
    entries
        .map(|entry| {
            let stamp = Stamp::of(entry.path()).filter(|_| entry.file_type().is_file());
            (name_under(folder, entry.path()), stamp)
        })
        .collect()
}

/// A folder that a build has left unfit for a seal stays without, and is not used again.
pub fn seal(folder: &Path) -> Result<()> {
    let path = folder.join(SEAL);
    let text = serde_json::to_vec(&listing(folder))?;
    // It may have left a link of this name, which must not be written through.
    let _ = fs::remove_file(&path);
    match fs::File::create_new(&path).and_then(|mut file| file.write_all(&text)) {
        Err(error) if is_exhaustion(&error) => Err(error).with_context(|| cannot_write(&path)),
        _ => Ok(()),
    }
}

/// Gets a folder out of the way, even if a bot has made part of it read-only.
pub fn discard(folder: &Path) -> Result<()> {
    let aside = folder.with_file_name(format!("{UNFINISHED_PREFIX}{}", rand::random::<u64>()));
    fs::remove_dir_all(folder)
        .or_else(|_| fs::rename(folder, aside))
        .with_context(|| cannot_write(folder))
}

/// What was added since `folder` was sealed, or `None` if anything was changed or removed.
pub fn additions(folder: &Path) -> Option<Vec<PathBuf>> {
    let sealed = sealed_listing(folder)?;
    let now = listing(folder);
    let is_intact = sealed.iter().all(|(name, stamp)| now.get(name) == Some(stamp));
    let added = now.keys().filter(|name| !sealed.contains_key(*name));
    is_intact.then(|| added.map(|name| folder.join(name)).collect())
}

fn sealed_listing(folder: &Path) -> Option<Listing> {
    let path = Some(folder.join(SEAL)).filter(|path| path.is_file() && !path.is_symlink())?;
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

pub fn is_sealed(folder: &Path) -> bool {
    folder.join(SEAL).is_file()
}

/// What has been removed from a sealed `folder`.
pub fn losses(folder: &Path) -> Vec<PathBuf> {
    let Some(sealed) = sealed_listing(folder) else { return vec![folder.to_owned()] };
    sealed
        .keys()
        .map(|name| folder.join(name))
        .filter(|path| path.symlink_metadata().is_err())
        .collect()
}
