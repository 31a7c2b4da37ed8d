//! Follows one bot's processes, and says when the bot is no longer the version that was entered.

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
use crate::bots::recipe::Recipe;
use crate::bots::seal;
use crate::process::{Observer, Use};

/// The observer that all processes of a bot share. That of a built-in follows no files.
#[derive(Debug, Default)]
pub struct Tracker {
    files: Option<(Mutex<Watches>, Surroundings)>,
    has_started: AtomicBool,
    is_hindered: AtomicBool,
    has_news: AtomicBool,
    /// Set when a game must not be kept before `check` has been called.
    needs_check: AtomicBool,
    /// How often the bot's copy has been given files that the bot missed.
    additions: AtomicU64,
}

/// What a tracker knows of its bot's files.
#[derive(Debug)]
pub struct Watches {
    /// The bot as it was found, where its files came from.
    pub recipe: Recipe,
    pub list: FileList,
    pub in_place: PlaceWatch,
    pub in_copy: Option<CopyWatch>,
    pub kept_program: Option<KeptProgram>,
    /// The first thing that has gone wrong. It stays.
    pub trouble: Option<Result<Mismatch>>,
}

/// What a tracker has to know of the place where its bot runs.
#[derive(Debug, Default)]
pub struct Surroundings {
    pub project: PathBuf,
    /// The folder of its working copy, if it has one.
    pub copy: Option<PathBuf>,
    /// The referee's own folders.
    pub ignored: Vec<PathBuf>,
    /// The sealed folders in the cache that it runs from.
    pub sealed: Vec<PathBuf>,
    /// A program on `PATH` that is the bot itself, and not a tool that runs it.
    pub program: Option<PathBuf>,
    /// Whether it can write its files without being seen to.
    pub is_blind: bool,
}

impl Tracker {
    pub fn new(watches: Watches, surroundings: Surroundings) -> Tracker {
        Tracker { files: Some((Mutex::new(watches), surroundings)), ..Tracker::default() }
    }

    /// Puts the bot's files in place. Call it before each process is started.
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

    /// Gives up observing if that has hindered the bot, and says whether it is worth starting again.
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

    /// Returns the files that the bot has read where they lie, and the folders that it has listed.
    pub fn seen_in_place(&self) -> SeenInPlace {
        let Some((watches, _)) = &self.files else { return SeenInPlace::default() };
        let Watches { recipe, list, in_place, .. } = &*locked(watches);
        let files = list.in_place.keys().map(|name| path_of_name(&recipe.dir, name)).collect();
        SeenInPlace { files, folders: in_place.listed.clone() }
    }

    /// Asks something of the bot's working copy, if it has one.
    pub fn in_copy<T>(&self, ask: impl FnOnce(&CopyWatch) -> T) -> Option<T> {
        locked(&self.files.as_ref()?.0).in_copy.as_ref().map(ask)
    }

    /// From now on, a file can join the list only if it has not changed. Call it once the bot has been tried.
    pub fn close_entry(&self) {
        self.change(|watches| {
            watches.list.since.get_or_insert_with(SystemTime::now);
            Ok(None)
        });
    }

    /// Notes how the bot has left the files that it writes. Call it once its processes have ended.
    pub fn finish(&self) {
        self.change(|watches| match watches.trouble {
            // A file that another program has replaced is not as the bot left it.
            Some(Ok(Mismatch::Changed(ref name))) if watches.list.written.contains_key(name) => {
                watches.list.written.remove(name);
                Ok(None)
            }
            _ => note_how_left(&mut watches.list, &watches.recipe).map(|()| None),
        });
    }

    /// Whether the list has changed since this was last asked.
    pub fn take_news(&self) -> bool {
        self.has_news.load(SeqCst) && self.has_news.swap(false, SeqCst)
    }

    pub fn needs_check(&self) -> bool {
        self.needs_check.load(SeqCst)
    }

    /// Counts how often the bot's copy has been given more files. A process that is older than the last time may have missed them.
    pub fn additions(&self) -> u64 {
        self.additions.load(SeqCst)
    }

