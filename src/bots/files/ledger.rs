//! Keeps one bot's list of files true while it plays.

use std::collections::{BTreeMap, BTreeSet};

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;

use super::list::{ABSENT, FileList, digest_now, name_in_list, path_of_name};
use super::mirror::Mirror;
use super::own_writes::{self, OwnWrite};
use super::snapshot::{store_file, stored_file};
use crate::base::files::{replace, text_of};
use crate::base::sync::locked;
use crate::bots::cache;
use crate::bots::language::{is_native, is_program};
use crate::bots::recipe::Recipe;
use crate::bots::stamp::Stamp;
use crate::bots::unfit::or_reason;
use crate::process::Use;

/// Bounds the names of a bot's output, and of files that it looked for in vain.
const MOST_NOTED: usize = 1000;

/// A hash of each path that any bot has written where it lies. Bots may share a cache or a log.
static WRITTEN: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());

/// Why a bot can no longer be played as the version that was entered.
#[derive(Clone, Debug)]
pub enum Mismatch {
    /// A file of its list has changed, or gone.
    Changed(String),
    /// It has opened a file for the first time, which has changed since it was entered.
    ChangedBeforeUse(String),
    /// A snapshot that is built runs a program which its own build cannot have made.
    ForeignProgram(String),
    /// A snapshot that is built looks for a file outside the folder that was copied.
    LeftBehind(String),
}

#[derive(Debug)]
pub struct FileLedger {
    pub list: FileList,
    /// Whether the list has changed since this was last cleared.
    pub has_news: bool,
    pub mismatch: Option<Mismatch>,
    pub mirror: Option<Mirror>,
    /// The bot as it was found, where its files came from.
    pub recipe: Recipe,
    project: PathBuf,
    /// The files to look at from time to time, each with the stamp under which it last was right.
    watched: BTreeMap<String, Option<Stamp>>,
    own_writes: BTreeMap<String, OwnWrite>,
    /// What the bot has written in its copy, and whether the original's contents are still in it.
    written_in_copy: BTreeMap<PathBuf, bool>,
}

impl FileLedger {
    pub fn new(
        recipe: Recipe,
        list: FileList,
        mirror: Option<Mirror>,
        watched: Vec<String>,
    ) -> FileLedger {
        FileLedger {
            list,
            has_news: false,
            mismatch: None,
            mirror,
            project: recipe.project(),
            recipe,
            watched: watched.into_iter().map(|name| (name, None)).collect(),
            own_writes: BTreeMap::new(),
            written_in_copy: BTreeMap::new(),
        }
    }

    fn name(&self, path: &Path) -> String {
        name_in_list(&self.recipe.dir, &self.project, path)
    }

    /// The files of its project that were not there when it looked for them.
    pub fn absent(&self) -> Vec<PathBuf> {
        let absent = self.list.kept.iter().filter(|(_, digest)| *digest == ABSENT);
        absent.map(|(name, _)| path_of_name(&self.recipe.dir, name)).collect()
    }

    pub fn has_removed(&self, path: &Path) -> bool {
        self.written_in_copy.contains_key(path)
    }

    /// Notes the use of `path`, which lies in the copy and stands for `original`.
    pub fn use_in_copy(&mut self, path: &Path, original: &Path, how: Use) -> Result<()> {
        let name = self.name(original);
        let Some(mirror) = &self.mirror else { return Ok(()) };
        let source = mirror.source_of(original);
        let is_real = path.symlink_metadata().is_ok_and(|about| !about.is_symlink());
        let has_original_contents = match self.written_in_copy.get(path) {
            Some(&has) => has,
            None => !is_real && !self.list.kept.contains_key(&name),
        };
        let is_unlisted = mirror.may_keep(original) && has_original_contents && !path.is_dir();
        if is_unlisted && how == Use::Replace && path.is_symlink() {
            // A file is put in the link's place, since the call may be one that removes it.
            replace(path, "")?;
        } else if is_unlisted && how == Use::Append && !is_real && source.is_file() {
            mirror.put(&source, path)?;
        } else if is_unlisted && how.reads() {
            self.keep(original, !is_real)?;
        }
        let is_known = self.written_in_copy.contains_key(path);
        if is_known || (how.writes() && self.written_in_copy.len() < MOST_NOTED) {
            self.written_in_copy.insert(path.to_owned(), is_unlisted && how == Use::Append);
        }
        Ok(())
    }

    /// Has a file of the project join the snapshot and, if it `is_wanted`, the copy.
    fn keep(&mut self, original: &Path, is_wanted: bool) -> Result<()> {
        let name = self.name(original);
        let Some(mirror) = &self.mirror else { return Ok(()) };
        let source = mirror.source_of(original);
        let digest = if !source.is_file() {
            if self.list.kept.len() >= MOST_NOTED {
                return Ok(());
            }
            ABSENT.to_owned()
        } else if mirror.commit.is_none()
            && self.is_changed_since_entry(&source)
            && own_writes::is_as_left(&source) != Some(true)
        {
            self.mismatch.get_or_insert(Mismatch::ChangedBeforeUse(name));
            return Ok(());
        } else {
            // The bot cannot read it either.
            let Ok(digest) = or_reason(store_file(&mirror.store, &source))? else { return Ok(()) };
            if is_wanted {
                mirror
                    .put(&stored_file(&mirror.store, &name, &digest), &mirror.copy_of(original))?;
            }
            digest
        };
        self.list.kept.insert(name, digest);
        self.has_news = true;
        Ok(())
    }

