//! Walks a bot's folder, and names what is in it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bytesize::ByteSize;
use walkdir::WalkDir;

use super::cache;
use super::imports::with_imports;
use super::junk::{is_generated, is_litter, is_run_folder};
use super::language::{Language, is_header};
use super::unfit::unfit;
use crate::base::digest::digest_of;
use crate::base::error::is_exhaustion;
use crate::base::files::{cannot_write, extension_of, folder_of, name_of, name_under};

/// SHA-256 by path, relative to the bot's folder where it lies inside.
pub type Digests = BTreeMap<String, String>;

/// The names that no copy of a bot holds, unless the bot names them.
pub const LITTER: [&str; 5] = [".git", "__pycache__", "__MACOSX", ".DS_Store", "Thumbs.db"];

/// The most that a folder may hold for some purpose.
#[derive(Clone, Copy)]
pub struct Limit {
    pub files: usize,
    pub bytes: ByteSize,
}

impl Limit {
    pub const NONE: Limit = Limit { files: usize::MAX, bytes: ByteSize(u64::MAX) };
}

/// A project that holds more than this, besides what its bot names, is copied only in part.
pub const LARGEST_PROJECT: Limit = Limit { files: 10_000, bytes: ByteSize::mib(256) };

/// The limit for a folder that a bot names, or that is a bot.
pub const LARGEST: Limit = Limit { files: 100_000, bytes: ByteSize::gib(2) };

/// Lists the files at or under `path` that `is_kept` lets through, without litter and run folders.
pub fn files_under(path: &Path, is_kept: impl Fn(&Path) -> bool) -> impl Iterator<Item = PathBuf> {
    let is_wanted = move |path: &Path| {
        !LITTER.contains(&name_of(path).as_str()) && !is_run_folder(path) && is_kept(path)
    };
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    // A broken link, a pipe or a locked folder is as useless to the bot as it is here.
    let entries = walk.filter_entry(move |it| it.depth() == 0 || is_wanted(it.path())).flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

/// Returns a digest of the contents of `files`, and of their names inside `folder`.
pub fn digest_under(folder: &Path, files: &[PathBuf]) -> Result<String> {
    let entry = |file: &PathBuf| Ok((name_under(folder, file), cache::digest(file)?));
    digest_of(&files.iter().map(entry).collect::<Result<Digests>>()?)
}

/// Whether it is neither hidden nor a folder that a tool fills.
pub fn is_authors(path: &Path) -> bool {
    !is_litter(&name_of(path)) && !is_generated(path)
}

/// With whatever they include from the folder. Data files are left out, since a bot may write them as it plays.
pub fn sources_under(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(move |entry| entry.depth() == 0 || is_authors(entry.path()));
    let files = entries
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path);
    let sources = files.filter(|file| {
        Language::of(file).is_some() || is_header(file) || extension_of(file) == "toml"
    });
    let all = sources.flat_map(|source| with_imports(&source));
    all.filter(|file| file.starts_with(folder)).collect::<BTreeSet<_>>().into_iter()
}

/// Copies a file's contents, and makes the folders that the copy lies in.
pub fn copy_file(original: &Path, path: &Path) -> Result<()> {
    let mut source = File::open(original).map_err(|error| match is_exhaustion(&error) {
        true => error.into(),
        false => unfit!("cannot read {}: {error}", original.display()),
    })?;
    fs::create_dir_all(folder_of(path))
        .and_then(|()| io::copy(&mut source, &mut File::create(path)?))
        .with_context(|| cannot_write(path))?;
    Ok(())
}
