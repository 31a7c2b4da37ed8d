//! Tells whether a bot is the version that a run has stored, and if not, by which file.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::list::{ABSENT, FileList, digest_now, name_in_list, path_of_name};
use super::own_writes;
use crate::base::files::{extension_of, rebased};
use crate::bots::cache;
use crate::bots::driver::Driver;
use crate::bots::recipe::{Recipe, Snapshot};
use crate::bots::revision::Revision;
use crate::bots::stamp::Stamp;
use crate::bots::tree::{self, Digests, WHOLE};

/// Brings the list of a bot that is about to play up to date. Gives a file that is not as it was.
pub fn refresh(
    list: &mut FileList,
    recipe: &Recipe,
    declared: BTreeSet<PathBuf>,
    writes_unseen: bool,
) -> Result<Option<String>> {
    let mut changed = None;
    for (name, digest) in &mut list.in_place {
        let path = path_of_name(&recipe.dir, name);
        let now = digest_now(&path)?;
        let is_its_own = || match list.written.contains(name) {
            true => own_writes::is_as_left(&path) != Some(false),
            false => own_writes::lead_from(digest, &path) && recipe.snapshot.is_none(),
        };
        if now != *digest && !is_its_own() {
            changed.get_or_insert(name.clone());
            *digest = now;
        } else if now != *digest {
            list.written.insert(name.clone());
        }
    }
    let project = recipe.project();
    for path in declared {
        let name = name_in_list(&recipe.dir, &project, &path);
        let is_new =
            list.since.zip(Stamp::of(&path)).is_some_and(|(since, stamp)| stamp.is_after(since));
        if list.in_place.contains_key(&name)
            || list.written.contains(&name)
            || (is_new && writes_unseen)
        {
            continue;
        } else if is_new {
            changed.get_or_insert(name.clone());
        }
        list.in_place.insert(name, digest_now(&path)?);
    }
    Ok(changed)
}

/// A bot that has a snapshot.
#[derive(Clone, Copy)]
pub struct Frozen<'a> {
    pub recipe: &'a Recipe,
    pub snapshot: &'a Snapshot,
    pub list: &'a FileList,
}

impl Frozen<'_> {
    /// A file that this new snapshot does not have as `stored` has it. `store` holds both.
    /// Files and folders that are called as in `left_out` are not compared.
    pub fn file_differing_from(
        self,
        stored: Frozen,
        store: &Path,
        left_out: &[&OsStr],
    ) -> Result<Option<String>> {
        let are_declared_alike = self.snapshot.identity == stored.snapshot.identity;
        let [ours, theirs] = [self, stored].map(|bot| bot.files(store, !are_declared_alike));
        let (ours, theirs) = (ours?, theirs?);
        let tree = self.recipe.revision.as_ref().map(Revision::export).transpose()?;
        let is_compared =
            |name: &&String| !Path::new(name).iter().any(|part| left_out.contains(&part));
        for name in ours.keys().chain(theirs.keys()).filter(is_compared) {
            let path = path_of_name(&self.recipe.dir, name);
            let source = match &tree {
                Some(tree) if !stored.list.in_place.contains_key(name) => {
                    rebased(&path, &self.recipe.project(), tree)
                }
                _ => path.clone(),
            };
            let before = theirs.get(name).map_or(ABSENT, String::as_str);
            let is_same =
                ours.get(name).map_or_else(|| digest_now(&source), |now| Ok(now.clone()))?
                    == before
                    || own_writes::lead_from(before, &source)
                    || (stored.list.written.contains(name)
                        && own_writes::is_as_left(&path) != Some(false))
                    || (!theirs.contains_key(name) && self.was_used_unlisted(name, stored, store));
            if !is_same {
                return Ok(Some(name.clone()));
            }
        }
        Ok(None)
    }

    /// Whether `stored`, which nobody observed, has been using this file where it lies, as it is now.
    fn was_used_unlisted(self, name: &str, stored: Frozen, store: &Path) -> bool {
        let path = path_of_name(&self.recipe.dir, name);
        let is_imported =
            |folder: &String| path.starts_with(path_of_name(&self.recipe.dir, folder));
        let is_direct = self.list.in_place.contains_key(name)
            || self.list.reached_directly.contains(name)
            || (extension_of(&path) == "py"
                && self.snapshot.import_folders.iter().any(is_imported));
        let modified = |path: &Path| path.metadata().and_then(|about| about.modified()).ok();
        stored.list.since.is_none()
            && is_direct
            && modified(&path) <= modified(&store.join(&stored.snapshot.folder))
    }

    /// Its whole list. The snapshot's own folder is read only `with_declared`.
    fn files(self, store: &Path, with_declared: bool) -> Result<Digests> {
        let mut files = Digests::new();
        if with_declared {
            let kept = store.join(&self.snapshot.folder);
            let dir = path_of_name(&kept, &self.snapshot.dir);
            for file in tree::walk(&kept, WHOLE, |_| true)?.iter().filter(|path| path.is_file()) {
                files.insert(name_in_list(&dir, &kept, file), cache::digest(file)?);
            }
            // A new release of a built-in driver is no change to the submission.
            self.recipe
                .driver
                .iter()
                .flat_map(Driver::texts)
                .for_each(|(name, _)| _ = files.remove(name));
        }
        files.extend(self.list.in_place.clone().into_iter().chain(self.list.kept.clone()));
        Ok(files)
    }
}
