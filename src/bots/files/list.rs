//! The list of a bot's files, as `run.json` keeps it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::files::{folder_of, name_under, rebased};
use crate::bots::cache;
use crate::bots::recipe::{Recipe, spellings};
use crate::bots::tree::Digests;
use crate::bots::unfit::or_reason;

/// Stands in a list for the digest of a file that was not there.
pub const ABSENT: &str = "";

/// A name is a path from the bot's working folder, or an absolute one outside its project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileList {
    /// The files that the bot uses where they lie. They are checked, and never copied.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub in_place: Digests,
    /// The files that joined its snapshot when it opened them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub kept: Digests,
    /// The files that it writes where they lie.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub written: BTreeSet<String>,
    /// When it was entered. A file that has changed since then cannot join the list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<SystemTime>,
    /// Whether it turned out not to work while it is observed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_unobserved: bool,
    /// The files of its project that a new snapshot's trial read outside its copy.
    #[serde(skip)]
    pub reached_directly: BTreeSet<String>,
}

impl FileList {
    /// The list of `from`'s bot, for the same bot with its command's files where `to` has them.
    pub fn moved(&self, from: &Recipe, to: &Recipe) -> FileList {
        let place = |recipe: &Recipe, word| spellings(word).last().map(|end| recipe.dir.join(end));
        let words = from.command.iter().zip(&to.command).filter(|(old, new)| old != new);
        let moves: Vec<_> =
            words.filter_map(|(old, new)| place(from, old).zip(place(to, new))).collect();
        let rename = |name: &String| {
            let path = from.dir.join(name);
            let named = moves.iter().find(|(old, _)| path.starts_with(old));
            let named = named.map(|(old, new)| rebased(&path, old, new));
            // What a program imports lies beside it.
            let beside =
                moves.iter().map(|(old, new)| rebased(&path, folder_of(old), folder_of(new)));
            let moved = named
                .or_else(|| beside.into_iter().find(|moved| *moved != path && moved.is_file()));
            moved.map_or(name.clone(), |moved| name_in_list(&to.dir, &to.project(), &moved))
        };
        FileList {
            in_place: self
                .in_place
                .iter()
                .map(|(name, digest)| (rename(name), digest.clone()))
                .collect(),
            written: self.written.iter().map(rename).collect(),
            ..self.clone()
        }
    }

    /// Adds what the same bot has used elsewhere. Gives a file of which the two had other copies.
    pub fn join(&mut self, other: FileList) -> Option<String> {
        self.written.extend(other.written);
        for (ours, theirs) in [(&mut self.in_place, other.in_place), (&mut self.kept, other.kept)] {
            for (name, digest) in theirs {
                if *ours.entry(name.clone()).or_insert(digest.clone()) != digest
                    && !self.written.contains(&name)
                {
                    return Some(name);
                }
            }
        }
        None
    }
}

/// What a list calls the absolute `path`, for a bot that works in `dir`.
pub fn name_in_list(dir: &Path, project: &Path, path: &Path) -> String {
    let mut folders =
        dir.ancestors().enumerate().take_while(|(_, folder)| folder.starts_with(project));
    match folders.find(|(_, folder)| path.starts_with(folder)) {
        Some((steps_up, folder)) => "../".repeat(steps_up) + &name_under(folder, path),
        None => name_under(dir, path),
    }
}

/// The path that `name` stands for, with no `..` in it.
pub fn path_of_name(dir: &Path, name: impl AsRef<Path>) -> PathBuf {
    let mut path = dir.to_owned();
    for part in name.as_ref().components() {
        match part {
            Component::ParentDir => _ = path.pop(),
            Component::CurDir => {}
            part => path.push(part),
        }
    }
    path
}

/// The digest of a file, or [`ABSENT`] if the bot could not read it either.
pub fn digest_now(path: &Path) -> Result<String> {
    Ok(if path.is_file() {
        or_reason(cache::digest(path))?.unwrap_or_default()
    } else {
        ABSENT.into()
    })
}
