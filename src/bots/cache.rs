//! Keeps builds and copies of bots in the user's cache folder, which can be deleted between runs.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::seal;
use super::stamp::Stamp;
use super::unfit::unfit;
use crate::base::digest::sha256;
use crate::base::error::{is_exhaustion, unusable_path};
use crate::base::files::{UNFINISHED_PREFIX, cannot_write, folder_of};
use crate::base::sync::locked;

pub fn root() -> Result<PathBuf> {
    let variables: &[&str] =
        if cfg!(windows) { &["XDG_CACHE_HOME", "LOCALAPPDATA"] } else { &["XDG_CACHE_HOME"] };
    let mut configured = variables.iter().filter_map(std::env::var_os).map(PathBuf::from);
    let root = configured
        .find(|path| path.is_absolute())
        .unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(".cache"))
        .join("referee");
    let fix = "Set XDG_CACHE_HOME to a folder that you can write to.";
    fs::create_dir_all(&root)
        .and_then(|()| dunce::canonicalize(&root))
        .map_err(|error| unusable_path("create", &root, error, fix))
}

/// Where the cache keeps what belongs to `key`.
pub fn place(key: &str) -> Result<PathBuf> {
    Ok(root()?.join(&sha256(key.as_bytes())?[..24]))
}

/// The folder for `key`, which `fill` fills if it is new. Other referees see it whole or not at all.
pub fn entry(key: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = place(key)?;
    create_once(&folder, fill)?;
    Ok(folder)
}

/// Like [`entry`], for files that a bot runs from: they are made again if it has changed them.
pub fn sealed_entry(key: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = place(key)?;
    if folder.is_dir() && seal::additions(&folder).is_none() {
        seal::discard(&folder)?;
    }
    create_once(&folder, |draft| fill(draft).and_then(|()| seal::seal(draft)))?;
    Ok(folder)
}

/// Makes `folder` with `fill`, whole or not at all, unless it is there already.
pub fn create_once(folder: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    let draft = draft_in(folder_of(folder))?;
    fill(draft.path())?;
    // Another referee may have got there first, with the same files.
    fs::rename(draft.path(), folder)
        .or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })
        .with_context(|| cannot_write(folder))
}

/// An empty folder, which is removed when it is dropped.
pub fn scratch() -> Result<TempDir> {
    draft_in(&root()?)
}

fn draft_in(folder: &Path) -> Result<TempDir> {
    fs::create_dir_all(folder)
        .and_then(|()| tempfile::Builder::new().prefix(UNFINISHED_PREFIX).tempdir_in(folder))
        .with_context(|| format!("cannot write to {}", folder.display()))
}

/// The SHA-256 of a file, which is read again only once it has changed.
pub fn digest(file: &Path) -> Result<String> {
    static KNOWN: Mutex<BTreeMap<PathBuf, (Stamp, String)>> = Mutex::new(BTreeMap::new());
    let stamp = Stamp::of(file).filter(|stamp| stamp.is_settled());
    if let Some((_, digest)) = locked(&KNOWN).get(file).filter(|known| Some(known.0) == stamp) {
        return Ok(digest.clone());
    }
    let digest =
        File::open(file).and_then(sha256).map_err(|error| match is_exhaustion(&error) {
            true => anyhow::Error::new(error).context(format!("cannot read {}", file.display())),
            false => unfit!("cannot read {}: {error}", file.display()),
        })?;
    locked(&KNOWN).extend(stamp.map(|stamp| (file.to_owned(), (stamp, digest.clone()))));
    Ok(digest)
}
