//! What a bot is made of: its command, its folder and its build.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::driver::Driver;
use super::files::snapshot::Snapshot;
use super::function::Function;
use super::language::{Language, file_to_run, is_interpreter};
use super::revision::Revision;
use crate::base::files::{in_real_folder, name_of};
use crate::engine::builtin::Builtin;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "most bots are files, and a run has few")]
pub enum Program {
    Builtin(Builtin),
    Files(Recipe),
    /// Entered, but known not to run, for this reason.
    Unusable(String),
}

#[derive(Clone, Debug)]
pub struct Recipe {
    /// A file or a program on `PATH`, then its arguments.
    pub command: Vec<String>,
    pub dir: PathBuf,
    pub layout: Layout,
    pub build: Option<Vec<String>>,
    pub env: BTreeMap<String, String>,
    /// The interpreter or program that was found on `PATH`.
    pub runner: Option<PathBuf>,
    /// Files and folders that are part of it, though no tool lists them.
    pub files: Vec<PathBuf>,
    pub origin: Origin,
    pub driver: Option<Driver>,
    /// The stored copy that is run in place of the files above.
    pub snapshot: Option<Snapshot>,
}

/// Where a bot's files come from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// They are the user's files, where the user keeps them.
    InPlace,
    /// They were unpacked from an archive into a folder that is gone by the next run.
    Archive,
    /// The Python package has saved a callable in a folder that is gone when Python exits.
    Callable,
    /// They are the files of a git commit.
    Revision(Revision),
}

/// Which files are the bot's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// Those that its command names, and those that it uses.
    Named,
    /// The same, though in a sandbox it may read its whole working folder.
    Workspace,
    /// Its whole folder.
    Folder,
    /// One file among other people's, run from a private copy.
    Loose,
}

pub enum PythonCall<'a> {
    Usual,
    Named(&'a str),
}

impl Layout {
    /// Whether the user wrote the command, rather than the bot's author.
    pub fn is_users_own(self) -> bool {
        matches!(self, Layout::Named | Layout::Workspace)
    }
}

impl Recipe {
    pub fn new(command: Vec<String>, dir: &Path, layout: Layout) -> Recipe {
        Recipe {
            command,
            dir: dir.to_owned(),
            layout,
            build: None,
            env: BTreeMap::new(),
            runner: None,
            files: Vec::new(),
            origin: Origin::InPlace,
            driver: None,
            snapshot: None,
        }
    }

    /// The file that a word of the command names, as in `weights.bin` or `--weights=weights.bin`.
    pub fn file_named_by(&self, word: &str) -> Option<PathBuf> {
        let file = spellings(word)
            .map(|name| file_to_run(&self.dir.join(name)))
            .find(|path| path.is_file())?;
        in_real_folder(&file).ok()
    }

    /// The folder that a word names, unless it is one that holds everybody's files.
    pub fn folder_named_by(&self, word: &str) -> Option<PathBuf> {
        let names = spellings(word).filter(|name| !name.is_empty());
        let folder = names.map(|name| self.dir.join(name)).find(|path| path.is_dir())?;
        let folder = dunce::canonicalize(folder).ok()?;
        let mut common = [self.dir.parent().map(Path::to_owned), std::env::home_dir()]
            .into_iter()
            .flatten()
            .chain(dunce::canonicalize(std::env::temp_dir()));
        (!common.any(|common| common.starts_with(&folder))).then_some(folder)
    }

    /// What other bots must not see.
    pub fn private_paths(&self) -> Vec<PathBuf> {
        match self.layout {
            Layout::Folder => vec![self.dir.clone()],
            Layout::Named | Layout::Workspace | Layout::Loose => self
                .named_files()
                .filter(|file| Language::of(file).is_some() || file.starts_with(&self.dir))
                .collect(),
        }
    }

    /// The command without the folders of its absolute paths, which differ between machines.
    pub fn portable_command(&self) -> Vec<String> {
        let portable = |word: &String| {
            let mut paths = spellings(word).filter(|path| Path::new(path).has_root());
            match paths.next() {
                Some(path) => {
                    format!("{}/{}", &word[..word.len() - path.len()], name_of(Path::new(path)))
                }
                None => word.clone(),
            }
        };
        self.command.iter().map(portable).collect()
    }

    /// Whether its files exist nowhere that it could run, until they are put together.
    pub fn needs_snapshot(&self) -> bool {
        matches!(self.origin, Origin::Archive | Origin::Revision(_))
            || self.driver_beside().is_some()
    }

    /// Returns the commit that the bot's files come from, if they come from one.
    pub fn revision(&self) -> Option<&Revision> {
        match &self.origin {
            Origin::Revision(revision) => Some(revision),
            Origin::InPlace | Origin::Archive | Origin::Callable => None,
        }
    }

    /// Its driver, if that is one which is put beside its files.
    pub fn driver_beside(&self) -> Option<&Driver> {
        self.driver.as_ref().filter(|_| self.function().is_none())
    }

    pub fn function(&self) -> Option<&Function> {
        match &self.driver {
            Some(Driver::Function(function)) => Some(function),
            _ => None,
        }
    }

    /// Which interpreter runs it, if it is a Python bot.
    pub fn python(&self) -> Option<PythonCall<'_>> {
        let first = self.command.first()?;
        if Language::of(Path::new(first)) == Some(Language::Python) {
            return Some(PythonCall::Usual);
        }
        let name = name_of(Path::new(first));
        (name.starts_with("py") && is_interpreter(Path::new(first)))
            .then_some(PythonCall::Named(first))
    }

    /// The folder whose files may be copied: the git work tree that holds a bot, or else its own.
    pub fn project(&self) -> PathBuf {
        let home = std::env::home_dir().unwrap_or_default();
        let mut folders = self.dir.ancestors().take_while(|folder| !home.starts_with(folder));
        let work_tree = folders.find(|folder| folder.join(".git").exists());
        match self.revision() {
            Some(revision) => revision.repository.clone(),
            None => {
                work_tree.filter(|_| self.layout.is_users_own()).unwrap_or(&self.dir).to_owned()
            }
        }
    }

    /// The same recipe, with nothing left in it that leads to the work tree's version of a file.
    pub fn moved_to(&self, revision: &Revision, tree: &Path) -> Recipe {
        let mut moved = Recipe { dir: revision.in_tree(tree, &self.dir), ..self.clone() };
        for word in moved.command.iter_mut().chain(moved.env.values_mut()) {
            let start = word.find('=').map_or(0, |sign| sign + 1);
            let committed = revision.in_tree(tree, Path::new(&word[start..]));
            if committed.starts_with(tree) && committed.exists() {
                word.replace_range(start.., &committed.to_string_lossy());
            }
        }
        moved
    }

    pub fn named_files(&self) -> impl Iterator<Item = PathBuf> {
        self.command.iter().filter_map(|word| self.file_named_by(word))
    }
}

/// The ends of `word` that may be a path: all of it, and what follows an `=`.
pub fn spellings(word: &str) -> impl Iterator<Item = &str> {
    [word].into_iter().chain(word.split_once('=').map(|(_, value)| value))
}
