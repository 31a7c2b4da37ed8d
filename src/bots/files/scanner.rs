//! Walks a bot's project, and lists the files that a copy of the project must contain.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;
use rayon::prelude::*;

use super::installed::{is_hidden_in_home, is_package_folder};
use super::list::digest_now;
use super::listing::{Extent, Item, SnapshotListing};
use super::names::relative_name;
use super::store::SnapshotStore;
use crate::base::files::{UNFINISHED_PREFIX, extension_of, folder_of, name_of, rebased};
use crate::bots::cache;
use crate::bots::junk::is_run_folder;
use crate::bots::language::is_program;
use crate::bots::revision::Revision;
use crate::bots::tree::{LARGEST, LITTER, Limit};
use crate::bots::unfit::{or_reason, unfit};
use crate::process::files::{is_executable, mode_of};

/// The most nested symbolic links that are followed out of the project. The limit ends a loop of
/// links.
const MOST_LINKS: usize = 8;

/// Collects the files and folders of a bot's project for a snapshot's listing. Its paths are those
/// of the user's original files.
#[derive(Clone, Default)]
pub struct ProjectScanner {
    /// The bot's project folder. Symbolic links to targets inside this folder are kept as links.
    pub project: PathBuf,
    /// For a bot at a git revision, the commit and the cache folder that holds the commit's files.
    pub commit: Option<(Revision, PathBuf)>,
    /// Whether the bot is sandboxed, in which case links that lead out of the project are skipped.
    pub is_sandboxed: bool,
    /// Whether the copy must stand alone, with no links to the user's installed packages.
    pub is_isolated: bool,
    /// Whether the bot has a build command, in which case the output of earlier builds is left out.
    pub is_built: bool,
    /// Whether to give programs the execute permission, which downloads and zips often lose.
    pub mends_modes: bool,
    /// The paths that are left out of the snapshot, unless the bot names them.
    pub left_out: BTreeSet<PathBuf>,
    /// The paths that are left out of the snapshot until the bot tries to open them, such as other
    /// checkpoints.
    pub postponed: Arc<BTreeSet<PathBuf>>,
    /// The items found so far, keyed by path, each with the location that its contents are read
    /// from. File hashes are filled in last.
    pub found: BTreeMap<PathBuf, (Item, PathBuf)>,
}

/// The error for a folder that has more files or bytes than the limit allows.
pub struct TooLarge;

impl ProjectScanner {
    /// Returns the location that the contents of `path` are read from: the exported commit for a
    /// git revision, and otherwise `path` itself.
    pub fn source_of(&self, path: &Path) -> PathBuf {
        self.commit.as_ref().map_or(path.to_owned(), |(_, tree)| rebased(path, &self.project, tree))
    }

    /// Adds a file, or a folder with everything in it, and subtracts its size from `room`. If it
    /// does not fit in `room`, nothing is added.
    pub fn add(&mut self, path: &Path, room: &mut Limit) -> Result<(), TooLarge> {
        self.add_from(&self.source_of(path), path, room)
    }

    /// Adds a file or folder that the bot needs. If the path is a symbolic link, its target is
    /// added too.
    pub fn add_needed(&mut self, path: &Path) -> Result<()> {
        // For a git revision, a path that the commit lacks, such as one listed in `files`, is taken
        // from the work tree.
        let source = Some(self.source_of(path)).filter(|it| it.exists()).unwrap_or(path.to_owned());
        let source = dunce::canonicalize(source).unwrap_or_default();
        let target = rebased(&source, &self.source_of(&self.project), &self.project);
        let is_link = matches!(self.found.get(path), Some((Item::Link(_), _)));
        let mut room = if source.is_dir() { LARGEST } else { Limit::NONE };
        self.add_from(&source, if is_link { &target } else { path }, &mut room).map_err(
            |TooLarge| {
                unfit!(
                    "{} holds over {} or {} files, which is too much to copy. Move the files that \
                     the bot does not need out of that folder",
                    path.display(),
                    LARGEST.bytes,
                    LARGEST.files
                )
            },
        )
    }

