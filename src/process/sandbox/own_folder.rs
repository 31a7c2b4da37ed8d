//! Gives each sandboxed process a writable copy of the bot's folder.
//!
//! The copy is a tmpfs, so the kernel limits its size, and it disappears when the process ends. An
//! overlay file system would avoid the copying, but most installed versions of bubblewrap cannot
//! mount an overlay, and no version can limit an overlay's size.

use std::path::{Path, PathBuf};

use super::limits::{COPIED_BYTES, SCRATCH_BYTES};
use super::quota::folder_size;
use crate::base::files::{rebased, text_of};

/// The path inside the sandbox at which the bot's original files are mounted, to be copied from.
const ORIGINALS: &str = "/.submitted";

/// The most entries of a bot's folder that are mounted one by one. Bubblewrap accepts only a few
/// thousand mounts, and is slow with that many.
const MOST_MOUNTS: usize = 500;

/// A shell script that copies the folder `$1` into the folder `$2`, and then runs the bot's command
/// with `exec`.
const COPY_AND_START: &str =
    r#"/bin/cp -RP --preserve=mode,timestamps "$1/." "$2" && shift 2 && exec "$@""#;

/// A plan for copying a bot's folder into the sandbox: which entries each process gets a writable
/// copy of, and which are mounted read-only.
pub struct OwnFolder<'a> {
    path: &'a Path,
    /// Whether everything in the folder is copied.
    is_whole: bool,
    copied: Vec<PathBuf>,
    copied_bytes: u64,
    /// The entries that are mounted read-only, because they are too large to copy or contain a
    /// hidden file.
    read_only: Vec<PathBuf>,
}

impl<'a> OwnFolder<'a> {
    /// Plans a copy of everything in the folder at `path`, except entries that contain a `hidden`
    /// path.
    pub fn whole(path: &'a Path, hidden: &[PathBuf]) -> OwnFolder<'a> {
        let entries = std::fs::read_dir(path).into_iter().flatten().flatten().map(|it| it.path());
        let (read_only, entries): (Vec<_>, _) =
            entries.partition(|entry| hidden.iter().any(|hidden| hidden.starts_with(entry)));
        let mut folder = OwnFolder::with_entries(path, entries);
        folder.read_only.extend(read_only);
        OwnFolder { is_whole: folder.read_only.is_empty(), ..folder }
    }

    /// Plans a copy of only these `entries` of the folder at `path`. The smallest entries are
    /// copied until the size limit is reached, and the rest are mounted read-only.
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

    /// Returns whether the folder is copied only in part, and has too many entries to mount one by
    /// one.
    pub fn needs_too_many_mounts(&self) -> bool {
        !self.is_whole && self.copied.len() + self.read_only.len() > MOST_MOUNTS
    }

    pub fn is_copied(&self, entry: &Path) -> bool {
        self.copied.iter().any(|copied| copied == entry)
    }

    /// Returns the size in bytes of the tmpfs that holds the copy: the copied files, plus the space
    /// that the bot may write.
    pub fn capacity(&self) -> u64 {
        self.copied_bytes + SCRATCH_BYTES
    }

    /// Returns the bubblewrap arguments that mount the folder's entries. These arguments must come
    /// after the arguments that mount the tmpfs.
    pub fn mounts(&self) -> Vec<[String; 3]> {
        // A symbolic link is recreated, because mounting it would expose its target, which may be
        // any of the user's files.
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

    /// Returns the arguments to put before the bot's command, so that its folder is copied inside
    /// the sandbox before the bot starts.
    pub fn command_prefix(&self) -> Vec<String> {
        let words = ["/bin/sh", "-c", COPY_AND_START, "sh", ORIGINALS, &text_of(self.path)];
        if self.copied.is_empty() { Vec::new() } else { words.map(str::to_owned).into() }
    }
}
