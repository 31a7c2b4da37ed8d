//! Tracks the files that one bot's processes use, and detects when those files have changed since
//! the bot joined the run.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::SystemTime;

use anyhow::Result;

use super::declared::is_installed_tool;
use super::file_list::FileList;
use super::installed::{
    is_system_or_library_path, is_tool_settings_or_cache_file, python_source_of_bytecode,
};
use super::listing::SnapshotItem;
use super::mismatch::FileMismatch;
use super::names::{join_normalized, path_for_file_list};
use super::original_files_watcher::{OriginalFilesWatcher, record_hashes_of_written_files};
use super::program_copy::ProgramCopy;
use super::project::PathsUsedByBot;
use super::scanner::MAX_SYMLINK_DEPTH;
use super::working_copy_watcher::WorkingCopyWatcher;
use crate::base::files::{absolute_path_resolving_links, parent_folder, path_to_string};
use crate::base::sync::lock_ignoring_poison;
use crate::bots::file_kinds::is_log;
use crate::bots::language::is_native_executable;
use crate::bots::recipe::BotRecipe;
use crate::bots::seal;
use crate::process::{FileAccessKind, FileObserver};

/// Records the files that all of one bot's processes use, and detects changes to them. The tracker
/// of a built-in bot has no files to track.
#[derive(Debug, Default)]
pub struct FileTracker {
    files: Option<(Mutex<TrackerState>, FileTrackerConfig)>,
    has_started: AtomicBool,
    is_hindered_by_watching: AtomicBool,
    has_list_changed: AtomicBool,
    /// Whether the bot has looked for a file that its copy lacks, or a problem with its files has
    /// been found. If so, `check_files_and_update_copy` must be called before the result of a game
    /// is kept.
    needs_check: AtomicBool,
    /// The number of times that the copy of the bot's project has been given files that the bot
    /// looked for and did not find.
    copy_addition_count: AtomicU64,
    /// Whether a process of the bot has been given time to save its files, and still did not exit.
    has_ignored_time_to_save: AtomicBool,
}

/// The mutable state of a file tracker: the bot's file list, and the watchers that update the list.
#[derive(Debug)]
pub struct TrackerState {
    /// The bot's original build and run settings, whose paths point to the user's files and not to
    /// the referee's copy of them.
    pub recipe: BotRecipe,
    pub list: FileList,
    pub originals_watcher: OriginalFilesWatcher,
    pub copy_watcher: Option<WorkingCopyWatcher>,
    pub program_copy: Option<ProgramCopy>,
    /// The first problem with the bot's files, such as a changed file, or the first error in
    /// checking them. Once set, the field is never cleared.
    pub first_problem: Option<Result<FileMismatch>>,
}

/// The folders that a file tracker needs to know about for its bot, and other facts that do not
/// change while the bot runs.
#[derive(Debug, Default)]
pub struct FileTrackerConfig {
    pub project: PathBuf,
    /// The folder that holds the copy of the bot's project, if the bot runs in such a copy.
    pub working_copy: Option<PathBuf>,
    /// The referee's own folders. A file that the bot opens in one of these is not recorded as part
    /// of the bot.
    pub ignored: Vec<PathBuf>,
    /// The cache folders that the bot runs from, such as its build, which are checked for removed
    /// files.
    pub verified_cache_folders: Vec<PathBuf>,
    /// The bot's executable, if it was found on `PATH` and is the bot itself rather than an
    /// interpreter. This file is tracked as part of the bot even if it lies in a system folder.
    pub program_on_path: Option<PathBuf>,
    /// Whether the bot can write to its files without the referee seeing the writes.
    pub has_unobserved_writes: bool,
}

impl FileTracker {
    pub fn new(state: TrackerState, bot_folders: FileTrackerConfig) -> FileTracker {
        FileTracker { files: Some((Mutex::new(state), bot_folders)), ..FileTracker::default() }
    }

    /// Copies the files that the copy of the bot's project still lacks, and recreates the copy of
    /// its program if that was removed. Call this before starting each of the bot's processes.
    pub fn prepare_files_for_bot_start(&self) -> Result<()> {
        let Some((shared_state, _)) = &self.files else { return Ok(()) };
        let mut state = lock_ignoring_poison(shared_state);
        state.program_copy.iter_mut().try_for_each(ProgramCopy::recreate_if_missing)?;
        state.copy_watcher.iter_mut().try_for_each(WorkingCopyWatcher::copy_remaining_files)
    }

