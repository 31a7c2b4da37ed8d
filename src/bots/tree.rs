//! Lists, hashes and copies the files in a bot's folder.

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

/// The SHA-256 hash of each file, keyed by path. The path of a file inside the bot's folder is
/// relative to that folder.
pub type Digests = BTreeMap<String, String>;

/// Names of files and folders that are left out of a bot's copy, unless the bot's command names
/// them.
pub const LITTER: [&str; 5] = [".git", "__pycache__", "__MACOSX", ".DS_Store", "Thumbs.db"];

/// A limit on the number of files in a folder, and on their total size.
#[derive(Clone, Copy)]
pub struct Limit {
    pub files: usize,
    pub bytes: ByteSize,
}

impl Limit {
    pub const NONE: Limit = Limit { files: usize::MAX, bytes: ByteSize(u64::MAX) };
}

/// The size up to which a bot's project is copied whole, not counting files that the bot names. A
/// larger project is copied only in part.
pub const LARGEST_PROJECT: Limit = Limit { files: 10_000, bytes: ByteSize::mib(256) };

/// The size limit for a folder that is itself a bot, or that a bot's command names.
pub const LARGEST: Limit = Limit { files: 100_000, bytes: ByteSize::gib(2) };

/// Lists the files at or under `path` that `is_kept` accepts, without `.git`, `__pycache__` and the
/// like, and without run folders.
pub fn files_under(path: &Path, is_kept: impl Fn(&Path) -> bool) -> impl Iterator<Item = PathBuf> {
    let is_wanted = move |path: &Path| {
        !LITTER.contains(&name_of(path).as_str()) && !is_run_folder(path) && is_kept(path)
    };
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    // Broken links, pipes and unreadable folders are skipped, since the bot could not use them
    // either.
    let entries = walk.filter_entry(move |it| it.depth() == 0 || is_wanted(it.path())).flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

/// Returns one hash of the contents of `files`, and of their paths relative to `folder`.
pub fn digest_under(folder: &Path, files: &[PathBuf]) -> Result<String> {
    let entry = |file: &PathBuf| Ok((name_under(folder, file), cache::digest(file)?));
    digest_of(&files.iter().map(entry).collect::<Result<Digests>>()?)
}

/// Returns whether the path could be the bot author's own work: it is not hidden, and no tool
/// generated it.
pub fn is_authors(path: &Path) -> bool {
    !is_litter(&name_of(path)) && !is_generated(path)
}

/// Lists the source files under `folder`, and the files in the folder that they include. Other data
/// files are left out, since a bot may write to them as it plays.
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

/// Copies the contents of `original` to `path`, and creates any missing parent folders.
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
