//! Keeps a bot's files in the run folder under their digest, and makes the copies that play.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use super::contents::Source;
use super::copies::{WorkingCopy, copy_file};
use super::recipe::{Layout, Recipe};
use super::seal::cannot_write;
use super::tree::{self, Digests, Limit, digest_of, name_under};
use super::{Toolchain, cache, unfit};
use crate::base::digest::sha256;
use crate::base::files::{UNFINISHED_PREFIX, name_of};

pub const SNAPSHOTS: &str = "snapshots";
const NAME_LENGTH: usize = 24;

pub(super) const LARGEST: Limit = Limit { files: 100_000, bytes: ByteSize::gib(2) };
const WHOLE: Limit = Limit { files: usize::MAX, bytes: ByteSize(u64::MAX) };

/// A bot's files as they were, and how to run them there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    /// The folder in `snapshots/`: the start of the digest of its files and their names.
    folder: String,
    /// The digest of the files and commands, whatever a lone file is called.
    pub identity: String,
    /// The working folder, inside the snapshot.
    dir: String,
    command: Vec<String>,
    build: Option<Vec<String>>,
    env: BTreeMap<String, String>,
}

impl Snapshot {
    /// A file that only one of two snapshots in the folder `run` has, or has otherwise.
    pub fn file_differing_from(&self, other: &Snapshot, run: &Path) -> Option<String> {
        let [ours, theirs] = [self, other].map(|snapshot| {
            let kept = run.join(SNAPSHOTS).join(&snapshot.folder);
            tree::digests_under(&kept, &tree::walk(&kept, WHOLE, |_| true).ok()?).ok()
        });
        let (ours, theirs) = (ours?, theirs?);
        ours.keys().chain(theirs.keys()).find(|name| ours.get(*name) != theirs.get(*name)).cloned()
    }
}

impl Toolchain<'_> {
    pub fn take_snapshot(&self, recipe: &Recipe) -> Result<Snapshot> {
        let mut contents = self.contents(recipe)?;
        let lone_file = contents.lone_file(recipe);
        if let Some(driver) = &recipe.driver {
            contents.add_driver(driver);
        }
        let mut digests = Digests::new();
        for (name, source) in &contents.files {
            match source {
                Source::Path(path) if path.is_dir() => None,
                Source::Path(path) => digests.insert(name.clone(), cache::digest(path)?),
                Source::Text(text) => digests.insert(name.clone(), sha256(text.as_bytes())?),
            };
        }
        let folder = digest_of(&digests)?[..NAME_LENGTH].to_owned();
        cache::create_once(&self.snapshots()?.join(&folder), |draft| {
            contents
                .files
                .iter()
                .try_for_each(|(name, source)| store(source, &draft.join(name)))?;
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
        })
    }

    /// A copy of the snapshot, and the recipe that runs it there.
    pub(super) fn check_out(
        &self,
        recipe: &Recipe,
        snapshot: &Snapshot,
    ) -> Result<(WorkingCopy, Recipe)> {
        let is_inside = |name: &str| {
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
        };
        let kept = self.snapshots()?.join(&snapshot.folder);
        if !is_inside(&snapshot.folder) || !is_inside(&snapshot.dir) || !kept.is_dir() {
            return Err(unfit!("its snapshot {} is gone. Put it back", kept.display()));
        }
        let is_sandboxed = self.confinement.is_some();
        let copy = WorkingCopy::open(&format!("snapshot {snapshot:?} {is_sandboxed}"))?;
        let dir = snapshot
            .dir
            .split_terminator('/')
            .fold(copy.folder.clone(), |dir, part| dir.join(part));
        if !copy.is_ready {
            let named: Vec<PathBuf> = snapshot.command.iter().map(|word| dir.join(word)).collect();
            for path in tree::walk(&kept, WHOLE, |_| true)? {
                let name = name_under(&kept, &path);
                copy.add(&path, &name, named.contains(&copy.folder.join(&name)))?;
            }
            fs::create_dir_all(&dir).with_context(|| cannot_write(&dir))?;
            if !holds(&copy.folder, &snapshot.folder)? {
                return Err(unfit!("its snapshot {} was changed. Put it back", kept.display()));
            }
        }
        // A driver is built together with all of the submission.
        let layout = if recipe.driver.is_some() { Layout::Folder } else { recipe.layout };
        let in_copy = Recipe {
            build: snapshot.build.clone(),
            env: snapshot.env.clone(),
            runner: recipe.runner.clone(),
            ..Recipe::new(snapshot.command.clone(), &dir, layout)
        };
        Ok((copy, in_copy))
    }

    fn snapshots(&self) -> Result<PathBuf> {
        let home = self.run_folder.map_or_else(cache::root, |run| Ok(dunce::canonicalize(run)?))?;
        Ok(home.join(SNAPSHOTS))
    }
}

fn store(source: &Source, path: &Path) -> Result<()> {
    let written = match source {
        Source::Path(original) if original.is_dir() => fs::create_dir_all(path),
        Source::Path(original) => return copy_file(original, path).map(drop),
        Source::Text(text) => fs::write(path, text),
    };
    written.with_context(|| cannot_write(path))
}

/// Whether `folder` holds the snapshot called `name`.
fn holds(folder: &Path, name: &str) -> Result<bool> {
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
                store(&Source::Path(path), &copy)
            })
        })?;
    }
    Ok(())
}
