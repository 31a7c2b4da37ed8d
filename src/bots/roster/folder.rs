//! Finds the bots in a folder: each loose program, and each subfolder that holds one.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Candidate;
use super::bot_folder::{self, MANIFEST, holds_a_bot, is_one_bot, list, unwrapped};
use crate::base::error::refuse;
use crate::base::files::{extension_of, name_of, stem_of};
use crate::bots::toolchain::{Language, Layout, Program, Recipe, is_program};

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
            return Ok(vec![bot_folder::candidate(name_of(folder), folder)?]);
        }
        if self.expects_one
            && let Some(bot) = unwrapped(folder)
            && !list(&bot)?.iter().any(|path| holds_a_bot(path))
        {
            return Ok(vec![bot_folder::candidate(name_of(folder), &bot)?]);
        }
        let mut found = Vec::new();
        for path in paths {
            match self.bot_at(&path) {
                Ok(bot) if path.is_dir() => {
                    found.push(bot_folder::candidate(name_of(&path), &bot)?)
                }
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
