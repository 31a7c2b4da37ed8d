//! Creates or opens a run folder for writing, and locks it so that no second referee writes there.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::games_file::GamesFile;
use super::manifest::{Manifest, RulesOf};
use super::moves::MOVES;
use super::names::{FORFEITS, FORFEITS_DATA, GAMES, HEADER, LOGS, RUN_JSON};
use super::openings::STORED_OPENINGS;
use super::run::Run;
use crate::base::error::{refuse, unusable_path};
use crate::base::files::{UNFINISHED_PREFIX, cannot_write, name_of, replace, stem_of};
use crate::base::number_set::NumberSet;
use crate::base::text::shell_path;
use crate::bots::files::store::SNAPSHOTS;
use crate::classes::anonymity::{KEY, Key, PRIVATE};
use crate::game::opening::Book;
use crate::process::files;

const LOCK: &str = ".lock";
/// The length in bytes that identifies the referee's own `.lock` file, since other programs use
/// that name too. The contents cannot identify it, because Windows cannot read a locked file.
const LOCK_LENGTH: u64 = 59;
/// The name of the marker file that is present while `referee merge` is unfinished. All games in a
/// folder with this marker are copies, and so are safe to delete.
const MERGING: &str = ".merging";
/// The files and subfolders that a run folder can hold before its first game is played.
const EARLY_FILES: [&str; 10] = [
    KEY,
    RUN_JSON,
    GAMES,
    MOVES,
    STORED_OPENINGS,
    LOGS,
    FORFEITS,
    FORFEITS_DATA,
    SNAPSHOTS,
    PRIVATE,
];
const RESULTS: &str = "results";
const LATEST: &str = "results/latest";
const ANOTHER_OUT: &str = "Choose another folder with --out.";

/// A run folder that this process has locked for writing. Dropping it releases the lock.
pub struct LiveFolder {
    path: PathBuf,
    lock: Option<File>,
    /// The folders that were created for this run, innermost first.
    made: Vec<PathBuf>,
    /// Whether the link `results/latest` should point to this folder.
    is_latest: bool,
    /// The previous target of `results/latest`, which is restored if this run is discarded.
    earlier_latest: Option<PathBuf>,
    /// Whether the folder is new and has no `run.json` yet. If so, dropping this value removes what
    /// `create` made.
    is_provisional: bool,
}

impl LiveFolder {
    /// Creates and locks the folder for a new run. The folder is `out`, which must be empty or
    /// absent, or without `out` a new folder in `results/` that is named after the time.
    pub fn create(out: Option<&Path>) -> Result<LiveFolder> {
        let wanted = out.unwrap_or(Path::new(RESULTS));
        let mut made: Vec<PathBuf> =
            wanted.ancestors().take_while(|folder| !folder.exists()).map(Path::to_owned).collect();
        if wanted.as_os_str().is_empty() {
            refuse!("the option `out` is empty. Name a folder for the run, or remove the option.");
        }
        if wanted.is_file() {
            refuse!(
                "{} is a file, where a folder for the run is needed. {ANOTHER_OUT}",
                wanted.display()
            );
        }
        fs::create_dir_all(wanted)
            .map_err(|error| unusable_path("create", wanted, error, ANOTHER_OUT))?;
        let Some(out) = out else {
            if !made.is_empty() {
                files::hide_from_git(wanted)?;
            }
            made.insert(0, new_dated_folder()?);
            let mut folder = LiveFolder::lock(&made[0])?;
            folder.is_latest = true;
            return Ok(folder.provisional(made));
        };
        if !has_our_lock(out) {
            ensure_unused(out)?;
        }
        let folder = LiveFolder::lock(out)?;
        ensure_unused(out)?;
        Ok(folder.provisional(made))
    }

    /// Returns whether the folder at `path` holds files but has never been locked by a referee.
    pub fn is_anothers(path: &Path) -> bool {
        !path.join(LOCK).exists() && entries(path).next().is_some()
    }

    /// Creates and locks the folder for a merged run. A folder left by a `referee merge` that was
    /// killed is emptied and reused.
    pub fn create_for_merge(out: &Path) -> Result<LiveFolder> {
        let folder = match out.join(MERGING).exists() {
            true => LiveFolder::lock(out)?.provisional(Vec::new()),
            false => LiveFolder::create(Some(out))?,
        };
        replace(&out.join(MERGING), "")?;
        folder.remove_early_files();
        Ok(folder)
    }

    /// Removes the marker file which says that a merge into this folder is unfinished.
    pub fn end_merge(&self) {
        let _ = fs::remove_file(self.path.join(MERGING));
    }

    /// Marks the folder as new, so that the folders in `made` are removed if no run is saved in it.
    fn provisional(mut self, made: Vec<PathBuf>) -> LiveFolder {
        self.made = made;
        self.is_provisional = true;
        self
    }

    /// Locks the folder of a stored run, and returns it with the run's manifest.
    pub fn open(path: &Path, rules_of: RulesOf) -> Result<(LiveFolder, Manifest)> {
        let folder = LiveFolder::lock(&Run::open(path, rules_of)?.folder)?;
        // The manifest is read again under the lock, because the referee that last held the lock
        // may have extended the run.
        let mut manifest = Run::open(&folder.path, rules_of)?.manifest;
        manifest.key = manifest.settings.anonymize.then(|| Key::load(&folder.path)).transpose()?;
        Ok((folder, manifest))
    }

