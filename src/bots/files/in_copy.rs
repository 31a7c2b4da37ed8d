//! Records which files a bot uses in its working copy, and supplies files that the copy lacks.
//!
//! A "miss" is a file or folder that the bot looks for, that its copy lacks, and that exists in the
//! original location. If the original has not changed since the bot was entered, it is added to the
//! copy and the game is played again. Otherwise the run stops.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::installed::{is_common_folder, is_hidden_in_home, is_package_folder};
use super::list::{FileList, MOST_NOTED};
use super::listing::{Contents, Extent, Item};
use super::mismatch::Mismatch;
use super::names::{name_in_table, path_of_name, relative_name};
use super::scanner::ProjectScanner;
use super::working_copy::{Supply, WorkingCopy};
use crate::base::files::{folder_of, name_of};
use crate::bots::cache;
use crate::bots::junk::{is_log, is_run_folder};
use crate::bots::recipe::BotRecipe;
use crate::bots::tree::{Digests, LARGEST_PROJECT, LITTER, files_under};
use crate::process::FileUse;

/// A bot's working copy, with a record of the files that the bot has looked for, listed or removed
/// there.
#[derive(Debug)]
pub struct CopyWatch {
    pub copy: Arc<WorkingCopy>,
    pub contents: Contents,
    supply: Supply,
    is_isolated: bool,
    is_filled: bool,
    /// The original paths that the bot looked for but its copy lacks, each with whether the bot
    /// tried to read or list it.
    missed: BTreeMap<PathBuf, bool>,
    /// The original paths of the folders whose contents the bot has listed.
    pub listed: BTreeSet<PathBuf>,
    /// The paths in the working copy that the bot has removed or renamed.
    removed: BTreeSet<PathBuf>,
}

impl CopyWatch {
    pub fn new(
        copy: Arc<WorkingCopy>,
        contents: Contents,
        supply: Supply,
        is_isolated: bool,
    ) -> CopyWatch {
        CopyWatch {
            copy,
            contents,
            supply,
            is_isolated,
            is_filled: false,
            missed: BTreeMap::new(),
            listed: BTreeSet::new(),
            removed: BTreeSet::new(),
        }
    }

    /// Copies the remaining files into the working copy. This is put off until the bot first
    /// starts, because most versions in a league never play.
    pub fn fill(&mut self) -> Result<()> {
        if !self.is_filled {
            self.copy
                .fill(self.contents.listing.iter().chain(&self.contents.added), &self.supply)?;
            self.is_filled = true;
        }
        Ok(())
    }

    pub fn has_missed(&self) -> bool {
        !self.missed.is_empty()
    }

    /// Records that the bot used `place`, a path in its working copy that corresponds to
    /// `original`.
    pub fn note(
        &mut self,
        place: &Path,
        original: &Path,
        how: FileUse,
        recipe: &BotRecipe,
        list: &mut FileList,
    ) -> Result<()> {
        let name = relative_name(&recipe.dir, original);
        let is_wanted = how.reads() || how == FileUse::Test;
        let is_new_test = how == FileUse::Test || (is_wanted && self.contents.get(&name).is_none());
        let was_tested = list.tested.contains_key(&name);
        match self.contents.get(&name) {
            Some(_) if how == FileUse::Remove => _ = self.removed.insert(place.to_owned()),
            // An isolated copy already has every file that its bot may use, and all of them count
            // towards the bot's version, so nothing is recorded. Logs never count.
            _ if self.is_isolated || is_log(original) => return Ok(()),
            Some(Item::File { digest, .. }) if how.reads() && !list.used.contains_key(&name) => {
                // A git revision's file is added to the run's store only when the bot first uses
                // it.
                if let Some((revision, tree)) = &self.supply.commit
                    && self.supply.store.find(digest)?.is_none()
                {
                    self.supply.store.add(&revision.in_tree(tree, original))?;
                }
                list.used.insert(name, digest.clone());
                return Ok(());
            }
            Some(Item::Folder { extent: Extent::Bare, .. }) if how == FileUse::Read => {
                self.missed.insert(original.to_owned(), true);
            }
            Some(Item::Folder { .. }) => {
                self.listed.extend((how == FileUse::Read).then(|| original.to_owned()));
                return Ok(());
            }
            Some(_) => {}
            // The bot or its build created this path, so it is not missing from the copy.
            None if place.exists() && !self.copy.has_placed(place) => return Ok(()),
            None if is_wanted && !was_tested && self.is_miss(original, recipe) => {
                *self.missed.entry(original.to_owned()).or_default() |= how.reads();
                return Ok(());
            }
            None if how.writes()
                && !folder_of(place).exists()
                && self.is_miss(folder_of(original), recipe) =>
            {
                self.missed.entry(folder_of(original).to_owned()).or_default();
            }
            None => {}
        }
        if is_new_test && list.tested.len() < MOST_NOTED {
            let is_there = self.contents.get(&name).and_then(Item::digest).is_some();
            list.tested.insert(name, is_there);
        }
        Ok(())
    }

