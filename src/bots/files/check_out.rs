//! Creates the working copy in which a bot with a snapshot runs, and adapts the bot's recipe to
//! that copy.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;

use super::in_copy::CopyWatch;
use super::list::FileList;
use super::listing::{Contents, Extent, Item};
use super::names::{path_of_name, relative_name};
use super::python_hook::put_first_on_python_path;
use super::snapshot::{Counted, KeptAs, Snapshot};
use super::store::SnapshotStore;
use super::working_copy::{Supply, WorkingCopy};
use crate::base::digest::digest_of;
use crate::base::files::text_of;
use crate::bots::recipe::{BotRecipe, Layout};

/// Creates the working copies for the bots of one command.
pub struct Copier {
    pub store: SnapshotStore,
    /// The working copies made so far, by a hash of their snapshot and build. Checkpoints that were
    /// entered together share one copy.
    shared: HashMap<String, Arc<WorkingCopy>>,
}

/// A bot whose files have been put into a working copy.
pub struct CheckedOut {
    pub watch: CopyWatch,
    /// The bot's recipe, with paths that point into the working copy. Its `build` is set only if
    /// the build still has to be run.
    pub recipe: BotRecipe,
}

impl Copier {
    pub fn new(store: SnapshotStore) -> Copier {
        Copier { store, shared: HashMap::new() }
    }

    /// Creates a bot's working copy, with only the files needed to build it. The remaining files
    /// are copied when the bot first starts.
    pub fn check_out(
        &mut self,
        recipe: &BotRecipe,
        snapshot: &Snapshot,
        list: &FileList,
        is_checkpoint: bool,
        is_sandboxed: bool,
    ) -> Result<CheckedOut> {
        let mut contents = snapshot.contents(recipe, list, &self.store)?;
        if is_sandboxed
            && !snapshot.is_isolated
            && matches!(snapshot.kept_as, KeptAs::SnapshotListing(_))
        {
            // The league was given `--sandbox` after this snapshot was taken, so the copy is
            // reduced to the bot's own files.
            let is_own = |name: &String| {
                name.is_empty()
                    || list.used.contains_key(name)
                    || (recipe.layout != Layout::Named && !name.starts_with("../"))
            };
            Arc::make_mut(&mut contents.listing)
                .retain(|name, item| is_own(name) && *item != Item::Installed);
        }
        let is_isolated = snapshot.is_isolated || is_sandboxed;
        // If the git repository is gone, the export fails and only the files stored in the run
        // folder are available.
        let commit = recipe.revision().cloned().map(|at| (at.export().unwrap_or_default(), at));
        let commit = commit.map(|(tree, revision)| (revision, tree));
        let supply = Supply { store: self.store.clone(), dir: recipe.dir.clone(), commit };
        let sharing = digest_of(&(
            &snapshot.kept_as,
            &recipe.dir,
            list.since,
            &snapshot.build,
            &snapshot.env,
        ))?;
        let program = relative_name(&recipe.dir, &path_of_name(&recipe.dir, &snapshot.command[0]));

        let known = self.shared.get(&sharing).filter(|_| is_checkpoint && !is_isolated).cloned();
        let is_new = known.is_none();
        let copy = known.map_or_else(
            || open_copy(recipe, snapshot, &contents, &program, is_isolated).map(Arc::new),
            Ok,
        )?;
        self.shared.insert(sharing, copy.clone());
        let needs_filling = is_new && !copy.is_built;
        if copy.is_built {
            copy.adopt(&contents.listing, &recipe.dir);
        }
        let is_needed_now = |(name, item): &(&String, &Item)| {
            snapshot.counted == Counted::All
                || list.used.contains_key(*name)
                || name.is_empty()
                || **name == program
                || matches!(item, Item::Link(_) | Item::Installed)
        };
        copy.fill(
            contents.listing.iter().filter(|it| needs_filling && is_needed_now(it)),
            &supply,
        )?;
        // An environment variable may give the build the checkpoint's path, so the checkpoint is
        // then copied before the build.
        let is_built_in = snapshot.build.is_some() && !snapshot.env.is_empty();
        copy.fill(
            contents.added.iter().filter(|(name, _)| is_built_in || **name == program),
            &supply,
        )?;
        let dir = copy.copy_of(&recipe.dir);
        std::fs::create_dir_all(&dir)?;
        if let Some(commit) = snapshot.checkout.as_ref().filter(|_| needs_filling) {
            commit.give_history(&copy.copy_of(&recipe.project()), !is_sandboxed)?;
        }
        let build = snapshot.build.clone().filter(|_| needs_filling);
        if build.is_some() {
            // The copied program is given an old date, because `make` rebuilds a program only if it
            // is older than its sources.
            let _ = filetime::set_file_mtime(dir.join(&program), SystemTime::UNIX_EPOCH.into());
        }

        // A driver is compiled together with the whole submission, so the whole folder counts as
        // the bot.
        let layout = if recipe.driver_beside().is_some() { Layout::Folder } else { recipe.layout };
        let mut placed = BotRecipe {
            build,
            env: snapshot.env.clone(),
            runner: recipe.runner.clone(),
            ..BotRecipe::new(snapshot.command.clone(), &dir, layout)
        };
        let imports = snapshot.import_folders.iter().map(|name| path_of_name(&dir, name));
        put_first_on_python_path(&mut placed.env, imports.collect())?;
        keep_tools_in_the_copy(&mut placed, &contents);
        Ok(CheckedOut {
            watch: CopyWatch::new(copy, contents, supply, is_isolated),
            recipe: placed,
        })
    }
}

