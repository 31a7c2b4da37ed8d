//! A folder that is one bot: how to recognise it, and what it asks to have built and run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use super::entry::CommandLine;
use super::{Candidate, Protocol};
use crate::base::error::{BadInput, bad_input, refuse, unusable_path};
use crate::base::files::{name_of, stem_of};
use crate::base::toml_file::TomlFile;
use crate::bots::toolchain::imports::with_imports;
use crate::bots::toolchain::{Language, Layout, Program, Recipe, is_program};

pub const MANIFEST: &str = "bot.toml";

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

/// Unpacking an archive often leaves the bot in a folder inside a folder.
pub fn unwrapped(folder: &Path) -> Option<PathBuf> {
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
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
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

pub fn holds_a_bot(folder: &Path) -> bool {
    folder.join(MANIFEST).is_file() || !main_files(folder).is_empty()
}

/// A class's folder in which one student chose the name `bot.py` is still a class's folder.
pub fn is_one_bot(folder: &Path, paths: &[PathBuf]) -> bool {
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
pub fn candidate(name: String, folder: &Path) -> Result<Candidate> {
    let (protocol, program) = match read(&folder.canonicalize()?) {
        Ok((protocol, recipe)) => (protocol, Program::Files(recipe)),
        Err(error) => (Protocol::Json, Program::Unusable(error.downcast::<BadInput>()?.0)),
    };
    let mut candidate = Candidate::new(name, program);
    candidate.bot.protocol = protocol;
    Ok(candidate)
}

fn read(folder: &Path) -> Result<(Protocol, Recipe)> {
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
