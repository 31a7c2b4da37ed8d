//! Detects changes to the files that a bot reads from their original location, rather than from a
//! copy.
//!
//! A file that the bot has read must not change during the run. The bot itself may change the file,
//! so that it can learn, but no other program may.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;

use super::file_list::{FileList, MAX_RECORDED_FILES, current_file_digest};
use super::mismatch::FileMismatch;
use super::names::{join_normalized, path_for_file_list};
use crate::base::sync::lock_ignoring_poison;
use crate::bots::file_kinds::is_log;
use crate::bots::file_stamp::FileSizeAndTimes;
use crate::bots::language::is_program_file;
use crate::bots::recipe::BotRecipe;
use crate::process::files::{file_id, is_any_open_for_writing};
use crate::process::{FileAccessKind, FileWriteCounter, is_file_tracing_supported};

/// The files that this run's bots have written, keyed by a hash of the path. The map is global
/// because several bots may share a cache or a log file.
static WRITERS_BY_PATH_HASH: Mutex<BTreeMap<u64, FileWriteHistory>> = Mutex::new(BTreeMap::new());

/// A record of which bots have written to one file.
#[derive(Clone, Copy)]
struct FileWriteHistory {
    /// Whether a bot created the file, rather than writing to an existing one.
    is_created_by_bot: bool,
    /// The id of the only bot that has opened the file for writing, or `None` if several bots have.
    sole_writer_id: Option<u64>,
}

/// Watches the files that one bot reads from their original location, to detect changes by other
/// programs.
#[derive(Debug)]
pub struct OriginalFilesWatcher {
    id: u64,
    project: PathBuf,
    /// The files that are checked for changes from time to time, keyed by their names in the bot's
    /// file list.
    watched_files: BTreeMap<String, WatchedFile>,
    /// The folders whose contents the bot has listed.
    pub listed_folders: BTreeSet<PathBuf>,
    /// Whether a changed data file is reported as a problem when the referee cannot see the bot's
    /// writes, and so cannot tell whether the bot changed the file itself.
    pub refuses_unexplained_changes: bool,
}

/// What is known about one file that is being watched for changes.
#[derive(Debug, Default)]
struct WatchedFile {
    /// The file's size and dates when its hash was last found to be correct.
    stamp: Option<FileSizeAndTimes>,
    /// A record of the bot's own writes to the file. `None` until the bot opens the file for
    /// writing.
    bot_writes: Option<BotWriteCounts>,
}

/// The counts that distinguish a bot's own writes to a file from writes by another program.
#[derive(Debug)]
struct BotWriteCounts {
    /// The file's id in the file system (its inode on Unix) when it was last checked.
    file_id: Option<u64>,
    /// The number of times that the bot has removed or replaced the file, minus the number of times
    /// that the file was since found to have a new id (inode). If the id changes while this count
    /// is zero, another program has replaced the file.
    replacements: u64,
    /// The number of times that the bot has opened the file for writing.
    opens: u64,
    /// Counts the times that any program has closed the file after opening it for writing.
    closes: Option<FileWriteCounter>,
}

impl OriginalFilesWatcher {
    /// Starts watching the bot's files that are listed in `names` for changes.
    pub fn new(recipe: &BotRecipe, names: impl Iterator<Item = String>) -> OriginalFilesWatcher {
        let watched_files = names.map(|name| (name, WatchedFile::default())).collect();
        OriginalFilesWatcher {
            id: rand::random(),
            project: recipe.project_folder(),
            watched_files,
            listed_folders: BTreeSet::new(),
            refuses_unexplained_changes: false,
        }
    }

