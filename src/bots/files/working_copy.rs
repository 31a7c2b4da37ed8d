//! Creates and fills a working copy: the folder of real files, made for one run, in which a bot
//! with a snapshot runs.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use filetime::{FileTime, set_file_times};
use rayon::prelude::*;

use super::listing::{SnapshotItem, SnapshotListing};
use super::names::join_normalized;
use super::package_links::link_installed_packages;
use super::store::SnapshotStore;
use crate::base::files::{
    cannot_write_message, parent_folder, path_to_string, rebase_path, write_atomically,
};
use crate::base::sync::lock_ignoring_poison;
use crate::bots::folder_files::copy_file;
use crate::bots::revision::Revision;
use crate::bots::{cache, seal};
use crate::process::files::{make_link, make_private_folder, set_permission_bits, try_lock_file};

/// The name of the JSON file, beside a cached working copy, that lists what the build has read.
const FILES_READ_BY_BUILD: &str = "read-by-build.json";

/// The cached working copies that this process is using. The set is needed because a file lock
/// keeps out only other processes.
static COPIES_IN_USE: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A copy of a bot's project, in which the bot runs. The copy is removed when this value is
/// dropped, unless it is kept in the cache with its build.
#[derive(Debug)]
pub struct WorkingCopy {
    /// The parent of `folder`. If the bot was built in this copy, the parent also holds a list of
    /// the files' sizes and dates, which is used to detect later changes.
    outer_folder: PathBuf,
    /// The root folder of the working copy, which corresponds to `original_root`.
    pub folder: PathBuf,
    /// The outermost original folder that the working copy includes.
    original_root: PathBuf,
    /// The file lock that reserves a cached working copy for this process. `None` for a temporary
    /// copy.
    lock: Option<File>,
    /// Whether an earlier run has already filled this working copy and built the bot in it.
    pub is_built: bool,
    /// The paths that the referee has put in the working copy so far.
    copied_paths: Mutex<BTreeSet<PathBuf>>,
}

/// The places from which the files of a working copy are read: the run's store, and perhaps a git
/// commit.
#[derive(Clone, Debug)]
pub struct WorkingCopyFileSources {
    pub store: SnapshotStore,
    /// The bot's original working folder. The paths in the list of files to copy are relative to
    /// this folder.
    pub dir: PathBuf,
    /// For a bot at a git revision, the commit and the cache folder with its files. The folder
    /// exists only if the repository still does.
    pub commit: Option<(Revision, PathBuf)>,
}

