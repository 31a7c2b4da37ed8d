//! Tracks the files that one bot's processes use, and detects when the bot is no longer the version
//! that was entered.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::SystemTime;

use anyhow::Result;

use super::declared::is_tool;
use super::in_copy::CopyWatch;
use super::in_place::{PlaceWatch, note_how_left};
use super::installed::{is_installed, is_small_file_of_a_tool, source_of};
use super::kept_program::KeptProgram;
use super::list::FileList;
use super::listing::Item;
use super::mismatch::Mismatch;
use super::names::{name_in_list, path_of_name};
use super::project::SeenInPlace;
use crate::base::files::{folder_of, real_path, text_of};
use crate::base::sync::locked;
use crate::bots::language::is_native;
use crate::bots::recipe::BotRecipe;
use crate::bots::seal;
use crate::process::{FileUse, Observer};

/// Records the files that all of one bot's processes use, and detects changes to them. The tracker
/// of a built-in bot has no files to track.
#[derive(Debug, Default)]
pub struct FileTracker {
    files: Option<(Mutex<Watches>, BotFolders)>,
    has_started: AtomicBool,
    is_hindered: AtomicBool,
    has_news: AtomicBool,
    /// Whether `check` must be called before the result of a game is kept.
    needs_check: AtomicBool,
    /// The number of times that missing files have been added to the bot's working copy.
    additions: AtomicU64,
}

/// The changing part of a file tracker: the bot's file list, and the watchers that update it.
#[derive(Debug)]
pub struct Watches {
    /// The bot's original recipe, whose paths point to the user's files and not to a working copy.
    pub recipe: BotRecipe,
    pub list: FileList,
    pub in_place: PlaceWatch,
    pub in_copy: Option<CopyWatch>,
    pub kept_program: Option<KeptProgram>,
    /// The first file mismatch or error that the tracker found. Once set, it is never cleared.
    pub trouble: Option<Result<Mismatch>>,
}

/// The fixed facts that a file tracker needs about the folders in which its bot runs.
#[derive(Debug, Default)]
pub struct BotFolders {
    pub project: PathBuf,
    /// The folder of the bot's working copy, if the bot has one.
    pub copy: Option<PathBuf>,
    /// The referee's own folders, whose files are not tracked.
    pub ignored: Vec<PathBuf>,
    /// The cache folders that the bot runs from, such as its build, which are checked for removed
    /// files.
    pub sealed: Vec<PathBuf>,
    /// The bot's executable, if it was found on `PATH` and is the bot itself rather than an
    /// interpreter.
    pub program: Option<PathBuf>,
    /// Whether the bot can write to its files without the referee seeing the writes.
    pub is_blind: bool,
}

impl FileTracker {
    pub fn new(watches: Watches, bot_folders: BotFolders) -> FileTracker {
        FileTracker { files: Some((Mutex::new(watches), bot_folders)), ..FileTracker::default() }
    }

    /// Puts any missing files of the bot's copy in place. Call this before starting each of the
    /// bot's processes.
    pub fn prepare_start(&self) -> Result<()> {
        let Some((watches, _)) = &self.files else { return Ok(()) };
        let mut watches = locked(watches);
        watches.kept_program.iter_mut().try_for_each(KeptProgram::restore)?;
        watches.in_copy.iter_mut().try_for_each(CopyWatch::fill)
    }

    pub fn note_start(&self) {
        self.has_started.store(true, SeqCst);
    }

    pub fn has_started(&self) -> bool {
        self.has_started.load(SeqCst)
    }

    /// Stops watching which files the bot opens if the watching has interfered with the bot, as it
    /// does with `sudo`. Returns whether it had, in which case the bot is worth starting again.
    pub fn stand_back(&self) -> bool {
        let is_hindered = self.is_hindered.load(SeqCst);
        if is_hindered {
            self.lose_sight();
        }
        is_hindered
    }

    /// Returns the bot's list of files as it is now, or `None` if the tracker follows no files.
    pub fn list(&self) -> Option<FileList> {
        self.files.as_ref().map(|(watches, _)| locked(watches).list.clone())
    }

    /// Returns the files that the bot has read from their original location, and the folders that
    /// it has listed.
    pub fn seen_in_place(&self) -> SeenInPlace {
        let Some((watches, _)) = &self.files else { return SeenInPlace::default() };
        let Watches { recipe, list, in_place, .. } = &*locked(watches);
        let files = list.in_place.keys().map(|name| path_of_name(&recipe.dir, name)).collect();
        SeenInPlace { files, folders: in_place.listed.clone() }
    }