    /// Adds the file or folder at `source` as if it were at `path`. If it does not fit in `room`,
    /// nothing is added.
    pub fn add_from(
        &mut self,
        source: &Path,
        path: &Path,
        room: &mut Limit,
    ) -> Result<(), TooLarge> {
        let (mut items, mut room_left) = (Vec::new(), *room);
        self.walk(source, path, 0, &mut room_left, &mut items)?;
        *room = room_left;
        for (path, item, source) in items {
            self.add_folder(folder_of(&path), Extent::Bare);
            self.found.insert(path, (item, source));
        }
        Ok(())
    }

    /// Adds a folder and its parent folders, without their contents.
    pub fn add_folder(&mut self, folder: &Path, extent: Extent) {
        match self.found.get_mut(folder) {
            Some((Item::Folder { extent: known @ Extent::Bare, .. }, _)) => *known = extent,
            Some(_) => {}
            None => {
                let source = self.source_of(folder);
                let modified = source.metadata().map_or(SystemTime::UNIX_EPOCH, |it| date_of(&it));
                self.found.insert(folder.to_owned(), (Item::Folder { modified, extent }, source));
                folder.parent().into_iter().for_each(|above| self.add_folder(above, Extent::Bare));
            }
        }
    }

    /// Adds a folder of installed packages, or a hidden file of the home folder, without copying
    /// it.
    pub fn add_installed(&mut self, path: &Path) {
        self.add_folder(folder_of(path), Extent::Bare);
        self.found.insert(path.to_owned(), (Item::Installed, path.to_owned()));
    }

    fn walk(
        &self,
        source: &Path,
        path: &Path,
        links: usize,
        room: &mut Limit,
        items: &mut Vec<(PathBuf, Item, PathBuf)>,
    ) -> Result<(), TooLarge> {
        // Broken links, pipes and unreadable folders are skipped, since the bot could not use them
        // either.
        let Ok(about) = source.symlink_metadata() else { return Ok(()) };
        if about.is_symlink() {
            return self.follow_link(source, path, links, room, items);
        } else if about.is_file() {
            room.files = room.files.checked_sub(1).ok_or(TooLarge)?;
            room.bytes.0 = room.bytes.0.checked_sub(about.len()).ok_or(TooLarge)?;
            let may_run = self.mends_modes && (is_executable(source) || is_program(source));
            let mode = mode_of(&about) | if may_run { 0o111 } else { 0 };
            let item = Item::File { digest: String::new(), modified: date_of(&about), mode };
            items.push((path.to_owned(), item, source.to_owned()));
        }
        let Ok(entries) = fs::read_dir(source) else { return Ok(()) };
        let mut extent = Extent::Whole;
        for entry in entries.flatten().filter(|entry| entry.file_name().to_str().is_some()) {
            let (source, path) = (entry.path(), path.join(entry.file_name()));
            let is_folder = !entry.file_type().is_ok_and(|it| it.is_file()) && source.is_dir();
            if self.is_left_out(&source, &path, is_folder) {
                continue;
            } else if is_folder && is_package_folder(&source) && !self.is_isolated {
                items.push((path, Item::Installed, source));
            } else if self.is_postponed(&source, &path, is_folder) {
                extent = Extent::Searched;
            } else {
                self.walk(&source, &path, links, room, items)?;
            }
        }
        let item = Item::Folder { modified: date_of(&about), extent };
        items.push((path.to_owned(), item, source.to_owned()));
        Ok(())
    }

    /// Adds a symbolic link to `items`. A link to a path inside the project stays a link, and any
    /// other link is replaced by a copy of its target.
    fn follow_link(
        &self,
        source: &Path,
        path: &Path,
        links: usize,
        room: &mut Limit,
        items: &mut Vec<(PathBuf, Item, PathBuf)>,
    ) -> Result<(), TooLarge> {
        let Ok(target) = dunce::canonicalize(source) else { return Ok(()) };
        let inner = rebased(&target, &self.source_of(&self.project), &self.project);
        let is_inside = inner.starts_with(&self.project);
        if links > MOST_LINKS || (self.is_sandboxed && !is_inside) {
            Ok(())
        } else if is_inside && cfg!(unix) {
            let way = relative_name(folder_of(path), &inner);
            let way = if way.is_empty() { ".".to_owned() } else { way };
            items.push((path.to_owned(), Item::Link(way), target));
            Ok(())
        } else {
            self.walk(&target, path, links + 1, room, items)
        }
    }

