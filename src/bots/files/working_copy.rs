//! The folder in which a snapshot's bot runs. It is made for one run, and holds real files.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use filetime::{FileTime, set_file_times};
use rayon::prelude::*;

use super::listing::{Item, Listing};
use super::names::path_of_name;
use super::stand_ins::make_stand_in;
use super::store::Store;
use crate::base::files::{cannot_write, folder_of, rebased};
use crate::base::sync::locked;
use crate::bots::revision::Revision;
use crate::bots::tree::copy_file;
use crate::bots::{cache, seal};
use crate::process::files::{lock, make_link, make_private_folder, set_mode};

/// The cached copies that this process is using. A lock keeps out only other processes.
static IN_USE: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A copy of a bot's project. It is removed when it is dropped, unless it holds a build.
#[derive(Debug)]
pub struct WorkingCopy {
    /// The folder that holds `folder`, and the seal of a build.
    home: PathBuf,
    /// The folder that stands for `top`.
    pub folder: PathBuf,
    /// The outermost of the original folders that the copy has.
    top: PathBuf,
    /// The lock of a copy that stays in the cache.
    lock: Option<File>,
    /// Whether an earlier run has filled and built it.
    pub is_built: bool,
    /// The files that have been put in it.
    placed: Mutex<BTreeSet<PathBuf>>,
}

/// Where the files of a copy come from.
#[derive(Clone, Debug)]
pub struct Supply {
    pub store: Store,
    /// The bot's original working folder, from which the names in a listing start.
    pub dir: PathBuf,
    /// For a revision, the commit and the folder with its files, if the repository is still there.
    pub commit: Option<(Revision, PathBuf)>,
}

