//! The files of a bot that runs where it lies, and the checks that they are still the same.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use super::language::{Language, is_program};
use super::recipe::{Layout, Recipe};
use super::seal::Stamp;
use super::tree::{self, Digests, name_under, sources_under};
use super::{Toolchain, snapshot};
use crate::base::digest::sha256;
use crate::base::error::is_exhaustion;
use crate::base::files::folder_of;

impl Toolchain<'_> {
    /// A sandboxed build leaves its results in a copy, so its sources have to stand for them.
    pub fn digests(&self, recipe: &Recipe) -> Result<Digests> {
        if recipe.snapshot.is_some() {
            return Ok(Digests::new());
        }
        let mut files = self.listed_files(recipe)?;
        let is_built_in_a_copy = self.confinement.is_some() && recipe.build.is_some();
        match recipe.layout {
            Layout::Loose => files.extend(recipe.named_files()),
            Layout::Folder => {
                files.extend(sources_under(&recipe.dir));
                files.extend(recipe.named_files().filter(|file| file.starts_with(&recipe.dir)));
            }
            Layout::Workspace if is_built_in_a_copy => {
                files.extend(sources_under(&recipe.dir).chain(recipe.named_files()));
            }
            Layout::Named | Layout::Workspace => {
                for file in recipe.named_files() {
                    files.extend(self.sources(recipe, &file)?.files);
                }
            }
        }
        let mut digests = Digests::new();
        for file in files {
            let name = name_under(&recipe.dir, &file);
            match File::open(&file).and_then(sha256) {
                Ok(digest) => _ = digests.insert(name, digest),
                Err(error) if is_exhaustion(&error) => {
                    return Err(error).with_context(|| format!("cannot read {name}"));
                }
                // The bot cannot read it either, and will say so.
                Err(_) => {}
            }
        }
        Ok(digests)
    }

    /// What the `files` key names, with everything in the folders among it.
    pub(super) fn listed_files(&self, recipe: &Recipe) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for path in recipe.files.iter().filter(|path| self.may_take(recipe, path)) {
            if path.is_dir() {
                let is_kept = |inner: &Path| self.may_follow(path, inner);
                files.extend(tree::walk(path, snapshot::LARGEST, is_kept)?);
            } else {
                files.push(path.clone());
            }
        }
        files.retain(|file| file.is_file());
        Ok(files)
    }

    /// What a sandbox shows: the named files, and their imports from the same folder or below,
    /// unless those are another bot's.
    pub(super) fn visible_files(&self, recipe: &Recipe) -> Result<Vec<PathBuf>> {
        let Some(confinement) = self.confinement else { return Ok(Vec::new()) };
        let is_hidden =
            |path: &Path| confinement.hidden().iter().any(|other| path.starts_with(other));
        let mut visible = recipe.files.clone();
        for file in recipe.named_files() {
            let imports = self.sources(recipe, &file)?.files.into_iter();
            visible.extend(
                imports.filter(|import| import.starts_with(folder_of(&file)) && !is_hidden(import)),
            );
            visible.push(file);
        }
        Ok(visible)
    }
}

/// The sources that a bot reads each time that it starts.
#[derive(Debug, Default)]
pub struct WatchedSources(Vec<Watched>);

#[derive(Debug)]
struct Watched {
    name: String,
    path: PathBuf,
    digest: String,
    /// When it last had that digest.
    stamp: Mutex<Option<Stamp>>,
}

impl WatchedSources {
    /// Data is watched only where the `files` key names it: the bot may be the one that writes it.
    pub fn of(recipe: &Recipe, digests: &Digests, is_sandboxed: bool) -> WatchedSources {
        if recipe.layout == Layout::Loose || (is_sandboxed && recipe.build.is_some()) {
            return WatchedSources::default();
        }
        let is_watched = |path: &Path| {
            let is_compiled = Language::of(path).is_some_and(Language::is_compiled);
            (is_program(path) && !is_compiled)
                || recipe.files.iter().any(|listed| path.starts_with(listed))
        };
        let files = digests.iter().map(|(name, digest)| Watched {
            name: name.clone(),
            path: recipe.dir.join(name),
            digest: digest.clone(),
            stamp: Mutex::default(),
        });
        WatchedSources(files.filter(|file| is_watched(&file.path)).collect())
    }

    pub fn edited(&self) -> Option<&str> {
        self.0.iter().find(|file| file.is_edited()).map(|file| file.name.as_str())
    }
}

impl Watched {
    fn is_edited(&self) -> bool {
        let mut known = self.stamp.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Stamp::of(&self.path);
        if now.is_some() && now == *known {
            return false;
        }
        match File::open(&self.path).and_then(sha256) {
            Ok(digest) if digest == self.digest => *known = now,
            Err(error) if is_exhaustion(&error) => {}
            _ => return true,
        }
        false
    }
}
