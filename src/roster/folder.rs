//! Finds the bots in a folder: each loose program, and each subfolder that holds one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use super::entry::CommandLine;
use super::{Candidate, Protocol};
use crate::error::{BadInput, bad_input, refuse, unusable_path};
use crate::files::{extension_of, name_of, stem_of};
use crate::toml_file::TomlFile;
use crate::toolchain::imports::with_imports;
use crate::toolchain::{Language, Layout, Program, Recipe, is_program};

const MANIFEST: &str = "bot.toml";

/// What a bot's author may set. Names and limits stay with whoever runs the tournament.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct BotFile {
    command: Option<CommandLine>,
    build: Option<CommandLine>,
    protocol: Option<Protocol>,
    #[serde(default)]
    env: BTreeMap<String, String>,
}

pub struct Search<'a> {
    pub skipped: &'a mut Vec<String>,
    /// A link that was handed in could lead a sandboxed bot to any of the user's files.
    pub follows_links: bool,
    /// Whether a folder with a main file, and no bots in subfolders, is taken for one bot.
    pub expects_one: bool,
}

impl Search<'_> {
    pub(super) fn bots_in(&mut self, folder: &Path) -> Result<Vec<Candidate>> {
        let folder = &folder.canonicalize()?;
        let paths = list(folder)?;
        if is_one_bot(folder, &paths) {
            return Ok(vec![folder_bot(name_of(folder), folder)?]);
        }
        if self.expects_one
            && let Some(bot) = unwrapped(folder)
            && !list(&bot)?.iter().any(|path| holds_a_bot(path))
        {
            return Ok(vec![folder_bot(name_of(folder), &bot)?]);
        }
        let mut found = Vec::new();
        for path in paths {
            match self.bot_at(&path) {
                Ok(bot) if path.is_dir() => found.push(folder_bot(name_of(&path), &bot)?),
                Ok(_) => {
                    let recipe = Recipe::new(vec![name_of(&path)], folder, Layout::Loose);
                    found.push(Candidate::new(stem_of(&path), Program::Files(recipe)));
                }
                Err(reason) => {
                    self.skipped.push(format!("{}/{}: {reason}", name_of(folder), name_of(&path)))
                }
            }
        }
        if found.is_empty() {
            refuse!(
                "{} holds no bots. A bot there is a file ({}) or a subfolder with a main.*, a bot.* or a {MANIFEST}.",
                folder.display(),
                Language::LISTED
            );
        }
        Ok(found)
    }

    /// The file or folder of the bot that was handed in as `path`, or the reason to skip it.
    fn bot_at(&self, path: &Path) -> Result<PathBuf, &'static str> {
        if path.to_str().is_none() {
            Err("its name is not UTF-8")
        } else if path.is_symlink() && !self.follows_links {
            Err("links are not followed under --sandbox")
        } else if path.is_dir() {
            unwrapped(path).ok_or("no main.*, bot.* or bot.toml in it; if it is a bot, give it one")
        } else if is_program(path) {
            Ok(path.to_owned())
        } else if ["zip", "gz", "tgz", "tar", "7z", "rar"].contains(&extension_of(path).as_str()) {
            Err("an archive; if it is a bot, unpack it")
        } else {
            Err("not a program")
        }
    }
}

/// Unpacking an archive often leaves the bot in a folder inside a folder.
fn unwrapped(folder: &Path) -> Option<PathBuf> {
    if holds_a_bot(folder) || sole_program(folder).is_some() {
        return Some(folder.to_owned());
    }
    let mut inner = list(folder).ok()?;
    inner.retain(|path| path.is_dir() || is_program(path));
    match &inner[..] {
        [only] if !only.is_symlink() && only.to_str().is_some() => unwrapped(only),
        _ => None,
    }
}

/// The one program in a folder that uses all the others.
fn sole_program(folder: &Path) -> Option<PathBuf> {
    let mut programs = list(&folder.canonicalize().ok()?).ok()?;
    programs.retain(|path| is_program(path));
    let mut roots = programs.iter().filter(|root| {
        let used = with_imports(root);
        programs.iter().all(|program| used.contains(program))
    });
    roots.next().filter(|_| roots.next().is_none()).cloned()
}

/// The folder's entries in order, without those that no file manager shows.
fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        entries.map_err(|error| unusable_path("read", folder, error, "Check its permissions."))?;
    paths.retain(|path| {
        !name_of(path).starts_with('.')
            && !matches!(name_of(path).as_str(), "__pycache__" | "__MACOSX")
    });
    paths.sort();
    Ok(paths)
}

fn main_files(folder: &Path) -> Vec<PathBuf> {
    let mut mains = list(folder).unwrap_or_default();
    mains.retain(|path| {
        ["main", "bot"].contains(&stem_of(path).to_lowercase().as_str()) && is_program(path)
    });
    // A source file wins over what was built from it, and then `main` over `bot`.
    let rank =
        |path: &PathBuf| (Language::of(path).is_none(), stem_of(path).to_lowercase() != "main");
    let best = mains.iter().map(rank).min();
    mains.retain(|path| Some(rank(path)) == best);
    mains
}

fn holds_a_bot(folder: &Path) -> bool {
    folder.join(MANIFEST).is_file() || !main_files(folder).is_empty()
}

/// A class's folder in which one student chose the name `bot.py` is still a class's folder.
fn is_one_bot(folder: &Path, paths: &[PathBuf]) -> bool {
    let owns_everything = |main: &PathBuf| {
        let own = with_imports(main);
        paths.iter().all(|path| {
            if path.is_dir() {
                !holds_a_bot(path)
            } else {
                // `main` may have been built from `main.c`.
                !is_program(path) || own.contains(path) || *path == main.with_extension("")
            }
        })
    };
    folder.join(MANIFEST).is_file() || main_files(folder).first().is_some_and(owns_everything)
}

/// One author's mistake does not keep the others out: it makes a bot that fails to start.
fn folder_bot(name: String, folder: &Path) -> Result<Candidate> {
    let (protocol, program) = match read_folder_bot(&folder.canonicalize()?) {
        Ok((protocol, recipe)) => (protocol, Program::Files(recipe)),
        Err(error) => (Protocol::Json, Program::Unusable(error.downcast::<BadInput>()?.0)),
    };
    let mut candidate = Candidate::new(name, program);
    candidate.bot.protocol = protocol;
    Ok(candidate)
}

fn read_folder_bot(folder: &Path) -> Result<(Protocol, Recipe)> {
    let manifest = folder.join(MANIFEST);
    let file: BotFile =
        if manifest.is_file() { TomlFile::read(&manifest)?.parse()? } else { BotFile::default() };
    let mut mains = main_files(folder);
    if mains.is_empty() && file.command.is_none() {
        mains.extend(sole_program(folder));
    }
    let command = match (&file.command, &mains[..]) {
        (Some(CommandLine::Text(whole)), _) if folder.join(whole).is_file() => vec![whole.clone()],
        (Some(command), _) => command.words()?,
        (None, [main]) => vec![name_of(main)],
        (None, []) => {
            return Err(bad_input!(
                "its {MANIFEST} has no `command`, and there is no main.* or bot.* beside it"
            ));
        }
        (None, [one, other, ..]) => {
            refuse!(
                "it has both {} and {}. Remove one, or set `command` in a {MANIFEST}",
                name_of(one),
                name_of(other)
            )
        }
    };
    let build = file.build.as_ref().map(CommandLine::words).transpose()?;
    Ok((
        file.protocol.unwrap_or_default(),
        Recipe { build, env: file.env, ..Recipe::new(command, folder, Layout::Folder) },
    ))
}
