//! Makes the copy that a bot runs from, where it does not run in place.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use bytesize::ByteSize;

use super::copies::WorkingCopy;
use super::list::{ABSENT, FileList, digest_now, path_of_name};
use super::mirror::Mirror;
use super::python_hook::put_first_on_python_path;
use super::snapshot::{holds, stored_file};
use crate::base::files::{cannot_write, extension_of, name_of, rebased, stem_of, text_of};
use crate::bots::cache;
use crate::bots::language::Language;
use crate::bots::recipe::{Layout, Recipe, Snapshot};
use crate::bots::toolchain::tools::Toolchain;
use crate::bots::tree::{self, Limit, WHOLE};
use crate::bots::unfit::unfit;

const LARGEST_SANDBOXED_BUILD: Limit = Limit { files: 100_000, bytes: ByteSize::mib(256) };

/// A bot in its copy.
pub struct CheckedOut {
    pub copy: WorkingCopy,
    /// With the paths of the copy.
    pub recipe: Recipe,
    /// Only for a snapshot.
    pub mirror: Option<Mirror>,
}

impl Toolchain<'_> {
    /// `None` for a bot that runs where it lies.
    pub fn check_out(&self, recipe: &Recipe, list: &FileList) -> Result<Option<CheckedOut>> {
        let (copy, placed) = match (&recipe.snapshot, self.confinement) {
            (Some(snapshot), _) => return self.copy_snapshot(recipe, snapshot, list).map(Some),
            _ if recipe.command.is_empty() || !recipe.dir.is_dir() => {
                return Err(unfit!(
                    "its command is empty, or its folder {} is gone",
                    recipe.dir.display()
                ));
            }
            _ if recipe.layout == Layout::Loose => private_copy(recipe)?,
            // A sandboxed build may not write to the user's files.
            (None, Some(confinement)) if recipe.build.is_some() => {
                copy_to_build_in(recipe, confinement.hidden())?
            }
            (None, _) => return Ok(None),
        };
        Ok(Some(CheckedOut { copy, recipe: placed, mirror: None }))
    }

    pub fn copy_snapshot(
        &self,
        recipe: &Recipe,
        snapshot: &Snapshot,
        list: &FileList,
    ) -> Result<CheckedOut> {
        let is_inside = |name: &str| {
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
        };
        let store = self.snapshots()?;
        let kept = store.join(&snapshot.folder);
        if !is_inside(&snapshot.folder) || !is_inside(&snapshot.dir) || !kept.is_dir() {
            return Err(unfit!("its snapshot {} is gone. Put it back", kept.display()));
        }
        let grows = snapshot.grows && self.confinement.is_none();
        let depth = Path::new(&snapshot.dir).iter().count();
        let root = recipe.dir.ancestors().nth(depth).unwrap_or(&recipe.dir).to_owned();
        let top = match grows {
            true => recipe.dir.ancestors().last().unwrap_or(&root).to_owned(),
            false => root.clone(),
        };
        // Versions that have the same snapshot may gain different files, so those that grow share no copy.
        let owner = grows.then_some((&recipe.dir, list.since));
        let Snapshot { folder, dir, command, build, env, .. } = snapshot;
        let is_sandboxed = self.confinement.is_some();
        let commit = recipe.revision.as_ref().map(|revision| &revision.commit);
        let copy = WorkingCopy::open(&format!(
            "snapshot {folder} {dir} {command:?} {build:?} {env:?} {is_sandboxed} {owner:?} {commit:?}"
        ))?;
        let mirror = Mirror {
            folder: copy.folder.clone(),
            top,
            project: recipe.project(),
            // If the repository has gone, the snapshot is all that there is.
            commit: recipe.revision.as_ref().map(|revision| {
                grows.then(|| revision.export().ok()).flatten().unwrap_or(kept.clone())
            }),
            store,
            snapshot: (kept.clone(), root.clone()),
            grows,
            since: list.since,
        };
        let inner = mirror.copy_of(&root);
        let dir = path_of_name(&inner, dir);
        if !copy.is_ready {
            let named: Vec<PathBuf> = command.iter().map(|word| dir.join(word)).collect();
            for path in tree::walk(&kept, WHOLE, |_| true)? {
                let place = rebased(&path, &kept, &inner);
                copy.add(&path, &place, named.contains(&place))?;
            }
            fs::create_dir_all(&dir).with_context(|| cannot_write(&dir))?;
            if !holds(&inner, folder)? {
                return Err(unfit!("its snapshot {} was changed. Put it back", kept.display()));
            }
            snapshot
                .checkout
                .iter()
                .try_for_each(|commit| commit.give_history(&inner, !is_sandboxed))?;
        }
        for (name, digest) in list.kept.iter().filter(|(_, digest)| grows && *digest != ABSENT) {
            let place = path_of_name(&dir, name);
            let file = stored_file(&mirror.store, name, digest);
            if !place.starts_with(&copy.folder)
                || (!place.exists() && digest_now(&file)? != *digest)
            {
                return Err(unfit!(
                    "its snapshot {} was changed, or is gone. Put it back",
                    file.display()
                ));
            } else if !place.exists() {
                copy.add(&file, &place, false)?;
            }
        }
        // A driver is built together with all of the submission.
        let layout = if recipe.driver_beside().is_some() { Layout::Folder } else { recipe.layout };
        let mut placed = Recipe {
            build: build.clone(),
            env: env.clone(),
            runner: recipe.runner.clone(),
            ..Recipe::new(command.clone(), &dir, layout)
        };
        let imports = snapshot.import_folders.iter().map(|name| path_of_name(&dir, name));
        put_first_on_python_path(&mut placed.env, imports.collect())?;
        // A target folder that checkouts share would hold another version's program.
        const TARGET: &str = "CARGO_TARGET_DIR";
        let is_shared = placed.env.get(TARGET).map_or(
            std::env::var_os(TARGET).is_some()
                || command.first().is_some_and(|first| first == "cargo"),
            |own| Path::new(own).has_root(),
        );
        placed.env.extend(is_shared.then(|| (TARGET.into(), text_of(&dir.join("target")))));
        Ok(CheckedOut { copy, recipe: placed, mirror: Some(mirror) })
    }
}

