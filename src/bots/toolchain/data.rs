//! The data of a bot that runs where it lies: its model folders, and the rest of its own folder.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bytesize::ByteSize;

use super::cache;
use super::language::is_program;
use super::recipe::{Layout, Recipe, spellings};
use super::tree::{self, Limit, name_under};
use crate::base::files::extension_of;

/// A larger folder would hold up the start of every run.
const LARGEST_NAMED_FOLDER: Limit = Limit { files: 1000, bytes: ByteSize::gib(1) };

impl Recipe {
    /// Records what is in the folders that the command names, to tell one model from another.
    pub fn note_folders(&mut self) {
        for (index, word) in self.command.iter().enumerate() {
            let Some(folder) = self.folder_named_by(word).filter(|folder| *folder != self.dir)
            else {
                continue;
            };
            let paths = tree::walk(&folder, LARGEST_NAMED_FOLDER, |_| true);
            // Without a digest, a folder is the same only as itself.
            if let Ok(digest) = paths.and_then(|paths| tree::digest_under(&folder, &paths)) {
                self.folders.insert(index.to_string(), digest);
            }
        }
    }

    /// The index of each word that leads to another place in `other`, with both folders' digests.
    pub fn words_placed_apart<'a>(
        &'a self,
        other: &'a Recipe,
    ) -> impl Iterator<Item = (usize, [Option<&'a String>; 2])> {
        let place =
            |recipe: &Recipe, word: &str| spellings(word).last().map(|end| recipe.dir.join(end));
        let pairs = self.command.iter().zip(&other.command).enumerate();
        let apart =
            pairs.filter(move |(_, (ours, theirs))| place(self, ours) != place(other, theirs));
        apart.map(move |(index, _)| {
            (index, [self, other].map(|it| it.folders.get(&index.to_string())))
        })
    }

    /// Records the files in its own folder, and in those that it names, that were not written
    /// while it played. Whoever changes one of those later is not the bot. Says whether it found any.
    pub fn note_data(&mut self, play_began: SystemTime) -> bool {
        if self.snapshot.is_some() {
            return false;
        }
        let is_unwritten = |file: &PathBuf| {
            file.metadata().and_then(|about| about.modified()).is_ok_and(|time| time < play_began)
        };
        let files_in = |folder: &Path| {
            let mut paths =
                tree::walk(folder, LARGEST_NAMED_FOLDER, is_handmade).unwrap_or_default();
            paths.retain(|path| path.is_file());
            paths
        };
        let named = self.command.iter().filter_map(|word| self.folder_named_by(word));
        let named = named.filter(|folder| self.layout.is_users_own() && *folder != self.dir);
        // A named folder with anything new in it is there to be written to.
        let mut files = named
            .map(|folder| files_in(&folder))
            .filter(|files| files.iter().all(is_unwritten))
            .flatten()
            .collect::<Vec<_>>();
        if self.layout == Layout::Folder {
            files.extend(files_in(&self.dir).into_iter().filter(is_unwritten));
        }
        // Those have their digests already.
        files.retain(|file| !is_program(file));
        let digests = files
            .iter()
            .filter_map(|file| Some((name_under(&self.dir, file), cache::digest(file).ok()?)));
        self.data = digests.collect();
        !self.data.is_empty()
    }

    /// One of the files that `earlier` noted, if it has changed and this is the bot in the same place.
    pub fn data_changed_since<'a>(&self, earlier: &'a Recipe) -> Option<&'a str> {
        let is_in_place = self.dir == earlier.dir && self.command == earlier.command;
        let mut files = earlier.data.iter().filter(|_| is_in_place);
        let changed = files.find(|(name, digest)| {
            cache::digest(&self.dir.join(name)).ok().as_ref() != Some(digest)
        });
        changed.map(|(name, _)| name.as_str())
    }
}

/// A link is left alone, since one that was handed in could lead anywhere.
fn is_handmade(path: &Path) -> bool {
    tree::is_authors(path)
        && !path.is_symlink()
        && !matches!(extension_of(path).as_str(), "o" | "class" | "log")
}