    /// Returns whether `original` exists and should have been in the bot's working copy, but is
    /// not.
    fn is_miss(&self, original: &Path, recipe: &BotRecipe) -> bool {
        let is_left_out = |folder: &Path| {
            LITTER.contains(&name_of(folder).as_str())
                || is_run_folder(folder)
                || cache::root().is_ok_and(|it| it == folder)
        };
        let name = relative_name(&recipe.dir, original);
        let mut own_folders = original.ancestors().take_while(|it| !recipe.dir.starts_with(it));
        original.exists()
            && self.contents.get(&name).is_none()
            && !own_folders.any(is_left_out)
            && match recipe.revision() {
                // A file that git does not ignore was added after the commit, so the revision is
                // right to lack it.
                Some(revision) if original.starts_with(&revision.repository) => {
                    revision.ignores(original)
                }
                _ => !self.contents.covers(&name),
            }
    }

    /// Adds the files that the bot looked for but lacked to its working copy and to `list`. Returns
    /// the reason if one of them cannot be added.
    pub fn add_missed(
        &mut self,
        recipe: &BotRecipe,
        list: &mut FileList,
    ) -> Result<Option<Mismatch>> {
        let project = recipe.project();
        let mut scanner = ProjectScanner {
            project: project.clone(),
            left_out: [cache::root()?].into(),
            ..ProjectScanner::default()
        };
        for (original, is_read) in std::mem::take(&mut self.missed) {
            let shown = name_in_table(recipe, &original);
            let is_installed = |it: &&Path| {
                !recipe.dir.starts_with(it)
                    && (is_package_folder(it) || is_hidden_in_home(it, &project))
            };
            if let Some(installed) = original.ancestors().filter(is_installed).last() {
                scanner.add_installed(installed);
            } else if original.is_dir() && !is_read {
                scanner.add_folder(&original, Extent::Bare);
            } else if recipe.revision().is_some() && original.starts_with(&project) {
                if files_under(&original, |_| true).next().is_some() {
                    return Ok(Some(Mismatch::Ignored(shown)));
                }
                scanner.add_folder(&original, Extent::Whole);
            } else if original.is_file() {
                scanner.add_needed(&original)?;
            } else if recipe.files.iter().any(|file| folder_of(file) == original) {
                scanner.add_folder(&original, Extent::Searched);
            } else {
                // The project folder is skipped if the copy already has all of it, as it was when
                // the bot was entered.
                scanner.left_out.extend(
                    self.contents
                        .covers(&relative_name(&recipe.dir, &project.join("*")))
                        .then(|| project.clone()),
                );
                if is_common_folder(&original)
                    || scanner.add(&original, &mut { LARGEST_PROJECT }).is_err()
                {
                    return Ok(Some(Mismatch::LargeFolder(shown)));
                }
            }
        }
        scanner.found.retain(|path, (item, _)| {
            match self.contents.get(&relative_name(&recipe.dir, path)) {
                Some(Item::Folder { extent: Extent::Bare, .. }) => {
                    !matches!(item, Item::Folder { extent: Extent::Bare, .. })
                }
                known => known.is_none(),
            }
        });
        let is_changed = |(_, (item, source)): &(&PathBuf, &(Item, PathBuf))| {
            item.digest().is_some() && list.is_newer(source)
        };
        if let Some((path, _)) = scanner.found.iter().find(is_changed) {
            return Ok(Some(Mismatch::ChangedBeforeUse(name_in_table(recipe, path))));
        }
        let added = scanner.into_listing(&recipe.dir, Path::new(""), &self.supply.store)?;
        self.copy.fill(added.iter(), &self.supply)?;
        self.contents.added.extend(added.clone());
        list.added.extend(added);
        Ok(None)
    }

    /// Lists the original paths of the files that the bot read in its working copy: those in
    /// `used`, and those whose access time shows a read. Reads in a sandbox cannot be seen, so for
    /// a sandboxed bot every file is listed.
    pub fn files_read(&self, used: &Digests, is_sandboxed: bool) -> Vec<PathBuf> {
        let original = |name: &String| path_of_name(&self.contents.dir, name);
        // Access times are trusted only on Linux, since other systems have indexers and virus
        // scanners that read every new file.
        let is_accessed = |name: &String| {
            let about = self.copy.copy_of(&original(name)).metadata();
            cfg!(target_os = "linux")
                && about.is_ok_and(|it| it.accessed().ok() > it.modified().ok())
        };
        let names = self.contents.digests().map(|(name, _)| name);
        names
            .filter(|name| is_sandboxed || used.contains_key(*name) || is_accessed(name))
            .map(original)
            .collect()
    }

    /// Returns a file that has disappeared from the working copy, although the bot was not seen to
    /// remove it.
    pub fn lost_file(&self, is_observed: bool) -> Option<PathBuf> {
        let files = self.contents.digests().filter(|_| is_observed && self.is_filled);
        let files =
            files.map(|(name, _)| self.copy.copy_of(&path_of_name(&self.contents.dir, name)));
        let is_lost = |place: &PathBuf| {
            !place.exists() && !place.ancestors().any(|it| self.removed.contains(it))
        };
        [self.copy.folder.clone()].into_iter().chain(files).find(is_lost)
    }
}