    /// Records that the bot used `path`, and adds the file to `list` if it is not there yet.
    /// Returns the problem to report if another program has changed the file.
    pub fn record_file_use(
        &mut self,
        path: &Path,
        how: FileAccessKind,
        recipe: &BotRecipe,
        list: &mut FileList,
    ) -> Result<Option<FileMismatch>> {
        let name = path_for_file_list(&recipe.dir, &self.project, path);
        let is_inside = path.starts_with(&self.project);
        if path.exists() && !path.is_file() {
            self.listed_folders.extend(
                (how == FileAccessKind::Read && self.listed_folders.len() < MAX_RECORDED_FILES)
                    .then(|| path.to_owned()),
            );
            return Ok(None);
        }
        let writers = lock_ignoring_poison(&WRITERS_BY_PATH_HASH).get(&hash_of_path(path)).copied();
        let is_made_by_a_bot = writers.is_some_and(|it| {
            it.is_created_by_bot || it.sole_writer_id == Some(self.id) || !is_inside
        });
        let mut is_output = how.is_write_access();
        if list.in_place.contains_key(&name) {
            if let Some(mismatch) = self.check_file_for_changes(&name, recipe, list, false)? {
                return Ok(Some(mismatch));
            }
        } else if how.is_read_access() && path.is_file() && !list.written.contains_key(&name) {
            let is_temporary = !is_inside && path.starts_with(std::env::temp_dir());
            if is_made_by_a_bot
                || (how.is_write_access() && !is_inside)
                || (is_temporary && list.has_changed_since_bot_joined(path))
            {
                is_output = true;
            } else if list.has_changed_since_bot_joined(path) {
                return Ok(Some(FileMismatch::Changed(name)));
            } else if let Some(digest) = current_file_digest(path)? {
                list.in_place.insert(name.clone(), digest);
                self.watched_files.insert(name.clone(), WatchedFile::default());
            }
        }
        if how.is_write_access() {
            self.record_write(path, &name, how);
        }
        // The list of files that the bot writes leaves out those in the system's temporary folder,
        // unless they are in the bot's project, because temporary files have new names each time.
        let is_worth_noting = list.written.len() < MAX_RECORDED_FILES
            && (is_inside || !path.starts_with(std::env::temp_dir()));
        if is_output && (is_worth_noting || list.in_place.contains_key(&name)) {
            list.written.insert(name, None);
        }
        Ok(None)
    }

    fn record_write(&mut self, path: &Path, name: &str, how: FileAccessKind) {
        let first =
            FileWriteHistory { is_created_by_bot: !path.exists(), sole_writer_id: Some(self.id) };
        let mut written = lock_ignoring_poison(&WRITERS_BY_PATH_HASH);
        let writers = written.entry(hash_of_path(path)).or_insert(first);
        writers.sole_writer_id = writers.sole_writer_id.filter(|&only| only == self.id);
        let Some(watched) = self.watched_files.get_mut(name) else { return };
        let own = watched.bot_writes.get_or_insert_with(|| BotWriteCounts {
            file_id: file_id_at_path(path),
            replacements: 0,
            opens: 0,
            closes: is_file_tracing_supported().then(|| FileWriteCounter::start(path)).flatten(),
        });
        own.replacements += u64::from(how == FileAccessKind::Remove);
        own.opens += 1;
    }

    /// Checks every watched file for changes, and returns the first change that must be reported.
    /// `has_unobserved_writes` means that the referee cannot see the bot's own writes.
    pub fn check_files_for_changes(
        &mut self,
        recipe: &BotRecipe,
        list: &mut FileList,
        has_unobserved_writes: bool,
    ) -> Result<Option<FileMismatch>> {
        let names: Vec<String> = self.watched_files.keys().cloned().collect();
        names
            .iter()
            .find_map(|name| {
                self.check_file_for_changes(name, recipe, list, has_unobserved_writes).transpose()
            })
            .transpose()
    }

    /// Checks the watched file `name` against its recorded hash, and returns a mismatch if the file
    /// has changed in a way that the bot's own writes do not explain. If those writes cannot be
    /// seen, a changed data file is usually recorded in `list` as written by the bot instead.
    fn check_file_for_changes(
        &mut self,
        name: &str,
        recipe: &BotRecipe,
        list: &mut FileList,
        has_unobserved_writes: bool,
    ) -> Result<Option<FileMismatch>> {
        let path = join_normalized(&recipe.dir, name);
        let stamp = FileSizeAndTimes::read_from_file(&path);
        let watched = self.watched_files.entry(name.to_owned()).or_default();
        let is_shared = lock_ignoring_poison(&WRITERS_BY_PATH_HASH)
            .get(&hash_of_path(&path))
            .is_some_and(|it| it.sole_writer_id != Some(self.id));
        let is_unchanged = stamp.is_some() && stamp == watched.stamp;
        let own_writes = watched.bot_writes.as_mut().filter(|_| !is_shared);
        if is_unchanged || own_writes.is_some_and(|own| own.is_bot_the_only_writer(&path)) {
            return Ok(None);
        }
        let digest = current_file_digest(&path)?;
        let expected = list.written.get(name).and_then(Option::as_ref).or(list.in_place.get(name));
        // If the referee was killed with `kill -9`, it never recorded what the bot had written to
        // the file, so the present contents are accepted.
        let is_unknown = list.written.get(name) == Some(&None)
            && watched.bot_writes.is_none()
            && watched.stamp.is_none();
        let is_declared = recipe.is_in_files_setting(&path);
        if digest.as_ref() == expected {
            watched.stamp = stamp.filter(|stamp| stamp.is_old_enough_to_trust());
        } else if has_unobserved_writes
            && stamp.is_some()
            && !is_program_file(&path)
            && !is_declared
        {
            let is_known_output = list.written.contains_key(name) || is_log(&path);
            if self.refuses_unexplained_changes && !is_known_output {
                return Ok(Some(FileMismatch::ChangedByUnknownProgram(name.to_owned())));
            }
            list.written.insert(name.to_owned(), None);
        } else if is_unknown {
            list.written.insert(name.to_owned(), digest);
        } else {
            return Ok(Some(FileMismatch::Changed(name.to_owned())));
        }
        Ok(None)
    }
}

