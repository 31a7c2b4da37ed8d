//! Lists, hashes and copies the files in a bot's folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bytesize::ByteSize;
use walkdir::WalkDir;

use super::cache;
use super::file_kinds::{
    NAMES_NEVER_COPIED, is_generated_folder, is_hidden_or_system_junk, is_run_folder,
};
use super::imports::list_file_and_likely_imports;
use super::language::{Language, is_c_header_file};
use super::setup_error::bot_setup_error;
use crate::base::digest::sha256_of_json;
use crate::base::error::is_resource_exhausted;
use crate::base::files::{
    cannot_write_message, extension_of, file_name_of, parent_folder, relative_slash_path,
};

/// The SHA-256 hash of each file, keyed by path. The path of a file inside the bot's folder is
/// relative to that folder.
pub type FileDigests = BTreeMap<String, String>;

/// A limit on the number of files in a folder, and on their total size.
#[derive(Clone, Copy)]
pub struct FolderSizeLimit {
    pub files: usize,
    pub bytes: ByteSize,
}

impl FolderSizeLimit {
    pub const UNLIMITED: FolderSizeLimit =
        FolderSizeLimit { files: usize::MAX, bytes: ByteSize(u64::MAX) };
}

/// The size up to which a bot's project is copied whole, not counting files that the bot names. A
/// larger project is copied only in part.
pub const PROJECT_SIZE_LIMIT: FolderSizeLimit =
    FolderSizeLimit { files: 10_000, bytes: ByteSize::mib(256) };

/// The size limit for a folder that is itself a bot, or that a bot's command names.
pub const BOT_FOLDER_SIZE_LIMIT: FolderSizeLimit =
    FolderSizeLimit { files: 100_000, bytes: ByteSize::gib(2) };

/// Lists the files at or under `path` that `is_kept` accepts, without `.git`, `__pycache__` and the
/// like, and without run folders.
pub fn files_under(path: &Path, is_kept: impl Fn(&Path) -> bool) -> impl Iterator<Item = PathBuf> {
    let is_wanted = move |path: &Path| {
        !NAMES_NEVER_COPIED.contains(&file_name_of(path).as_str())
            && !is_run_folder(path)
            && is_kept(path)
    };
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    // Broken links, pipes and unreadable folders are skipped, since the bot could not use them
    // either.
    let entries = walk.filter_entry(move |it| it.depth() == 0 || is_wanted(it.path())).flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

/// Returns one hash of the contents of `files`, and of their paths relative to `folder`.
pub fn digest_of_files(folder: &Path, files: &[PathBuf]) -> Result<String> {
    let entry = |file: &PathBuf| Ok((relative_slash_path(folder, file), cache::file_digest(file)?));
    sha256_of_json(&files.iter().map(entry).collect::<Result<FileDigests>>()?)
}

/// Returns whether the path could be the bot author's own work: it is not hidden, and no tool
/// generated it.
pub fn is_neither_hidden_nor_generated(path: &Path) -> bool {
    !is_hidden_or_system_junk(&file_name_of(path)) && !is_generated_folder(path)
}

/// Lists the source files under `folder`, and the files in the folder that they include. Other data
/// files are left out, since a bot may write to them as it plays.
pub fn source_files_under(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(move |entry| {
        entry.depth() == 0 || is_neither_hidden_nor_generated(entry.path())
    });
    let files = entries
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path);
    let sources = files.filter(|file| {
        Language::from_extension(file).is_some()
            || is_c_header_file(file)
            || extension_of(file) == "toml"
    });
    let all = sources.flat_map(|source| list_file_and_likely_imports(&source));
    all.filter(|file| file.starts_with(folder)).collect::<BTreeSet<_>>().into_iter()
}

/// Copies the contents of `original` to `path`, and creates any missing parent folders.
pub fn copy_file(original: &Path, path: &Path) -> Result<()> {
    let mut source = File::open(original).map_err(|error| match is_resource_exhausted(&error) {
        true => error.into(),
        false => bot_setup_error!("cannot read {}: {error}", original.display()),
    })?;
    fs::create_dir_all(parent_folder(path))
        .and_then(|()| io::copy(&mut source, &mut File::create(path)?))
        .with_context(|| cannot_write_message(path))?;
    Ok(())
}