    pub fn mark_bot_as_started(&self) {
        self.has_started.store(true, SeqCst);
    }

    pub fn has_bot_started(&self) -> bool {
        self.has_started.load(SeqCst)
    }

    /// Stops watching which files the bot opens if the watching has interfered with the bot, as
    /// happens with `sudo`. Returns `true` in that case, because the bot is then worth starting
    /// again.
    pub fn stop_watching_if_bot_hindered(&self) -> bool {
        let is_hindered = self.is_hindered_by_watching.load(SeqCst);
        if is_hindered {
            self.record_file_tracing_failure();
        }
        is_hindered
    }

    /// Makes the tracker report a changed data file as a problem, unless the bot is already known
    /// to write that file. This matters only on systems where the referee cannot see the bot's
    /// writes. Without this call, the bot itself is assumed there to have made the change.
    pub fn forbid_unexplained_file_changes(&self) {
        self.update_state(|state| {
            state.originals_watcher.refuses_unexplained_changes = true;
            Ok(None)
        });
    }

    /// Returns whether the bot may be writing a file that the user wants to keep, so that its
    /// process should get extra time to exit before it is killed. That is so if the bot has written
    /// a file other than a log outside the referee's copy of its project, or if it runs in its
    /// original folder and its writes cannot be seen. A bot that once failed to exit in the extra
    /// time does not get it again.
    pub fn bot_needs_time_to_save_files(&self) -> bool {
        let Some((shared_state, bot_folders)) = &self.files else { return false };
        let list = &lock_ignoring_poison(shared_state).list;
        let writes_files = list.written.keys().any(|name| !is_log(name.as_ref()))
            || (!bot_folders.are_all_writes_observed(list) && bot_folders.working_copy.is_none());
        writes_files && !self.has_ignored_time_to_save.load(SeqCst)
    }

    /// Records that a process of the bot did not exit even when it was given time to save its
    /// files. The bot's other processes are then not waited for.
    pub fn record_exit_timeout(&self) {
        self.has_ignored_time_to_save.store(true, SeqCst);
    }

    /// Returns the bot's list of files as it is now, or `None` if the tracker follows no files.
    pub fn file_list(&self) -> Option<FileList> {
        self.files.as_ref().map(|(shared_state, _)| lock_ignoring_poison(shared_state).list.clone())
    }

    /// Returns the files that the bot has read from their original location, and the folders that
    /// it has listed.
    pub fn original_paths_used(&self) -> PathsUsedByBot {
        let Some((shared_state, _)) = &self.files else { return PathsUsedByBot::default() };
        let TrackerState { recipe, list, originals_watcher, .. } =
            &*lock_ignoring_poison(shared_state);
        let files = list.in_place.keys().map(|name| join_normalized(&recipe.dir, name)).collect();
        PathsUsedByBot { files, listed_folders: originals_watcher.listed_folders.clone() }
    }

    /// Calls `ask` with the object that tracks which files the bot uses in the copy of its project.
    /// Returns `None` if the bot does not run in a copy.
    pub fn with_working_copy_watcher<T>(
        &self,
        ask: impl FnOnce(&WorkingCopyWatcher) -> T,
    ) -> Option<T> {
        lock_ignoring_poison(&self.files.as_ref()?.0).copy_watcher.as_ref().map(ask)
    }

    /// Records the current time as the time when the bot joined the run, unless one is already
    /// recorded. Files changed after that time cannot be added to the bot's list of files. Call
    /// this after the bot has been started once as a test.
    pub fn record_when_bot_joined_run(&self) {
        self.update_state(|state| {
            state.list.since.get_or_insert_with(SystemTime::now);
            Ok(None)
        });
    }

    /// Records the final hashes of the files that the bot writes. Call this after the bot's
    /// processes have ended.
    pub fn record_final_hashes(&self) {
        self.update_state(|state| match state.first_problem {
            // Another program replaced this file, so its contents must not be recorded as the bot's
            // own work.
            Some(Ok(FileMismatch::Changed(ref name))) if state.list.written.contains_key(name) => {
                state.list.written.remove(name);
                Ok(None)
            }
            _ => record_hashes_of_written_files(&mut state.list, &state.recipe).map(|()| None),
        });
    }

