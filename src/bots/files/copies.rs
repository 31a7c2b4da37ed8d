//! The copies that bots run from. Each is put back as it was made before it is used again.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

use crate::base::digest::sha256;
use crate::base::files::cannot_write;
use crate::base::sync::locked;
use crate::bots::tree::copy_file;
use crate::bots::{cache, seal};
use crate::process::files::lock;

/// Copies are dated back, so that even an immediate write changes a file's time.
const AGE: Duration = Duration::from_secs(60);

pub struct WorkingCopy {
    pub folder: PathBuf,
    /// Whether it is as an earlier run made and built it. If not, it is empty.
    pub is_ready: bool,
    made: SystemTime,
    /// Identical bots share a copy, and may be got ready at the same time.
    _turn: File,
}

impl WorkingCopy {
    pub fn open(key: &str) -> Result<WorkingCopy> {
        let folder = own_shelf()?.join(&sha256(key.as_bytes())?[..24]);
        let turn = File::create(folder.with_extension("lock"))
            .and_then(|turn| turn.lock().map(|()| turn))
            .with_context(|| cannot_write(&folder))?;
        let is_ready = seal::additions(&folder).is_some_and(|added| {
            // From the end, so that a folder is empty when its turn comes.
            added.iter().rev().all(|path| fs::remove_file(path).or(fs::remove_dir(path)).is_ok())
        });
        if !is_ready {
            if folder.exists() {
                seal::discard(&folder)?;
            }
            fs::create_dir(&folder).with_context(|| cannot_write(&folder))?;
        }
        Ok(WorkingCopy { folder, is_ready, made: SystemTime::now() - AGE, _turn: turn })
    }

    /// Adds a file, or an empty folder. `make` renews an output only if it is older than its sources.
    pub fn add(&self, original: &Path, path: &Path, may_be_output: bool) -> Result<()> {
        if original.is_dir() {
            return fs::create_dir_all(path).with_context(|| cannot_write(path));
        }
        let date = if may_be_output { self.made - AGE } else { self.made };
        copy_file(original, path)?.set_modified(date).with_context(|| cannot_write(path))
    }

    pub fn seal(&self) -> Result<()> {
        seal::seal(&self.folder)
    }
}

/// A folder for copies that no other live referee uses, and that the next one inherits.
fn own_shelf() -> Result<PathBuf> {
    static HELD: Mutex<Option<(PathBuf, File)>> = Mutex::new(None);
    let mut held = locked(&HELD);
    let mut number = 0;
    loop {
        if let Some((shelf, _)) = &*held {
            return Ok(shelf.clone());
        }
        number += 1;
        let shelf = cache::root()?.join("copies").join(number.to_string());
        let claim = fs::create_dir_all(&shelf).and_then(|()| lock(&shelf.join("lock")));
        *held = claim.with_context(|| cannot_write(&shelf))?.map(|lock| (shelf, lock));
    }
}