    fn lock(path: &Path) -> Result<LiveFolder> {
        let fix = "Check its permissions, or choose another folder.";
        let file = files::lock(&path.join(LOCK));
        let Some(file) = file.map_err(|error| unusable_path("write in", path, error, fix))? else {
            refuse!(
                "{} is in use by another referee. Wait for that referee to finish, or stop it.",
                path.display()
            )
        };
        file.set_len(LOCK_LENGTH).with_context(|| cannot_write(&path.join(LOCK)))?;
        Ok(LiveFolder {
            path: path.to_owned(),
            lock: Some(file),
            made: Vec::new(),
            is_latest: false,
            earlier_latest: None,
            is_provisional: false,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the first files of a new run, except for `run.json`, and returns its empty
    /// `games.csv`.
    pub fn begin(&self, run: &mut Run, book: &Book) -> Result<GamesFile> {
        run.manifest.set_stamp()?;
        run.manifest.settings.openings.store(book, &self.path)?;
        GamesFile::create(run)
    }

    /// Writes `run.json`, which makes the folder a run that can be resumed. If the referee chose
    /// the folder, `results/latest` is also pointed to it.
    pub fn establish(&mut self, run: &Run) -> Result<()> {
        run.save_manifest()?;
        self.is_provisional = false;
        files::sync_folder(&self.path).with_context(|| cannot_write(&self.path))?;
        if self.is_latest {
            self.earlier_latest = files::target_of(LATEST.as_ref());
            files::point(LATEST.as_ref(), Some(Path::new(&name_of(&self.path))));
        }
        Ok(())
    }

    /// Removes what a killed referee left half done: temporary files, and the forfeit evidence of
    /// games that are not in `games`.
    pub fn tidy(&self, games: &NumberSet) {
        self.end_merge();
        let is_stale = |file: &PathBuf| {
            name_of(file).ends_with(".txt")
                && stem_of(file).parse().is_ok_and(|game| !games.contains(game))
        };
        let unfinished =
            entries(&self.path).filter(|file| name_of(file).starts_with(UNFINISHED_PREFIX));
        unfinished
            .chain(entries(&self.path.join(FORFEITS)).filter(is_stale))
            .chain(entries(&self.path.join(PRIVATE).join(FORFEITS)).filter(is_stale))
            .for_each(|file| _ = fs::remove_file(file));
    }

    /// Removes the files and folders of a new run that could not start. A folder in which a game
    /// has been played is left as it is.
    pub fn discard(&mut self) {
        self.is_provisional = false;
        if holds_a_game(&self.path) && !self.path.join(MERGING).exists() {
            return;
        }
        if self.is_latest && self.path.join(RUN_JSON).exists() {
            files::point(LATEST.as_ref(), self.earlier_latest.as_deref());
        }
        self.remove_early_files();
        self.end_merge();
        let _ = fs::remove_file(self.path.join(LOCK));
        // The lock file is closed first, because on Windows a removed file stays in its folder for
        // as long as it is open.
        drop(self.lock.take());
        for folder in &self.made {
            if folder == Path::new(RESULTS) && entries(folder).count() == 1 {
                let _ = fs::remove_file(folder.join(".gitignore"));
            }
            let _ = fs::remove_dir(folder);
        }
    }

    /// Removes the files that a run writes before its first game. Errors are ignored, since a file
    /// that stays does no harm.
    fn remove_early_files(&self) {
        for path in EARLY_FILES.map(|name| self.path.join(name)) {
            let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
    }
}

impl Drop for LiveFolder {
    fn drop(&mut self) {
        if self.is_provisional {
            self.discard();
        }
    }
}

fn has_our_lock(folder: &Path) -> bool {
    folder.join(LOCK).metadata().is_ok_and(|about| about.len() == LOCK_LENGTH)
}

fn holds_a_game(folder: &Path) -> bool {
    folder.join(GAMES).metadata().is_ok_and(|about| about.len() > HEADER.len() as u64 + 1)
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Returns an error unless the folder `out` is free for a new run. The folder must be empty, or
/// hold only what a referee left when it was killed before writing `run.json`.
fn ensure_unused(out: &Path) -> Result<()> {
    let was_ours = has_our_lock(out);
    let is_leftover = |file: PathBuf| match name_of(&file).as_str() {
        GAMES => !holds_a_game(out),
        name => EARLY_FILES.contains(&name) || name.starts_with(UNFINISHED_PREFIX),
    };
    if Run::exists_in(out) {
        refuse!(
            "{} already holds a run. {ANOTHER_OUT} To continue that run: referee resume {}",
            out.display(),
            shell_path(out)
        );
    }
    // `discard` removes files, so a folder that cannot be listed must not pass for empty.
    let mut listed =
        out.read_dir().map_err(|error| unusable_path("read", out, error, ANOTHER_OUT))?;
    // An empty lock file is accepted, because another referee may just have created it and not yet
    // set its length.
    let is_free_lock =
        |file: &Path| was_ours || file.metadata().is_ok_and(|about| about.len() == 0);
    let may_go = |file: PathBuf| {
        if name_of(&file) == LOCK { is_free_lock(&file) } else { was_ours && is_leftover(file) }
    };
    if listed.any(|entry| !entry.is_ok_and(|entry| may_go(entry.path()))) {
        refuse!(
            "{} is not empty, and nothing in it will be overwritten. {ANOTHER_OUT}",
            out.display()
        );
    }
    Ok(())
}

/// Creates a folder in `results/` that is named after the current time in UTC, and returns its
/// path.
fn new_dated_folder() -> Result<PathBuf> {
    let now = humantime::format_rfc3339_seconds(SystemTime::now())
        .to_string()
        .replace('T', "_")
        .replace([':', 'Z'], "");
    let mut path = Path::new(RESULTS).join(&now);
    for number in 2.. {
        match fs::create_dir(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                path.set_file_name(format!("{now}-{number}"))
            }
            Err(error) => return Err(unusable_path("create", &path, error, ANOTHER_OUT)),
            Ok(()) => break,
        }
    }
    Ok(path)
}