impl WorkingCopy {
    /// Creates an empty temporary working copy. The same `key` gives the same path if that path is
    /// free, because compiled programs are cached by the path of their source.
    pub fn create_temporary(key: &str, original_root: &Path) -> Result<WorkingCopy> {
        let start = cache::temporary_folder()?.join(cache::folder_name_for_key(key)?);
        let mut number = 0;
        loop {
            number += 1;
            let home = start.with_extension(number.to_string());
            match fs::create_dir(&home) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                made => {
                    return made
                        .with_context(|| cannot_write_message(&home))
                        .and_then(|()| WorkingCopy::create_in(home, original_root, None));
                }
            }
        }
    }

    /// Opens a working copy that stays in the cache with its build. Files that a bot added in an
    /// earlier run are removed. If a bot changed any file, the whole copy is emptied.
    pub fn open_cached(key: &str, original_root: &Path) -> Result<WorkingCopy> {
        let mut number = 0;
        let (home, held) = loop {
            number += 1;
            let (home, lock_file) = (
                cache::touch_cache_folder(&format!("{key} {number}"))?,
                cache::touch_cache_folder(&format!("lock {key} {number}"))?,
            );
            let mut in_use = lock_ignoring_poison(&COPIES_IN_USE);
            if !in_use.contains(&home)
                && let Some(held) =
                    try_lock_file(&lock_file).with_context(|| cannot_write_message(&lock_file))?
            {
                in_use.insert(home.clone());
                break (home, held);
            }
        };
        // Added paths are removed in reverse order, so that each folder is empty by the time it is
        // removed.
        let remove = |path: &PathBuf| fs::remove_file(path).or(fs::remove_dir(path)).is_ok();
        let is_built = seal::added_paths_if_rest_unchanged(&home)
            .is_some_and(|added| added.iter().rev().all(remove));
        if !is_built && home.exists() {
            seal::remove_or_move_aside(&home)?;
        }
        make_private_folder(&home)?;
        let mut copy = WorkingCopy::create_in(home, original_root, Some(held))?;
        copy.is_built = is_built;
        Ok(copy)
    }

    fn create_in(
        outer_folder: PathBuf,
        original_root: &Path,
        lock: Option<File>,
    ) -> Result<WorkingCopy> {
        // The copy's folder gets a hash as its name, because feedback for students uses such names
        // to find where the copy begins in a path. The feedback then removes the start of the path,
        // which would show the teacher's folders.
        let folder = outer_folder.join(cache::folder_name_for_key("copy")?);
        fs::create_dir_all(&folder).with_context(|| cannot_write_message(&folder))?;
        Ok(WorkingCopy {
            outer_folder,
            folder,
            original_root: original_root.to_owned(),
            lock,
            is_built: false,
            copied_paths: Mutex::default(),
        })
    }

    /// Marks a cached working copy as built, by saving the list of files that later runs compare it
    /// with.
    pub fn mark_as_built(&self) -> Result<()> {
        let copied = lock_ignoring_poison(&self.copied_paths);
        let read = copied.iter().filter(|place| has_been_read(place)).map(|it| path_to_string(it));
        let list = serde_json::to_string(&Vec::from_iter(read))?;
        write_atomically(&self.outer_folder.join(FILES_READ_BY_BUILD), list)?;
        seal::write_folder_inventory(&self.outer_folder)
    }

    /// Returns the paths in the working copy of the files that the bot's build has read.
    pub fn files_read_by_build(&self) -> BTreeSet<PathBuf> {
        let list = fs::read(self.outer_folder.join(FILES_READ_BY_BUILD)).unwrap_or_default();
        serde_json::from_slice(&list).unwrap_or_default()
    }

    /// Returns the path in the working copy that corresponds to the path `original`.
    pub fn path_in_copy(&self, original: &Path) -> PathBuf {
        rebase_path(original, &self.original_root, &self.folder)
    }

    /// Returns the original path that corresponds to `path`, or `None` if `path` is outside the
    /// working copy.
    pub fn original_path_of(&self, path: &Path) -> Option<PathBuf> {
        Some(join_normalized(&self.original_root, path.strip_prefix(&self.folder).ok()?))
    }

    /// Returns whether the referee, rather than the bot or its build, put the file or folder at
    /// `place`.
    pub fn was_copied_by_referee(&self, place: &Path) -> bool {
        lock_ignoring_poison(&self.copied_paths).contains(place)
    }

    /// Writes each of `items` that the working copy does not have yet, with its recorded date and
    /// permissions.
    pub fn write_missing_items<'a>(
        &self,
        items: impl Iterator<Item = (&'a String, &'a SnapshotItem)>,
        supply: &WorkingCopyFileSources,
    ) -> Result<()> {
        let mut placed = lock_ignoring_poison(&self.copied_paths);
        let items = items.map(|(name, item)| (join_normalized(&supply.dir, name), item));
        let items = items.filter(|(original, _)| original.starts_with(&self.original_root));
        let items = Vec::from_iter(
            items.map(|(original, item)| (self.path_in_copy(&original), original, item)),
        );
        let new = Vec::from_iter(items.iter().filter(|(place, ..)| !placed.contains(place)));
        new.par_iter().try_for_each(|(place, original, item)| {
            self.write_snapshot_item(item, original, place, supply)
        })?;
        placed.extend(new.iter().map(|(place, ..)| place.clone()));
        // Adding files has changed the folders' modification times, so the recorded times are
        // restored.
        for (place, _, item) in &items {
            if let SnapshotItem::Folder { modified, .. } = item {
                let _ = filetime::set_file_mtime(place, FileTime::from(*modified));
            }
        }
        Ok(())
    }

    /// Records that an earlier run already put the items of `listing` in this working copy.
    pub fn mark_items_as_copied(&self, listing: &SnapshotListing, dir: &Path) {
        let place = |name: &String| self.path_in_copy(&join_normalized(dir, name));
        lock_ignoring_poison(&self.copied_paths).extend(listing.keys().map(place));
    }

    fn write_snapshot_item(
        &self,
        item: &SnapshotItem,
        original: &Path,
        place: &Path,
        supply: &WorkingCopyFileSources,
    ) -> Result<()> {
        let failed = || cannot_write_message(place);
        fs::create_dir_all(parent_folder(place)).with_context(failed)?;
        // The item is skipped if its folder leads out of the copy, through a link that a bot or its
        // build made.
        if !dunce::canonicalize(parent_folder(place))?.starts_with(&self.outer_folder) {
            return Ok(());
        }
        let _ = fs::remove_file(place);
        match item {
            SnapshotItem::Folder { .. } => fs::create_dir_all(place).with_context(failed),
            SnapshotItem::Link(target) => make_link(Path::new(target), place).with_context(failed),
            SnapshotItem::Installed => {
                link_installed_packages(original, place).with_context(failed)
            }
            SnapshotItem::File { digest, modified, mode } => {
                let Some(source) = supply.find_file(digest, original)? else { return Ok(()) };
                copy_file(&source, place)?;
                // The access time is set equal to the modification time, so that the system updates
                // it on the first read. A later access time then shows that the bot has read the
                // file.
                let date = FileTime::from(*modified);
                set_file_times(place, date, date)
                    .and_then(|()| set_permission_bits(place, *mode))
                    .with_context(failed)
            }
        }
    }
}

/// Returns whether the access time of a file in a working copy shows that some program has read the
/// file. Access times are trusted only on Linux, since other systems have indexers and virus
/// scanners that read every new file.
pub fn has_been_read(place: &Path) -> bool {
    cfg!(target_os = "linux")
        && place.metadata().is_ok_and(|it| it.accessed().ok() > it.modified().ok())
}

impl Drop for WorkingCopy {
    fn drop(&mut self) {
        if self.lock.take().is_none() {
            let _ = seal::remove_or_move_aside(&self.outer_folder);
        }
        lock_ignoring_poison(&COPIES_IN_USE).remove(&self.outer_folder);
    }
}

impl WorkingCopyFileSources {
    /// Returns the path of a file with this hash, from the run's saved files or else from the git
    /// commit. For a bot taken from a commit whose repository is gone, it returns `None` for a file
    /// that was not saved because the bot never used it.
    fn find_file(&self, digest: &str, original: &Path) -> Result<Option<PathBuf>> {
        match (self.store.find_file_by_digest(digest)?, &self.commit) {
            (Some(stored), _) => Ok(Some(stored)),
            (None, Some((revision, tree))) => {
                Ok(Some(revision.path_in_exported_commit(tree, original)).filter(|it| it.is_file()))
            }
            (None, None) => self.store.require_file_by_digest(digest).map(Some),
        }
    }
}