/// Opens a working copy for the snapshot: a cached copy if the bot has a build command, and a
/// temporary copy otherwise.
fn open_copy(
    recipe: &BotRecipe,
    snapshot: &Snapshot,
    contents: &Contents,
    program: &str,
    is_isolated: bool,
) -> Result<WorkingCopy> {
    let items = || contents.listing.iter().chain(&contents.added);
    let is_bare = |item: &Item| matches!(item, Item::Folder { extent: Extent::Bare, .. });
    let steps_up = items().filter(|it| !is_bare(it.1)).map(|it| it.0.matches("../").count()).max();
    let folders = Vec::from_iter(recipe.dir.ancestors());
    let top: PathBuf =
        match steps_up.or(Some(0)).filter(|_| is_isolated).and_then(|steps| folders.get(steps)) {
            Some(folder) => folder.into(),
            None => folders[folders.len() - 1].into(),
        };
    let place = (!is_isolated).then_some(&recipe.dir);
    if snapshot.build.is_none() {
        return WorkingCopy::temporary(
            &digest_of(&(place, contents.get(program).and_then(Item::digest)))?,
            &top,
        );
    }
    // For a git revision, file dates are left out of the cache key. They come from the work tree,
    // and a changed date is no reason to rebuild.
    let inputs =
        items().filter(|it| contents.listing.contains_key(it.0) || !snapshot.env.is_empty());
    let inputs = inputs.filter(|it| !matches!(it.1, Item::Folder { .. }));
    let inputs = inputs
        .map(|(name, item)| (name, item.digest(), recipe.revision().is_none().then_some(item)));
    let commit = snapshot.checkout.as_ref().map(|it| &it.commit);
    let key = digest_of(&(Vec::from_iter(inputs), place, &snapshot.build, &snapshot.env, commit))?;
    WorkingCopy::cached(&key, &top)
}

/// Sets environment variables that stop Cargo and uv from writing to folders that the working copy
/// shares with the original project.
fn keep_tools_in_the_copy(placed: &mut BotRecipe, contents: &Contents) {
    const TARGET: &str = "CARGO_TARGET_DIR";
    let is_shared = placed
        .env
        .get(TARGET)
        .map_or(std::env::var_os(TARGET).is_some() || placed.command[0] == "cargo", |own| {
            Path::new(own).has_root()
        });
    placed.env.extend(is_shared.then(|| (TARGET.into(), text_of(&placed.dir.join("target")))));
    const ENVIRONMENT: &str = "UV_PROJECT_ENVIRONMENT";
    let has_environment = placed.env.contains_key(ENVIRONMENT)
        || std::env::var_os(ENVIRONMENT).is_some()
        || contents
            .listing
            .iter()
            .any(|(name, item)| *item == Item::Installed && name.ends_with(".venv"));
    placed.env.extend(has_environment.then(|| ("UV_NO_SYNC".into(), "1".into())));
}
