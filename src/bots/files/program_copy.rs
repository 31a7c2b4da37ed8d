//! Keeps a private copy of a bot's program in a run without snapshots, because the original may be
//! replaced or removed during the run.
//!
//! The program is either the output of a `build`, which its author may rebuild, or a callable that
//! the Python package has saved.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::store::SnapshotStore;
use crate::base::files::{
    TEMP_FILE_PREFIX, cannot_write_message, file_name_of, parent_folder, path_to_string,
};
use crate::bots::cache;
use crate::bots::folder_files::copy_file;
use crate::bots::language::{Language, is_interpreter, is_program_file, with_executable_extension};
use crate::bots::recipe::{BotRecipe, FileOrigin};
use crate::process::files::{is_executable, make_executable};

/// A private copy of a bot's program, which is run instead of the original so that a rebuild cannot
/// change it. The copy is removed when this value is dropped.
#[derive(Debug)]
pub struct ProgramCopy {
    stored_path: PathBuf,
    pub copy_path: PathBuf,
    /// A shared lock on the copy, which stops other referee processes from removing the copy as
    /// abandoned.
    lock: Option<File>,
}

/// Returns the bot's program that should be copied so that it cannot change during the run: the
/// output of its build, or a saved Python callable. The result is the program's index in the
/// command, and its path. If `is_kept` says that the run already has a copy, the original need not
/// exist.
pub fn find_built_program_to_copy(recipe: &BotRecipe, is_kept: bool) -> Option<(usize, PathBuf)> {
    let is_output = |(place, file): &(usize, PathBuf)| match Language::from_extension(file) {
        Some(language) => language == Language::Jar,
        None => {
            *place == 0
                && !is_interpreter(file)
                && (is_program_file(file) || is_executable(file) || is_kept)
        }
    };
    let file = |word: &String| {
        recipe
            .file_named_by_argument(word)
            .unwrap_or(with_executable_extension(&recipe.dir.join(word)))
    };
    let mut files = recipe.command.iter().map(file).enumerate();
    match recipe.origin == FileOrigin::Callable {
        true => files.next(),
        false => files.rfind(|it| recipe.build.is_some() && is_output(it)),
    }
}

impl ProgramCopy {
    /// Copies the stored program that has the hash `digest` to where it will run. A built program's
    /// copy goes beside the `original`, so that it finds its libraries and data.
    pub fn new(
        recipe: &BotRecipe,
        original: &Path,
        digest: &str,
        store: &SnapshotStore,
    ) -> Result<ProgramCopy> {
        let name = file_name_of(original);
        let copy_path = match recipe.origin == FileOrigin::Callable {
            true => cache::temp_folder_of_this_process()?
                .join(rand::random::<u64>().to_string())
                .join(name),
            false => original
                .with_file_name(format!("{TEMP_FILE_PREFIX}{}-{name}", rand::random::<u32>())),
        };
        remove_abandoned_copies(original);
        let mut kept = ProgramCopy {
            stored_path: store.require_file_by_digest(digest)?,
            copy_path,
            lock: None,
        };
        kept.recreate_if_missing().map(|()| kept)
    }

    /// Recreates the copy of the program if it has been removed, for example by `make clean`.
    pub fn recreate_if_missing(&mut self) -> Result<()> {
        if !self.copy_path.exists() {
            copy_file(&self.stored_path, &self.copy_path)?;
            make_executable(&self.copy_path)
                .with_context(|| cannot_write_message(&self.copy_path))?;
            self.lock =
                File::open(&self.copy_path).ok().filter(|file| file.try_lock_shared().is_ok());
        }
        Ok(())
    }

    /// Returns the path of the program's copy, as a word for the bot's command.
    pub fn path_as_command_argument(&self) -> String {
        path_to_string(&self.copy_path)
    }
}

/// Removes the copies of `original` that a killed referee has left beside it.
fn remove_abandoned_copies(original: &Path) {
    let ending = format!("-{}", file_name_of(original));
    let files =
        parent_folder(original).read_dir().into_iter().flatten().flatten().map(|it| it.path());
    for file in files {
        let is_copy = file_name_of(&file).starts_with(TEMP_FILE_PREFIX)
            && file_name_of(&file).ends_with(&ending);
        if is_copy && File::open(&file).is_ok_and(|it| it.try_lock().is_ok()) {
            let _ = fs::remove_file(file);
        }
    }
}

impl Drop for ProgramCopy {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.copy_path);
    }
}
