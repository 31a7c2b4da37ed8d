//! Finds the files of a bot that are known before it runs: those named in its command and settings,
//! and the source files that they import.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::installed::is_installed;
use super::names::{name_in_list, relative_name};
use crate::base::files::{folder_of, real_path, text_of};
use crate::bots::language::{Language, is_interpreter, is_native};
use crate::bots::recipe::{BotRecipe, Layout, PythonCall, spellings};
use crate::bots::revision::Revision;
use crate::bots::toolchain::installation;
use crate::bots::toolchain::tools::Toolchain;
use crate::bots::tree::{files_under, is_authors, sources_under};

/// The most files of one folder that are hashed. In a larger folder only the source files are, so
/// that runs start quickly.
const MOST_CHECKED_FILES: usize = 1000;

/// The paths that a bot's command, environment and `files` setting name.
pub struct Named {
    /// The bot's command, with each path rewritten to work inside a working copy. The paths in
    /// `env` are rewritten in the same way.
    pub command: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// The files and folders that the bot names, and the source files that the named programs
    /// import.
    pub paths: BTreeSet<PathBuf>,
}

/// Finds the paths that a bot's command, environment and `files` setting name. A bot at a git
/// revision takes only its `files` and its `checkpoint` from the work tree.
pub fn named(recipe: &BotRecipe, toolchain: &Toolchain, checkpoint: &[PathBuf]) -> Result<Named> {
    let (mut command, mut env) = (recipe.command.clone(), recipe.env.clone());
    if recipe.layout == Layout::Loose {
        return Ok(Named { paths: [recipe.dir.join(&command[0])].into(), command, env });
    }
    let tree = recipe.revision().map(Revision::export).transpose()?;
    let commit = recipe.revision().zip(tree.as_deref());
    let committed =
        commit.map_or(recipe.clone(), |(revision, tree)| recipe.moved_to(revision, tree));
    let original =
        |path: &Path| commit.map_or(path.to_owned(), |(at, tree)| at.in_work_tree(tree, path));
    let project = recipe.project();
    if let Some(tool) = recipe.file_named_by(&command[0]).filter(|it| is_tool(it, &project)) {
        command[0] = text_of(&tool);
    }

    let mut paths = BTreeSet::from_iter(
        recipe.files.iter().filter(|it| toolchain.may_take(recipe, it)).cloned(),
    );
    let committed_words = committed.command.iter().chain(committed.env.values());
    let mut is_module = false;
    for (word, committed_word) in command.iter_mut().chain(env.values_mut()).zip(committed_words) {
        if std::mem::replace(&mut is_module, word == "-m") {
            let module = word.replace('.', "/");
            for name in [format!("{module}.py"), format!("{module}/__main__.py")] {
                if let Some(file) = committed.file_named_by(&name) {
                    paths.extend(
                        known_sources(&committed, toolchain, &file)?.iter().map(|it| original(it)),
                    );
                }
            }
            continue;
        }
        let find = |recipe: &BotRecipe, word| {
            recipe.file_named_by(word).or_else(|| recipe.folder_named_by(word))
        };
        let is_absolute = spellings(word).any(|it| Path::new(it).has_root());
        let is_in_no_commit = |path: &PathBuf| {
            is_absolute
                || !path.starts_with(&project)
                || checkpoint.iter().any(|it| path.starts_with(it))
        };
        let found =
            find(&committed, committed_word).or_else(|| find(recipe, word).filter(is_in_no_commit));
        let Some(found) = found.filter(|it| toolchain.may_take(&committed, it)) else { continue };
        let path = original(&found);
        let is_built = recipe.build.is_some() && is_native(&path);
        // A program outside the project cannot be the output of a build in the working copy. It is
        // skipped here, and the file tracker reports it.
        let is_foreign_output = is_built && is_absolute && !path.starts_with(&project);
        let is_the_run = toolchain.run_folder.is_some_and(|run| real_path(run) == path);
        if is_tool(&path, &project) || is_foreign_output || is_the_run {
            continue;
        }
        *word = reworded(word, &recipe.dir, &path);
        let is_output = recipe.build.is_some() && path.starts_with(&recipe.dir);
        if is_output
            || (path.starts_with(&project) && is_installed(&path, &project))
            || path == recipe.dir
        {
            continue;
        } else if found.is_file() {
            let sources = known_sources(&committed, toolchain, &found)?.into_iter();
            paths.extend(
                sources.filter(|it| toolchain.may_take(&committed, it)).map(|it| original(&it)),
            );
        }
        if toolchain.confinement.is_some() && Language::of(&path) == Some(Language::JavaScript) {
            // Node reads `package.json` and `node_modules` although no source file names them.
            let parts = ["package.json", "node_modules"].map(|name| folder_of(&path).join(name));
            paths.extend(
                parts.into_iter().filter(|it| it.exists() && toolchain.may_take(recipe, it)),
            );
        }
        paths.insert(path);
    }
    Ok(Named { command, env, paths })
}

/// Returns whether `file` is an interpreter or a program on `PATH`. Such tools are not copied,
/// because they work only where they were installed.
pub fn is_tool(file: &Path, project: &Path) -> bool {
    let is_on_path = || {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let mut folders = std::env::split_paths(&path).flat_map(dunce::canonicalize);
        folders.any(|folder| folder == folder_of(file))
    };
    file.is_file() && (is_interpreter(file) || (!file.starts_with(project) && is_on_path()))
}

