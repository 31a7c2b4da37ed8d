//! Creates a working copy (a folder filled with a bot's saved files, in which the bot runs), and
//! points the bot's build and run commands at that copy.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;

use super::file_list::FileList;
use super::listing::{IncludedFolderContents, SnapshotItem, WorkingCopyContents};
use super::names::{join_normalized, path_relative_to_folder};
use super::python_hook::put_first_on_python_path;
use super::snapshot::{FilesInVersionHash, Snapshot, SnapshotStorage};
use super::store::SnapshotStore;
use super::working_copy::{WorkingCopy, WorkingCopyFileSources};
use super::working_copy_watcher::WorkingCopyWatcher;
use crate::base::digest::sha256_of_json;
use crate::base::files::path_to_string;
use crate::bots::language::{is_native_executable, is_shared_library};
use crate::bots::recipe::{BotFileScope, BotRecipe};
use crate::bots::revision::is_untracked;

/// Creates the working copies of bots, which are the copies of their projects that they run in.
pub struct WorkingCopyFactory {
    pub store: SnapshotStore,
    /// The copies of projects made so far, keyed by a hash of their files and build. Training
    /// checkpoints that joined the run together share one copy.
    shared_copies: HashMap<String, Arc<WorkingCopy>>,
}

/// A bot whose files have been put into a working copy.
pub struct BotInWorkingCopy {
    pub watcher: WorkingCopyWatcher,
    /// The bot's build and run settings, with paths that point into the copy of its project. Their
    /// `build` is set only if the build still has to be run.
    pub recipe: BotRecipe,
}

impl WorkingCopyFactory {
    pub fn new(store: SnapshotStore) -> WorkingCopyFactory {
        WorkingCopyFactory { store, shared_copies: HashMap::new() }
    }

    /// Creates a bot's working copy, with only the files needed to build it. The remaining files
    /// are copied when the bot first starts.
    pub fn create_working_copy(
        &mut self,
        recipe: &BotRecipe,
        snapshot: &Snapshot,
        list: &FileList,
        is_checkpoint: bool,
        is_sandboxed: bool,
    ) -> Result<BotInWorkingCopy> {
        let mut contents = snapshot.working_copy_contents(recipe, list, &self.store)?;
        if is_sandboxed
            && !snapshot.is_isolated
            && matches!(snapshot.kept_as, SnapshotStorage::SnapshotListing(_))
        {
            // The bot is now sandboxed, but its project was saved without a sandbox, as when
            // `--sandbox` is turned on in an existing league. A sandboxed bot may see only its own
            // files, so the rest of the project is left out of the copy.
            let is_own = |name: &String| {
                name.is_empty()
                    || list.used.contains_key(name)
                    || (recipe.layout != BotFileScope::Named && !name.starts_with("../"))
            };
            Arc::make_mut(&mut contents.listing)
                .retain(|name, item| is_own(name) && *item != SnapshotItem::Installed);
        }
        let is_isolated = snapshot.is_isolated || is_sandboxed;
        // If the git repository is gone, the export fails and only the files stored in the run
        // folder are available.
        let commit = recipe
            .revision()
            .cloned()
            .map(|at| (at.export_files_to_cache().unwrap_or_default(), at));
        let commit = commit.map(|(tree, revision)| (revision, tree));
        let supply =
            WorkingCopyFileSources { store: self.store.clone(), dir: recipe.dir.clone(), commit };
        let sharing = sha256_of_json(&(
            &snapshot.kept_as,
            &recipe.dir,
            list.since,
            &snapshot.build,
            &snapshot.env,
        ))?;
        let program = path_relative_to_folder(
            &recipe.dir,
            &join_normalized(&recipe.dir, &snapshot.command[0]),
        );

        let known =
            self.shared_copies.get(&sharing).filter(|_| is_checkpoint && !is_isolated).cloned();
        let is_new = known.is_none();
        let copy = known.map_or_else(
            || open_working_copy(recipe, snapshot, &contents, &program, is_isolated).map(Arc::new),
            Ok,
        )?;
        self.shared_copies.insert(sharing, copy.clone());
        let needs_filling = is_new && !copy.is_built;
        if copy.is_built {
            copy.mark_items_as_copied(&contents.listing, &recipe.dir);
        }
        let is_needed_now = |(name, item): &(&String, &SnapshotItem)| {
            snapshot.counted == FilesInVersionHash::All
                || list.used.contains_key(*name)
                || name.is_empty()
                || **name == program
                || matches!(item, SnapshotItem::Link(_) | SnapshotItem::Installed)
        };
        copy.write_missing_items(
            contents.listing.iter().filter(|it| needs_filling && is_needed_now(it)),
            &supply,
        )?;
        // A training checkpoint is normally copied only when the bot first starts. If the bot has
        // both a build and environment variables, the checkpoint is copied now, because a variable
        // may pass its path to the build.
        let is_built_in = snapshot.build.is_some() && !snapshot.env.is_empty();
        copy.write_missing_items(
            contents.added_items.iter().filter(|(name, _)| is_built_in || **name == program),
            &supply,
        )?;
        let dir = copy.path_in_copy(&recipe.dir);
        std::fs::create_dir_all(&dir)?;
        if let Some(commit) = snapshot.checkout.as_ref().filter(|_| needs_filling) {
            commit
                .create_git_folder(&copy.path_in_copy(&recipe.project_folder()), !is_sandboxed)?;
        }
        let build = snapshot.build.clone().filter(|_| needs_filling);
        if build.is_some() {
            // The copied programs are given a very old date to force `make` to rebuild them,
            // because `make` rebuilds a program only if it is older than its sources. A library
            // that git tracks, or that `files` lists, was supplied ready-made and keeps its date.
            let is_program = |name: &&String| {
                let original = join_normalized(&recipe.dir, name);
                let is_compiled = is_native_executable(&original) || is_shared_library(&original);
                let is_listed = recipe.is_in_files_setting(&original);
                **name == program || (is_compiled && !is_listed && is_untracked(&original))
            };
            for name in contents.digests().map(|(name, _)| name).filter(is_program) {
                let _ = filetime::set_file_mtime(dir.join(name), SystemTime::UNIX_EPOCH.into());
            }
        }

        // A wrapper program that calls the student's code is compiled together with the whole
        // submission, so the whole folder counts as the bot.
        let layout =
            if recipe.driver_to_copy().is_some() { BotFileScope::Folder } else { recipe.layout };
        let mut placed = BotRecipe {
            build,
            env: snapshot.env.clone(),
            runner: recipe.runner.clone(),
            ..BotRecipe::new(snapshot.command.clone(), &dir, layout)
        };
        let imports = snapshot.import_folders.iter().map(|name| join_normalized(&dir, name));
        put_first_on_python_path(&mut placed.env, imports.collect())?;
        redirect_cargo_and_uv_output(&mut placed, &contents);
        Ok(BotInWorkingCopy {
            watcher: WorkingCopyWatcher::new(copy, contents, supply, is_isolated),
            recipe: placed,
        })
    }
}