/// A copy of a loose file, with no neighbours to import by accident.
fn private_copy(recipe: &Recipe) -> Result<(WorkingCopy, Recipe)> {
    let file = recipe.dir.join(&recipe.command[0]);
    let name = match Language::of(&file) {
        // No module can have this name, so `random.py` does not import itself.
        Some(Language::Python) => format!("{}.bot.{}", stem_of(&file), extension_of(&file)),
        _ => name_of(&file),
    };
    let copy = WorkingCopy::open(&format!("copy {file:?} {}", cache::digest(&file)?))?;
    if !copy.is_ready {
        copy.add(&file, &copy.folder.join(&name), false)?;
    }
    let mut placed = Recipe { dir: copy.folder.clone(), ..recipe.clone() };
    placed.command[0] = name;
    Ok((copy, placed))
}

/// Links and `hidden` folders are left out.
fn copy_to_build_in(recipe: &Recipe, hidden: &[PathBuf]) -> Result<(WorkingCopy, Recipe)> {
    let is_hidden = |path: &Path| path.is_dir() && hidden.iter().any(|other| other == path);
    let is_kept = |path: &Path| !path.is_symlink() && !is_hidden(path);
    let paths = tree::walk(&recipe.dir, LARGEST_SANDBOXED_BUILD, is_kept)?;
    let digest = tree::digest_under(&recipe.dir, &paths)?;
    let copy = WorkingCopy::open(&format!("tree {:?} {:?} {digest}", recipe.dir, recipe.build))?;
    if !copy.is_ready {
        let named: Vec<PathBuf> = recipe.named_files().collect();
        for path in &paths {
            copy.add(path, &rebased(path, &recipe.dir, &copy.folder), named.contains(path))?;
        }
    }
    let placed = Recipe { dir: copy.folder.clone(), ..recipe.clone() };
    Ok((copy, placed))
}