    fn is_left_out(&self, source: &Path, path: &Path, is_folder: bool) -> bool {
        let name = name_of(path);
        LITTER.contains(&name.as_str())
            || name.starts_with(UNFINISHED_PREFIX)
            || self.left_out.contains(path)
            || is_hidden_in_home(path, &self.project)
            || (is_folder && is_run_folder(source))
            || path.ends_with("results/.gitignore")
            || (is_folder && self.is_isolated && source.join("pyvenv.cfg").is_file())
            || (!is_folder && self.is_earlier_output(source, is_folder))
    }

    /// Returns whether `path` is left out of the snapshot until the bot tries to open it. Build
    /// folders are treated this way, rather than left out for good, because they may also hold
    /// weights.
    fn is_postponed(&self, source: &Path, path: &Path, is_folder: bool) -> bool {
        self.postponed.contains(path)
            || (is_folder && (has_cache_tag(source) || self.is_earlier_output(source, is_folder)))
    }

    fn is_earlier_output(&self, source: &Path, is_folder: bool) -> bool {
        self.is_built && self.commit.is_none() && is_build_output(source, is_folder)
    }

    /// Adds the files that were found to `store`, and returns their listing, with paths relative to
    /// `dir`. Only paths inside `top` are listed.
    pub fn into_listing(
        self,
        dir: &Path,
        top: &Path,
        store: &SnapshotStore,
    ) -> Result<SnapshotListing> {
        let commit_of = |source: &Path| self.commit.as_ref().filter(|it| source.starts_with(&it.1));
        let added_files = self.found.values().filter(|(_, source)| commit_of(source).is_none());
        let newest_added =
            added_files.fold(SystemTime::UNIX_EPOCH, |newest, found| match found.0 {
                Item::File { modified, .. } => newest.max(modified),
                Item::Folder { .. } | Item::Link(_) | Item::Installed => newest,
            });
        let finish = |(path, (item, source)): (&PathBuf, &(Item, PathBuf))| {
            let mut item = item.clone();
            if let Item::File { digest, modified, .. } = &mut item {
                let stored = match commit_of(source) {
                    Some(_) => cache::digest(source),
                    None => store.add(source),
                };
                // An unreadable file is left out, since the bot could not read it either.
                let Ok(stored) = or_reason(stored)? else { return Ok(None) };
                *digest = stored;
                if let Some((revision, _)) = commit_of(source) {
                    *modified = date_at_revision(revision, path, digest, newest_added)?;
                }
            }
            Ok(Some((relative_name(dir, path), item)))
        };
        let inside = self.found.par_iter().filter(|(path, _)| path.starts_with(top));
        inside.map(finish).filter_map(Result::transpose).collect()
    }
}

/// Chooses the date for a commit's file, which has the hash `digest`. Git stores no dates.
///
/// A file that is the same in the work tree has its date there, and any other has the date of the
/// last commit that changed it. But the files that were added to the copy, of which the newest has
/// the date `newest_added`, may have been made from the work tree's version of this file. An edited
/// file is therefore never older than those, so that `make` or a cache makes them again.
fn date_at_revision(
    revision: &Revision,
    path: &Path,
    digest: &str,
    newest_added: SystemTime,
) -> Result<SystemTime> {
    let in_work_tree = digest_now(path)?;
    if in_work_tree.as_deref() == Some(digest) {
        return Ok(date_of(&path.metadata()?));
    }
    let committed = revision.date_of(path).unwrap_or(SystemTime::UNIX_EPOCH);
    let is_edited = in_work_tree.is_some();
    Ok(if is_edited && committed <= newest_added { SystemTime::now() } else { committed })
}

/// Returns whether the file or folder was made by a compiler or a build tool.
pub fn is_build_output(path: &Path, is_folder: bool) -> bool {
    match is_folder {
        true => has_cache_tag(path) || path.join("CMakeCache.txt").is_file(),
        false => matches!(extension_of(path).as_str(), "o" | "obj" | "class"),
    }
}

fn has_cache_tag(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").is_file() && !is_package_folder(folder)
}

fn date_of(about: &Metadata) -> SystemTime {
    about.modified().unwrap_or(SystemTime::UNIX_EPOCH).max(SystemTime::UNIX_EPOCH)
}