/// Rewrites `word`, a command argument that names `path`, to use a path relative to `dir`, so that
/// it also works in a working copy.
fn reworded(word: &str, dir: &Path, path: &Path) -> String {
    let is_plain = |typed: &str| Path::new(typed).is_relative() && dir.join(typed) == path;
    match spellings(word).find(|typed| is_plain(typed) || dir.join(typed).exists()) {
        Some(typed) if !is_plain(typed) => {
            let (name, slash) =
                (relative_name(dir, path), if typed.ends_with('/') { "/" } else { "" });
            // A file on another Windows drive has no relative path, so it keeps its absolute path.
            let start = if Path::new(&name).has_root() { "" } else { "./" };
            format!("{}{start}{name}{slash}", &word[..word.len() - typed.len()])
        }
        _ => word.to_owned(),
    }
}

/// Lists the files to check for a bot that runs from its original folder. If the referee cannot see
/// which files the bot opens, everything in the bot's folders is listed.
pub fn files_in_place(recipe: &BotRecipe, toolchain: &Toolchain) -> Result<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    for listed in recipe.files.iter().filter(|path| toolchain.may_take(recipe, path)) {
        files.extend(files_under(listed, |inner| toolchain.may_follow(listed, inner)));
    }
    for file in recipe.named_files().filter(|file| toolchain.may_take(recipe, file)) {
        if recipe.layout == Layout::Folder && Language::of(&file).is_some_and(Language::is_compiled)
        {
            files.extend(sources_under(&recipe.dir));
        }
        files.extend(known_sources(recipe, toolchain, &file)?);
    }
    if !toolchain.observes(recipe) {
        let is_shown_its_folder = recipe.layout == Layout::Folder
            || (recipe.layout == Layout::Workspace && toolchain.confinement.is_some());
        let named = recipe.command.iter().filter_map(|word| recipe.folder_named_by(word));
        let named =
            named.filter(|folder| *folder != recipe.dir && toolchain.may_take(recipe, folder));
        for folder in named.chain(is_shown_its_folder.then(|| recipe.dir.clone())) {
            let all = files_under(&folder, |path| is_authors(path) && !path.is_symlink());
            let all = Vec::from_iter(all.take(MOST_CHECKED_FILES + 1));
            let bytes: u64 = all.iter().flat_map(|file| file.metadata()).map(|it| it.len()).sum();
            match all.len() > MOST_CHECKED_FILES || bytes > 1 << 30 {
                true => files.extend(sources_under(&folder)),
                false => files.extend(all),
            }
        }
    }
    files.retain(|file| file.is_file() && !is_interpreter(file));
    Ok(files)
}

/// Returns `file` and the source files that it imports, according to its compiler or Python's
/// parser. For other languages, imports are guessed from the text unless the referee can see which
/// files the bot opens.
fn known_sources(
    recipe: &BotRecipe,
    toolchain: &Toolchain,
    file: &Path,
) -> Result<BTreeSet<PathBuf>> {
    match Language::of(file) {
        Some(Language::JavaScript | Language::Shell)
            if toolchain.observes(recipe) && recipe.build.is_none() =>
        {
            Ok([file.to_owned()].into())
        }
        _ => Ok(toolchain.sources(recipe, file)?.files),
    }
}

/// Lists the files that a sandboxed bot may read when it runs from its original folder: the named
/// files, and their imports from the same folder or below, except for another bot's files.
pub fn visible_files(recipe: &BotRecipe, toolchain: &Toolchain) -> Result<Vec<PathBuf>> {
    let Some(confinement) = toolchain.confinement else { return Ok(Vec::new()) };
    let is_hidden = |path: &Path| confinement.hidden().iter().any(|other| path.starts_with(other));
    let mut visible = recipe.files.clone();
    for file in recipe.named_files() {
        let imports = toolchain.sources(recipe, &file)?.files.into_iter();
        let is_near = |import: &Path| {
            import.starts_with(folder_of(&file))
                || (recipe.function().is_some() && import.starts_with(&recipe.dir))
        };
        visible.extend(imports.filter(|import| is_near(import) && !is_hidden(import)));
        visible.push(file);
    }
    Ok(visible)
}

/// Lists the project folders on Python's import path, as after `pip install -e`. A bot in a working
/// copy must import from the copies of these folders instead.
pub fn import_folders(recipe: &BotRecipe, toolchain: &Toolchain) -> Result<Vec<String>> {
    let project = recipe.project();
    let python = match recipe.python() {
        _ if recipe.layout == Layout::Loose => None,
        Some(PythonCall::Usual) => installation::python().ok(),
        // The named interpreter is not queried for a sandboxed bot, since that would let the bot's
        // author run a program outside the sandbox.
        _ if toolchain.confinement.is_some() => None,
        Some(PythonCall::Named(name)) => {
            which::which_in(name, std::env::var_os("PATH"), &recipe.dir).ok()
        }
        // A script or a tool such as `uv run` may start the Python in the project's virtualenv.
        None => {
            let homes = [&recipe.dir, &project].into_iter();
            let environments = homes.flat_map(|home| [home.join(".venv"), home.join("venv")]);
            environments.map(|it| installation::python_of(&it)).find(|python| python.is_file())
        }
    };
    let Some(python) = python else { return Ok(Vec::new()) };
    let folders = installation::import_folders(&python)?.into_iter().flat_map(dunce::canonicalize);
    let own =
        folders.filter(|folder| folder.starts_with(&project) && !is_installed(folder, &project));
    Ok(own.map(|folder| name_in_list(&recipe.dir, &project, &folder)).collect())
}
