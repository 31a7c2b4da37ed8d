//! Follows one bot's processes, and says when the bot is no longer the version that was entered.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;

use anyhow::Result;

use super::installed::{is_installed, source_of};
use super::ledger::{FileLedger, Mismatch};
use super::list::{FileList, path_of_name};
use super::mirror::Mirror;
use crate::base::files::{folder_of, real_path, text_of};
use crate::base::sync::locked;
use crate::bots::seal;
use crate::process::{Observer, Use};

/// All processes of a bot share one. That of a built-in follows no files.
#[derive(Debug, Default)]
pub struct Tracker {
    files: Option<Followed>,
    has_started: AtomicBool,
    is_hindered: AtomicBool,
    has_news: AtomicBool,
    /// Set when a game must not be kept before `check` has been called.
    has_trouble: AtomicBool,
    failure: Mutex<Option<anyhow::Error>>,
}

#[derive(Debug)]
struct Followed {
    ledger: Mutex<FileLedger>,
    surroundings: Surroundings,
}

/// What a tracker has to know of the place where its bot runs.
#[derive(Debug, Default)]
pub struct Surroundings {
    pub project: PathBuf,
    /// The referee's own folders.
    pub ignored: Vec<PathBuf>,
    /// The sealed folders in the cache that it runs from.
    pub sealed: Vec<PathBuf>,
    /// A program on `PATH` that is the bot itself, and not a tool that runs it.
    pub program: Option<PathBuf>,
    /// Whether it can write its files without being seen to.
    pub writes_unseen: bool,
}

impl Tracker {
    pub fn new(ledger: FileLedger, surroundings: Surroundings) -> Tracker {
        Tracker {
            files: Some(Followed { ledger: Mutex::new(ledger), surroundings }),
            ..Tracker::default()
        }
    }

    pub fn note_start(&self) {
        self.has_started.store(true, Relaxed);
    }

    pub fn has_started(&self) -> bool {
        self.has_started.load(Relaxed)
    }

    /// Gives up observing if that has hindered the bot, and says whether it is worth starting again.
    pub fn stand_back(&self) -> bool {
        let is_hindered = self.is_hindered.load(Relaxed);
        if is_hindered {
            self.lose_sight();
        }
        is_hindered
    }

    /// `None` if it follows no files.
    pub fn list(&self) -> Option<FileList> {
        self.files.as_ref().map(|files| locked(&files.ledger).list.clone())
    }

    /// From now on, a file can join the list only if it has not changed. Call once the bot has been tried.
    pub fn close_entry(&self) {
        self.change(|ledger| {
            // A fixed snapshot that has no time of entry goes by the date of its folder.
            let kept = ledger
                .mirror
                .as_ref()
                .filter(|mirror| !mirror.grows && ledger.recipe.revision.is_none());
            if kept.is_none() {
                ledger.list.since.get_or_insert_with(SystemTime::now);
            }
            Ok(())
        });
    }

    /// Whether the list has changed since this was last asked.
    pub fn take_news(&self) -> bool {
        self.has_news.load(Relaxed) && self.has_news.swap(false, Relaxed)
    }

    pub fn has_trouble(&self) -> bool {
        self.has_trouble.load(Relaxed)
    }

    /// Looks at the date of each file that is in use.
    pub fn check(&self) -> Result<Option<Mismatch>> {
        let Some(files) = &self.files else { return Ok(None) };
        self.change(|ledger| {
            ledger.verify_all(files.surroundings.writes_unseen || ledger.list.is_unobserved)
        });
        match &*locked(&self.failure) {
            Some(failure) => Err(anyhow::anyhow!("{failure:#}")),
            None => Ok(locked(&files.ledger).mismatch.clone()),
        }
    }

    /// A file of its copy or its build that something other than the bot has removed.
    pub fn lost_file(&self) -> Option<PathBuf> {
        let files = self.files.as_ref()?;
        let mut lost = files.surroundings.sealed.iter().flat_map(|folder| seal::losses(folder));
        lost.find(|path| !locked(&files.ledger).has_removed(path))
    }

    fn change(&self, change: impl FnOnce(&mut FileLedger) -> Result<()>) {
        let Some(files) = &self.files else { return };
        let mut ledger = locked(&files.ledger);
        let outcome = change(&mut ledger);
        self.has_news.fetch_or(std::mem::take(&mut ledger.has_news), Relaxed);
        self.has_trouble.fetch_or(outcome.is_err() || ledger.mismatch.is_some(), Relaxed);
        if let Err(failure) = outcome {
            *locked(&self.failure) = Some(failure);
        }
    }
}

impl Observer for Tracker {
    fn saw(&self, path: &Path, how: Use) {
        let Some(Followed { surroundings, .. }) = &self.files else { return };
        let path = if how == Use::Read { source_of(path) } else { path.to_owned() };
        let is_referees = surroundings.ignored.iter().any(|folder| path.starts_with(folder));
        let is_plain = !path.iter().any(|part| part == "..");
        // Most opens are of this kind, and need no lock.
        if is_plain && !is_referees && surroundings.is_foreign(&path) {
            return;
        }
        self.change(|ledger| surroundings.sort_out(ledger, &path, how));
    }

    fn lose_sight(&self) {
        self.change(|ledger| {
            ledger.mirror.iter().for_each(Mirror::remove_links);
            ledger.has_news |= !std::mem::replace(&mut ledger.list.is_unobserved, true);
            Ok(())
        });
    }

    fn note_hindrance(&self) {
        self.is_hindered.store(true, Relaxed);
    }

    fn has_sight(&self) -> bool {
        self.files.as_ref().is_some_and(|files| !locked(&files.ledger).list.is_unobserved)
    }
}

impl Surroundings {
    /// Whether the file is no part of any bot.
    fn is_foreign(&self, path: &Path) -> bool {
        self.program.as_deref() != Some(path) && is_installed(path, &self.project)
    }

    /// Works out which file `path` leads to, and tells the ledger of it.
    fn sort_out(&self, ledger: &mut FileLedger, path: &Path, how: Use) -> Result<()> {
        let mut named = path_of_name(Path::new(""), path);
        if let Some(mirror) = &ledger.mirror {
            mirror.open_way_to(path, &ledger.absent())?;
        }
        let real = real_path(folder_of(path)).join(path.file_name().unwrap_or_default());
        if let Some(mirror) = &ledger.mirror {
            if let Some(original) = mirror
                .original_of(&real)
                .filter(|original| !real.is_symlink() || !mirror.grows || mirror.may_keep(original))
            {
                return ledger.use_in_copy(&real, &original, how);
            }
            let original = mirror.original_of(path);
            let is_built = ledger.recipe.build.is_some() && ledger.recipe.layout.is_users_own();
            if let Some(original) = original
                .as_ref()
                .filter(|it| is_built && how.reads() && !real.exists() && it.is_file())
            {
                ledger.mismatch.get_or_insert(Mismatch::LeftBehind(text_of(original)));
            }
            named = original.unwrap_or(named);
        }
        // A file that lies elsewhere goes by the path that leads to it, since a link may be redirected.
        let has_other_name = !real.starts_with(&self.project)
            && real_path(folder_of(&named)) == real_path(folder_of(&real));
        let is_linked = ledger.mirror.as_ref().is_some_and(|it| real.starts_with(&it.folder));
        let file = if has_other_name || is_linked { &named } else { &real };
        let is_referees = self.ignored.iter().any(|folder| file.starts_with(folder));
        if is_referees || self.is_foreign(file) || (!is_linked && self.is_foreign(&real)) {
            return Ok(());
        }
        ledger.use_in_place(file, how)
    }
}
