//! The copy that a snapshot's bot runs in, and how its paths stand to the original ones.
//!
//! A copy that grows mirrors the folders around the bot. The bot's known files are real there, and
//! all others are links to the originals, so that it can list them and test for them. A link is
//! replaced by a copy just before the bot opens it, so the bot never writes to its project.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::installed::is_installed;
use super::list::path_of_name;
use crate::base::files::{UNFINISHED_PREFIX, cannot_write, rebased};
use crate::bots::stamp::Stamp;
use crate::bots::tree::copy_file;
use crate::process::files::{make_link, replace_link};
use crate::process::sees_every_open;

#[derive(Debug)]
pub struct Mirror {
    pub folder: PathBuf,
    /// The original folder that `folder` stands for.
    pub top: PathBuf,
    pub project: PathBuf,
    /// For a revision, the folder that has the project's files as they were committed.
    pub commit: Option<PathBuf>,
    /// The run's `snapshots/`.
    pub store: PathBuf,
    /// The snapshot's own folder there, and the original folder that it stands for.
    pub snapshot: (PathBuf, PathBuf),
    pub grows: bool,
    /// Files that were made after this time are left out.
    pub since: Option<SystemTime>,
}

impl Mirror {
    /// `None` unless `path` is in the copy.
    pub fn original_of(&self, path: &Path) -> Option<PathBuf> {
        Some(path_of_name(&self.top, path.strip_prefix(&self.folder).ok()?))
    }

    pub fn copy_of(&self, original: &Path) -> PathBuf {
        rebased(original, &self.top, &self.folder)
    }

    /// The file that `original` is taken from when it joins the snapshot.
    pub fn source_of(&self, original: &Path) -> PathBuf {
        self.commit
            .as_ref()
            .map_or(original.to_owned(), |tree| rebased(original, &self.project, tree))
    }

    /// Whether `original` may be copied. A link that leads out of the project may not.
    pub fn may_keep(&self, original: &Path) -> bool {
        let home = self.source_of(&self.project);
        let source = self.source_of(original);
        self.grows
            && original.starts_with(&self.project)
            && !is_installed(&source, &home)
            && dunce::canonicalize(&source).map_or(true, |real| real.starts_with(&home))
    }

    /// Where the snapshot's own folder has `original`, if it has.
    pub fn declared_copy(&self, original: &Path) -> Option<PathBuf> {
        let (kept, root) = &self.snapshot;
        Some(kept.join(original.strip_prefix(root).ok()?)).filter(|file| file.is_file())
    }

    /// Gives every folder of the copy its links.
    pub fn add_links(&self, absent: &[PathBuf]) -> Result<()> {
        if !self.grows || !sees_every_open() {
            return Ok(());
        }
        let entries = WalkDir::new(&self.folder).into_iter().flatten();
        let folders: Vec<PathBuf> =
            entries.filter(|it| it.file_type().is_dir()).map(|it| it.into_path()).collect();
        folders.iter().try_for_each(|folder| {
            self.add_links_to(folder, &self.original_of(folder).unwrap_or_default(), absent)
        })
    }

    pub fn remove_links(&self) {
        let entries = WalkDir::new(&self.folder).into_iter().flatten();
        entries
            .filter(|it| self.grows && it.path_is_symlink())
            .for_each(|it| _ = fs::remove_file(it.path()));
    }

    /// Turns each link to a folder of the project, on the way to `path`, into a folder of links.
    pub fn open_way_to(&self, path: &Path, absent: &[PathBuf]) -> Result<()> {
        let mut reached = self.folder.clone();
        for part in path.strip_prefix(&self.folder).unwrap_or(Path::new("")) {
            reached = path_of_name(&reached, part);
            let Some(original) = self.original_of(&reached) else { break };
            if !reached.is_symlink() {
                continue;
            } else if !reached.is_dir() || !self.may_keep(&original) {
                break;
            }
            // Another process may be testing for a file in it, so the folder is never seen half filled.
            let draft = draft_beside(&reached);
            fs::create_dir(&draft).with_context(|| cannot_write(&draft))?;
            self.add_links_to(&draft, &original, absent)?;
            replace_link(&reached, &draft).with_context(|| cannot_write(&reached))?;
        }
        Ok(())
    }

    fn add_links_to(&self, folder: &Path, original: &Path, absent: &[PathBuf]) -> Result<()> {
        for entry in self.source_of(original).read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name();
            let is_left_out = name == "__pycache__"
                || absent.contains(&original.join(&name))
                || self.is_later(&entry.path());
            let place = folder.join(name);
            if !is_left_out && place.symlink_metadata().is_err() {
                make_link(&entry.path(), &place).with_context(|| cannot_write(&place))?;
            }
        }
        Ok(())
    }

    /// Whether it is a file of the project that was made after the bot was entered.
    fn is_later(&self, source: &Path) -> bool {
        let Some(since) = self.since.filter(|_| source.starts_with(&self.project)) else {
            return false;
        };
        let was_there =
            source.metadata().and_then(|about| about.created()).is_ok_and(|made| made <= since);
        !was_there && Stamp::of(source).is_some_and(|stamp| stamp.is_after(since))
    }

    /// Puts `file` at `place` in the copy, in one step, since another process may be opening it.
    pub fn put(&self, file: &Path, place: &Path) -> Result<()> {
        let draft = draft_beside(place);
        copy_file(file, &draft)?;
        fs::rename(draft, place).with_context(|| cannot_write(place))
    }
}

fn draft_beside(place: &Path) -> PathBuf {
    place.with_file_name(format!("{UNFINISHED_PREFIX}{}", rand::random::<u64>()))
}
