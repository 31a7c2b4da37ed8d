//! Manages the user's cache folder, which holds builds and copies of bots, and the secret from
//! which students' pseudonyms are derived. The folder can be deleted between runs. The builds and
//! copies are then made again, but the secret is lost, so students get new pseudonyms.
//!
//! A cache entry is removed after 30 days without use. Entries are removed only when no other
//! referee process is using the cache, so a running tournament never loses one.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result};
use filetime::FileTime;
use tempfile::TempDir;

use super::file_stamp::FileSizeAndTimes;
use super::seal;
use super::setup_error::bot_setup_error;
use crate::base::digest::sha256;
use crate::base::error::{is_resource_exhausted, path_access_error};
use crate::base::files::{TEMP_FILE_PREFIX, cannot_write_message, file_name_of, parent_folder};
use crate::base::sync::lock_ignoring_poison;
use crate::process::files::{make_private_folder, set_permission_bits};

const MAX_UNUSED_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// The name of the file on which every referee process holds a shared lock while it uses the cache.
const LOCK_FILE_NAME: &str = "in-use.lock";
/// The cache key of the secret from which pseudonyms are derived. This entry never expires, because
/// a new secret would give every student a new pseudonym.
pub const PSEUDONYM_SECRET_CACHE_KEY: &str = "secret of the pseudonyms";

/// This process's private temporary folder, which holds unpacked zips. `None` until first needed.
static PROCESS_TEMP_FOLDER: Mutex<Option<TempDir>> = Mutex::new(None);

/// Returns the path of the cache folder. The first call creates the folder and removes expired
/// entries.
pub fn cache_root_folder() -> Result<PathBuf> {
    static CACHE_ROOT_AND_LOCK_FILE: OnceLock<(PathBuf, Option<File>)> = OnceLock::new();
    if let Some((root, _)) = CACHE_ROOT_AND_LOCK_FILE.get() {
        return Ok(root.clone());
    }
    let variables: &[&str] =
        if cfg!(windows) { &["XDG_CACHE_HOME", "LOCALAPPDATA"] } else { &["XDG_CACHE_HOME"] };
    let mut configured = variables.iter().filter_map(std::env::var_os).map(PathBuf::from);
    let root = configured
        .find(|path| path.is_absolute())
        .unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(".cache"))
        .join("referee");
    let fix = "Set XDG_CACHE_HOME to a folder that you can write to.";
    let root = fs::create_dir_all(&root)
        .and_then(|()| dunce::canonicalize(&root))
        .map_err(|error| path_access_error("create", &root, error, fix))?;
    CACHE_ROOT_AND_LOCK_FILE.get_or_init(|| (root.clone(), prune_and_lock_cache(&root)));
    Ok(root)
}

/// Removes expired cache entries if no other referee is running, and returns a shared lock that
/// marks the cache as in use. On a file system without locks, nothing is removed.
fn prune_and_lock_cache(root: &Path) -> Option<File> {
    let lock = File::options()
        .create(true)
        .read(true)
        .append(true)
        .open(root.join(LOCK_FILE_NAME))
        .ok()?;
    if lock.try_lock().is_ok() {
        // No other referee is running, so any temporary files were left by a referee that was
        // killed.
        let _ = seal::remove_or_move_aside(&root.join(temporary_folder_name()));
        let kept =
            [LOCK_FILE_NAME.to_owned(), folder_name_for_key(PSEUDONYM_SECRET_CACHE_KEY).ok()?];
        for entry in root.read_dir().ok()?.flatten() {
            let age = entry.metadata().and_then(|it| it.modified()).map(|time| time.elapsed());
            if matches!(age, Ok(Ok(age)) if age > MAX_UNUSED_AGE)
                && !kept.contains(&file_name_of(&entry.path()))
            {
                let _ = fs::remove_file(entry.path()).is_ok()
                    || seal::remove_or_move_aside(&entry.path()).is_ok();
            }
        }
        lock.unlock().ok()?;
    }
    lock.lock_shared().ok().map(|()| lock)
}

/// Returns the name of this machine's temporary folder in the cache. Each machine has its own
/// folder, because the machines of a cluster may share a cache without sharing file locks.
fn temporary_folder_name() -> String {
    let machine = fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default();
    format!("temporary-{}", machine.trim())
}

/// Returns the folder in the cache for files that are needed only until the current run ends.
pub fn temporary_folder() -> Result<PathBuf> {
    let folder = cache_root_folder()?.join(temporary_folder_name());
    make_private_folder(&folder)?;
    Ok(folder)
}

