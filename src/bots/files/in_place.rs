//! Checks the files that a bot reads where they lie.
//!
//! A file that the bot has read must stay as it was. The bot itself may change it, so that it can
//! learn, but no other program may.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;

use super::list::{FileList, MOST_NOTED, digest_now};
use super::mismatch::Mismatch;
use super::names::{name_in_list, path_of_name};
use crate::base::sync::locked;
use crate::bots::language::is_program;
use crate::bots::recipe::Recipe;
use crate::bots::stamp::Stamp;
use crate::process::files::{file_id, open_for_writing};
use crate::process::{Use, WriteCounter, sees_every_open};

/// What the bots of this run have written, by a hash of the path. Bots may share a cache or a log.
static WRITTEN: Mutex<BTreeMap<u64, Writers>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy)]
struct Writers {
    /// Whether a bot has made the file.
    is_new: bool,
    /// The `id` of the only bot that has opened it for writing. It is `None` if several have.
    only: Option<u64>,
}

/// The files that one bot reads where they lie.
#[derive(Debug)]
pub struct PlaceWatch {
    id: u64,
    project: PathBuf,
    /// The files to look at from time to time, by name.
    watched: BTreeMap<String, Watched>,
    /// The folders that the bot has listed.
    pub listed: BTreeSet<PathBuf>,
}

#[derive(Debug, Default)]
struct Watched {
    /// The stamp that the file had when it was last found to be right.
    stamp: Option<Stamp>,
    /// Set once the bot has opened the file for writing.
    own_writes: Option<OwnWrites>,
}

/// What tells a bot's own writes to a file from those of another program.
#[derive(Debug)]
struct OwnWrites {
    /// The identity that the file had when it was last looked at.
    file_id: Option<u64>,
    /// How often the bot has removed or replaced the file without the identity having been seen to change.
    replacements: u64,
    /// How often the bot has opened the file for writing.
    opens: u64,
    /// How often anybody has closed it after that.
    closes: Option<WriteCounter>,
}

impl PlaceWatch {
    /// Starts watching the files called `names`.
    pub fn new(recipe: &Recipe, names: impl Iterator<Item = String>) -> PlaceWatch {
        let watched = names.map(|name| (name, Watched::default())).collect();
        PlaceWatch {
            id: rand::random(),
            project: recipe.project(),
            watched,
            listed: BTreeSet::new(),
        }
    }

    /// Notes the use of `path`, and adds it to `list` if it is new.
    pub fn note(
        &mut self,
        path: &Path,
        how: Use,
        recipe: &Recipe,
        list: &mut FileList,
    ) -> Result<Option<Mismatch>> {
        let name = name_in_list(&recipe.dir, &self.project, path);
        let is_inside = path.starts_with(&self.project);
        if path.exists() && !path.is_file() {
            self.listed.extend(
                (how == Use::Read && self.listed.len() < MOST_NOTED).then(|| path.to_owned()),
            );
            return Ok(None);
        }
        let writers = locked(&WRITTEN).get(&hash_of(path)).copied();
        let is_made_by_a_bot =
            writers.is_some_and(|it| it.is_new || it.only == Some(self.id) || !is_inside);
        let mut is_output = how.writes();
        if list.in_place.contains_key(&name) {
            if let Some(mismatch) = self.verify(&name, recipe, list, false)? {
                return Ok(Some(mismatch));
            }
        } else if how.reads() && path.is_file() && !list.written.contains_key(&name) {
            let is_temporary = !is_inside && path.starts_with(std::env::temp_dir());
            if is_made_by_a_bot
                || (how.writes() && !is_inside)
                || (is_temporary && list.is_newer(path))
            {
                is_output = true;
            } else if list.is_newer(path) {
                return Ok(Some(Mismatch::Changed(name)));
            } else if let Some(digest) = digest_now(path)? {
                list.in_place.insert(name.clone(), digest);
                self.watched.insert(name.clone(), Watched::default());
            }
        }
        if how.writes() {
            self.note_write(path, &name, how);
        }
        // Temporary files have new names each time.
        let is_worth_noting = list.written.len() < MOST_NOTED
            && (is_inside || !path.starts_with(std::env::temp_dir()));
        if is_output && (is_worth_noting || list.in_place.contains_key(&name)) {
            list.written.insert(name, None);
        }
        Ok(None)
    }

    fn note_write(&mut self, path: &Path, name: &str, how: Use) {
        let first = Writers { is_new: !path.exists(), only: Some(self.id) };
        let mut written = locked(&WRITTEN);
        let writers = written.entry(hash_of(path)).or_insert(first);
        writers.only = writers.only.filter(|&only| only == self.id);
        let Some(watched) = self.watched.get_mut(name) else { return };
        let own = watched.own_writes.get_or_insert_with(|| OwnWrites {
            file_id: id_of(path),
            replacements: 0,
            opens: 0,
            closes: sees_every_open().then(|| WriteCounter::start(path)).flatten(),
        });
        own.replacements += u64::from(how == Use::Remove);
        own.opens += 1;
    }

