//! The program that a plain run keeps, because the original may be replaced or removed.
//!
//! That is the output of a `build`, which its author may build again, or a callable that Python has saved.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::store::Store;
use crate::base::files::{UNFINISHED_PREFIX, cannot_write, name_of, text_of};
use crate::bots::cache;
use crate::bots::language::{Language, file_to_run, is_interpreter, is_program};
use crate::bots::recipe::Recipe;
use crate::bots::tree::copy_file;
use crate::process::files::{is_executable, make_executable};

/// The copy of a kept program that the bot's processes run. It is removed when it is dropped.
#[derive(Debug)]
pub struct KeptProgram {
    stored: PathBuf,
    pub copy: PathBuf,
}

/// Returns which word of the command names the program to keep, and that file, if there is one.
/// With `is_kept`, the file need not be there any more.
pub fn program_to_keep(recipe: &Recipe, is_kept: bool) -> Option<(usize, PathBuf)> {
    let is_output = |(place, file): &(usize, PathBuf)| match Language::of(file) {
        Some(language) => language == Language::Jar,
        None => {
            *place == 0
                && !is_interpreter(file)
                && (is_program(file) || is_executable(file) || is_kept)
        }
    };
    let file =
        |word: &String| recipe.file_named_by(word).unwrap_or(file_to_run(&recipe.dir.join(word)));
    let mut files = recipe.command.iter().map(file).enumerate();
    match recipe.is_saved_callable {
        true => files.next(),
        false => files.rfind(|it| recipe.build.is_some() && is_output(it)),
    }
}

impl KeptProgram {
    /// Makes the copy. A built program's copy lies beside it, where it finds its libraries and its data.
    pub fn new(
        recipe: &Recipe,
        original: &Path,
        digest: &str,
        store: &Store,
    ) -> Result<KeptProgram> {
        let name = name_of(original);
        let copy = match recipe.is_saved_callable {
            true => cache::own_folder()?.join(rand::random::<u64>().to_string()).join(name),
            false => original
                .with_file_name(format!("{UNFINISHED_PREFIX}{}-{name}", rand::random::<u32>())),
        };
        let kept = KeptProgram { stored: store.get(digest)?, copy };
        kept.restore().map(|()| kept)
    }

    /// Makes the copy again if it is gone, as after `make clean`.
    pub fn restore(&self) -> Result<()> {
        if !self.copy.exists() {
            copy_file(&self.stored, &self.copy)?;
            make_executable(&self.copy).with_context(|| cannot_write(&self.copy))?;
        }
        Ok(())
    }

    /// Returns the word that names the copy in a command.
    pub fn word(&self) -> String {
        text_of(&self.copy)
    }
}

impl Drop for KeptProgram {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.copy);
    }
}
