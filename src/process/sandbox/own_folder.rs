//! Gives each sandboxed process a copy of the bot's folder to write in.
//!
//! The copy is a tmpfs, so the kernel limits its size, and it ends with the process. An overlay would
//! spare the copying, but most systems' bubblewrap has none, and none can limit an overlay's size.

use std::path::{Path, PathBuf};

use super::limits::{COPIED_BYTES, SCRATCH_BYTES};
use super::quota::folder_size;
use crate::base::files::{rebased, text_of};

/// Where the sandbox shows the files that are to be copied.
const ORIGINALS: &str = "/.submitted";

/// Bubblewrap takes a few thousand mounts at most, and is slow with that many.
const MOST_MOUNTS: usize = 500;

/// A shell script that copies the folder `$1` into the folder `$2`, and then becomes the bot.
const COPY_AND_START: &str =
    r#"/bin/cp -RP --preserve=mode,timestamps "$1/." "$2" && shift 2 && exec "$@""#;

/// A bot's folder, with its entries sorted into those that each process gets a copy of, and the rest.
pub struct OwnFolder<'a> {
    path: &'a Path,
    /// Whether everything in the folder is copied.
    is_whole: bool,
    copied: Vec<PathBuf>,
    copied_bytes: u64,
    /// The entries that are too large to copy, or that hold something hidden.
    read_only: Vec<PathBuf>,
}

impl<'a> OwnFolder<'a> {
    /// For a bot that owns everything in the folder at `path`, apart from what is `hidden`.
    pub fn whole(path: &'a Path, hidden: &[PathBuf]) -> OwnFolder<'a> {
        let entries = std::fs::read_dir(path).into_iter().flatten().flatten().map(|it| it.path());
        let (read_only, entries): (Vec<_>, _) =
            entries.partition(|entry| hidden.iter().any(|hidden| hidden.starts_with(entry)));
        let mut folder = OwnFolder::with_entries(path, entries);
        folder.read_only.extend(read_only);
        OwnFolder { is_whole: folder.read_only.is_empty(), ..folder }
    }

    /// For a bot that owns only these `entries` under `path`. The smallest are copied, for as long as they fit.
    pub fn with_entries(path: &'a Path, entries: Vec<PathBuf>) -> OwnFolder<'a> {
        let size_of = |entry: &Path| folder_size(entry, COPIED_BYTES).unwrap_or(COPIED_BYTES);
        let mut entries = Vec::from_iter(entries.into_iter().map(|it| (size_of(&it), it)));
        entries.sort();
        let (copied, read_only) = Default::default();
        let mut folder = OwnFolder { path, is_whole: false, copied, copied_bytes: 0, read_only };
        for (bytes, entry) in entries {
            if folder.copied_bytes + bytes >= COPIED_BYTES {
                folder.read_only.push(entry);
            } else {
                folder.copied.push(entry);
                folder.copied_bytes += bytes;
            }
        }
        folder
    }

    /// Whether the folder is copied only in part, and has more entries than can be mounted one by one.
    pub fn needs_too_many_mounts(&self) -> bool {
        !self.is_whole && self.copied.len() + self.read_only.len() > MOST_MOUNTS
    }

    pub fn is_copied(&self, entry: &Path) -> bool {
        self.copied.iter().any(|copied| copied == entry)
    }

    /// The size of the tmpfs: the copy, and what the bot may add to it.
    pub fn capacity(&self) -> u64 {
        self.copied_bytes + SCRATCH_BYTES
    }

    /// Returns bubblewrap's arguments that show the folder's entries. They follow the mount of the tmpfs.
    pub fn mounts(&self) -> Vec<[String; 3]> {
        // Mounting a link would show its target, which may be any file of the user's.
        let show = |entry: &Path, place: &Path| match entry.read_link() {
            Ok(target) => ["--symlink".into(), text_of(&target), text_of(place)],
            Err(_) => ["--ro-bind-try".into(), text_of(entry), text_of(place)],
        };
        if self.is_whole {
            return vec![["--ro-bind".into(), text_of(self.path), ORIGINALS.into()]];
        }
        let original = |entry: &Path| rebased(entry, self.path, Path::new(ORIGINALS));
        let originals = self.copied.iter().map(|entry| show(entry, &original(entry)));
        originals.chain(self.read_only.iter().map(|entry| show(entry, entry))).collect()
    }

    /// Returns the words to put before the bot's command, which make the copy inside the sandbox.
    pub fn command_prefix(&self) -> Vec<String> {
        let words = ["/bin/sh", "-c", COPY_AND_START, "sh", ORIGINALS, &text_of(self.path)];
        if self.copied.is_empty() { Vec::new() } else { words.map(str::to_owned).into() }
    }
}