    /// Looks at the date of each file that is in use, and adds to the copy what the bot has missed.
    pub fn check(&self) -> Result<Option<Mismatch>> {
        let Some((watches, surroundings)) = &self.files else { return Ok(None) };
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
            in_place.verify_all(recipe, list, surroundings.is_blind || list.is_unobserved)
        });
        let watches = locked(watches);
        match &watches.trouble {
            Some(Err(failure)) => Err(anyhow::anyhow!("{failure:#}")),
            Some(Ok(Mismatch::Changed(file))) if watches.recipe.snapshot.is_some() => {
                Ok(Some(Mismatch::ChangedOutside(file.clone())))
            }
            Some(Ok(mismatch)) => Ok(Some(mismatch.clone())),
            None => Ok(None),
        }
    }

    /// Returns a file of its copy or its build that something other than the bot has removed.
    pub fn lost_file(&self) -> Option<PathBuf> {
        let (watches, surroundings) = self.files.as_ref()?;
        let watches = locked(watches);
        let is_observed = !surroundings.is_blind && !watches.list.is_unobserved;
        let of_build = surroundings.sealed.iter().flat_map(|folder| seal::losses(folder)).next();
        of_build.or_else(|| watches.in_copy.as_ref()?.lost_file(is_observed))
    }

    /// Runs `change` on the watches, and notes whether the list has changed or something has gone wrong.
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

impl Observer for Tracker {
    fn saw(&self, path: &Path, how: Use) {
        let Some((_, surroundings)) = &self.files else { return };
        let path = if how == Use::Read { source_of(path) } else { path.to_owned() };
        let is_in_copy = surroundings.copy.iter().any(|folder| path.starts_with(folder));
        // Most uses are of this kind, and need no lock.
        let is_plain = !path.iter().any(|part| part == "..");
        if !is_in_copy && (how == Use::Test || (is_plain && surroundings.is_machines(&path))) {
            return;
        }
        self.change(|watches| watches.note(&path, how, surroundings));
    }

    fn wants_tests(&self) -> bool {
        self.files.as_ref().is_some_and(|(_, surroundings)| surroundings.copy.is_some())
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

impl Surroundings {
    /// Whether the file belongs to the machine or to the referee, and so to no bot.
    fn is_machines(&self, path: &Path) -> bool {
        self.ignored.iter().any(|folder| path.starts_with(folder))
            || (self.program.as_deref() != Some(path)
                && (is_installed(path, &self.project)
                    || is_small_file_of_a_tool(path, &self.project)))
    }
}

impl Watches {
    /// Works out which file `path` leads to, and tells the right watch of it.
    fn note(
        &mut self,
        path: &Path,
        how: Use,
        surroundings: &Surroundings,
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
            // A link in the copy counts, and so does what it leads to.
            for _ in 0..8 {
                let Some(original) = watch.copy.original_of(&real) else { break };
                watch.note(&real, &original, how, recipe, list)?;
                match real.read_link().ok().filter(|_| how != Use::Remove) {
                    Some(target) => real = in_real_folder(&folder_of(&real).join(target)),
                    None => return Ok(None),
                }
            }
            named = watch.copy.original_of(&named).unwrap_or(named);
        }
        // A file that lies elsewhere goes by the path that leads to it, since a link may be redirected.
        let has_other_name = !real.starts_with(&surroundings.project)
            && real_path(folder_of(&named)) == real_path(folder_of(&real));
        let file = if has_other_name { &named } else { &real };
        if how == Use::Test || surroundings.is_machines(file) || surroundings.is_machines(&real) {
            return Ok(None);
        }
        if let Some(watch) = in_copy.as_ref().filter(|_| how.reads() && recipe.snapshot.is_some()) {
            let is_rebuilt = recipe.build.is_some()
                || (recipe.revision().is_some() && file.starts_with(&surroundings.project));
            let is_declared = recipe.files.iter().any(|listed| file.starts_with(listed));
            let name = name_in_list(&recipe.dir, &surroundings.project, file);
            if let Some(digest) = watch.contents.get(&name).and_then(Item::digest) {
                // The bot passes over its own copy, so it is itself only while the original is the same.
                list.in_place.entry(name).or_insert(digest.clone());
            } else if how == Use::Run
                && is_rebuilt
                && is_native(file)
                && !is_declared
                && !is_tool(file, &surroundings.project)
                && recipe.layout.is_users_own()
            {
                return Ok(Some(Mismatch::ForeignProgram(text_of(file))));
            }
        }
        in_place.note(file, how, recipe, list)
    }
}
