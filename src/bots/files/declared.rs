//! Finds the files of a bot that are known before it runs: those named in its command and settings,
//! and the source files that they import.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::installed::is_system_or_library_path;
use super::names::{path_for_file_list, path_relative_to_folder};
use crate::base::files::{absolute_path_resolving_links, parent_folder, path_to_string};
use crate::bots::folder_files::{files_under, is_neither_hidden_nor_generated, source_files_under};
use crate::bots::language::{Language, is_interpreter, is_native_executable};
use crate::bots::recipe::{BotFileScope, BotRecipe, PythonInterpreter, possible_paths_in_argument};
use crate::bots::revision::Revision;
use crate::bots::toolchain::installation;
use crate::bots::toolchain::tools::Toolchain;

/// The most files of one folder that are hashed. In a larger folder only the source files are
/// hashed, so that runs start quickly.
const MAX_HASHED_FILES: usize = 1000;

/// The paths that a bot's command, environment and `files` setting name.
pub struct PathsNamedByBot {
    /// The bot's command, with each path rewritten to work inside the referee's copy of the bot's
    /// project. The paths in `env` are rewritten in the same way.
    pub command: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// The files and folders that the bot names, and the source files that the named programs
    /// import.
    pub paths: BTreeSet<PathBuf>,
}

/// Finds the paths that a bot's command, environment and `files` setting name. For a bot taken from
/// a git commit, only its `files` and its `checkpoint` come from the user's current files, and the
/// rest come from the commit.
pub fn find_declared_paths(
    recipe: &BotRecipe,
    toolchain: &Toolchain,
    checkpoint: &[PathBuf],
) -> Result<PathsNamedByBot> {
    let (mut command, mut env) = (recipe.command.clone(), recipe.env.clone());
    if recipe.layout == BotFileScope::Loose {
        return Ok(PathsNamedByBot { paths: [recipe.dir.join(&command[0])].into(), command, env });
    }
    let tree = recipe.revision().map(Revision::export_files_to_cache).transpose()?;
    let commit = recipe.revision().zip(tree.as_deref());
    let committed = commit.map_or(recipe.clone(), |(revision, tree)| {
        recipe.with_paths_in_exported_commit(revision, tree)
    });
    let original =
        |path: &Path| commit.map_or(path.to_owned(), |(at, tree)| at.path_in_work_tree(tree, path));
    let project = recipe.project_folder();
    if let Some(tool) =
        recipe.file_named_by_argument(&command[0]).filter(|it| is_installed_tool(it, &project))
    {
        command[0] = path_to_string(&tool);
    }

    let mut paths = BTreeSet::from_iter(
        recipe.files.iter().filter(|it| toolchain.may_read_path(recipe, it)).cloned(),
    );
    let committed_words = committed.command.iter().chain(committed.env.values());
    let mut is_module = false;
    for (word, committed_word) in command.iter_mut().chain(env.values_mut()).zip(committed_words) {
        if std::mem::replace(&mut is_module, word == "-m") {
            let module = word.replace('.', "/");
            for name in [format!("{module}.py"), format!("{module}/__main__.py")] {
                if let Some(file) = committed.file_named_by_argument(&name) {
                    paths.extend(
                        file_and_imported_sources(&committed, toolchain, &file)?
                            .iter()
                            .map(|it| original(it)),
                    );
                }
            }
            continue;
        }
        let find = |recipe: &BotRecipe, word| {
            recipe.file_named_by_argument(word).or_else(|| recipe.folder_in_command_argument(word))
        };
        let is_absolute = possible_paths_in_argument(word).any(|it| Path::new(it).has_root());
        let is_in_no_commit = |path: &PathBuf| {
            is_absolute
                || !path.starts_with(&project)
                || checkpoint.iter().any(|it| path.starts_with(it))
        };
        let found =
            find(&committed, committed_word).or_else(|| find(recipe, word).filter(is_in_no_commit));
        let Some(found) = found.filter(|it| toolchain.may_read_path(&committed, it)) else {
            continue;
        };
        let path = original(&found);
        let is_built = recipe.build.is_some() && is_native_executable(&path);
        // The bot is built in a copy of its project, so a program outside the project cannot be
        // that build's output. It is skipped here, and `FileTracker` reports it.
        let is_foreign_output = is_built && is_absolute && !path.starts_with(&project);
        let is_the_run =
            toolchain.run_folder.is_some_and(|run| absolute_path_resolving_links(run) == path);
        if is_installed_tool(&path, &project) || is_foreign_output || is_the_run {
            continue;
        }
        *word = argument_with_relative_path(word, &recipe.dir, &path);
        let is_output = recipe.build.is_some() && path.starts_with(&recipe.dir);
        if is_output
            || (path.starts_with(&project) && is_system_or_library_path(&path, &project))
            || path == recipe.dir
        {
            continue;
        } else if found.is_file() {
            let sources = file_and_imported_sources(&committed, toolchain, &found)?.into_iter();
            paths.extend(
                sources
                    .filter(|it| toolchain.may_read_path(&committed, it))
                    .map(|it| original(&it)),
            );
        }
        if toolchain.sandbox.is_some()
            && Language::from_extension(&path) == Some(Language::JavaScript)
        {
            // Node reads `package.json` and `node_modules` although no source file names them.
            let parts =
                ["package.json", "node_modules"].map(|name| parent_folder(&path).join(name));
            paths.extend(
                parts.into_iter().filter(|it| it.exists() && toolchain.may_read_path(recipe, it)),
            );
        }
        paths.insert(path);
    }
    Ok(PathsNamedByBot { command, env, paths })
}

