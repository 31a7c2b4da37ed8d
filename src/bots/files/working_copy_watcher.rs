//! Records which files a bot uses in its working copy, and supplies files that the copy lacks.
//!
//! A path is "missing" if the bot looks for it, the bot's copy lacks it, and it exists in the
//! original location. If the original has not changed since the bot was entered, the original is
//! added to the copy and the game is played again. Otherwise the run stops.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::file_list::{FileList, MAX_RECORDED_FILES};
use super::installed::{is_general_purpose_folder, is_package_folder, is_within_home_dotfiles};
use super::listing::{IncludedFolderContents, SnapshotItem, WorkingCopyContents};
use super::mismatch::FileMismatch;
use super::names::{format_path_for_files_setting, join_normalized, path_relative_to_folder};
use super::scanner::ProjectScanner;
use super::working_copy::{WorkingCopy, WorkingCopyFileSources, has_been_read};
use crate::base::files::{file_name_of, parent_folder};
use crate::bots::cache;
use crate::bots::file_kinds::{NAMES_NEVER_COPIED, is_log, is_run_folder};
use crate::bots::folder_files::{PROJECT_SIZE_LIMIT, files_under};
use crate::bots::recipe::BotRecipe;
use crate::bots::revision::is_untracked;
use crate::process::FileAccessKind;

/// A bot's working copy, with a record of the files that the bot has looked for, listed or removed
/// there.
#[derive(Debug)]
pub struct WorkingCopyWatcher {
    pub copy: Arc<WorkingCopy>,
    pub contents: WorkingCopyContents,
    file_sources: WorkingCopyFileSources,
    is_isolated: bool,
    is_filled: bool,
    /// The original paths that the bot looked for but its copy lacks, each with whether the bot
    /// tried to read or list it.
    missing_paths: BTreeMap<PathBuf, bool>,
    /// The original paths of the folders whose contents the bot has listed.
    pub listed_folders: BTreeSet<PathBuf>,
    /// The paths in the working copy that the bot has removed or renamed.
    removed_paths: BTreeSet<PathBuf>,
}

impl WorkingCopyWatcher {
    pub fn new(
        copy: Arc<WorkingCopy>,
        contents: WorkingCopyContents,
        file_sources: WorkingCopyFileSources,
        is_isolated: bool,
    ) -> WorkingCopyWatcher {
        WorkingCopyWatcher {
            copy,
            contents,
            file_sources,
            is_isolated,
            is_filled: false,
            missing_paths: BTreeMap::new(),
            listed_folders: BTreeSet::new(),
            removed_paths: BTreeSet::new(),
        }
    }

    /// Copies the remaining files into the working copy. This is put off until the bot first
    /// starts, because most versions in a league never play.
    pub fn copy_remaining_files(&mut self) -> Result<()> {
        if !self.is_filled {
            self.copy.write_missing_items(
                self.contents.listing.iter().chain(&self.contents.added_items),
                &self.file_sources,
            )?;
            self.is_filled = true;
        }
        Ok(())
    }

    pub fn has_missing_paths(&self) -> bool {
        !self.missing_paths.is_empty()
    }