    /// Looks at every file that is in use. `is_blind` says that the bot's own writes cannot be seen.
    pub fn verify_all(
        &mut self,
        recipe: &Recipe,
        list: &mut FileList,
        is_blind: bool,
    ) -> Result<Option<Mismatch>> {
        let names: Vec<String> = self.watched.keys().cloned().collect();
        names
            .iter()
            .find_map(|name| self.verify(name, recipe, list, is_blind).transpose())
            .transpose()
    }

    fn verify(
        &mut self,
        name: &str,
        recipe: &Recipe,
        list: &mut FileList,
        is_blind: bool,
    ) -> Result<Option<Mismatch>> {
        let path = path_of_name(&recipe.dir, name);
        let stamp = Stamp::of(&path);
        let watched = self.watched.entry(name.to_owned()).or_default();
        let is_shared =
            locked(&WRITTEN).get(&hash_of(&path)).is_some_and(|it| it.only != Some(self.id));
        let is_unchanged = stamp.is_some() && stamp == watched.stamp;
        let own_writes = watched.own_writes.as_mut().filter(|_| !is_shared);
        if is_unchanged || own_writes.is_some_and(|own| own.explain_all_changes(&path)) {
            return Ok(None);
        }
        let digest = digest_now(&path)?;
        let expected = list.written.get(name).and_then(Option::as_ref).or(list.in_place.get(name));
        // After `kill -9`, nothing is known of what the bot had made of the file.
        let is_unknown = list.written.get(name) == Some(&None)
            && watched.own_writes.is_none()
            && watched.stamp.is_none();
        let is_declared = recipe.files.iter().any(|listed| path.starts_with(listed));
        if digest.as_ref() == expected {
            watched.stamp = stamp.filter(|stamp| stamp.is_settled());
        } else if is_blind && stamp.is_some() && !is_program(&path) && !is_declared {
            list.written.insert(name.to_owned(), None);
        } else if is_unknown {
            list.written.insert(name.to_owned(), digest);
        } else {
            return Ok(Some(Mismatch::Changed(name.to_owned())));
        }
        Ok(None)
    }
}

impl Drop for PlaceWatch {
    /// Forgets what the bot wrote, so that a trial is not taken for another bot when the run begins.
    fn drop(&mut self) {
        locked(&WRITTEN).retain(|_, writers| writers.only != Some(self.id));
    }
}

impl OwnWrites {
    /// Whether nothing shows that another program has replaced the file or written to it.
    fn explain_all_changes(&mut self, path: &Path) -> bool {
        let closes = self.closes.as_mut().map_or(0, WriteCounter::count);
        let is_held = || open_for_writing(&[path.to_owned()]);
        let now = id_of(path);
        if now != self.file_id && self.replacements == 0 {
            return false;
        } else if now != self.file_id && now.is_some() {
            (self.file_id, self.replacements) = (now, self.replacements - 1);
        }
        // An open of the bot's own that is still held has not been closed.
        closes < self.opens || (closes == self.opens && !is_held())
    }
}

/// Brings the list of a bot that is about to play up to date. Returns a file that is not as the list had it.
pub fn refresh(
    list: &mut FileList,
    recipe: &Recipe,
    declared: BTreeSet<PathBuf>,
    is_blind: bool,
    kept: Option<&str>,
) -> Result<Option<String>> {
    let mut changed = None;
    let mut gone = Vec::new();
    for (name, digest) in list.in_place.iter_mut().filter(|(name, _)| Some(name.as_str()) != kept) {
        let expected = match list.written.get(name) {
            Some(None) => continue,
            Some(Some(as_left)) => as_left,
            None => &*digest,
        };
        let now = digest_now(&path_of_name(&recipe.dir, name))?;
        if now.as_ref() != Some(expected) {
            changed.get_or_insert(name.clone());
            list.written.remove(name);
            now.map_or_else(|| gone.push(name.clone()), |now| *digest = now);
        }
    }
    list.in_place.retain(|name, _| !gone.contains(name));
    let project = recipe.project();
    for path in declared {
        let name = name_in_list(&recipe.dir, &project, &path);
        let is_new = list.is_newer(&path);
        if list.in_place.contains_key(&name)
            || list.written.contains_key(&name)
            || (is_new && is_blind)
        {
            continue;
        } else if is_new {
            changed.get_or_insert(name.clone());
        }
        list.in_place.extend(digest_now(&path)?.map(|digest| (name, digest)));
    }
    Ok(changed)
}

/// Notes how the bot has left the files that it both reads and writes. Call it once its processes have ended.
pub fn note_how_left(list: &mut FileList, recipe: &Recipe) -> Result<()> {
    for (name, left) in list
        .written
        .iter_mut()
        .filter(|(name, left)| left.is_none() && list.in_place.contains_key(*name))
    {
        *left = digest_now(&path_of_name(&recipe.dir, name))?;
    }
    Ok(())
}

fn id_of(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|about| file_id(&about))
}

fn hash_of(path: &Path) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(path)
}
