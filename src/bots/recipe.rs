//! Describes how to build and run a bot: its command, its working folder and its files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::driver::Driver;
use super::files::snapshot::Snapshot;
use super::function::PythonFunction;
use super::language::{Language, is_interpreter, with_executable_extension};
use super::revision::Revision;
use crate::base::files::{canonicalize_parent, file_name_of};
use crate::engine::builtin::Builtin;

/// What a bot runs: one of the referee's built-in players, or a program made of the user's files.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "most bots are files, and a run has few")]
pub enum BotProgram {
    Builtin(Builtin),
    Files(BotRecipe),
    /// A bot that takes part in the run but cannot be started. The string says why.
    Unusable(String),
}

/// Everything needed to build and run a bot's program: its command, working folder, build command,
/// environment and files.
#[derive(Clone, Debug)]
pub struct BotRecipe {
    /// The words of the bot's command: a file or a program on `PATH`, followed by its arguments.
    pub command: Vec<String>,
    pub dir: PathBuf,
    pub layout: BotFileScope,
    pub build: Option<Vec<String>>,
    pub env: BTreeMap<String, String>,
    /// The path of the interpreter or other program that runs the bot, as found on `PATH`.
    pub runner: Option<PathBuf>,
    /// Extra files and folders that belong to the bot, though no compiler or import reveals them.
    pub files: Vec<PathBuf>,
    pub origin: FileOrigin,
    pub driver: Option<Driver>,
    /// The stored copy of the bot's files. A bot with a snapshot runs from that copy instead of
    /// from the originals.
    pub snapshot: Option<Snapshot>,
}

/// Where a bot's files come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileOrigin {
    /// The bot's files are the user's own, in their original folder.
    InPlace,
    /// The bot's files were unpacked from an archive into a temporary folder, which is gone by the
    /// next run.
    Archive,
    /// The bot is a Python callable that the Python package saved in a temporary folder, which is
    /// gone when Python exits.
    Callable,
    /// The bot's files come from a git commit.
    Revision(Revision),
}

/// The rule that decides which files belong to a bot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BotFileScope {
    /// The bot consists of the files that its command names, and the files that those use.
    Named,
    /// The bot consists of the files that its command names, and the files that those use, as with
    /// `Named`. Unlike with `Named`, a sandbox also lets the bot read its whole working folder.
    Workspace,
    /// The bot consists of everything in its folder.
    Folder,
    /// The bot is a single file in a folder of other people's files, and runs from a private copy.
    Loose,
}

/// Which Python interpreter runs a bot.
pub enum PythonInterpreter<'a> {
    /// The bot's command is a Python file, so the referee chooses the interpreter.
    ChosenByReferee,
    /// The bot's command begins with this interpreter, such as `python3.12`.
    Named(&'a str),
}

impl BotFileScope {
    /// Returns whether the bot's command was written by the user who runs the referee, rather than
    /// by the author of a submission.
    pub fn is_command_from_user(self) -> bool {
        matches!(self, BotFileScope::Named | BotFileScope::Workspace)
    }
}

impl BotRecipe {
    /// Returns whether the bot's `files` setting lists `path`, or a folder that contains it.
    pub fn is_in_files_setting(&self, path: &Path) -> bool {
        self.files.iter().any(|listed| path.starts_with(listed))
    }

    /// Returns whether `name` is a file of the referee's own wrapper program (driver). Such files
    /// do not count towards a version, so that a new release of the referee does not look like a
    /// change to the submission.
    pub fn is_file_of_builtin_driver(&self, name: &str) -> bool {
        self.driver.iter().flat_map(Driver::embedded_source_files).any(|it| it.0 == name)
    }

    pub fn new(command: Vec<String>, dir: &Path, layout: BotFileScope) -> BotRecipe {
        BotRecipe {
            command,
            dir: dir.to_owned(),
            layout,
            build: None,
            env: BTreeMap::new(),
            runner: None,
            files: Vec::new(),
            origin: FileOrigin::InPlace,
            driver: None,
            snapshot: None,
        }
    }

    /// Returns the existing file that a word of the command names, as in `weights.bin` or
    /// `--weights=weights.bin`.
    pub fn file_named_by_argument(&self, word: &str) -> Option<PathBuf> {
        let file = possible_paths_in_argument(word)
            .map(|name| with_executable_extension(&self.dir.join(name)))
            .find(|path| path.is_file())?;
        canonicalize_parent(&file).ok()
    }

    /// Returns the existing folder that a word of the bot's command names. Returns `None` for a
    /// folder that is too general to be part of one bot: the home folder, the temporary folder, and
    /// any folder above those or above the working folder.
    pub fn folder_in_command_argument(&self, word: &str) -> Option<PathBuf> {
        let names = possible_paths_in_argument(word).filter(|name| !name.is_empty());
        let folder = names.map(|name| self.dir.join(name)).find(|path| path.is_dir())?;
        let folder = dunce::canonicalize(folder).ok()?;
        let mut common = [self.dir.parent().map(Path::to_owned), std::env::home_dir()]
            .into_iter()
            .flatten()
            .chain(dunce::canonicalize(std::env::temp_dir()));
        (!common.any(|common| common.starts_with(&folder))).then_some(folder)
    }