    /// Calls `ask` with the watcher of the bot's working copy. Returns `None` if the bot has no
    /// working copy.
    pub fn in_copy<T>(&self, ask: impl FnOnce(&CopyWatch) -> T) -> Option<T> {
        locked(&self.files.as_ref()?.0).in_copy.as_ref().map(ask)
    }

    /// Records the current time as the time when the bot was entered, unless one is recorded
    /// already. Files changed after that time cannot join the bot's file list. Call this after the
    /// bot's trial start.
    pub fn close_entry(&self) {
        self.change(|watches| {
            watches.list.since.get_or_insert_with(SystemTime::now);
            Ok(None)
        });
    }

    /// Records the final hashes of the files that the bot writes. Call this after the bot's
    /// processes have ended.
    pub fn finish(&self) {
        self.change(|watches| match watches.trouble {
            // Another program replaced this file, so its contents must not be recorded as the bot's
            // own work.
            Some(Ok(Mismatch::Changed(ref name))) if watches.list.written.contains_key(name) => {
                watches.list.written.remove(name);
                Ok(None)
            }
            _ => note_how_left(&mut watches.list, &watches.recipe).map(|()| None),
        });
    }

    /// Returns whether the bot's file list has changed since the last call of this method.
    pub fn take_news(&self) -> bool {
        self.has_news.load(SeqCst) && self.has_news.swap(false, SeqCst)
    }

    pub fn needs_check(&self) -> bool {
        self.needs_check.load(SeqCst)
    }

    /// Returns the number of times that missing files have been added to the bot's working copy. A
    /// process started before the last addition may have run without those files.
    pub fn additions(&self) -> u64 {
        self.additions.load(SeqCst)
    }

    /// Checks the bot's files for changes, and adds to its working copy any files that it looked
    /// for but lacked. Returns the first mismatch that the tracker has found.
    pub fn check(&self) -> Result<Option<Mismatch>> {
        let Some((watches, bot_folders)) = &self.files else { return Ok(None) };
        self.change(|Watches { recipe, list, in_place, in_copy, .. }| {
            if let Some(copy) = in_copy.as_mut().filter(|copy| copy.has_missed()) {
                let before = list.added.clone();
                let mismatch = copy.add_missed(recipe, list)?;
                self.additions.fetch_add(u64::from(list.added != before), SeqCst);
                self.has_news.store(true, SeqCst);
                if mismatch.is_some() {
                    return Ok(mismatch);
                }
            }
            in_place.verify_all(recipe, list, bot_folders.is_blind || list.is_unobserved)
        });
        let watches = locked(watches);
        match &watches.trouble {
            Some(Err(failure)) => Err(anyhow::anyhow!("{failure:#}")),
            Some(Ok(Mismatch::Changed(file))) if watches.recipe.revision().is_some() => {
                Ok(Some(Mismatch::NotOfTheCommit(file.clone())))
            }
            Some(Ok(Mismatch::Changed(file))) if watches.recipe.snapshot.is_some() => {
                Ok(Some(Mismatch::ChangedOutside(file.clone())))
            }
            Some(Ok(mismatch)) => Ok(Some(mismatch.clone())),
            None => Ok(None),
        }
    }

    /// Returns a file of the bot's working copy or build that something other than the bot has
    /// removed.
    pub fn lost_file(&self) -> Option<PathBuf> {
        let (watches, bot_folders) = self.files.as_ref()?;
        let watches = locked(watches);
        let is_observed = !bot_folders.is_blind && !watches.list.is_unobserved;
        let of_build = bot_folders.sealed.iter().flat_map(|folder| seal::losses(folder)).next();
        of_build.or_else(|| watches.in_copy.as_ref()?.lost_file(is_observed))
    }

    /// Calls `change` on the tracker's state, and records whether the file list changed and whether
    /// a mismatch or an error occurred.
    fn change(&self, change: impl FnOnce(&mut Watches) -> Result<Option<Mismatch>>) {
        let Some((watches, _)) = &self.files else { return };
        let mut watches = locked(watches);
        let before = watches.list.size();
        let trouble = change(&mut watches).transpose();
        watches.trouble = watches.trouble.take().or(trouble);
        self.has_news.fetch_or(watches.list.size() != before, SeqCst);
        let has_missed = watches.in_copy.as_ref().is_some_and(CopyWatch::has_missed);
        self.needs_check.store(has_missed || watches.trouble.is_some(), SeqCst);
    }
}