impl WorkingCopy {
    /// Makes an empty copy. Equal keys give equal paths where they can, since compiled programs are cached by path.
    pub fn temporary(key: &str, top: &Path) -> Result<WorkingCopy> {
        let start = cache::temporary_folder()?.join(cache::name_of_entry(key)?);
        let mut number = 0;
        loop {
            number += 1;
            let home = start.with_extension(number.to_string());
            match fs::create_dir(&home) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                made => {
                    return made
                        .with_context(|| cannot_write(&home))
                        .and_then(|()| WorkingCopy::at(home, top, None));
                }
            }
        }
    }

    /// Opens a copy that is kept with its build. What a bot has added to it is removed, and
    /// if a bot has changed anything in it, it is emptied.
    pub fn cached(key: &str, top: &Path) -> Result<WorkingCopy> {
        let mut number = 0;
        let (home, held) = loop {
            number += 1;
            let (home, lock_file) = (
                cache::place(&format!("{key} {number}"))?,
                cache::place(&format!("lock {key} {number}"))?,
            );
            let mut in_use = locked(&IN_USE);
            if !in_use.contains(&home)
                && let Some(held) = lock(&lock_file).with_context(|| cannot_write(&lock_file))?
            {
                in_use.insert(home.clone());
                break (home, held);
            }
        };
        // From the end, so that a folder is empty when its turn comes.
        let remove = |path: &PathBuf| fs::remove_file(path).or(fs::remove_dir(path)).is_ok();
        let is_built = seal::additions(&home).is_some_and(|added| added.iter().rev().all(remove));
        if !is_built && home.exists() {
            seal::discard(&home)?;
        }
        make_private_folder(&home)?;
        let mut copy = WorkingCopy::at(home, top, Some(held))?;
        copy.is_built = is_built;
        Ok(copy)
    }

    fn at(home: PathBuf, top: &Path, lock: Option<File>) -> Result<WorkingCopy> {
        // A student's feedback shows paths from the last folder that is named by a digest.
        let folder = home.join(cache::name_of_entry("copy")?);
        fs::create_dir_all(&folder).with_context(|| cannot_write(&folder))?;
        Ok(WorkingCopy {
            home,
            folder,
            top: top.to_owned(),
            lock,
            is_built: false,
            placed: Mutex::default(),
        })
    }

    /// Marks a cached copy as built.
    pub fn seal(&self) -> Result<()> {
        seal::seal(&self.home)
    }

    /// Returns the place in the copy that stands for `original`.
    pub fn copy_of(&self, original: &Path) -> PathBuf {
        rebased(original, &self.top, &self.folder)
    }

    /// Returns the original that `path` stands for, if that lies in the copy.
    pub fn original_of(&self, path: &Path) -> Option<PathBuf> {
        Some(path_of_name(&self.top, path.strip_prefix(&self.folder).ok()?))
    }

    /// Whether the referee has put something at `place`.
    pub fn has_placed(&self, place: &Path) -> bool {
        locked(&self.placed).contains(place)
    }

    /// Puts those `items` in the copy that it does not have yet, each with its date and permissions.
    pub fn fill<'a>(
        &self,
        items: impl Iterator<Item = (&'a String, &'a Item)>,
        supply: &Supply,
    ) -> Result<()> {
        let mut placed = locked(&self.placed);
        let items = items.map(|(name, item)| (path_of_name(&supply.dir, name), item));
        let items = items.filter(|(original, _)| original.starts_with(&self.top));
        let items =
            Vec::from_iter(items.map(|(original, item)| (self.copy_of(&original), original, item)));
        let new = Vec::from_iter(items.iter().filter(|(place, ..)| !placed.contains(place)));
        new.par_iter()
            .try_for_each(|(place, original, item)| self.put(item, original, place, supply))?;
        placed.extend(new.iter().map(|(place, ..)| place.clone()));
        // Putting a file in a folder has changed the folder's date.
        for (place, _, item) in &items {
            if let Item::Folder { modified, .. } = item {
                let _ = filetime::set_file_mtime(place, FileTime::from(*modified));
            }
        }
        Ok(())
    }

    /// Notes that the copy has the items of `listing` from an earlier run.
    pub fn adopt(&self, listing: &Listing, dir: &Path) {
        let place = |name: &String| self.copy_of(&path_of_name(dir, name));
        locked(&self.placed).extend(listing.keys().map(place));
    }

    fn put(&self, item: &Item, original: &Path, place: &Path, supply: &Supply) -> Result<()> {
        let failed = || cannot_write(place);
        fs::create_dir_all(folder_of(place)).with_context(failed)?;
        // Nothing may be written through a link that a bot or its build has made.
        if !dunce::canonicalize(folder_of(place))?.starts_with(&self.home) {
            return Ok(());
        }
        let _ = fs::remove_file(place);
        match item {
            Item::Folder { .. } => fs::create_dir_all(place).with_context(failed),
            Item::Link(target) => make_link(Path::new(target), place).with_context(failed),
            Item::Installed => make_stand_in(original, place).with_context(failed),
            Item::File { digest, modified, mode } => {
                let Some(source) = supply.file(digest, original)? else { return Ok(()) };
                copy_file(&source, place)?;
                // With both times equal, the system notes when the file is first read.
                let date = FileTime::from(*modified);
                set_file_times(place, date, date)
                    .and_then(|()| set_mode(place, *mode))
                    .with_context(failed)
            }
        }
    }
}

impl Drop for WorkingCopy {
    fn drop(&mut self) {
        if self.lock.take().is_none() {
            let _ = seal::discard(&self.home);
        }
        locked(&IN_USE).remove(&self.home);
    }
}

impl Supply {
    /// Returns a file with this digest. A revision whose repository is gone has only the files that it has used.
    fn file(&self, digest: &str, original: &Path) -> Result<Option<PathBuf>> {
        match (self.store.find(digest)?, &self.commit) {
            (Some(stored), _) => Ok(Some(stored)),
            (None, Some((revision, tree))) => {
                Ok(Some(revision.in_tree(tree, original)).filter(|it| it.is_file()))
            }
            (None, None) => self.store.get(digest).map(Some),
        }
    }
}
