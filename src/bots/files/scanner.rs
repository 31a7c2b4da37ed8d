//! Walks a bot's project, and lists the files that a copy of the project must contain.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;
use rayon::prelude::*;

use super::file_list::current_file_digest;
use super::installed::{is_package_folder, is_within_home_dotfiles};
use super::listing::{IncludedFolderContents, SnapshotItem, SnapshotListing};
use super::names::path_relative_to_folder;
use super::store::SnapshotStore;
use crate::base::files::{
    TEMP_FILE_PREFIX, extension_of, file_name_of, parent_folder, rebase_path,
};
use crate::bots::cache;
use crate::bots::file_kinds::{NAMES_NEVER_COPIED, is_run_folder};
use crate::bots::folder_files::{BOT_FOLDER_SIZE_LIMIT, FolderSizeLimit};
use crate::bots::language::is_program_file;
use crate::bots::revision::Revision;
use crate::bots::setup_error::{bot_setup_error, catch_setup_error};
use crate::process::files::{is_executable, permission_bits};

/// The most nested symbolic links that are followed out of the project. The limit ends a loop of
/// links.
pub const MAX_SYMLINK_DEPTH: usize = 8;

/// Collects the list of files and folders that go into a saved copy of a bot's project. Its paths
/// are those of the user's original files.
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
    pub has_build_command: bool,
    /// Whether to give programs the execute permission, which downloads and zips often lose.
    pub restores_execute_bits: bool,
    /// The paths that are left out of the snapshot, unless the bot names them.
    pub excluded_paths: BTreeSet<PathBuf>,
    /// The paths that are left out of the snapshot until the bot tries to open them, such as other
    /// checkpoints.
    pub on_demand_paths: Arc<BTreeSet<PathBuf>>,
    /// The items found so far, keyed by path, each with the location that its contents are read
    /// from. File hashes are filled in last.
    pub found_items: BTreeMap<PathBuf, (SnapshotItem, PathBuf)>,
}

/// The error for a folder that has more files or bytes than the limit allows.
pub struct SizeLimitExceeded;

impl ProjectScanner {
    /// Returns the location that the contents of `path` are read from: the exported commit for a
    /// git revision, and otherwise `path` itself.
    pub fn source_path_of(&self, path: &Path) -> PathBuf {
        self.commit
            .as_ref()
            .map_or(path.to_owned(), |(_, tree)| rebase_path(path, &self.project, tree))
    }

    /// Adds a file, or a folder with everything in it, and subtracts its size from `size_budget`.
    /// If the file or folder does not fit in `size_budget`, nothing is added.
    pub fn add_path_within_size_limit(
        &mut self,
        path: &Path,
        size_budget: &mut FolderSizeLimit,
    ) -> Result<(), SizeLimitExceeded> {
        self.add_file_or_folder_as(&self.source_path_of(path), path, size_budget)
    }

    /// Adds a file or folder that the bot needs. If the path is a symbolic link, its target is
    /// added too.
    pub fn add_required_path(&mut self, path: &Path) -> Result<()> {
        // For a git revision, a path that the commit lacks, such as one listed in `files`, is taken
        // from the work tree.
        let source =
            Some(self.source_path_of(path)).filter(|it| it.exists()).unwrap_or(path.to_owned());
        let source = dunce::canonicalize(source).unwrap_or_default();
        let target = rebase_path(&source, &self.source_path_of(&self.project), &self.project);
        let is_link = matches!(self.found_items.get(path), Some((SnapshotItem::Link(_), _)));
        let mut size_budget =
            if source.is_dir() { BOT_FOLDER_SIZE_LIMIT } else { FolderSizeLimit::UNLIMITED };
        self.add_file_or_folder_as(&source, if is_link { &target } else { path }, &mut size_budget)
            .map_err(|SizeLimitExceeded| {
                bot_setup_error!(
                    "{} holds over {} or {} files, which is too much to copy. Move the files that \
                     the bot does not need out of that folder",
                    path.display(),
                    BOT_FOLDER_SIZE_LIMIT.bytes,
                    BOT_FOLDER_SIZE_LIMIT.files
                )
            })
    }

    /// Adds the file or folder at `source` as if it were at `path`. If the file or folder does not
    /// fit in `size_budget`, nothing is added.
    pub fn add_file_or_folder_as(
        &mut self,
        source: &Path,
        path: &Path,
        size_budget: &mut FolderSizeLimit,
    ) -> Result<(), SizeLimitExceeded> {
        let (mut items, mut room_left) = (Vec::new(), *size_budget);
        self.walk(source, path, 0, &mut room_left, &mut items)?;
        *size_budget = room_left;
        for (path, item, source) in items {
            self.add_folder_without_contents(parent_folder(&path), IncludedFolderContents::Bare);
            self.found_items.insert(path, (item, source));
        }
        Ok(())
    }