/// Opens a working copy for the snapshot: a cached copy if the bot has a build command, and a
/// temporary copy otherwise.
fn open_working_copy(
    recipe: &BotRecipe,
    snapshot: &Snapshot,
    contents: &WorkingCopyContents,
    program: &str,
    is_isolated: bool,
) -> Result<WorkingCopy> {
    let items = || contents.listing.iter().chain(&contents.added_items);
    let is_bare = |item: &SnapshotItem| {
        matches!(item, SnapshotItem::Folder { extent: IncludedFolderContents::Bare, .. })
    };
    let steps_up = items().filter(|it| !is_bare(it.1)).map(|it| it.0.matches("../").count()).max();
    let folders = Vec::from_iter(recipe.dir.ancestors());
    let top: PathBuf =
        match steps_up.or(Some(0)).filter(|_| is_isolated).and_then(|steps| folders.get(steps)) {
            Some(folder) => folder.into(),
            None => folders[folders.len() - 1].into(),
        };
    let place = (!is_isolated).then_some(&recipe.dir);
    if snapshot.build.is_none() {
        return WorkingCopy::create_temporary(
            &sha256_of_json(&(
                place,
                contents.item_at_path(program).and_then(SnapshotItem::digest),
            ))?,
            &top,
        );
    }
    // For a git revision, file dates are left out of the cache key. They come from the work tree,
    // and a changed date is no reason to rebuild.
    let inputs =
        items().filter(|it| contents.listing.contains_key(it.0) || !snapshot.env.is_empty());
    let inputs = inputs.filter(|it| !matches!(it.1, SnapshotItem::Folder { .. }));
    let inputs = inputs
        .map(|(name, item)| (name, item.digest(), recipe.revision().is_none().then_some(item)));
    let commit = snapshot.checkout.as_ref().map(|it| &it.commit);
    let key =
        sha256_of_json(&(Vec::from_iter(inputs), place, &snapshot.build, &snapshot.env, commit))?;
    WorkingCopy::open_cached(&key, &top)
}

/// Sets environment variables that stop Cargo and uv from writing to folders that the working copy
/// shares with the original project.
fn redirect_cargo_and_uv_output(placed: &mut BotRecipe, contents: &WorkingCopyContents) {
    const CARGO_TARGET_VAR: &str = "CARGO_TARGET_DIR";
    let is_shared = placed.env.get(CARGO_TARGET_VAR).map_or(
        std::env::var_os(CARGO_TARGET_VAR).is_some() || placed.command[0] == "cargo",
        |own| Path::new(own).has_root(),
    );
    placed.env.extend(
        is_shared.then(|| (CARGO_TARGET_VAR.into(), path_to_string(&placed.dir.join("target")))),
    );
    const UV_ENVIRONMENT_VAR: &str = "UV_PROJECT_ENVIRONMENT";
    let has_environment = placed.env.contains_key(UV_ENVIRONMENT_VAR)
        || std::env::var_os(UV_ENVIRONMENT_VAR).is_some()
        || contents
            .listing
            .iter()
            .any(|(name, item)| *item == SnapshotItem::Installed && name.ends_with(".venv"));
    placed.env.extend(has_environment.then(|| ("UV_NO_SYNC".into(), "1".into())));
}