    /// Notes the use of a file where it lies.
    pub fn use_in_place(&mut self, path: &Path, how: Use) -> Result<()> {
        let name = self.name(path);
        if how.reads() && !self.own_writes.contains_key(&name) {
            if self.list.in_place.contains_key(&name) {
                self.verify(&name, false)?;
            } else if path.is_file() && !self.list.written.contains(&name) && !is_written(path) {
                self.join_in_place(path, name.clone(), how)?;
            }
        }
        if how.writes() && (path.is_file() || !path.exists()) {
            locked(&WRITTEN).insert(hash_of(path));
            let has_room =
                self.list.written.len() < MOST_NOTED || self.list.in_place.contains_key(&name);
            // Temporary files have new names each time.
            let is_temporary = path.starts_with(std::env::temp_dir())
                && !path.starts_with(&self.project)
                && !path.exists();
            if has_room && !is_temporary && !self.own_writes.contains_key(&name) {
                self.own_writes.insert(name.clone(), OwnWrite::begin(path)?);
                self.has_news |= self.list.written.insert(name);
            }
        }
        Ok(())
    }

    fn join_in_place(&mut self, path: &Path, name: String, how: Use) -> Result<()> {
        if let Some(mirror) = self.mirror.as_ref().filter(|_| path.starts_with(&self.project)) {
            let declared =
                mirror.declared_copy(path).map(|file| cache::digest(&file)).transpose()?;
            let known = declared.or_else(|| self.list.kept.get(&name).cloned());
            self.list.reached_directly.insert(name.clone());
            if let Some(digest) = known.filter(|digest| digest != ABSENT) {
                // It passes over its own copy, so it is itself only while the original is the same.
                self.list.in_place.insert(name.clone(), digest);
                self.has_news = true;
                return self.verify(&name, false);
            } else if mirror.may_keep(path) && mirror.source_of(path).is_file() {
                // It may have come by a link, which its next process will not find.
                mirror.open_way_to(&mirror.copy_of(path), &self.absent())?;
                self.keep(path, true)?;
                if self
                    .list
                    .kept
                    .get(&name)
                    .is_some_and(|kept| digest_now(path).ok().as_ref() != Some(kept))
                {
                    self.mismatch.get_or_insert(Mismatch::Changed(name));
                }
                return Ok(());
            }
        }
        let is_rebuilt = self.recipe.build.is_some()
            || (self.recipe.revision.is_some() && path.starts_with(&self.project));
        let is_declared = self.recipe.files.iter().any(|listed| path.starts_with(listed));
        if self.mirror.is_some()
            && how == Use::Run
            && is_rebuilt
            && is_native(path)
            && !is_declared
            && self.recipe.layout.is_users_own()
        {
            self.mismatch.get_or_insert(Mismatch::ForeignProgram(text_of(path)));
        } else if !self.is_changed_since_entry(path) {
            self.list.in_place.insert(name.clone(), digest_now(path)?);
            self.watched.insert(name, None);
            self.has_news = true;
        } else if own_writes::is_as_left(path) != Some(true) {
            self.mismatch.get_or_insert(Mismatch::ChangedBeforeUse(name));
        }
        Ok(())
    }

    fn is_changed_since_entry(&self, file: &Path) -> bool {
        if let Some(since) = self.list.since {
            return Stamp::of(file).is_some_and(|stamp| stamp.is_after(since));
        }
        // Format 2 kept no time of entry, but a snapshot's folder was made then.
        let modified = |path: &Path| path.metadata().and_then(|about| about.modified()).ok();
        let fixed =
            self.mirror.as_ref().filter(|mirror| !mirror.grows && self.recipe.revision.is_none());
        fixed.is_some_and(|mirror| modified(file) > modified(&mirror.snapshot.0))
    }

    /// Looks at every file that is in use. `is_blind` says that the bot's own writes cannot be seen.
    pub fn verify_all(&mut self, is_blind: bool) -> Result<()> {
        let names: Vec<String> = self.watched.keys().cloned().collect();
        names.iter().try_for_each(|name| self.verify(name, is_blind))
    }

    fn verify(&mut self, name: &str, is_blind: bool) -> Result<()> {
        let path = path_of_name(&self.recipe.dir, name);
        let stamp = Stamp::of(&path);
        let known = self.watched.entry(name.to_owned()).or_default();
        if (stamp.is_some() && stamp == *known) || self.list.written.contains(name) {
            return Ok(());
        }
        if self.list.in_place.get(name) == Some(&digest_now(&path)?) {
            *known = stamp.filter(|stamp| stamp.is_settled());
            return Ok(());
        }
        let is_declared = self.recipe.files.iter().any(|listed| path.starts_with(listed));
        let may_be_its_own = is_blind && stamp.is_some() && !is_program(&path) && !is_declared;
        if may_be_its_own || (self.mirror.is_none() && is_written(&path)) {
            self.has_news |= self.list.written.insert(name.to_owned());
        } else {
            self.mismatch.get_or_insert(Mismatch::Changed(name.to_owned()));
        }
        Ok(())
    }
}

fn is_written(path: &Path) -> bool {
    locked(&WRITTEN).contains(&hash_of(path))
}

fn hash_of(path: &Path) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(path)
}