/// Returns whether `file` is an interpreter or a program on `PATH`. Such tools are not copied,
/// because they work only where they were installed.
pub fn is_installed_tool(file: &Path, project: &Path) -> bool {
    let is_on_path = || {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let mut folders = std::env::split_paths(&path).flat_map(dunce::canonicalize);
        folders.any(|folder| folder == parent_folder(file))
    };
    file.is_file() && (is_interpreter(file) || (!file.starts_with(project) && is_on_path()))
}

/// Rewrites `word`, a command argument that names `path`, to use a path relative to `dir`, so that
/// it also works in a copy of the bot's project.
fn argument_with_relative_path(word: &str, dir: &Path, path: &Path) -> String {
    let is_plain = |typed: &str| Path::new(typed).is_relative() && dir.join(typed) == path;
    match possible_paths_in_argument(word).find(|typed| is_plain(typed) || dir.join(typed).exists())
    {
        Some(typed) if !is_plain(typed) => {
            let (name, slash) =
                (path_relative_to_folder(dir, path), if typed.ends_with('/') { "/" } else { "" });
            // A file on another Windows drive has no relative path, so it keeps its absolute path.
            let start = if Path::new(&name).has_root() { "" } else { "./" };
            format!("{}{start}{name}{slash}", &word[..word.len() - typed.len()])
        }
        _ => word.to_owned(),
    }
}