    /// Adds a folder and its parent folders, without their contents.
    pub fn add_folder_without_contents(&mut self, folder: &Path, extent: IncludedFolderContents) {
        match self.found_items.get_mut(folder) {
            Some((
                SnapshotItem::Folder { extent: known @ IncludedFolderContents::Bare, .. },
                _,
            )) => *known = extent,
            Some(_) => {}
            None => {
                let source = self.source_path_of(folder);
                let modified =
                    source.metadata().map_or(SystemTime::UNIX_EPOCH, |it| modified_time(&it));
                self.found_items
                    .insert(folder.to_owned(), (SnapshotItem::Folder { modified, extent }, source));
                folder.parent().into_iter().for_each(|above| {
                    self.add_folder_without_contents(above, IncludedFolderContents::Bare)
                });
            }
        }
    }

    /// Adds a folder of installed packages, or a hidden file of the home folder, without copying
    /// it.
    pub fn add_path_without_copying(&mut self, path: &Path) {
        self.add_folder_without_contents(parent_folder(path), IncludedFolderContents::Bare);
        self.found_items.insert(path.to_owned(), (SnapshotItem::Installed, path.to_owned()));
    }

    /// Appends the file or folder at `source`, and everything inside it, to `items` as if it were
    /// at `path`. `links` is the number of symbolic links that were followed to get there. Fails if
    /// the files do not fit in `size_budget`.
    fn walk(
        &self,
        source: &Path,
        path: &Path,
        links: usize,
        size_budget: &mut FolderSizeLimit,
        items: &mut Vec<(PathBuf, SnapshotItem, PathBuf)>,
    ) -> Result<(), SizeLimitExceeded> {
        // Broken links, pipes and unreadable folders are skipped, since the bot could not use them
        // either.
        let Ok(about) = source.symlink_metadata() else { return Ok(()) };
        if about.is_symlink() {
            return self.follow_link(source, path, links, size_budget, items);
        } else if about.is_file() {
            size_budget.files = size_budget.files.checked_sub(1).ok_or(SizeLimitExceeded)?;
            size_budget.bytes.0 =
                size_budget.bytes.0.checked_sub(about.len()).ok_or(SizeLimitExceeded)?;
            let may_run =
                self.restores_execute_bits && (is_executable(source) || is_program_file(source));
            let mode = permission_bits(&about) | if may_run { 0o111 } else { 0 };
            let item =
                SnapshotItem::File { digest: String::new(), modified: modified_time(&about), mode };
            items.push((path.to_owned(), item, source.to_owned()));
        }
        let Ok(entries) = fs::read_dir(source) else { return Ok(()) };
        let mut extent = IncludedFolderContents::Whole;
        for entry in entries.flatten().filter(|entry| entry.file_name().to_str().is_some()) {
            let (source, path) = (entry.path(), path.join(entry.file_name()));
            let is_folder = !entry.file_type().is_ok_and(|it| it.is_file()) && source.is_dir();
            if self.is_excluded(&source, &path, is_folder) {
                continue;
            } else if is_folder && is_package_folder(&source) && !self.is_isolated {
                items.push((path, SnapshotItem::Installed, source));
            } else if self.is_copied_on_demand(&source, &path, is_folder) {
                extent = IncludedFolderContents::Searched;
            } else {
                self.walk(&source, &path, links, size_budget, items)?;
            }
        }
        let item = SnapshotItem::Folder { modified: modified_time(&about), extent };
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
        size_budget: &mut FolderSizeLimit,
        items: &mut Vec<(PathBuf, SnapshotItem, PathBuf)>,
    ) -> Result<(), SizeLimitExceeded> {
        // A link in a git commit may lead to something that the commit does not hold. Such a link
        // is followed from its place in the work tree.
        let tree = self.source_path_of(&self.project);
        let is_committed = |file: &Path| self.commit.is_some() && file.starts_with(&tree);
        let target = match dunce::canonicalize(source) {
            Ok(target) if is_committed(&target) => Ok(target),
            _ if is_committed(source) => {
                source.read_link().and_then(|it| dunce::canonicalize(parent_folder(path).join(it)))
            }
            target => target,
        };
        let Ok(target) = target else { return Ok(()) };
        let inner = rebase_path(&target, &tree, &self.project);
        let is_inside = inner.starts_with(&self.project);
        if links > MAX_SYMLINK_DEPTH || (self.is_sandboxed && !is_inside) {
            Ok(())
        } else if is_inside && cfg!(unix) {
            let way = path_relative_to_folder(parent_folder(path), &inner);
            let way = if way.is_empty() { ".".to_owned() } else { way };
            items.push((path.to_owned(), SnapshotItem::Link(way), target));
            Ok(())
        } else {
            self.walk(&target, path, links + 1, size_budget, items)
        }
    }

