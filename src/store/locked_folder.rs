//! Creates or opens a run folder for writing, and locks it so that no second referee writes there.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::games_file::GamesFile;
use super::manifest::{Manifest, RunKindPropertiesResolver};
use super::moves::MOVES_FILE;
use super::names::{
    FORFEITS_FOLDER, FORFEITS_JSON_FOLDER, GAMES_FILE, GAMES_HEADER, LOGS_FOLDER, MANIFEST_FILE,
};
use super::openings::OPENINGS_FILE;
use super::run::Run;
use crate::base::error::{path_access_error, refuse};
use crate::base::files::{
    TEMP_FILE_PREFIX, cannot_write_message, file_name_of, stem_of, write_atomically,
};
use crate::base::number_set::SparseBitSet;
use crate::base::text::shell_quoted_path;
use crate::bots::files::store::SNAPSHOTS_FOLDER;
use crate::classes::anonymity::{PRIVATE_FOLDER, PSEUDONYM_KEY_FILE, PseudonymTable};
use crate::game::opening::OpeningBook;
use crate::process::files;

const LOCK_FILE: &str = ".lock";
/// The size that the referee gives its `.lock` file, in order to tell that file from another
/// program's file of the same name. The size is used instead of the contents, because Windows
/// cannot read a file while it is locked.
const LOCK_FILE_LENGTH_BYTES: u64 = 59;
/// The name of the marker file that is present while `referee merge` is unfinished. All games in a
/// folder with this marker are copies, and so are safe to delete.
const UNFINISHED_MERGE_MARKER_FILE: &str = ".merging";
/// The files and subfolders that a run folder can hold before its first game is played.
const INITIAL_RUN_FILES: [&str; 10] = [
    PSEUDONYM_KEY_FILE,
    MANIFEST_FILE,
    GAMES_FILE,
    MOVES_FILE,
    OPENINGS_FILE,
    LOGS_FOLDER,
    FORFEITS_FOLDER,
    FORFEITS_JSON_FOLDER,
    SNAPSHOTS_FOLDER,
    PRIVATE_FOLDER,
];
const RESULTS_FOLDER: &str = "results";
const LATEST_RUN_LINK_PATH: &str = "results/latest";
const CHOOSE_OTHER_FOLDER_ADVICE: &str = "Choose another folder with --out.";

/// A run folder that this process has locked for writing. Dropping it releases the lock.
pub struct LockedRunFolder {
    path: PathBuf,
    lock: Option<File>,
    /// The folders that were created for this run, innermost first.
    created_folders: Vec<PathBuf>,
    /// Whether the link `results/latest` should point to this folder.
    is_latest: bool,
    /// The previous target of `results/latest`, which is restored if this run is discarded.
    previous_latest_target: Option<PathBuf>,
    /// Whether the folder is new and has no `run.json` yet. If so, dropping this value removes what
    /// `create` made.
    is_provisional: bool,
}

impl LockedRunFolder {
    /// Creates and locks the folder for a new run. The folder is `out`, which must be empty or
    /// absent, or without `out` a new folder in `results/` that is named after the time.
    pub fn create(out: Option<&Path>) -> Result<LockedRunFolder> {
        let wanted = out.unwrap_or(Path::new(RESULTS_FOLDER));
        let mut made: Vec<PathBuf> =
            wanted.ancestors().take_while(|folder| !folder.exists()).map(Path::to_owned).collect();
        if wanted.as_os_str().is_empty() {
            refuse!("the option `out` is empty. Name a folder for the run, or remove the option.");
        }
        if wanted.is_file() {
            refuse!(
                "{} is a file, where a folder for the run is needed. {CHOOSE_OTHER_FOLDER_ADVICE}",
                wanted.display()
            );
        }
        fs::create_dir_all(wanted).map_err(|error| {
            path_access_error("create", wanted, error, CHOOSE_OTHER_FOLDER_ADVICE)
        })?;
        let Some(out) = out else {
            if !made.is_empty() {
                files::hide_from_git(wanted)?;
            }
            made.insert(0, new_dated_folder()?);
            let mut folder = LockedRunFolder::lock(&made[0])?;
            folder.is_latest = true;
            return Ok(folder.mark_for_removal_if_unused(made));
        };
        if !has_referee_lock_file(out) {
            ensure_folder_is_unused(out)?;
        }
        let folder = LockedRunFolder::lock(out)?;
        ensure_folder_is_unused(out)?;
        Ok(folder.mark_for_removal_if_unused(made))
    }

