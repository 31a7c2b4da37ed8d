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
use super::language::{Language, is_header, is_program};
use super::unfit::unfit;
use crate::base::digest::digest_of;
use crate::base::error::is_exhaustion;
use crate::base::files::{cannot_write, extension_of, folder_of, name_of, name_under};
use crate::process::files::{is_executable, make_executable};

/// SHA-256 by path, relative to the bot's folder where it lies inside.
pub type Digests = BTreeMap<String, String>;

const LITTER: [&str; 5] = [".git", "__pycache__", "__MACOSX", ".DS_Store", "Thumbs.db"];

#[derive(Clone, Copy)]
pub struct Limit {
    pub files: usize,
    pub bytes: ByteSize,
}

/// Everything under `folder` that `is_kept` lets through, folders included, less litter and runs.
pub fn walk(folder: &Path, limit: Limit, is_kept: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let is_wanted = |path: &Path| !LITTER.contains(&name_of(path).as_str()) && !is_run_folder(path);
    let entries = WalkDir::new(folder)
        .min_depth(1)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| is_wanted(entry.path()) && is_kept(entry.path()));
    let mut paths = Vec::new();
    let mut bytes = 0;
    // A broken link, a pipe or a locked folder is as useless to the bot as it is here.
    for entry in entries.flatten() {
        if entry.file_type().is_file() {
            bytes += entry.metadata().map_or(0, |about| about.len());
        } else if !entry.file_type().is_dir() {
            continue;
        }
        paths.push(entry.into_path());
        if bytes > limit.bytes.as_u64() || paths.len() > limit.files {
            return Err(unfit!(
                "{} holds over {} or {} files, the limit for a copy. Move out what the bot does not need",
                folder.display(),
                limit.bytes,
                limit.files
            ));
        }
    }
    Ok(paths)
}

/// The digest of the files among `paths`, by their contents and their names inside `folder`.
pub fn digest_under(folder: &Path, paths: &[PathBuf]) -> Result<String> {
    digest_of(&digests_under(folder, paths)?)
}

pub fn digests_under(folder: &Path, paths: &[PathBuf]) -> Result<Digests> {
    let files = paths.iter().filter(|path| path.is_file());
    files.map(|file| Ok((name_under(folder, file), cache::digest(file)?))).collect()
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

/// The copy can be written to, and run if it is a program: archives often lose the execute bit.
pub fn copy_file(original: &Path, path: &Path) -> Result<File> {
    let mut source = File::open(original).map_err(|error| match is_exhaustion(&error) {
        true => error.into(),
        false => unfit!("cannot read {}: {error}", original.display()),
    })?;
    let mut copy = || {
        fs::create_dir_all(folder_of(path))?;
        let mut file = File::create(path)?;
        io::copy(&mut source, &mut file)?;
        if is_executable(original) || is_program(original) {
            make_executable(path)?;
        }
        io::Result::Ok(file)
    };
    copy().with_context(|| cannot_write(path))
}

pub const LARGEST: Limit = Limit { files: 100_000, bytes: ByteSize::gib(2) };

pub const WHOLE: Limit = Limit { files: usize::MAX, bytes: ByteSize(u64::MAX) };