impl Observer for FileTracker {
    fn saw(&self, path: &Path, how: FileUse) {
        let Some((_, bot_folders)) = &self.files else { return };
        let path = if how == FileUse::Read { source_of(path) } else { path.to_owned() };
        let is_in_copy = bot_folders.copy.iter().any(|folder| path.starts_with(folder));
        // Most opened files belong to the system or to a library, and are ignored here without
        // taking the lock.
        let is_plain = !path.iter().any(|part| part == "..");
        if !is_in_copy && (how == FileUse::Test || (is_plain && bot_folders.is_machines(&path))) {
            return;
        }
        self.change(|watches| watches.note(&path, how, bot_folders));
    }

    fn wants_tests(&self) -> bool {
        self.files.as_ref().is_some_and(|(_, bot_folders)| bot_folders.copy.is_some())
    }

    fn lose_sight(&self) {
        self.change(|watches| {
            watches.list.is_unobserved = true;
            Ok(None)
        });
    }

    fn note_hindrance(&self) {
        self.is_hindered.store(true, SeqCst);
    }

    fn has_sight(&self) -> bool {
        self.files.as_ref().is_some_and(|(watches, _)| !locked(watches).list.is_unobserved)
    }
}

impl BotFolders {
    /// Returns whether the file belongs to the system, an installed tool or the referee, and so to
    /// no bot.
    fn is_machines(&self, path: &Path) -> bool {
        self.ignored.iter().any(|folder| path.starts_with(folder))
            || (self.program.as_deref() != Some(path)
                && (is_installed(path, &self.project)
                    || is_small_file_of_a_tool(path, &self.project)))
    }
}

impl Watches {
    /// Records that the bot used `path`. Resolves any links, and passes the file to the watcher of
    /// the working copy or to the watcher of the original files.
    fn note(
        &mut self,
        path: &Path,
        how: FileUse,
        bot_folders: &BotFolders,
    ) -> Result<Option<Mismatch>> {
        let Watches { recipe, list, in_place, in_copy, .. } = self;
        let in_real_folder = |path: &Path| {
            path_of_name(
                &real_path(folder_of(path)),
                path.components().next_back().map_or("".as_ref(), |it| it.as_os_str()),
            )
        };
        let mut real = in_real_folder(path);
        let mut named = path_of_name(Path::new(""), path);
        if let Some(watch) = in_copy {
            // Both a symbolic link in the working copy and its target are recorded as used.
            for _ in 0..8 {
                let Some(original) = watch.copy.original_of(&real) else { break };
                watch.note(&real, &original, how, recipe, list)?;
                match real.read_link().ok().filter(|_| how != FileUse::Remove) {
                    Some(target) => real = in_real_folder(&folder_of(&real).join(target)),
                    None => return Ok(None),
                }
            }
            named = watch.copy.original_of(&named).unwrap_or(named);
        }
        // A file outside the project is recorded under the path that the bot used and not the
        // resolved path, since a link on the way may be redirected later.
        let has_other_name = !real.starts_with(&bot_folders.project)
            && real_path(folder_of(&named)) == real_path(folder_of(&real));
        let file = if has_other_name { &named } else { &real };
        if how == FileUse::Test || bot_folders.is_machines(file) || bot_folders.is_machines(&real) {
            return Ok(None);
        }
        if let Some(watch) = in_copy.as_ref().filter(|_| how.reads() && recipe.snapshot.is_some()) {
            let is_rebuilt = recipe.build.is_some()
                || (recipe.revision().is_some() && file.starts_with(&bot_folders.project));
            let is_declared = recipe.files.iter().any(|listed| file.starts_with(listed));
            let name = name_in_list(&recipe.dir, &bot_folders.project, file);
            if let Some(digest) = watch.contents.get(&name).and_then(Item::digest) {
                // The bot reads the original instead of its own copy of the file, so it stays the
                // same version only while the original matches the snapshot.
                list.in_place.entry(name).or_insert(digest.clone());
            } else if how == FileUse::Run
                && is_rebuilt
                && is_native(file)
                && !is_declared
                && !is_tool(file, &bot_folders.project)
                && recipe.layout.is_users_own()
            {
                return Ok(Some(Mismatch::ForeignProgram(text_of(file))));
            }
        }
        in_place.note(file, how, recipe, list)
    }
}