    /// Returns whether the bot's file list has changed since the last call of this method.
    pub fn take_file_list_changed_flag(&self) -> bool {
        self.has_list_changed.load(SeqCst) && self.has_list_changed.swap(false, SeqCst)
    }

    pub fn has_missing_files_or_problem(&self) -> bool {
        self.needs_check.load(SeqCst)
    }

    /// Returns the number of times that missing files have been added to the copy of the project
    /// that the bot runs in. A process started before the last addition may have run without those
    /// files.
    pub fn working_copy_update_count(&self) -> u64 {
        self.copy_addition_count.load(SeqCst)
    }

    /// Checks the bot's files for changes, and adds to the copy of its project any files that it
    /// looked for but lacked. Returns the first problem with its files that has been found so far.
    pub fn check_files_and_update_copy(&self) -> Result<Option<FileMismatch>> {
        let Some((shared_state, bot_folders)) = &self.files else { return Ok(None) };
        self.update_state(
            |TrackerState { recipe, list, originals_watcher, copy_watcher, .. }| {
                if let Some(copy) = copy_watcher.as_mut().filter(|copy| copy.has_missing_paths()) {
                    let before = list.added.clone();
                    let mismatch = copy.add_missing_paths(recipe, list)?;
                    self.copy_addition_count.fetch_add(u64::from(list.added != before), SeqCst);
                    self.has_list_changed.store(true, SeqCst);
                    if mismatch.is_some() {
                        return Ok(mismatch);
                    }
                }
                originals_watcher.check_files_for_changes(
                    recipe,
                    list,
                    !bot_folders.are_all_writes_observed(list),
                )
            },
        );
        let state = lock_ignoring_poison(shared_state);
        match &state.first_problem {
            Some(Err(failure)) => Err(anyhow::anyhow!("{failure:#}")),
            Some(Ok(FileMismatch::Changed(file))) => {
                Ok(Some(FileMismatch::for_changed_file(&state.recipe, file.clone())))
            }
            Some(Ok(mismatch)) => Ok(Some(mismatch.clone())),
            None => Ok(None),
        }
    }

    /// Returns a file of the bot's working copy or build that something other than the bot has
    /// removed.
    pub fn find_deleted_file(&self) -> Option<PathBuf> {
        let (shared_state, bot_folders) = self.files.as_ref()?;
        let state = lock_ignoring_poison(shared_state);
        let is_observed = bot_folders.are_all_writes_observed(&state.list);
        let of_build = bot_folders
            .verified_cache_folders
            .iter()
            .flat_map(|folder| seal::paths_removed_since_inventory(folder))
            .next();
        of_build.or_else(|| state.copy_watcher.as_ref()?.find_deleted_file(is_observed))
    }

    /// Calls `change` on the tracker's state, and records whether the file list changed and whether
    /// a mismatch or an error occurred.
    fn update_state(&self, change: impl FnOnce(&mut TrackerState) -> Result<Option<FileMismatch>>) {
        let Some((shared_state, _)) = &self.files else { return };
        let mut state = lock_ignoring_poison(shared_state);
        let before = state.list.recorded_file_counts();
        let error = change(&mut state).transpose();
        state.first_problem = state.first_problem.take().or(error);
        self.has_list_changed.fetch_or(state.list.recorded_file_counts() != before, SeqCst);
        let has_missed =
            state.copy_watcher.as_ref().is_some_and(WorkingCopyWatcher::has_missing_paths);
        self.needs_check.store(has_missed || state.first_problem.is_some(), SeqCst);
    }
}

impl FileObserver for FileTracker {
    fn record_file_access(&self, path: &Path, how: FileAccessKind) {
        let Some((_, bot_folders)) = &self.files else { return };
        let path = if how == FileAccessKind::Read {
            python_source_of_bytecode(path)
        } else {
            path.to_owned()
        };
        let is_in_copy = bot_folders.working_copy.iter().any(|folder| path.starts_with(folder));
        // Most opened files belong to the system or to a library, and are ignored here without
        // taking the lock.
        let is_plain = !path.iter().any(|part| part == "..");
        if !is_in_copy
            && (how == FileAccessKind::Test
                || (is_plain && bot_folders.is_system_or_referee_file(&path)))
        {
            return;
        }
        self.update_state(|state| state.record_file_use(&path, how, bot_folders));
    }