    /// Returns the bot's files or folder, which the sandbox must hide from other bots.
    pub fn paths_hidden_from_other_bots(&self) -> Vec<PathBuf> {
        match self.layout {
            BotFileScope::Folder => vec![self.dir.clone()],
            BotFileScope::Named | BotFileScope::Workspace | BotFileScope::Loose => self
                .files_named_in_command()
                .filter(|file| {
                    Language::from_extension(file).is_some() || file.starts_with(&self.dir)
                })
                .collect(),
        }
    }

    /// Returns the command with each absolute path shortened to its file name, so that the result
    /// is the same on every machine.
    pub fn portable_command(&self) -> Vec<String> {
        let portable = |word: &String| {
            let mut paths =
                possible_paths_in_argument(word).filter(|path| Path::new(path).has_root());
            match paths.next() {
                Some(path) => {
                    format!(
                        "{}/{}",
                        &word[..word.len() - path.len()],
                        file_name_of(Path::new(path))
                    )
                }
                None => word.clone(),
            }
        };
        self.command.iter().map(portable).collect()
    }

    /// Returns whether the bot can run only from a saved copy of its files. That is so if they come
    /// from an archive or a git commit, or if a wrapper program must be copied beside them.
    pub fn needs_snapshot(&self) -> bool {
        matches!(self.origin, FileOrigin::Archive | FileOrigin::Revision(_))
            || self.driver_to_copy().is_some()
    }

    /// Returns the commit that the bot's files come from, or `None` if the files are not from a git
    /// commit.
    pub fn revision(&self) -> Option<&Revision> {
        match &self.origin {
            FileOrigin::Revision(revision) => Some(revision),
            FileOrigin::InPlace | FileOrigin::Archive | FileOrigin::Callable => None,
        }
    }

    /// Returns the bot's driver (the wrapper program that calls its code) if that driver must be
    /// copied beside the bot's files. Every driver must be copied, except the one for Python
    /// functions.
    pub fn driver_to_copy(&self) -> Option<&Driver> {
        self.driver.as_ref().filter(|_| self.python_function().is_none())
    }

    pub fn python_function(&self) -> Option<&PythonFunction> {
        match &self.driver {
            Some(Driver::Function(function)) => Some(function),
            _ => None,
        }
    }

    /// Returns which Python interpreter runs the bot, or `None` if the bot is not a Python program.
    pub fn python_interpreter(&self) -> Option<PythonInterpreter<'_>> {
        let first = self.command.first()?;
        if Language::from_extension(Path::new(first)) == Some(Language::Python) {
            return Some(PythonInterpreter::ChosenByReferee);
        }
        let name = file_name_of(Path::new(first));
        (name.starts_with("py") && is_interpreter(Path::new(first)))
            .then_some(PythonInterpreter::Named(first))
    }

    /// Returns the bot's project folder, whose files a snapshot may copy: the git work tree that
    /// contains the bot, or else the bot's working folder.
    pub fn project_folder(&self) -> PathBuf {
        let home = std::env::home_dir().unwrap_or_default();
        let mut folders = self.dir.ancestors().take_while(|folder| !home.starts_with(folder));
        let work_tree = folders.find(|folder| folder.join(".git").exists());
        match self.revision() {
            Some(revision) => revision.repository.clone(),
            None => work_tree
                .filter(|_| self.layout.is_command_from_user())
                .unwrap_or(&self.dir)
                .to_owned(),
        }
    }

    /// Returns a copy of these build and run settings whose paths point into `tree`, the exported
    /// files of the git `revision`, instead of into the user's current files.
    pub fn with_paths_in_exported_commit(&self, revision: &Revision, tree: &Path) -> BotRecipe {
        let mut moved =
            BotRecipe { dir: revision.path_in_exported_commit(tree, &self.dir), ..self.clone() };
        for word in moved.command.iter_mut().chain(moved.env.values_mut()) {
            let start = word.find('=').map_or(0, |sign| sign + 1);
            let committed = revision.path_in_exported_commit(tree, Path::new(&word[start..]));
            if committed.starts_with(tree) && committed.exists() {
                word.replace_range(start.., &committed.to_string_lossy());
            }
        }
        moved
    }

    /// Returns the existing files that the words of the bot's command name.
    pub fn files_named_in_command(&self) -> impl Iterator<Item = PathBuf> {
        self.command.iter().filter_map(|word| self.file_named_by_argument(word))
    }
}

/// Returns the parts of a command-line word that could be a path: the whole word, and the text
/// after its first `=`.
pub fn possible_paths_in_argument(word: &str) -> impl Iterator<Item = &str> {
    [word].into_iter().chain(word.split_once('=').map(|(_, value)| value))
}
