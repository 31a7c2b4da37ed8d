//! Walks a bot's folder, and names what is in it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use bytesize::ByteSize;
use walkdir::WalkDir;

use super::imports::with_imports;
use super::language::Language;
use super::{cache, unfit};
use crate::base::digest::sha256;
use crate::base::files::{extension_of, name_of};
use crate::bots::downloads::junk::{is_generated, is_litter, is_run_folder};

/// SHA-256 by path, relative to the bot's folder where it lies inside.
pub type Digests = BTreeMap<String, String>;

const LITTER: [&str; 5] = [".git", "__pycache__", "__MACOSX", ".DS_Store", "Thumbs.db"];

#[derive(Clone, Copy)]
pub(super) struct Limit {
    pub files: usize,
    pub bytes: ByteSize,
}

/// Everything under `folder` that `is_kept` lets through, folders included, less litter and runs.
pub(super) fn walk(
    folder: &Path,
    limit: Limit,
    is_kept: impl Fn(&Path) -> bool,
) -> Result<Vec<PathBuf>> {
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
pub(super) fn digest_under(folder: &Path, paths: &[PathBuf]) -> Result<String> {
    digest_of(&digests_under(folder, paths)?)
}

pub(super) fn digests_under(folder: &Path, paths: &[PathBuf]) -> Result<Digests> {
    let files = paths.iter().filter(|path| path.is_file());
    files.map(|file| Ok((name_under(folder, file), cache::digest(file)?))).collect()
}

/// JSON leaves no doubt where one part ends, and is the same from release to release.
pub fn digest_of(parts: &impl serde::Serialize) -> Result<String> {
    Ok(sha256(&serde_json::to_vec(parts)?[..])?)
}

/// The path from `folder`, written alike on every system, or the whole path if it lies outside.
pub(super) fn name_under(folder: &Path, path: &Path) -> String {
    let name = path.strip_prefix(folder).unwrap_or(path).to_string_lossy();
    name.replace(std::path::MAIN_SEPARATOR, "/")
}

/// Whether it is neither hidden nor a folder that a tool fills.
pub(super) fn is_authors(path: &Path) -> bool {
    !is_litter(&name_of(path)) && !is_generated(path)
}

/// With whatever they include from the folder. Data files are left out, since a bot may write them as it plays.
pub(super) fn sources_under(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(move |entry| entry.depth() == 0 || is_authors(entry.path()));
    let files = entries
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path);
    let sources = files.filter(|file| {
        Language::of(file).is_some() || matches!(extension_of(file).as_str(), "h" | "hpp" | "toml")
    });
    let all = sources.flat_map(|source| with_imports(&source));
    all.filter(|file| file.starts_with(folder)).collect::<BTreeSet<_>>().into_iter()
}