    /// Returns whether the folder at `path` holds files but has never been locked by a referee.
    pub fn is_nonempty_and_never_locked(path: &Path) -> bool {
        !path.join(LOCK_FILE).exists() && list_folder_contents(path).next().is_some()
    }

    /// Creates and locks the folder for a merged run. A folder left by a `referee merge` that was
    /// killed is emptied and reused.
    pub fn create_for_merge(out: &Path) -> Result<LockedRunFolder> {
        let folder = match out.join(UNFINISHED_MERGE_MARKER_FILE).exists() {
            true => LockedRunFolder::lock(out)?.mark_for_removal_if_unused(Vec::new()),
            false => LockedRunFolder::create(Some(out))?,
        };
        write_atomically(&out.join(UNFINISHED_MERGE_MARKER_FILE), "")?;
        folder.remove_initial_files();
        Ok(folder)
    }

    /// Removes the marker file which says that a merge into this folder is unfinished.
    pub fn remove_unfinished_merge_marker(&self) {
        let _ = fs::remove_file(self.path.join(UNFINISHED_MERGE_MARKER_FILE));
    }

    /// Marks the folder as new, so that the folders in `made` are removed if no run is saved in it.
    fn mark_for_removal_if_unused(mut self, made: Vec<PathBuf>) -> LockedRunFolder {
        self.created_folders = made;
        self.is_provisional = true;
        self
    }

    /// Locks the folder of a stored run, and returns it with the run's manifest.
    pub fn open(
        path: &Path,
        rules_of: RunKindPropertiesResolver,
    ) -> Result<(LockedRunFolder, Manifest)> {
        let folder = LockedRunFolder::lock(&Run::open(path, rules_of)?.folder)?;
        // The manifest is read again under the lock, because the referee that last held the lock
        // may have extended the run.
        let mut manifest = Run::open(&folder.path, rules_of)?.manifest;
        manifest.key =
            manifest.settings.anonymize.then(|| PseudonymTable::load(&folder.path)).transpose()?;
        Ok((folder, manifest))
    }

