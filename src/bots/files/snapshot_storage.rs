//! Reads the list of a snapshot's files from the run's file store, and saves a new snapshot's files
//! there.

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;

use super::file_list::FileList;
use super::listing::{IncludedFolderContents, SnapshotItem, SnapshotListing, WorkingCopyContents};
use super::names::join_normalized;
use super::scanner::ProjectScanner;
use super::snapshot::{FilesInVersionHash, Snapshot, SnapshotStorage};
use super::store::SnapshotStore;
use crate::base::digest::sha256_of_json;
use crate::base::files::file_name_of;
use crate::bots::folder_files::{self, FileDigests, FolderSizeLimit};
use crate::bots::recipe::BotRecipe;
use crate::bots::setup_error::bot_setup_error;

impl Snapshot {
    /// Returns the time at which the bot joined the run. Version 2 of the run's file format does
    /// not record the time, so the date of the folder with the bot's saved files is used.
    pub fn bot_join_time(&self, list: &FileList, store: &SnapshotStore) -> Option<SystemTime> {
        match &self.kept_as {
            SnapshotStorage::Folder { name, .. } if list.since.is_none() => {
                store.folder().join(name).metadata().ok()?.modified().ok()
            }
            _ => list.since,
        }
    }

    /// Returns the list of everything that belongs in the copy of the project that the bot runs in.
    pub fn working_copy_contents(
        &self,
        recipe: &BotRecipe,
        list: &FileList,
        store: &SnapshotStore,
    ) -> Result<WorkingCopyContents> {
        let listing = match &self.kept_as {
            SnapshotStorage::SnapshotListing(digest) => store.read_file_listing(digest)?,
            SnapshotStorage::Folder { name, dir, is_whole } => {
                Arc::new(listing_of_folder(name, dir, *is_whole, recipe, list, store)?)
            }
        };
        Ok(WorkingCopyContents {
            dir: recipe.dir.clone(),
            listing,
            added_items: list.added.clone(),
        })
    }

    /// Saves the snapshot's files that the bot needs in the run folder.
    pub fn save_files_to_store(
        &self,
        recipe: &BotRecipe,
        list: &FileList,
        store: &SnapshotStore,
    ) -> Result<()> {
        store.save_to_run_folder(
            list.used.values().chain(list.added.values().filter_map(SnapshotItem::digest)),
        )?;
        match &self.kept_as {
            SnapshotStorage::SnapshotListing(digest) if !store.has_saved_file(digest) => {
                let contents = self.working_copy_contents(recipe, list, store)?;
                // For a bot taken from a git commit, the files that do not count towards its
                // version are not saved in the run folder, since git has them. The list of files is
                // saved after the files themselves, so that finding the list proves that saving was
                // completed.
                let is_kept_whole =
                    recipe.revision().is_none() || self.counted == FilesInVersionHash::All;
                let files = contents.digests().filter(|_| is_kept_whole);
                store.save_to_run_folder(files.map(|(_, digest)| digest).chain([digest]))
            }
            _ => Ok(()),
        }
    }
}

/// Lists a bot's saved files for a run in version 2 or 3 of the file format, which stores them as a
/// plain folder. In those versions, each file that the bot was seen to use is in a separate folder.
fn listing_of_folder(
    name: &str,
    dir: &str,
    is_whole: bool,
    recipe: &BotRecipe,
    list: &FileList,
    store: &SnapshotStore,
) -> Result<SnapshotListing> {
    let kept = store.folder().join(file_name_of(Path::new(name)));
    let files = Vec::from_iter(walkdir::WalkDir::new(&kept).into_iter().flatten());
    let files = files.into_iter().map(|it| it.into_path()).filter(|path| path.is_file());
    if !kept.is_dir()
        || !folder_files::digest_of_files(&kept, &Vec::from_iter(files))?.starts_with(name)
    {
        return Err(bot_setup_error!(
            "the bot's saved copy {} was changed or removed. Restore that folder from a backup",
            kept.display()
        ));
    }
    let root = recipe.dir.ancestors().nth(Path::new(dir).iter().count()).unwrap_or(&recipe.dir);
    let commit = recipe
        .revision()
        .filter(|_| !is_whole)
        .and_then(|it| Some((it.clone(), it.export_files_to_cache().ok()?)));
    let mut scanner =
        ProjectScanner { project: recipe.project_folder(), commit, ..ProjectScanner::default() };
    let mut size_budget = FolderSizeLimit::UNLIMITED;
    if scanner.commit.is_some() {
        let _ = scanner.add_path_within_size_limit(&recipe.project_folder(), &mut size_budget);
    }
    let has_every_file = is_whole || scanner.commit.is_some();
    scanner.is_isolated = true;
    let _ = scanner.add_file_or_folder_as(&kept, root, &mut size_budget);
    for (name, digest) in &list.used {
        let path = join_normalized(&recipe.dir, name);
        let folder = sha256_of_json(&FileDigests::from([(file_name_of(&path), digest.clone())]))?;
        let _ = scanner.add_file_or_folder_as(
            &store.folder().join(&folder[..24]).join(file_name_of(&path)),
            &path,
            &mut size_budget,
        );
    }
    scanner.add_folder_without_contents(&recipe.dir, IncludedFolderContents::Bare);
    for (path, (item, _)) in scanner.found_items.iter_mut().filter(|_| !has_every_file) {
        if let SnapshotItem::Folder { extent, .. } = item
            && (*extent == IncludedFolderContents::Whole
                || path.starts_with(recipe.project_folder()))
        {
            *extent = IncludedFolderContents::Searched;
        }
    }
    scanner.store_and_list_files(&recipe.dir, Path::new(""), store)
}
