//! Shows whether a folder in the cache is as the referee left it. A bot can write to its own files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::tree::name_under;

const SEAL: &str = ".referee-seal";

/// What changes whenever a file is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    length: u64,
    modified: SystemTime,
}

impl Stamp {
    pub(super) fn of(file: &Path) -> Option<Stamp> {
        let about = file.metadata().ok()?;
        Some(Stamp { length: about.len(), modified: about.modified().ok()? })
    }
}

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

pub(super) fn seal(folder: &Path) -> Result<()> {
    let path = folder.join(SEAL);
    // A build may have left a link of this name, which must not be written through.
    let _ = fs::remove_file(&path);
    let mut file = fs::File::create_new(&path).with_context(|| cannot_write(&path))?;
    std::io::Write::write_all(&mut file, &serde_json::to_vec(&listing(folder))?)
        .with_context(|| cannot_write(&path))
}

/// What was added since `folder` was sealed, or `None` if anything was changed or removed.
pub(super) fn additions(folder: &Path) -> Option<Vec<PathBuf>> {
    let sealed: Listing = serde_json::from_slice(&fs::read(folder.join(SEAL)).ok()?).ok()?;
    let now = listing(folder);
    let is_intact = sealed.iter().all(|(name, stamp)| now.get(name) == Some(stamp));
    let added = now.keys().filter(|name| !sealed.contains_key(*name));
    is_intact.then(|| added.map(|name| folder.join(name)).collect())
}

pub(super) fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
