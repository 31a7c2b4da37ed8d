//! Stores the files of a run's snapshots, each only once, named by the hash of its contents.
//!
//! A new snapshot's files wait in a temporary folder. They move into the run's `snapshots/files`
//! when a `run.json` that needs them is saved, so a bot that is not entered leaves nothing behind.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use super::listing::SnapshotListing;
use crate::base::digest::sha256;
use crate::base::files::{
    absolute_path_resolving_links, cannot_write_message, file_name_of, parent_folder, rebase_path,
    temporary_path_in,
};
use crate::base::sync::lock_ignoring_poison;
use crate::bots::cache;
use crate::bots::file_stamp::FileSizeAndTimes;
use crate::bots::folder_files::copy_file;
use crate::bots::setup_error::bot_setup_error;
use crate::process::files::make_private_folder;

/// The name of the subfolder in which a run folder stores its snapshots.
pub const SNAPSHOTS_FOLDER: &str = "snapshots";

/// The storage for the files of one run's snapshots, in which each file is named by its hash.
#[derive(Clone, Debug)]
pub struct SnapshotStore {
    /// The run's folder. If there is no run folder, files are stored only until the command ends.
    run_folder: Option<PathBuf>,
}

impl SnapshotStore {
    pub fn for_run_folder(run_folder: Option<&Path>) -> SnapshotStore {
        SnapshotStore { run_folder: run_folder.map(absolute_path_resolving_links) }
    }

    /// Returns the path of the run's `snapshots` folder.
    pub fn folder(&self) -> PathBuf {
        self.run_folder
            .clone()
            .or_else(|| cache::temp_folder_of_this_process().ok())
            .unwrap_or_default()
            .join(SNAPSHOTS_FOLDER)
    }

    fn saved_file_path(&self, digest: &str) -> PathBuf {
        self.folder().join("files").join(file_name_of(digest.as_ref()))
    }

    /// Returns whether the file with this hash has been saved in the run folder.
    pub fn has_saved_file(&self, digest: &str) -> bool {
        self.saved_file_path(digest).is_file()
    }

    /// Copies the current contents of `file` into the store, and returns their hash.
    pub fn add_file(&self, file: &Path) -> Result<String> {
        let stamp = FileSizeAndTimes::read_from_file(file);
        let mut digest = cache::file_digest(file)?;
        if self.has_saved_file(&digest) || temp_path_for_unsaved_file(&digest)?.is_file() {
            return Ok(digest);
        }
        let draft = temporary_path_in(&cache::temp_folder_of_this_process()?);
        copy_file(file, &draft)?;
        // The file may have changed while it was copied, as a growing log does, so the copy is
        // hashed.
        if FileSizeAndTimes::read_from_file(file) != stamp
            || !stamp.is_some_and(FileSizeAndTimes::is_old_enough_to_trust)
        {
            digest = cache::file_digest(&draft)?;
        }
        fs::rename(&draft, temp_path_for_unsaved_file(&digest)?)
            .with_context(|| cannot_write_message(&draft))?;
        Ok(digest)
    }

    /// Adds `contents` to the store as a file, and returns their hash.
    pub fn add_bytes(&self, contents: &[u8]) -> Result<String> {
        let (digest, draft) =
            (sha256(contents)?, temporary_path_in(&cache::temp_folder_of_this_process()?));
        fs::write(&draft, contents).with_context(|| cannot_write_message(&draft))?;
        fs::rename(&draft, temp_path_for_unsaved_file(&digest)?)
            .with_context(|| cannot_write_message(&draft))?;
        Ok(digest)
    }

    /// Returns the path of the stored file with this hash, or `None` if the store has no such file.
    /// Fails if the stored file has been changed.
    pub fn find_file_by_digest(&self, digest: &str) -> Result<Option<PathBuf>> {
        let (kept, waiting) = (self.saved_file_path(digest), temp_path_for_unsaved_file(digest)?);
        if waiting.is_file() {
            Ok(Some(waiting))
        } else if !kept.is_file() {
            Ok(None)
        } else if cache::file_digest(&kept)? == digest {
            Ok(Some(kept))
        } else {
            Err(bot_setup_error!(
                "{}, a saved copy of one of the bot's files, was changed. Restore it from a backup",
                kept.display()
            ))
        }
    }

    /// Returns the path of the stored file with this hash. Fails if the file is missing or has been
    /// changed.
    pub fn require_file_by_digest(&self, digest: &str) -> Result<PathBuf> {
        let gone = || {
            bot_setup_error!(
                "{}, a saved copy of one of the bot's files, is gone. Restore it from a backup",
                self.saved_file_path(digest).display()
            )
        };
        self.find_file_by_digest(digest)?.ok_or_else(gone)
    }

    /// Reads the list of a bot's saved files, folders and links that is stored under this hash.
    pub fn read_file_listing(&self, digest: &str) -> Result<Arc<SnapshotListing>> {
        static LISTING_CACHE: Mutex<BTreeMap<String, Arc<SnapshotListing>>> =
            Mutex::new(BTreeMap::new());
        let mut read = lock_ignoring_poison(&LISTING_CACHE);
        if !read.contains_key(digest) {
            let listing = serde_json::from_slice(&fs::read(self.require_file_by_digest(digest)?)?)?;
            read.insert(digest.to_owned(), Arc::new(listing));
        }
        Ok(read[digest].clone())
    }

    /// Saves the files with these hashes in the run folder, in order, if they are still only in the
    /// temporary folder.
    pub fn save_to_run_folder<'a>(
        &self,
        digests: impl IntoIterator<Item = &'a String>,
    ) -> Result<()> {
        let mut has_folder = false;
        for digest in digests.into_iter().filter(|digest| !self.has_saved_file(digest)) {
            let file = temp_path_for_unsaved_file(digest)?;
            if file.is_file() {
                if !std::mem::replace(&mut has_folder, true) {
                    make_private_folder(&self.folder())?;
                }
                hard_link_or_copy(&file, &self.saved_file_path(digest))?;
            }
        }
        Ok(())
    }
}

/// Returns the temporary path at which a new file with this hash is kept until it is saved in a run
/// folder.
fn temp_path_for_unsaved_file(digest: &str) -> Result<PathBuf> {
    Ok(cache::temp_folder_of_this_process()?.join(file_name_of(digest.as_ref())))
}

/// Copies the snapshots of the run folder `from` into the run folder `to`.
pub fn copy_snapshots(from: &Path, to: &Path) -> Result<()> {
    let (from, to) = (from.join(SNAPSHOTS_FOLDER), to.join(SNAPSHOTS_FOLDER));
    for entry in walkdir::WalkDir::new(&from).into_iter().flatten() {
        let copy = rebase_path(entry.path(), &from, &to);
        match entry.file_type().is_dir() {
            _ if entry.depth() == 0 => make_private_folder(&to)?,
            true => fs::create_dir_all(&copy).with_context(|| cannot_write_message(&copy))?,
            false if copy.exists() => {}
            false => hard_link_or_copy(entry.path(), &copy)?,
        }
    }
    Ok(())
}

/// Hard-links `file` to `place`, or else copies it there atomically. A hard link is safe because
/// stored files never change.
fn hard_link_or_copy(file: &Path, place: &Path) -> Result<()> {
    if fs::hard_link(file, place).is_ok() {
        return Ok(());
    }
    let draft = temporary_path_in(parent_folder(place));
    copy_file(file, &draft)?;
    fs::set_permissions(&draft, file.metadata()?.permissions()).ok();
    fs::rename(draft, place).with_context(|| cannot_write_message(place))
}
