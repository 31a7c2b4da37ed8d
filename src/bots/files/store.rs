//! Keeps each file of a run's snapshots once, under its digest.
//!
//! A new snapshot's files wait in a temporary folder. They move into the run's `snapshots/files`
//! when a `run.json` that needs them is saved, so a bot that is not entered leaves nothing behind.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use super::listing::Listing;
use crate::base::digest::sha256;
use crate::base::files::{UNFINISHED_PREFIX, cannot_write, folder_of, name_of, real_path, rebased};
use crate::base::sync::locked;
use crate::bots::cache;
use crate::bots::stamp::Stamp;
use crate::bots::tree::copy_file;
use crate::bots::unfit::unfit;
use crate::process::files::make_private_folder;

/// The folder of a run that holds its snapshots.
pub const SNAPSHOTS: &str = "snapshots";

/// The files of one run's snapshots.
#[derive(Clone, Debug)]
pub struct Store {
    /// The run's folder. Without one, the store lasts until the command ends.
    run_folder: Option<PathBuf>,
}

impl Store {
    pub fn of(run_folder: Option<&Path>) -> Store {
        Store { run_folder: run_folder.map(real_path) }
    }

    /// Returns the run's `snapshots/`.
    pub fn folder(&self) -> PathBuf {
        self.run_folder
            .clone()
            .or_else(|| cache::own_folder().ok())
            .unwrap_or_default()
            .join(SNAPSHOTS)
    }

    fn place(&self, digest: &str) -> PathBuf {
        self.folder().join("files").join(name_of(digest.as_ref()))
    }

    /// Whether the run folder itself has the file.
    pub fn has_kept(&self, digest: &str) -> bool {
        self.place(digest).is_file()
    }

    /// Takes in the contents that `file` has now, and returns their digest.
    pub fn add(&self, file: &Path) -> Result<String> {
        let stamp = Stamp::of(file);
        let mut digest = cache::digest(file)?;
        if self.has_kept(&digest) || waiting(&digest)?.is_file() {
            return Ok(digest);
        }
        let draft = draft_in(&cache::own_folder()?);
        copy_file(file, &draft)?;
        // A log, for one, may be growing. The copy is what counts.
        if Stamp::of(file) != stamp || !stamp.is_some_and(Stamp::is_settled) {
            digest = cache::digest(&draft)?;
        }
        fs::rename(&draft, waiting(&digest)?).with_context(|| cannot_write(&draft))?;
        Ok(digest)
    }

    /// Takes in `contents` as a file, and returns their digest.
    pub fn add_bytes(&self, contents: &[u8]) -> Result<String> {
        let (digest, draft) = (sha256(contents)?, draft_in(&cache::own_folder()?));
        fs::write(&draft, contents).with_context(|| cannot_write(&draft))?;
        fs::rename(&draft, waiting(&digest)?).with_context(|| cannot_write(&draft))?;
        Ok(digest)
    }

    /// Returns a file with these contents, or `None` if the store has none.
    pub fn find(&self, digest: &str) -> Result<Option<PathBuf>> {
        let (kept, waiting) = (self.place(digest), waiting(digest)?);
        if waiting.is_file() {
            Ok(Some(waiting))
        } else if !kept.is_file() {
            Ok(None)
        } else if cache::digest(&kept)? == digest {
            Ok(Some(kept))
        } else {
            Err(unfit!("its snapshot's file {} was changed. Put it back", kept.display()))
        }
    }

    /// Returns a file with these contents, which the store must have.
    pub fn get(&self, digest: &str) -> Result<PathBuf> {
        let gone =
            || unfit!("its snapshot's file {} is gone. Put it back", self.place(digest).display());
        self.find(digest)?.ok_or_else(gone)
    }

    /// Reads the listing that has this digest.
    pub fn listing(&self, digest: &str) -> Result<Arc<Listing>> {
        static READ: Mutex<BTreeMap<String, Arc<Listing>>> = Mutex::new(BTreeMap::new());
        let mut read = locked(&READ);
        if !read.contains_key(digest) {
            let listing = serde_json::from_slice(&fs::read(self.get(digest)?)?)?;
            read.insert(digest.to_owned(), Arc::new(listing));
        }
        Ok(read[digest].clone())
    }

    /// Moves the files with these digests into the run folder, in order, if they are waiting.
    pub fn keep<'a>(&self, digests: impl IntoIterator<Item = &'a String>) -> Result<()> {
        let mut has_folder = false;
        for digest in digests.into_iter().filter(|digest| !self.has_kept(digest)) {
            let file = waiting(digest)?;
            if file.is_file() {
                if !std::mem::replace(&mut has_folder, true) {
                    make_private_folder(&self.folder())?;
                }
                share(&file, &self.place(digest))?;
            }
        }
        Ok(())
    }
}

/// Returns where a new file waits until a run folder takes it.
fn waiting(digest: &str) -> Result<PathBuf> {
    Ok(cache::own_folder()?.join(name_of(digest.as_ref())))
}

/// Gives the run in `to` the snapshots of the run in `from`.
pub fn copy_snapshots(from: &Path, to: &Path) -> Result<()> {
    let (from, to) = (from.join(SNAPSHOTS), to.join(SNAPSHOTS));
    for entry in walkdir::WalkDir::new(&from).into_iter().flatten() {
        let copy = rebased(entry.path(), &from, &to);
        match entry.file_type().is_dir() {
            _ if entry.depth() == 0 => make_private_folder(&to)?,
            true => fs::create_dir_all(&copy).with_context(|| cannot_write(&copy))?,
            false if copy.exists() => {}
            false => share(entry.path(), &copy)?,
        }
    }
    Ok(())
}

/// Puts `file` at `place`, whole or not at all. Stored files never change, so a hard link will do.
fn share(file: &Path, place: &Path) -> Result<()> {
    if fs::hard_link(file, place).is_ok() {
        return Ok(());
    }
    let draft = draft_in(folder_of(place));
    copy_file(file, &draft)?;
    fs::set_permissions(&draft, file.metadata()?.permissions()).ok();
    fs::rename(draft, place).with_context(|| cannot_write(place))
}

fn draft_in(folder: &Path) -> PathBuf {
    folder.join(format!("{UNFINISHED_PREFIX}{}", rand::random::<u64>()))
}
