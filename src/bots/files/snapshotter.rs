//! Decides which files go into a bot's snapshot, and rewrites the bot's command to run in a copy of
//! them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;

use super::declared::{self, PathsNamedByBot};
use super::file_list::FileList;
use super::listing::{IncludedFolderContents, SnapshotItem, SnapshotListing, WorkingCopyContents};
use super::names::{join_normalized, path_relative_to_folder};
use super::project::{PathsUsedByBot, add_project_files_to_scanner};
use super::scanner::ProjectScanner;
use super::snapshot::{FilesInVersionHash, Snapshot, SnapshotStorage};
use super::store::SnapshotStore;
use crate::base::digest::sha256_of_json;
use crate::base::files::{
    absolute_path_resolving_links, extension_of, file_name_of, parent_folder, path_to_string,
    stem_of,
};
use crate::bots::Bot;
use crate::bots::cache;
use crate::bots::driver::Driver;
use crate::bots::folder_files::FileDigests;
use crate::bots::language::{Language, is_native_executable};
use crate::bots::recipe::{BotFileScope, BotRecipe, FileOrigin};
use crate::bots::revision::Revision;
use crate::bots::setup_error::bot_setup_error;
use crate::bots::toolchain::tools::Toolchain;
use crate::process::is_file_tracing_supported;

/// Takes a snapshot (a saved copy of the files) of each bot that is being added to a run.
pub struct Snapshotter<'a> {
    store: &'a SnapshotStore,
    /// The hash of each list of a project's files made so far, with its git commit and the time it
    /// was made. All training checkpoints of one bot share a list.
    listing_cache: HashMap<String, (String, Option<Revision>, SystemTime)>,
    shares_between_students: bool,
}