    fn is_excluded(&self, source: &Path, path: &Path, is_folder: bool) -> bool {
        let name = file_name_of(path);
        NAMES_NEVER_COPIED.contains(&name.as_str())
            || name.starts_with(TEMP_FILE_PREFIX)
            || self.excluded_paths.contains(path)
            || is_within_home_dotfiles(path, &self.project)
            || (is_folder && is_run_folder(source))
            || path.ends_with("results/.gitignore")
            || (is_folder && self.is_isolated && source.join("pyvenv.cfg").is_file())
            || (!is_folder && self.is_old_build_output(source, is_folder))
    }

    /// Returns whether `path` is left out of the snapshot until the bot tries to open it. Build
    /// folders are treated this way, rather than left out for good, because they may also hold
    /// weights.
    fn is_copied_on_demand(&self, source: &Path, path: &Path, is_folder: bool) -> bool {
        self.on_demand_paths.contains(path)
            || (is_folder
                && (is_tagged_cache_folder(source) || self.is_old_build_output(source, is_folder)))
    }

    fn is_old_build_output(&self, source: &Path, is_folder: bool) -> bool {
        self.has_build_command && self.commit.is_none() && is_build_output(source, is_folder)
    }

    /// Copies the files that were found into `store`, and returns a list of them, with paths
    /// relative to `dir`. Only paths inside the folder `top` are listed.
    pub fn store_and_list_files(
        self,
        dir: &Path,
        top: &Path,
        store: &SnapshotStore,
    ) -> Result<SnapshotListing> {
        let commit_of = |source: &Path| self.commit.as_ref().filter(|it| source.starts_with(&it.1));
        let added_files =
            self.found_items.values().filter(|(_, source)| commit_of(source).is_none());
        let newest_added =
            added_files.fold(SystemTime::UNIX_EPOCH, |newest, found| match found.0 {
                SnapshotItem::File { modified, .. } => newest.max(modified),
                SnapshotItem::Folder { .. } | SnapshotItem::Link(_) | SnapshotItem::Installed => {
                    newest
                }
            });
        let finish = |(path, (item, source)): (&PathBuf, &(SnapshotItem, PathBuf))| {
            let mut item = item.clone();
            if let SnapshotItem::File { digest, modified, .. } = &mut item {
                let stored = match commit_of(source) {
                    Some(_) => cache::file_digest(source),
                    None => store.add_file(source),
                };
                // An unreadable file is left out, since the bot could not read it either.
                let Ok(stored) = catch_setup_error(stored)? else { return Ok(None) };
                *digest = stored;
                if let Some((revision, _)) = commit_of(source) {
                    *modified =
                        modified_time_for_committed_file(revision, path, digest, newest_added)?;
                }
            }
            if let SnapshotItem::Folder { modified, .. } = &mut item
                && let Some((revision, _)) = commit_of(source)
            {
                // Git stores no dates, so a committed folder takes its date from the work tree.
                *modified = match path.metadata() {
                    Ok(about) => modified_time(&about),
                    Err(_) => revision.last_change_time(path).unwrap_or(SystemTime::UNIX_EPOCH),
                };
            }
            Ok(Some((path_relative_to_folder(dir, path), item)))
        };
        let inside = self.found_items.par_iter().filter(|(path, _)| path.starts_with(top));
        inside.map(finish).filter_map(Result::transpose).collect()
    }
}

/// Chooses the modification time for a file from a git commit, since git stores no such times.
/// `digest` is the hash of the file.
///
/// A file that is unchanged in the work tree keeps its time from the work tree. Any other file gets
/// the time of the last commit that changed it, with one exception.
///
/// Files that were added to the copy from outside the commit may have been generated from the work
/// tree's edited version of this file. `newest_added` is the time of the newest added file. An
/// edited file that would not be newer than that gets the current time, so that `make` or a cache
/// generates the added files again.
fn modified_time_for_committed_file(
    revision: &Revision,
    path: &Path,
    digest: &str,
    newest_added: SystemTime,
) -> Result<SystemTime> {
    let in_work_tree = current_file_digest(path)?;
    if in_work_tree.as_deref() == Some(digest) {
        return Ok(modified_time(&path.metadata()?));
    }
    let committed = revision.last_change_time(path).unwrap_or(SystemTime::UNIX_EPOCH);
    let is_edited = in_work_tree.is_some();
    Ok(if is_edited && committed <= newest_added { SystemTime::now() } else { committed })
}

/// Returns whether the file or folder was made by a compiler or a build tool.
pub fn is_build_output(path: &Path, is_folder: bool) -> bool {
    match is_folder {
        true => is_tagged_cache_folder(path) || path.join("CMakeCache.txt").is_file(),
        false => matches!(extension_of(path).as_str(), "o" | "obj" | "class"),
    }
}

fn is_tagged_cache_folder(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").is_file() && !is_package_folder(folder)
}

fn modified_time(about: &Metadata) -> SystemTime {
    about.modified().unwrap_or(SystemTime::UNIX_EPOCH).max(SystemTime::UNIX_EPOCH)
}