impl Drop for OriginalFilesWatcher {
    /// Removes this bot's entries from the global record of which bot wrote each file. A bot that
    /// was started as a test gets a new watcher for its games, and the writes made during the test
    /// would otherwise look like another bot's.
    fn drop(&mut self) {
        lock_ignoring_poison(&WRITERS_BY_PATH_HASH)
            .retain(|_, writers| writers.sole_writer_id != Some(self.id));
    }
}

impl BotWriteCounts {
    /// Returns whether the bot's own writes can account for every change to the file, with no sign
    /// that another program has replaced it or written to it.
    fn is_bot_the_only_writer(&mut self, path: &Path) -> bool {
        let closes = self.closes.as_mut().map_or(0, FileWriteCounter::count);
        let is_held = || is_any_open_for_writing(&[path.to_owned()]);
        let now = file_id_at_path(path);
        if now != self.file_id && self.replacements == 0 {
            return false;
        } else if now != self.file_id && now.is_some() {
            (self.file_id, self.replacements) = (now, self.replacements - 1);
        }
        // Another program has written to the file if the file was closed after writing more often
        // than the bot opened it for writing. Equal counts show the same if the file is still open,
        // because the bot has then closed it one time fewer than it opened it.
        closes < self.opens || (closes == self.opens && !is_held())
    }
}

/// Compares the files of a bot that is about to play with their recorded hashes, and returns the
/// name of the first file that has changed. Also stores the current hashes in `list`, and adds the
/// `declared` files, which are those that the bot names or imports.
pub fn refresh_file_hashes(
    list: &mut FileList,
    recipe: &BotRecipe,
    declared: BTreeSet<PathBuf>,
    has_unobserved_writes: bool,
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
        let now = current_file_digest(&join_normalized(&recipe.dir, name))?;
        if now.as_ref() != Some(expected) {
            changed.get_or_insert(name.clone());
            list.written.remove(name);
            now.map_or_else(|| gone.push(name.clone()), |now| *digest = now);
        }
    }
    list.in_place.retain(|name, _| !gone.contains(name));
    let project = recipe.project_folder();
    for path in declared {
        let name = path_for_file_list(&recipe.dir, &project, &path);
        let is_new = list.has_changed_since_bot_joined(&path);
        if list.in_place.contains_key(&name)
            || list.written.contains_key(&name)
            || (is_new && has_unobserved_writes)
        {
            continue;
        } else if is_new {
            changed.get_or_insert(name.clone());
        }
        list.in_place.extend(current_file_digest(&path)?.map(|digest| (name, digest)));
    }
    Ok(changed)
}

/// Records the final hash of each file that the bot both reads and writes. Call this function after
/// the bot's processes have ended.
pub fn record_hashes_of_written_files(list: &mut FileList, recipe: &BotRecipe) -> Result<()> {
    for (name, left) in list
        .written
        .iter_mut()
        .filter(|(name, left)| left.is_none() && list.in_place.contains_key(*name))
    {
        *left = current_file_digest(&join_normalized(&recipe.dir, name))?;
    }
    Ok(())
}

fn file_id_at_path(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|about| file_id(&about))
}

fn hash_of_path(path: &Path) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(path)
}