    /// Records that the bot used `place`, a path in its working copy that corresponds to
    /// `original`.
    pub fn record_file_use(
        &mut self,
        place: &Path,
        original: &Path,
        how: FileAccessKind,
        recipe: &BotRecipe,
        list: &mut FileList,
    ) -> Result<()> {
        let name = path_relative_to_folder(&recipe.dir, original);
        let is_wanted = how.is_read_access() || how == FileAccessKind::Test;
        let is_new_test = how == FileAccessKind::Test
            || (is_wanted && self.contents.item_at_path(&name).is_none());
        let was_tested = list.tested.contains_key(&name);
        // A bot's own output is not something that it needs, even if it tests for the file before
        // appending to it, or renames a full log.
        if how == FileAccessKind::Append && self.missing_paths.get(original) == Some(&false) {
            self.missing_paths.remove(original);
        }
        if how.is_write_access() && is_log(original) {
            list.used.remove(&name);
        }
        match self.contents.item_at_path(&name) {
            Some(_) if how == FileAccessKind::Remove => {
                _ = self.removed_paths.insert(place.to_owned())
            }
            // Nothing is recorded for writing a log, or for a copy that holds only the bot's own
            // files (`is_isolated`). Such a copy cannot lack a file that the bot may use, and all
            // of its files already count towards the bot's version.
            _ if self.is_isolated || (is_log(original) && how != FileAccessKind::Read) => {
                return Ok(());
            }
            Some(SnapshotItem::File { digest, .. })
                if how.is_read_access() && !list.used.contains_key(&name) =>
            {
                // For a bot taken from a git commit, a file is saved with the run only when the bot
                // first uses it.
                if let Some((revision, tree)) = &self.file_sources.commit
                    && self.file_sources.store.find_file_by_digest(digest)?.is_none()
                {
                    self.file_sources
                        .store
                        .add_file(&revision.path_in_exported_commit(tree, original))?;
                }
                list.used.insert(name, digest.clone());
                return Ok(());
            }
            Some(SnapshotItem::Folder { extent: IncludedFolderContents::Bare, .. })
                if how == FileAccessKind::Read =>
            {
                self.missing_paths.insert(original.to_owned(), true);
            }
            Some(SnapshotItem::Folder { .. }) => {
                self.listed_folders
                    .extend((how == FileAccessKind::Read).then(|| original.to_owned()));
                return Ok(());
            }
            Some(_) => {}
            // The bot or its build created this path, so it is not missing from the copy.
            None if place.exists() && !self.copy.was_copied_by_referee(place) => return Ok(()),
            None if is_wanted && !was_tested && self.is_missing_from_copy(original, recipe) => {
                *self.missing_paths.entry(original.to_owned()).or_default() |= how.is_read_access();
                return Ok(());
            }
            None if how.is_write_access()
                && !parent_folder(place).exists()
                && self.is_missing_from_copy(parent_folder(original), recipe) =>
            {
                self.missing_paths.entry(parent_folder(original).to_owned()).or_default();
            }
            None => {}
        }
        if is_new_test && list.tested.len() < MAX_RECORDED_FILES {
            let is_there =
                self.contents.item_at_path(&name).and_then(SnapshotItem::digest).is_some();
            list.tested.insert(name, is_there);
        }
        Ok(())
    }

    /// Returns whether `original` exists and should have been in the bot's working copy, but is
    /// not.
    fn is_missing_from_copy(&self, original: &Path, recipe: &BotRecipe) -> bool {
        let is_left_out = |folder: &Path| {
            NAMES_NEVER_COPIED.contains(&file_name_of(folder).as_str())
                || is_run_folder(folder)
                || cache::cache_root_folder().is_ok_and(|it| it == folder)
        };
        let name = path_relative_to_folder(&recipe.dir, original);
        let mut own_folders = original.ancestors().take_while(|it| !recipe.dir.starts_with(it));
        original.exists()
            && self.contents.item_at_path(&name).is_none()
            && !own_folders.any(is_left_out)
            && match recipe.revision() {
                // For a bot taken from a git commit, only a file that git does not track counts as
                // missing. Any other file that the commit lacks belongs to a later version, so the
                // bot should not have it.
                Some(revision) if original.starts_with(&revision.repository) => {
                    is_untracked(original)
                }
                _ => !self.contents.knows_if_path_existed(&name),
            }
    }