/// Returns a temporary folder that only this process uses. [`remove_process_temp_folder`] removes
/// it.
pub fn temp_folder_of_this_process() -> Result<PathBuf> {
    let mut own = lock_ignoring_poison(&PROCESS_TEMP_FOLDER);
    let folder = own.take().map_or_else(create_scratch_folder, Ok)?;
    Ok(own.insert(folder).path().to_owned())
}

/// Removes this process's temporary folder, with everything unpacked into it. Call this function
/// when the command ends.
pub fn remove_process_temp_folder() {
    lock_ignoring_poison(&PROCESS_TEMP_FOLDER).take();
}

/// Returns the file name of the cache entry for `key`, which is a shortened hash of the key.
pub fn folder_name_for_key(key: &str) -> Result<String> {
    Ok(sha256(key.as_bytes())?[..24].to_owned())
}

/// Returns the path of the cache entry for `key`, and updates the entry's modification time so that
/// it does not expire.
pub fn touch_cache_folder(key: &str) -> Result<PathBuf> {
    let place = cache_root_folder()?.join(folder_name_for_key(key)?);
    // Setting the time fails if the entry does not exist yet, which is harmless.
    let _ = filetime::set_file_mtime(&place, FileTime::now());
    Ok(place)
}

/// Returns a temporary folder for `key`, calling `fill` to write its contents if it is new. The
/// folder is removed when the command ends.
pub fn get_or_create_temp_folder(
    key: &str,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let folder = temp_folder_of_this_process()?.join(folder_name_for_key(key)?);
    create_folder_if_missing(&folder, fill)?;
    Ok(folder)
}

/// Returns the cache folder for `key`, calling `fill` to write its contents if it is new. Other
/// referee processes never see the folder half filled, and other users cannot read it.
pub fn get_or_create_cache_folder(
    key: &str,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let folder = touch_cache_folder(key)?;
    create_folder_if_missing(&folder, fill)?;
    // The error is ignored because some file systems do not support permissions.
    let _ = set_permission_bits(&folder, 0o700);
    Ok(folder)
}

/// Returns the cache folder for `key`, for files that a bot runs from. `fill` writes the contents
/// if the folder is new, and writes them again if a bot has changed them.
pub fn get_or_create_verified_cache_folder(
    key: &str,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let folder = touch_cache_folder(key)?;
    if folder.is_dir() && seal::added_paths_if_rest_unchanged(&folder).is_none() {
        seal::remove_or_move_aside(&folder)?;
    }
    create_folder_if_missing(&folder, |draft| {
        fill(draft).and_then(|()| seal::write_folder_inventory(draft))
    })?;
    Ok(folder)
}

/// Creates `folder` atomically, with the contents that `fill` writes, unless it already exists.
pub fn create_folder_if_missing(
    folder: &Path,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    let draft = create_temp_folder_in(parent_folder(folder))?;
    fill(draft.path())?;
    // The rename fails if another referee process has just created the same folder, which is fine.
    fs::rename(draft.path(), folder)
        .or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })
        .with_context(|| cannot_write_message(folder))
}

/// Creates an empty temporary folder, which is removed when the returned value is dropped.
pub fn create_scratch_folder() -> Result<TempDir> {
    create_temp_folder_in(&temporary_folder()?)
}

fn create_temp_folder_in(folder: &Path) -> Result<TempDir> {
    fs::create_dir_all(folder)
        .and_then(|()| tempfile::Builder::new().prefix(TEMP_FILE_PREFIX).tempdir_in(folder))
        .with_context(|| cannot_write_message(folder))
}

/// Returns the SHA-256 hash of a file. The hash is remembered, so the file is read again only after
/// it has changed.
pub fn file_digest(file: &Path) -> Result<String> {
    static DIGEST_CACHE: Mutex<BTreeMap<PathBuf, (FileSizeAndTimes, String)>> =
        Mutex::new(BTreeMap::new());
    let stamp =
        FileSizeAndTimes::read_from_file(file).filter(|stamp| stamp.is_old_enough_to_trust());
    if let Some((_, digest)) =
        lock_ignoring_poison(&DIGEST_CACHE).get(file).filter(|known| Some(known.0) == stamp)
    {
        return Ok(digest.clone());
    }
    let digest =
        File::open(file).and_then(sha256).map_err(|error| match is_resource_exhausted(&error) {
            true => anyhow::Error::new(error).context(format!("cannot read {}", file.display())),
            false => bot_setup_error!("cannot read {}: {error}", file.display()),
        })?;
    lock_ignoring_poison(&DIGEST_CACHE)
        .extend(stamp.map(|stamp| (file.to_owned(), (stamp, digest.clone()))));
    Ok(digest)
}