/// Lists the files whose hashes are recorded in order to detect changes to a bot that runs from its
/// original folder: the files that the bot names, and their imports. If the referee cannot see
/// which files the bot opens, the contents of the bot's folders are listed too.
pub fn files_to_check_for_changes(
    recipe: &BotRecipe,
    toolchain: &Toolchain,
) -> Result<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    for listed in recipe.files.iter().filter(|path| toolchain.may_read_path(recipe, path)) {
        files.extend(files_under(listed, |inner| toolchain.may_follow_symlink(listed, inner)));
    }
    for file in recipe.files_named_in_command().filter(|file| toolchain.may_read_path(recipe, file))
    {
        if recipe.layout == BotFileScope::Folder
            && Language::from_extension(&file).is_some_and(Language::is_compiled)
        {
            files.extend(source_files_under(&recipe.dir));
        }
        files.extend(file_and_imported_sources(recipe, toolchain, &file)?);
    }
    if !toolchain.can_see_files_opened_by_bot(recipe) {
        let is_shown_its_folder = recipe.layout == BotFileScope::Folder
            || (recipe.layout == BotFileScope::Workspace && toolchain.sandbox.is_some());
        let named =
            recipe.command.iter().filter_map(|word| recipe.folder_in_command_argument(word));
        let named =
            named.filter(|folder| *folder != recipe.dir && toolchain.may_read_path(recipe, folder));
        for folder in named.chain(is_shown_its_folder.then(|| recipe.dir.clone())) {
            let all = files_under(&folder, |path| {
                is_neither_hidden_nor_generated(path) && !path.is_symlink()
            });
            let all = Vec::from_iter(all.take(MAX_HASHED_FILES + 1));
            let bytes: u64 = all.iter().flat_map(|file| file.metadata()).map(|it| it.len()).sum();
            match all.len() > MAX_HASHED_FILES || bytes > 1 << 30 {
                true => files.extend(source_files_under(&folder)),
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
fn file_and_imported_sources(
    recipe: &BotRecipe,
    toolchain: &Toolchain,
    file: &Path,
) -> Result<BTreeSet<PathBuf>> {
    match Language::from_extension(file) {
        Some(Language::JavaScript | Language::Shell)
            if toolchain.can_see_files_opened_by_bot(recipe) && recipe.build.is_none() =>
        {
            Ok([file.to_owned()].into())
        }
        _ => Ok(toolchain.find_sources(recipe, file)?.files),
    }
}

/// Lists the files that a sandboxed bot may read when it runs from its original folder: the named
/// files, and their imports from the same folder or below, except for another bot's files.
pub fn sandbox_readable_files(recipe: &BotRecipe, toolchain: &Toolchain) -> Result<Vec<PathBuf>> {
    let Some(confinement) = toolchain.sandbox else { return Ok(Vec::new()) };
    let is_hidden =
        |path: &Path| confinement.hidden_paths().iter().any(|other| path.starts_with(other));
    let mut visible = recipe.files.clone();
    for file in recipe.files_named_in_command() {
        let imports = toolchain.find_sources(recipe, &file)?.files.into_iter();
        let is_near = |import: &Path| {
            import.starts_with(parent_folder(&file))
                || (recipe.python_function().is_some() && import.starts_with(&recipe.dir))
        };
        visible.extend(imports.filter(|import| is_near(import) && !is_hidden(import)));
        visible.push(file);
    }
    Ok(visible)
}

/// Lists the project folders on Python's import path, as after `pip install -e`. A bot that runs in
/// a copy of its project must import from the copies of these folders instead.
pub fn project_folders_on_python_path(
    recipe: &BotRecipe,
    toolchain: &Toolchain,
) -> Result<Vec<String>> {
    let project = recipe.project_folder();
    let python = match recipe.python_interpreter() {
        _ if recipe.layout == BotFileScope::Loose => None,
        Some(PythonInterpreter::ChosenByReferee) => installation::find_python().ok(),
        // Finding the import path means running the Python interpreter outside the sandbox. That is
        // skipped if a sandboxed bot's command names the interpreter, because the bot's author
        // could name any program.
        _ if toolchain.sandbox.is_some() => None,
        Some(PythonInterpreter::Named(name)) => {
            which::which_in(name, std::env::var_os("PATH"), &recipe.dir).ok()
        }
        // The bot's command is not Python itself, but it may be a script or a tool such as `uv run`
        // that starts the Python in the project's virtualenv. So that Python's import path is used.
        None => {
            let homes = [&recipe.dir, &project].into_iter();
            let environments = homes.flat_map(|home| [home.join(".venv"), home.join("venv")]);
            environments
                .map(|it| installation::virtualenv_python(&it))
                .find(|python| python.is_file())
        }
    };
    let Some(python) = python else { return Ok(Vec::new()) };
    let folders =
        installation::python_import_folders(&python)?.into_iter().flat_map(dunce::canonicalize);
    let own = folders.filter(|folder| {
        folder.starts_with(&project) && !is_system_or_library_path(folder, &project)
    });
    Ok(own.map(|folder| path_for_file_list(&recipe.dir, &project, &folder)).collect())
}
