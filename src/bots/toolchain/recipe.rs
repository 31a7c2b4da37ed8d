//! What a bot is made of, as `run.json` keeps it, and the digests that show whether that has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::imports::with_imports;
use super::language::Language;
use crate::base::digest::sha256;
use crate::base::error::is_exhaustion;
use crate::base::files::{extension_of, folder_of, name_of};
use crate::engine::builtin::Builtin;

/// SHA-256 by path, relative to the bot's folder where it lies inside.
pub type Digests = BTreeMap<String, String>;

/// Folders that tools fill, whose files are not the bot's sources.
const GENERATED: [&str; 6] = ["__pycache__", "__MACOSX", "node_modules", "target", "build", "venv"];

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Program {
    Builtin(Builtin),
    Files(Recipe),
    /// Entered, but known not to run, for this reason.
    Unusable(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    /// A file or a program on `PATH`, then its arguments.
    pub command: Vec<String>,
    pub dir: PathBuf,
    pub layout: Layout,
    pub build: Option<Vec<String>>,
    pub env: BTreeMap<String, String>,
    /// The interpreter or program that was found on `PATH`.
    pub runner: Option<PathBuf>,
}

/// Which files are the bot's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// Those that its command names, and what they import.
    Named,
    /// The same, though in a sandbox it may read its whole working folder.
    Workspace,
    /// Its whole folder.
    Folder,
    /// One file among other people's, run from a private copy.
    Loose,
}

impl Layout {
    /// Whether the user wrote the command, rather than the bot's author.
    pub(super) fn is_users_own(self) -> bool {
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
        }
    }

    /// The file that a word of the command names, as in `weights.bin` or `--weights=weights.bin`.
    pub fn file_named_by(&self, word: &str) -> Option<PathBuf> {
        let spellings = [word].into_iter().chain(word.split_once('=').map(|(_, value)| value));
        let file = spellings.map(|name| self.dir.join(name)).find(|path| path.is_file())?;
        Some(folder_of(&file).canonicalize().ok()?.join(file.file_name()?))
    }

    /// What other bots must not see.
    pub fn private_paths(&self) -> Vec<PathBuf> {
        match self.layout {
            Layout::Folder => vec![self.dir.clone()],
            _ => self
                .named_files()
                .filter(|file| Language::of(file).is_some() || file.starts_with(&self.dir))
                .collect(),
        }
    }

    /// A sandboxed build leaves its results in a copy, so its sources have to stand for them.
    pub fn digests(&self, is_sandboxed: bool) -> Result<Digests> {
        let files = match self.layout {
            Layout::Loose => self.named_files().collect(),
            Layout::Folder => sources_under(&self.dir)
                .chain(self.named_files().filter(|file| file.starts_with(&self.dir)))
                .collect(),
            Layout::Workspace if is_sandboxed && self.build.is_some() => {
                sources_under(&self.dir).chain(self.named_files()).collect()
            }
            Layout::Named | Layout::Workspace => {
                self.named_files().flat_map(|file| with_imports(&file)).collect::<Vec<_>>()
            }
        };
        let mut digests = Digests::new();
        for file in files {
            let name = file.strip_prefix(&self.dir).unwrap_or(&file).to_string_lossy().into_owned();
            match File::open(&file).and_then(sha256) {
                Ok(digest) => _ = digests.insert(name, digest),
                Err(error) if is_exhaustion(&error) => {
                    return Err(error).with_context(|| format!("cannot read {name}"));
                }
                // The bot cannot read it either, and will say so.
                Err(_) => {}
            }
        }
        Ok(digests)
    }

    /// The command without the folders of its absolute paths, which differ between machines.
    pub fn portable_command(&self) -> Vec<String> {
        let portable = |word: &String| match word.find('/').map(|slash| word.split_at(slash)) {
            Some((flag, path)) if flag.is_empty() || flag.ends_with('=') => {
                format!("{flag}/{}", name_of(Path::new(path)))
            }
            _ => word.clone(),
        };
        self.command.iter().map(portable).collect()
    }

    /// The named files, and their imports from the same folder or below, unless those are `hidden`.
    pub(super) fn visible_files(&self, hidden: &[PathBuf]) -> Vec<PathBuf> {
        let is_open = |import: &Path, file: &Path| {
            import.starts_with(folder_of(file))
                && !hidden.iter().any(|other| import.starts_with(other))
        };
        let nearby = |file: PathBuf| {
            with_imports(&file)
                .into_iter()
                .filter(move |import| *import == file || is_open(import, &file))
        };
        self.named_files().flat_map(nearby).collect()
    }

    fn named_files(&self) -> impl Iterator<Item = PathBuf> {
        self.command.iter().filter_map(|word| self.file_named_by(word))
    }
}

/// With whatever they include from the folder. Data files are left out, since a bot may write them as it plays.
pub(super) fn sources_under(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_kept = |name: String| !name.starts_with('.') && !GENERATED.contains(&name.as_str());
    let entries = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(move |entry| entry.depth() == 0 || is_kept(name_of(entry.path())));
    let files = entries
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path);
    let sources = files.filter(|file| {
        Language::of(file).is_some() || matches!(extension_of(file).as_str(), "h" | "hpp" | "toml")
    });
    let all = sources.flat_map(|source| with_imports(&source));
    all.filter(|file| file.starts_with(folder)).collect::<BTreeSet<_>>().into_iter()
}