    fn lock(path: &Path) -> Result<LockedRunFolder> {
        let fix = "Check its permissions, or choose another folder.";
        let file = files::try_lock_file(&path.join(LOCK_FILE));
        let Some(file) = file.map_err(|error| path_access_error("write in", path, error, fix))?
        else {
            refuse!(
                "{} is in use by another referee. Wait for that referee to finish, or stop it.",
                path.display()
            )
        };
        file.set_len(LOCK_FILE_LENGTH_BYTES)
            .with_context(|| cannot_write_message(&path.join(LOCK_FILE)))?;
        Ok(LockedRunFolder {
            path: path.to_owned(),
            lock: Some(file),
            created_folders: Vec::new(),
            is_latest: false,
            previous_latest_target: None,
            is_provisional: false,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the first files of a new run, except for `run.json`, and returns its empty
    /// `games.csv`.
    pub fn write_initial_files(&self, run: &mut Run, book: &OpeningBook) -> Result<GamesFile> {
        run.manifest.assign_run_identity_hash()?;
        run.manifest.settings.openings.save_to_run_folder(book, &self.path)?;
        GamesFile::create(run)
    }

    /// Writes `run.json`, which makes the folder a run that can be resumed. If the referee chose
    /// the folder, `results/latest` is also pointed to it.
    pub fn save_manifest_and_keep_folder(&mut self, run: &Run) -> Result<()> {
        run.save_manifest()?;
        self.is_provisional = false;
        files::sync_folder(&self.path).with_context(|| cannot_write_message(&self.path))?;
        if self.is_latest {
            self.previous_latest_target = files::link_target(LATEST_RUN_LINK_PATH.as_ref());
            files::replace_or_remove_folder_link(
                LATEST_RUN_LINK_PATH.as_ref(),
                Some(Path::new(&file_name_of(&self.path))),
            );
        }
        Ok(())
    }

    /// Removes what a killed referee left half done: temporary files, and the files that explain
    /// forfeits in games that are not in `games`.
    pub fn remove_stale_files(&self, games: &SparseBitSet) {
        self.remove_unfinished_merge_marker();
        let is_stale = |file: &PathBuf| {
            file_name_of(file).ends_with(".txt")
                && stem_of(file).parse().is_ok_and(|game| !games.contains(game))
        };
        let unfinished = list_folder_contents(&self.path)
            .filter(|file| file_name_of(file).starts_with(TEMP_FILE_PREFIX));
        unfinished
            .chain(list_folder_contents(&self.path.join(FORFEITS_FOLDER)).filter(is_stale))
            .chain(
                list_folder_contents(&self.path.join(PRIVATE_FOLDER).join(FORFEITS_FOLDER))
                    .filter(is_stale),
            )
            .for_each(|file| _ = fs::remove_file(file));
    }

    /// Removes the files and folders of a new run that could not start. A folder in which a game
    /// has been played is left as it is.
    pub fn discard(&mut self) {
        self.is_provisional = false;
        if has_any_game(&self.path) && !self.path.join(UNFINISHED_MERGE_MARKER_FILE).exists() {
            return;
        }
        if self.is_latest && self.path.join(MANIFEST_FILE).exists() {
            files::replace_or_remove_folder_link(
                LATEST_RUN_LINK_PATH.as_ref(),
                self.previous_latest_target.as_deref(),
            );
        }
        self.remove_initial_files();
        self.remove_unfinished_merge_marker();
        let _ = fs::remove_file(self.path.join(LOCK_FILE));
        // The lock file is closed first, because on Windows a removed file stays in its folder for
        // as long as it is open.
        drop(self.lock.take());
        for folder in &self.created_folders {
            if folder == Path::new(RESULTS_FOLDER) && list_folder_contents(folder).count() == 1 {
                let _ = fs::remove_file(folder.join(".gitignore"));
            }
            let _ = fs::remove_dir(folder);
        }
    }

    /// Removes the files that a run writes before its first game. Errors are ignored, since a file
    /// that stays does no harm.
    fn remove_initial_files(&self) {
        for path in INITIAL_RUN_FILES.map(|name| self.path.join(name)) {
            let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
    }
}

impl Drop for LockedRunFolder {
    fn drop(&mut self) {
        if self.is_provisional {
            self.discard();
        }
    }
}

fn has_referee_lock_file(folder: &Path) -> bool {
    folder.join(LOCK_FILE).metadata().is_ok_and(|about| about.len() == LOCK_FILE_LENGTH_BYTES)
}

fn has_any_game(folder: &Path) -> bool {
    folder
        .join(GAMES_FILE)
        .metadata()
        .is_ok_and(|about| about.len() > GAMES_HEADER.len() as u64 + 1)
}

fn list_folder_contents(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Returns an error unless the folder `out` is free for a new run. The folder must be empty, or
/// hold only what a referee left when it was killed before writing `run.json`.
fn ensure_folder_is_unused(out: &Path) -> Result<()> {
    let was_ours = has_referee_lock_file(out);
    let is_leftover = |file: PathBuf| match file_name_of(&file).as_str() {
        GAMES_FILE => !has_any_game(out),
        name => INITIAL_RUN_FILES.contains(&name) || name.starts_with(TEMP_FILE_PREFIX),
    };
    if Run::exists_in(out) {
        refuse!(
            "{} already holds a run. {CHOOSE_OTHER_FOLDER_ADVICE} To continue that run: referee resume {}",
            out.display(),
            shell_quoted_path(out)
        );
    }
    // A folder that cannot be listed must not be treated as empty, because `discard` would later
    // remove files from it.
    let mut listed = out
        .read_dir()
        .map_err(|error| path_access_error("read", out, error, CHOOSE_OTHER_FOLDER_ADVICE))?;
    // A `.lock` file does not make the folder count as occupied if it is the referee's own, which
    // is recognised by its size. An empty `.lock` file is accepted too, because another referee may
    // just have created it and not yet set its size.
    let is_free_lock =
        |file: &Path| was_ours || file.metadata().is_ok_and(|about| about.len() == 0);
    let may_go = |file: PathBuf| {
        if file_name_of(&file) == LOCK_FILE {
            is_free_lock(&file)
        } else {
            was_ours && is_leftover(file)
        }
    };
    if listed.any(|entry| !entry.is_ok_and(|entry| may_go(entry.path()))) {
        refuse!(
            "{} is not empty, and nothing in it will be overwritten. {CHOOSE_OTHER_FOLDER_ADVICE}",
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
    let mut path = Path::new(RESULTS_FOLDER).join(&now);
    for number in 2.. {
        match fs::create_dir(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                path.set_file_name(format!("{now}-{number}"))
            }
            Err(error) => {
                return Err(path_access_error("create", &path, error, CHOOSE_OTHER_FOLDER_ADVICE));
            }
            Ok(()) => break,
        }
    }
    Ok(path)
}
