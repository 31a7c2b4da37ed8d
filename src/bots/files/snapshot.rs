//! Keeps a bot's files in the run folder, under their digest.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::contents::Content;
use super::installed::is_installed;
use super::list::name_in_list;
use crate::base::digest::{digest_of, sha256};
use crate::base::files::{UNFINISHED_PREFIX, cannot_write, folder_of, name_of, name_under};
use crate::bots::cache;
use crate::bots::recipe::{Layout, PythonCall, Recipe, Snapshot};
use crate::bots::revision::Revision;
use crate::bots::toolchain::installation;
use crate::bots::toolchain::tools::Toolchain;
use crate::bots::tree::{self, Digests, WHOLE, copy_file};
use crate::bots::unfit::unfit;
use crate::process::sees_every_open;

pub const SNAPSHOTS: &str = "snapshots";
const NAME_LENGTH: usize = 24;

impl Toolchain<'_> {
    pub fn take_snapshot(&self, recipe: &Recipe) -> Result<Snapshot> {
        let grows = self.observes(recipe)
            && recipe.layout.is_users_own()
            && recipe.build.is_none()
            // Only the system's own observer can show a bot files that it has not opened yet.
            && (sees_every_open() || !recipe.needs_snapshot());
        let mut contents = self.contents(recipe, grows)?;
        let lone_file = contents.lone_file(recipe);
        if let Some(driver) = recipe.driver_beside() {
            contents.add_driver(driver);
        }
        let mut digests = Digests::new();
        for (name, source) in &contents.files {
            match source {
                Content::Path(path) if path.is_dir() => None,
                Content::Path(path) => digests.insert(name.clone(), cache::digest(path)?),
                Content::Text(text) => digests.insert(name.clone(), sha256(text.as_bytes())?),
            };
        }
        let folder = digest_of(&digests)?[..NAME_LENGTH].to_owned();
        cache::create_once(&self.snapshots()?.join(&folder), |draft| {
            contents
                .files
                .iter()
                .try_for_each(|(name, source)| write(source, &draft.join(name)))?;
            match holds(draft, &folder)? {
                true => Ok(()),
                false => Err(unfit!("its files changed while they were being copied. Try again")),
            }
        })?;
        Ok(Snapshot {
            folder,
            identity: contents.identity(&digests, lone_file.as_deref())?,
            dir: contents.dir,
            command: contents.command,
            build: contents.build,
            env: contents.env,
            grows,
            import_folders: self.import_folders(recipe)?,
            checkout: recipe.build.as_ref().and_then(|_| {
                recipe.revision.clone().or_else(|| {
                    Revision::find(&recipe.dir, "HEAD").ok().filter(|head| {
                        recipe.layout.is_users_own() || head.repository == recipe.dir
                    })
                })
            }),
        })
    }

    /// The folders of the project that a Python bot imports from, which its copy has to stand in for.
    fn import_folders(&self, recipe: &Recipe) -> Result<Vec<String>> {
        let python = match recipe.python() {
            Some(PythonCall::Usual) => installation::python().ok(),
            // A sandboxed bot's author must not choose a program to be run outside.
            Some(PythonCall::Named(name)) if self.confinement.is_none() => {
                which::which_in(name, std::env::var_os("PATH"), &recipe.dir).ok()
            }
            Some(PythonCall::Named(_)) | None => None,
        };
        let Some(python) = python.filter(|_| recipe.layout != Layout::Loose) else {
            return Ok(Vec::new());
        };
        let project = recipe.project();
        let folders =
            installation::import_folders(&python)?.into_iter().flat_map(dunce::canonicalize);
        let own = folders
            .filter(|folder| folder.starts_with(&project) && !is_installed(folder, &project));
        Ok(own.map(|folder| name_in_list(&recipe.dir, &project, &folder)).collect())
    }

    pub fn snapshots(&self) -> Result<PathBuf> {
        let home = self.run_folder.map_or_else(cache::root, |run| Ok(dunce::canonicalize(run)?))?;
        Ok(home.join(SNAPSHOTS))
    }
}

fn write(source: &Content, path: &Path) -> Result<()> {
    let written = match source {
        Content::Path(original) if original.is_dir() => fs::create_dir_all(path),
        Content::Path(original) => return copy_file(original, path).map(drop),
        Content::Text(text) => fs::write(path, text),
    };
    written.with_context(|| cannot_write(path))
}

/// Whether `folder` holds the snapshot called `name`.
pub fn holds(folder: &Path, name: &str) -> Result<bool> {
    let digest = tree::digest_under(folder, &tree::walk(folder, WHOLE, |_| true)?)?;
    Ok(digest[..NAME_LENGTH] == *name)
}

/// Gives the run in `to` the snapshots of the run in `from`.
pub fn copy_snapshots(from: &Path, to: &Path) -> Result<()> {
    for kept in from.join(SNAPSHOTS).read_dir().into_iter().flatten() {
        let kept = kept?.path();
        if !kept.is_dir() || name_of(&kept).starts_with(UNFINISHED_PREFIX) {
            continue;
        }
        cache::create_once(&to.join(SNAPSHOTS).join(name_of(&kept)), |draft| {
            let paths = tree::walk(&kept, WHOLE, |_| true)?;
            paths.into_iter().try_for_each(|path| {
                let copy = draft.join(name_under(&kept, &path));
                write(&Content::Path(path), &copy)
            })
        })?;
    }
    Ok(())
}

/// Keeps one file, as a snapshot by itself in `store`, and gives its digest.
pub fn store_file(store: &Path, file: &Path) -> Result<String> {
    let digest = cache::digest(file)?;
    let place = stored_file(store, &name_of(file), &digest);
    cache::create_once(folder_of(&place), |draft| {
        let copy = draft.join(name_of(file));
        copy_file(file, &copy)?;
        anyhow::ensure!(
            cache::digest(&copy)? == digest,
            "{} changed while it was being copied. Try again.",
            file.display()
        );
        Ok(())
    })?;
    Ok(digest)
}

/// Where [`store_file`] has put the file that a list calls `name`.
pub fn stored_file(store: &Path, name: &str, digest: &str) -> PathBuf {
    let name = name_of(Path::new(name));
    let folder = digest_of(&Digests::from([(name.clone(), digest.to_owned())])).unwrap_or_default();
    store.join(&folder[..NAME_LENGTH.min(folder.len())]).join(name)
}
