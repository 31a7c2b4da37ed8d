//! Gives each sandboxed process a writable copy of the bot's folder.
//!
//! The copy is a tmpfs, so the kernel limits its size, and it disappears when the process ends. An
//! overlay file system would avoid the copying, but most installed versions of bubblewrap cannot
//! mount an overlay, and no version can limit an overlay's size.

use std::path::{Path, PathBuf};

use super::limits::{MAX_BOT_FOLDER_COPY_BYTES, SCRATCH_SPACE_BYTES};
use super::quota::folder_size;
use crate::base::files::{path_to_string, rebase_path};

/// The path inside the sandbox at which the bot's original files are mounted, to be copied from.
const ORIGINAL_FILES_MOUNT_POINT: &str = "/.submitted";

/// The most entries of a bot's folder that are mounted one by one. Bubblewrap accepts only a few
/// thousand mounts, and is slow with that many.
const MAX_MOUNTS: usize = 500;

/// A shell script that copies the folder `$1` into the folder `$2`, and then runs the bot's command
/// with `exec`.
const COPY_THEN_EXEC_SCRIPT: &str =
    r#"/bin/cp -RP --preserve=mode,timestamps "$1/." "$2" && shift 2 && exec "$@""#;

/// A plan for copying a bot's folder into the sandbox: which entries each process gets a writable
/// copy of, and which are mounted read-only.
pub struct FolderCopyPlan<'a> {
    path: &'a Path,
    /// Whether everything in the folder is copied.
    is_whole: bool,
    copied: Vec<PathBuf>,
    copied_bytes: u64,
    /// The entries that are mounted read-only, because they are too large to copy or contain a
    /// hidden file.
    read_only: Vec<PathBuf>,
}

impl<'a> FolderCopyPlan<'a> {
    /// Plans a copy of everything in the folder at `path`, except entries that contain a `hidden`
    /// path.
    pub fn for_whole_folder(path: &'a Path, hidden: &[PathBuf]) -> FolderCopyPlan<'a> {
        let entries = std::fs::read_dir(path).into_iter().flatten().flatten().map(|it| it.path());
        let (read_only, entries): (Vec<_>, _) =
            entries.partition(|entry| hidden.iter().any(|hidden| hidden.starts_with(entry)));
        let mut folder = FolderCopyPlan::for_selected_paths(path, entries);
        folder.read_only.extend(read_only);
        FolderCopyPlan { is_whole: folder.read_only.is_empty(), ..folder }
    }

    /// Plans a copy of only these `entries` of the folder at `path`. The smallest entries are
    /// copied until the size limit is reached, and the rest are mounted read-only.
    pub fn for_selected_paths(path: &'a Path, entries: Vec<PathBuf>) -> FolderCopyPlan<'a> {
        let size_of = |entry: &Path| {
            folder_size(entry, MAX_BOT_FOLDER_COPY_BYTES).unwrap_or(MAX_BOT_FOLDER_COPY_BYTES)
        };
        let mut entries = Vec::from_iter(entries.into_iter().map(|it| (size_of(&it), it)));
        entries.sort();
        let (copied, read_only) = Default::default();
        let mut folder =
            FolderCopyPlan { path, is_whole: false, copied, copied_bytes: 0, read_only };
        for (bytes, entry) in entries {
            if folder.copied_bytes + bytes >= MAX_BOT_FOLDER_COPY_BYTES {
                folder.read_only.push(entry);
            } else {
                folder.copied.push(entry);
                folder.copied_bytes += bytes;
            }
        }
        folder
    }

    /// Returns whether this plan must be abandoned because it needs more than `MAX_MOUNTS` mounts.
    /// That can happen only if the folder is copied in part, since each entry then needs its own
    /// mount.
    pub fn needs_too_many_mounts(&self) -> bool {
        !self.is_whole && self.copied.len() + self.read_only.len() > MAX_MOUNTS
    }

    pub fn is_copied(&self, entry: &Path) -> bool {
        self.copied.iter().any(|copied| copied == entry)
    }

    /// Returns the size in bytes of the tmpfs that holds the copy: the copied files, plus the space
    /// that the bot may write.
    pub fn tmpfs_size_bytes(&self) -> u64 {
        self.copied_bytes + SCRATCH_SPACE_BYTES
    }

    /// Returns the bubblewrap arguments that mount the folder's entries. These arguments must come
    /// after the arguments that mount the tmpfs.
    pub fn mount_arguments(&self) -> Vec<[String; 3]> {
        // A symbolic link is recreated, because mounting it would expose its target, which may be
        // any of the user's files.
        let show = |entry: &Path, place: &Path| match entry.read_link() {
            Ok(target) => ["--symlink".into(), path_to_string(&target), path_to_string(place)],
            Err(_) => ["--ro-bind-try".into(), path_to_string(entry), path_to_string(place)],
        };
        if self.is_whole {
            return vec![[
                "--ro-bind".into(),
                path_to_string(self.path),
                ORIGINAL_FILES_MOUNT_POINT.into(),
            ]];
        }
        let original =
            |entry: &Path| rebase_path(entry, self.path, Path::new(ORIGINAL_FILES_MOUNT_POINT));
        let originals = self.copied.iter().map(|entry| show(entry, &original(entry)));
        originals.chain(self.read_only.iter().map(|entry| show(entry, entry))).collect()
    }

    /// Returns the arguments to put before the bot's command, so that its folder is copied inside
    /// the sandbox before the bot starts.
    pub fn folder_copy_command_prefix(&self) -> Vec<String> {
        let words = [
            "/bin/sh",
            "-c",
            COPY_THEN_EXEC_SCRIPT,
            "sh",
            ORIGINAL_FILES_MOUNT_POINT,
            &path_to_string(self.path),
        ];
        if self.copied.is_empty() { Vec::new() } else { words.map(str::to_owned).into() }
    }
}