    /// Adds the files that the bot looked for but lacked to its working copy and to `list`. Returns
    /// the reason if one of them cannot be added.
    pub fn add_missing_paths(
        &mut self,
        recipe: &BotRecipe,
        list: &mut FileList,
    ) -> Result<Option<FileMismatch>> {
        let project = recipe.project_folder();
        let mut scanner = ProjectScanner {
            project: project.clone(),
            excluded_paths: [cache::cache_root_folder()?].into(),
            ..ProjectScanner::default()
        };
        for (original, is_read) in std::mem::take(&mut self.missing_paths) {
            let shown = format_path_for_files_setting(recipe, &original);
            let is_installed = |it: &&Path| {
                !recipe.dir.starts_with(it)
                    && (is_package_folder(it) || is_within_home_dotfiles(it, &project))
            };
            if let Some(installed) = original.ancestors().filter(is_installed).last() {
                scanner.add_path_without_copying(installed);
            } else if original.is_dir() && !is_read {
                scanner.add_folder_without_contents(&original, IncludedFolderContents::Bare);
            } else if recipe.revision().is_some() && original.starts_with(&project) {
                if files_under(&original, |_| true).next().is_some() {
                    return Ok(Some(FileMismatch::UntrackedByGit(vec![shown])));
                }
                scanner.add_folder_without_contents(&original, IncludedFolderContents::Whole);
            } else if original.is_file() {
                scanner.add_required_path(&original)?;
            } else if recipe.files.iter().any(|file| parent_folder(file) == original) {
                scanner.add_folder_without_contents(&original, IncludedFolderContents::Searched);
            } else {
                // The bot needs a folder that its copy lacks, so that folder is added. If the
                // project lies inside that folder and has already been copied whole, the project is
                // left out, so that it stays as it was when the bot joined the run.
                scanner.excluded_paths.extend(
                    self.contents
                        .knows_if_path_existed(&path_relative_to_folder(
                            &recipe.dir,
                            &project.join("*"),
                        ))
                        .then(|| project.clone()),
                );
                if is_general_purpose_folder(&original)
                    || scanner
                        .add_path_within_size_limit(&original, &mut { PROJECT_SIZE_LIMIT })
                        .is_err()
                {
                    return Ok(Some(FileMismatch::FolderTooLarge(shown)));
                }
            }
        }
        scanner.found_items.retain(|path, (item, _)| {
            match self.contents.item_at_path(&path_relative_to_folder(&recipe.dir, path)) {
                Some(SnapshotItem::Folder { extent: IncludedFolderContents::Bare, .. }) => {
                    !matches!(
                        item,
                        SnapshotItem::Folder { extent: IncludedFolderContents::Bare, .. }
                    )
                }
                known => known.is_none(),
            }
        });
        let is_changed = |(_, (item, source)): &(&PathBuf, &(SnapshotItem, PathBuf))| {
            item.digest().is_some() && list.has_changed_since_bot_joined(source)
        };
        if let Some((path, _)) = scanner.found_items.iter().find(is_changed) {
            return Ok(Some(FileMismatch::ChangedBeforeUse(format_path_for_files_setting(
                recipe, path,
            ))));
        }
        let added =
            scanner.store_and_list_files(&recipe.dir, Path::new(""), &self.file_sources.store)?;
        self.copy.write_missing_items(added.iter(), &self.file_sources)?;
        self.contents.added_items.extend(added.clone());
        list.added.extend(added);
        Ok(None)
    }

    /// Lists the original paths of the files that the bot or its build has read in the copy of its
    /// project. The referee cannot see what a sandboxed bot reads, so such a bot is assumed to have
    /// read every file.
    pub fn files_read_by_bot(&self, list: &FileList, is_sandboxed: bool) -> Vec<PathBuf> {
        let original = |name: &String| join_normalized(&self.contents.dir, name);
        let read_by_build = self.copy.files_read_by_build();
        // Any program, such as a backup, may have read a copy that was kept from an earlier run.
        // Its access times are therefore used only if the bot's own reads cannot be seen.
        let trusts_access_times = !self.copy.is_built || list.is_unobserved;
        let is_read = |name: &&String| {
            let place = self.copy.path_in_copy(&original(name));
            is_sandboxed
                || list.used.contains_key(*name)
                || read_by_build.contains(&place)
                || (trusts_access_times && has_been_read(&place))
        };
        self.contents.digests().map(|(name, _)| name).filter(is_read).map(original).collect()
    }

    /// Returns a file that has disappeared from the working copy, although the bot was not seen to
    /// remove it.
    pub fn find_deleted_file(&self, is_observed: bool) -> Option<PathBuf> {
        let files = self.contents.digests().filter(|_| is_observed && self.is_filled);
        let files = files
            .map(|(name, _)| self.copy.path_in_copy(&join_normalized(&self.contents.dir, name)));
        let is_lost = |place: &PathBuf| {
            !place.exists() && !place.ancestors().any(|it| self.removed_paths.contains(it))
        };
        [self.copy.folder.clone()].into_iter().chain(files).find(is_lost)
    }
}