    fn observes_file_existence_checks(&self) -> bool {
        self.files.as_ref().is_some_and(|(_, bot_folders)| bot_folders.working_copy.is_some())
    }

    fn record_file_tracing_failure(&self) {
        self.update_state(|state| {
            state.list.is_unobserved = true;
            Ok(None)
        });
    }

    fn record_privileged_program_launch(&self) {
        self.is_hindered_by_watching.store(true, SeqCst);
    }

    fn should_trace_next_process(&self) -> bool {
        self.files
            .as_ref()
            .is_some_and(|(shared_state, _)| !lock_ignoring_poison(shared_state).list.is_unobserved)
    }
}

impl FileTrackerConfig {
    /// Returns whether the referee sees every write by the bot whose files are in `list`.
    fn are_all_writes_observed(&self, list: &FileList) -> bool {
        !self.has_unobserved_writes && !list.is_unobserved
    }

    /// Returns whether the file belongs to the system, an installed tool or the referee, and so to
    /// no bot.
    fn is_system_or_referee_file(&self, path: &Path) -> bool {
        self.ignored.iter().any(|folder| path.starts_with(folder))
            || (self.program_on_path.as_deref() != Some(path)
                && (is_system_or_library_path(path, &self.project)
                    || is_tool_settings_or_cache_file(path, &self.project)))
    }
}

impl TrackerState {
    /// Records that the bot used `path`. Resolves any links, and passes the file to the watcher of
    /// the working copy or to the watcher of the original files.
    fn record_file_use(
        &mut self,
        path: &Path,
        how: FileAccessKind,
        bot_folders: &FileTrackerConfig,
    ) -> Result<Option<FileMismatch>> {
        let TrackerState { recipe, list, originals_watcher, copy_watcher, .. } = self;
        let in_real_folder = |path: &Path| {
            join_normalized(
                &absolute_path_resolving_links(parent_folder(path)),
                path.components().next_back().map_or("".as_ref(), |it| it.as_os_str()),
            )
        };
        let mut real = in_real_folder(path);
        let mut named = join_normalized(Path::new(""), path);
        if let Some(watch) = copy_watcher {
            // Both a symbolic link in the working copy and its target are recorded as used.
            for _ in 0..MAX_SYMLINK_DEPTH {
                let Some(original) = watch.copy.original_path_of(&real) else { break };
                watch.record_file_use(&real, &original, how, recipe, list)?;
                match real.read_link().ok().filter(|_| how != FileAccessKind::Remove) {
                    Some(target) => real = in_real_folder(&parent_folder(&real).join(target)),
                    None => return Ok(None),
                }
            }
            named = watch.copy.original_path_of(&named).unwrap_or(named);
        }
        // A file outside the project is recorded under the path that the bot used, without
        // resolving symbolic links to folders. If such a link is later pointed elsewhere, the
        // referee then checks the file that the bot would really open.
        let has_other_name = !real.starts_with(&bot_folders.project)
            && absolute_path_resolving_links(parent_folder(&named))
                == absolute_path_resolving_links(parent_folder(&real));
        let file = if has_other_name { &named } else { &real };
        if how == FileAccessKind::Test
            || bot_folders.is_system_or_referee_file(file)
            || bot_folders.is_system_or_referee_file(&real)
        {
            return Ok(None);
        }
        if let Some(watch) =
            copy_watcher.as_ref().filter(|_| how.is_read_access() && recipe.snapshot.is_some())
        {
            let is_rebuilt = recipe.build.is_some()
                || (recipe.revision().is_some() && file.starts_with(&bot_folders.project));
            let is_declared = recipe.is_in_files_setting(file);
            let name = path_for_file_list(&recipe.dir, &bot_folders.project, file);
            if let Some(digest) = watch.contents.item_at_path(&name).and_then(SnapshotItem::digest)
            {
                // The bot has opened the user's original file, although the copy of its project has
                // that file too. The original is therefore watched for changes, and must keep the
                // hash of the saved copy.
                list.in_place.entry(name).or_insert(digest.clone());
            } else if how == FileAccessKind::Run
                && is_rebuilt
                && is_native_executable(file)
                && !is_declared
                && !is_installed_tool(file, &bot_folders.project)
                && recipe.layout.is_command_from_user()
            {
                return Ok(Some(FileMismatch::ProgramOutsideCopy(path_to_string(file))));
            }
        }
        originals_watcher.record_file_use(file, how, recipe, list)
    }
}
