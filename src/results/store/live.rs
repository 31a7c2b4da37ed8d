//! Creates a run folder, and keeps a second referee out of it.

use std::fs::{self, File, OpenOptions};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use roaring::RoaringTreemap;
use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;

use super::games_file::GamesFile;
use super::row::HEADER;
use super::{FORFEITS, GAMES, LOGS, MANIFEST, OPENINGS, Run};
use crate::base::error::{refuse, unusable_path};
use crate::base::files::{UNFINISHED_PREFIX, name_of, replace, stem_of};
use crate::base::text::shell_path;
use crate::game::opening::Book;
use crate::results::settings::Openings;

const LOCK: &str = ".lock";
const RESULTS: &str = "results";
const LATEST: &str = "results/latest";
const ANOTHER_OUT: &str = "Choose another folder with --out.";

/// The right to write a run folder.
pub struct LiveFolder {
    path: PathBuf,
    _lock: File,
    /// The folders that had to be made, innermost first.
    made: Vec<PathBuf>,
    is_latest: bool,
    earlier_latest: Option<PathBuf>,
}

impl LiveFolder {
    /// Takes `out` if it holds nothing, or else a new folder in `results/`.
    pub fn create(out: Option<&Path>) -> Result<LiveFolder> {
        let wanted = out.unwrap_or(Path::new(RESULTS));
        let mut made: Vec<PathBuf> =
            wanted.ancestors().take_while(|folder| !folder.exists()).map(Path::to_owned).collect();
        if wanted.as_os_str().is_empty() {
            refuse!("`out` is empty. Name a folder for the run, or leave it out.");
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
            made.insert(0, new_dated_folder()?);
            return Ok(LiveFolder {
                is_latest: true,
                made: made.clone(),
                ..LiveFolder::lock(&made[0])?
            });
        };
        if !out.join(LOCK).exists() {
            ensure_unused(out)?;
        }
        let folder = LiveFolder { made, ..LiveFolder::lock(out)? };
        ensure_unused(out)?;
        Ok(folder)
    }

    pub fn lock(path: &Path) -> Result<LiveFolder> {
        let file = OpenOptions::new().create(true).append(true).open(path.join(LOCK));
        let file = file.map_err(|error| {
            unusable_path(
                "write in",
                path,
                error,
                "Check its permissions, or choose another folder.",
            )
        })?;
        // Unlike `flock`, this kind of lock is not inherited by a bot that is being started.
        match fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive) {
            Err(Errno::AGAIN | Errno::ACCESS) => {
                refuse!(
                    "{} is in use by another referee. Wait for that one, or stop it.",
                    path.display()
                )
            }
            // Some cluster file systems have no locks.
            Ok(()) | Err(Errno::NOLCK | Errno::NOSYS | Errno::OPNOTSUPP) => {}
            Err(error) => {
                return Err(error).with_context(|| format!("cannot lock {}", path.display()));
            }
        }
        Ok(LiveFolder {
            path: path.to_owned(),
            _lock: file,
            made: Vec::new(),
            is_latest: false,
            earlier_latest: None,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the files of a run that has no games yet. `run.json` comes last: with it the folder is a run.
    pub fn begin(&mut self, run: &Run, book: &Book) -> Result<GamesFile> {
        let games = GamesFile::create(run)?;
        if let Openings::File { .. } = run.manifest.settings.openings {
            replace(&self.path.join(OPENINGS), book.to_text())?;
        }
        run.save_manifest()?;
        File::open(&self.path)
            .and_then(|folder| folder.sync_all())
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        if self.is_latest {
            self.earlier_latest = fs::read_link(LATEST).ok();
            point_latest_at(Some(Path::new(&name_of(&self.path))));
        }
        Ok(games)
    }

    /// Removes what a killed referee left half done: temporary files, and evidence for games with no row.
    pub fn tidy(&self, games: &RoaringTreemap) {
        let is_stale = |file: &PathBuf| {
            name_of(file).ends_with(".txt")
                && stem_of(file).parse().is_ok_and(|game| !games.contains(game))
        };
        let unfinished =
            entries(&self.path).filter(|file| name_of(file).starts_with(UNFINISHED_PREFIX));
        unfinished
            .chain(entries(&self.path.join(FORFEITS)).filter(is_stale))
            .for_each(|file| _ = fs::remove_file(file));
    }

    /// Undoes `create` and `begin`, for a run that was refused before its first game.
    pub fn discard(self) {
        if self.is_latest && self.path.join(MANIFEST).exists() {
            point_latest_at(self.earlier_latest.as_deref());
        }
        // What cannot be removed does no harm.
        [MANIFEST, GAMES, OPENINGS]
            .iter()
            .for_each(|name| _ = fs::remove_file(self.path.join(name)));
        [LOGS, FORFEITS].iter().for_each(|name| _ = fs::remove_dir_all(self.path.join(name)));
        let _ = fs::remove_file(self.path.join(LOCK));
        self.made.iter().for_each(|folder| _ = fs::remove_dir(folder));
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// A folder in which a referee was killed before it had written `run.json` counts as unused.
fn ensure_unused(out: &Path) -> Result<()> {
    let was_ours = out.join(LOCK).exists();
    let is_leftover = |file: PathBuf| match name_of(&file).as_str() {
        GAMES => file.metadata().is_ok_and(|about| about.len() <= HEADER.len() as u64 + 1),
        name => name == LOCK || name == OPENINGS || name.starts_with(UNFINISHED_PREFIX),
    };
    if Run::exists_in(out) {
        refuse!(
            "{} already holds a run. {ANOTHER_OUT} To carry that run on: referee resume {}",
            out.display(),
            shell_path(out)
        );
    }
    // `discard` removes files, so a folder that cannot be listed must not pass for empty.
    let mut listed =
        out.read_dir().map_err(|error| unusable_path("read", out, error, ANOTHER_OUT))?;
    if listed.any(|entry| !was_ours || !entry.is_ok_and(|entry| is_leftover(entry.path()))) {
        refuse!(
            "{} is not empty, and nothing in it will be overwritten. {ANOTHER_OUT}",
            out.display()
        );
    }
    Ok(())
}

/// Named by the time in UTC.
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

/// The link is a convenience: some file systems have none, and a real folder of that name is left alone.
fn point_latest_at(target: Option<&Path>) {
    if Path::new(LATEST).is_symlink() {
        let _ = fs::remove_file(LATEST);
    }
    if let Some(target) = target {
        let _ = std::os::unix::fs::symlink(target, LATEST);
    }
}