impl<'a> Snapshotter<'a> {
    pub fn new(store: &'a SnapshotStore) -> Snapshotter<'a> {
        Snapshotter { store, listing_cache: HashMap::new(), shares_between_students: true }
    }

    /// Creates a `Snapshotter` for a copy of files that only one bot uses. Other copies may be
    /// shared by students with identical work, so they rename a single submitted file to hide its
    /// author's name. This `Snapshotter` need not hide that name.
    pub fn keeping_submission_file_names(store: &'a SnapshotStore) -> Snapshotter<'a> {
        Snapshotter { shares_between_students: false, ..Snapshotter::new(store) }
    }

    /// Takes a snapshot of the files of `bot`. If the project is too large to copy whole and `seen`
    /// does not say which files the bot uses, this fails with `ProjectTooLargeError`.
    pub fn take_snapshot(
        &mut self,
        bot: &Bot,
        recipe: &BotRecipe,
        toolchain: &Toolchain,
        seen: Option<&PathsUsedByBot>,
    ) -> Result<(Snapshot, FileList)> {
        let since = SystemTime::now();
        let mut scanner = project_scanner_for_bot(bot, recipe, toolchain)?;
        let has_folder = scanner.source_path_of(&recipe.dir).is_dir();
        if let Some(revision) = recipe.revision().filter(|_| !has_folder) {
            return Err(bot_setup_error!(
                "the bot's folder {} is not in commit {}. Name a program that is in the commit, \
                 or a later commit",
                recipe.dir.display(),
                revision.short_commit()
            ));
        } else if recipe.command.is_empty() || !has_folder {
            return Err(bot_setup_error!(
                "the bot's folder {} no longer exists. Put the folder back, or enter the bot \
                 from its new place",
                recipe.dir.display()
            ));
        }
        let is_isolated = scanner.is_isolated;
        let is_handed_in = recipe.layout == BotFileScope::Folder
            || (bot.submission.is_some() && !bot.is_anonymous());
        let counted = match toolchain.can_see_files_opened_by_bot(recipe) {
            _ if is_isolated || is_handed_in || recipe.build.is_some() => FilesInVersionHash::All,
            true if is_file_tracing_supported() => FilesInVersionHash::Used,
            true => FilesInVersionHash::UsedAndData,
            false => FilesInVersionHash::All,
        };
        let parts = bot.checkpoint.as_ref().map_or(&[][..], |checkpoint| &checkpoint.parts);
        let PathsNamedByBot { mut command, env, paths } =
            declared::find_declared_paths(recipe, toolchain, parts)?;
        let (own, shared): (Vec<_>, Vec<_>) =
            paths.iter().partition(|path| parts.iter().any(|part| path.starts_with(part)));
        let top = match is_isolated {
            true => common_ancestor(&recipe.dir, &paths),
            false => PathBuf::new(),
        };

        let mut checkpoint = scanner.clone();
        for path in own.into_iter().chain(parts.iter().filter(|_| !is_isolated)) {
            checkpoint.add_required_path(path)?;
        }
        let key = sha256_of_json(&(
            recipe.revision(),
            &recipe.dir,
            recipe.layout,
            &shared,
            &recipe.build,
        ))? + &format!(
            "{:p} {is_isolated} {} {:?}",
            scanner.on_demand_paths,
            seen.is_some(),
            recipe.driver_to_copy()
        );
        if bot.checkpoint.is_none() || !self.listing_cache.contains_key(&key) {
            add_project_files_to_scanner(
                &mut scanner,
                recipe,
                toolchain.can_see_files_opened_by_bot(recipe),
                seen,
            )?;
            for path in shared {
                scanner.add_required_path(path)?;
            }
            parts.iter().for_each(|part| {
                scanner.add_folder_without_contents(
                    parent_folder(part),
                    IncludedFolderContents::Searched,
                )
            });
            let mut listing = scanner.store_and_list_files(&recipe.dir, &top, self.store)?;
            if recipe.layout == BotFileScope::Loose
                && can_rename_submission_file(recipe, &command[0])
            {
                // A single submitted file is renamed. If students with identical work may share
                // this copy, the file gets a generic name that does not reveal its author.
                // Otherwise it gets a name that Python cannot import, so that a file called
                // `random.py` does not import itself.
                let file = listing.remove(&command[0]);
                command[0] = if self.shares_between_students {
                    generic_submission_file_name(&command[0])
                } else {
                    non_importable_file_name(&command[0])
                };
                listing.extend(file.map(|file| (command[0].clone(), file)));
            }
            if let Some(driver) = recipe.driver_to_copy() {
                self.add_driver(driver, &mut listing)?;
            }
            let digest = self.store.add_bytes(&serde_json::to_vec(&listing)?)?;
            self.listing_cache.insert(
                key.clone(),
                (digest, git_revision_for_working_copy(recipe, is_isolated), since),
            );
        }
        let (digest, checkout, since) = self.listing_cache[&key].clone();
        let listing = self.store.read_file_listing(&digest)?;
        let mut added_items = checkpoint.store_and_list_files(&recipe.dir, &top, self.store)?;
        added_items.retain(|name, item| item.digest().is_some() || !listing.contains_key(name));
        let contents = WorkingCopyContents { dir: recipe.dir.clone(), listing, added_items };

        let mut build = recipe.build.clone();
        if let Some(driver) = recipe.driver_to_copy() {
            // The driver runs instead of the submission, and gets the submission's file name as an
            // argument.
            command.insert(0, driver.program_file_name());
            build = None;
        }
        let used = file_digests_under_paths(&contents, &paths);
        let mut files = match counted {
            FilesInVersionHash::All => {
                contents.digests().map(|(name, it)| (name.clone(), it.clone())).collect()
            }
            _ => used.clone(),
        };
        if let Some(revision) = recipe.revision() {
            // For a bot taken from a git commit, only the files that identify the bot's version are
            // copied into the run's file store. The commit's other files can be fetched from git
            // when they are needed.
            let tree = revision.export_files_to_cache()?;
            for (name, digest) in &files {
                if self.store.find_file_by_digest(digest)?.is_none() {
                    self.store.add_file(
                        &revision
                            .path_in_exported_commit(&tree, &join_normalized(&recipe.dir, name)),
                    )?;
                }
            }
        }
        files.retain(|name, _| !recipe.is_file_of_builtin_driver(name));
        let snapshot = Snapshot {
            kept_as: SnapshotStorage::SnapshotListing(digest),
            identity: digest_of_files_and_commands(recipe, files, &command, &build, &env)?,
            command,
            build,
            env,
            counted,
            is_isolated,
            import_folders: declared::project_folders_on_python_path(recipe, toolchain)?,
            checkout,
        };
        let used = if is_isolated { FileDigests::new() } else { used };
        Ok((
            snapshot,
            FileList {
                used,
                added: contents.added_items,
                since: Some(since),
                ..FileList::default()
            },
        ))
    }

    fn add_driver(&self, driver: &Driver, listing: &mut SnapshotListing) -> Result<()> {
        let mut files = Vec::new();
        if let Driver::File(path) = driver {
            files.push((file_name_of(path), self.store.add_file(path)?));
        }
        for (name, text) in driver.embedded_source_files() {
            files.push((name.to_owned(), self.store.add_bytes(text.as_bytes())?));
        }
        let item = |digest| SnapshotItem::File { digest, modified: SystemTime::now(), mode: 0o755 };
        listing.extend(files.into_iter().map(|(name, digest)| (name, item(digest))));
        Ok(())
    }
}

fn project_scanner_for_bot(
    bot: &Bot,
    recipe: &BotRecipe,
    toolchain: &Toolchain,
) -> Result<ProjectScanner> {
    let mut excluded_paths =
        BTreeSet::from_iter(toolchain.run_folder.map(absolute_path_resolving_links));
    excluded_paths.insert(cache::cache_root_folder()?);
    // A sandboxed bot must not see another bot's folder, even one inside its own folder.
    excluded_paths.extend(
        toolchain.sandbox.iter().flat_map(|it| it.hidden_paths()).filter(|it| it.is_dir()).cloned(),
    );
    let program = recipe.command.first().and_then(|first| recipe.file_named_by_argument(first));
    let is_output = |program: &PathBuf| {
        recipe.build.is_some() && recipe.revision().is_none() && is_native_executable(program)
    };
    excluded_paths.extend(program.filter(is_output));
    let is_sandboxed = toolchain.sandbox.is_some();
    Ok(ProjectScanner {
        project: recipe.project_folder(),
        commit: recipe
            .revision()
            .map(|it| it.export_files_to_cache().map(|tree| (it.clone(), tree)))
            .transpose()?,
        is_sandboxed,
        is_isolated: is_sandboxed
            || recipe.origin == FileOrigin::Archive
            || recipe.layout == BotFileScope::Loose
            || bot.is_from_class_folder(),
        has_build_command: recipe.build.is_some(),
        restores_execute_bits: !recipe.layout.is_command_from_user(),
        excluded_paths,
        on_demand_paths: bot.checkpoint.as_ref().map(|it| it.series.clone()).unwrap_or_default(),
        found_items: BTreeMap::new(),
    })
}

/// Returns the hashes of the files in `contents` that are among `paths` or inside one of them.
fn file_digests_under_paths(
    contents: &WorkingCopyContents,
    paths: &BTreeSet<PathBuf>,
) -> FileDigests {
    let mut digests = FileDigests::new();
    for path in paths
        .iter()
        .flat_map(|path| [path.clone(), dunce::canonicalize(path).unwrap_or(path.clone())])
    {
        let name = path_relative_to_folder(&contents.dir, &path);
        let inside = format!("{name}/");
        for listing in [&*contents.listing, &contents.added_items] {
            let below = listing.range(inside.clone()..).take_while(|it| it.0.starts_with(&inside));
            let items = below.chain(listing.get_key_value(&name));
            digests
                .extend(items.filter_map(|(name, it)| Some((name.clone(), it.digest()?.clone()))));
        }
    }
    digests
}

/// Returns a hash of a bot's files and commands, which identifies the bot's version. If the bot has
/// only one file, that file's name is left out, so that identical work under different file names
/// gets the same hash.
fn digest_of_files_and_commands(
    recipe: &BotRecipe,
    files: FileDigests,
    command: &[String],
    build: &Option<Vec<String>>,
    env: &BTreeMap<String, String>,
) -> Result<String> {
    let program = &command[usize::from(recipe.driver_to_copy().is_some())];
    let is_alone = files.keys().all(|name| name == program || (name == &command[0]));
    let neutral = |name: &String| match name == program
        && is_alone
        && can_rename_submission_file(recipe, name)
    {
        true => generic_submission_file_name(name),
        false => name.clone(),
    };
    let files: BTreeMap<_, _> =
        files.iter().map(|(name, digest)| (neutral(name), digest)).collect();
    sha256_of_json(&(files, "", Vec::from_iter(command.iter().map(neutral)), build, env))
}

/// Returns the commit that git should report as checked out if the bot or its build runs git inside
/// the copy of its project. Returns `None` if the copy needs no `.git` folder: the project is not
/// in git, or the copy holds only the bot's own files (`is_isolated`) and has no build.
fn git_revision_for_working_copy(recipe: &BotRecipe, is_isolated: bool) -> Option<Revision> {
    let may_ask = !is_isolated || recipe.build.is_some();
    let head = || {
        recipe
            .project_folder()
            .join(".git")
            .exists()
            .then(|| Revision::find(&recipe.dir, "HEAD").ok())
    };
    may_ask.then(|| recipe.revision().cloned().or_else(|| head().flatten())).flatten()
}

fn can_rename_submission_file(recipe: &BotRecipe, name: &str) -> bool {
    recipe.driver.as_ref().is_none_or(|driver| !driver.source_mentions_file_name(Path::new(name)))
}

/// Returns the name under which a submission of one file is copied, such as `submission.py`. The
/// neutral name lets identical files from different students share their games.
pub fn generic_submission_file_name(own_name: &str) -> String {
    path_to_string(&Path::new("submission").with_extension(extension_of(Path::new(own_name))))
}

/// Returns a name for a single-file submission that no Python module can have, so that a file
/// called `random.py` does not import itself.
fn non_importable_file_name(name: &str) -> String {
    let file = Path::new(name);
    match Language::from_extension(file) {
        Some(Language::Python) => format!("{}.bot.{}", stem_of(file), extension_of(file)),
        _ => name.to_owned(),
    }
}

/// Returns the deepest folder that contains, or is, `start` and all of `paths`.
fn common_ancestor(start: &Path, paths: &BTreeSet<PathBuf>) -> PathBuf {
    let common = start.ancestors().find(|folder| paths.iter().all(|path| path.starts_with(folder)));
    common.unwrap_or(start).to_owned()
}
