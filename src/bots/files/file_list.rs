//! Defines the list of files that a bot uses, with their hashes.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::listing::SnapshotListing;
use crate::bots::cache;
use crate::bots::file_stamp::FileSizeAndTimes;
use crate::bots::folder_files::FileDigests;
use crate::bots::setup_error::catch_setup_error;

/// The most written files that a bot's file list records. The same limit applies to files whose
/// existence the bot checked.
pub const MAX_RECORDED_FILES: usize = 1000;

/// The files that a bot reads, writes and looks for, with their hashes, as stored in `run.json`.
///
/// Each file is named by its path relative to the bot's working folder. In `in_place` and
/// `written`, a file outside the project has its absolute path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileList {
    /// The hashes of the files that the bot reads from their original location. These files are
    /// checked for changes, and never copied.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub in_place: FileDigests,
    /// The files that the bot writes in their original location, each with its hash when the run
    /// last ended, if that is known.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub written: BTreeMap<String, Option<String>>,
    /// The hash of the bot's program, if the run keeps a copy of that one file so that a rebuild
    /// cannot change it. This applies to a bot that otherwise runs from its original folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept_program: Option<String>,
    /// The hashes of the files in the saved copy of the bot's project that the bot names, is
    /// compiled from, or was seen to read.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub used: FileDigests,
    /// The files whose existence the bot tested, or that it failed to find, in the copy of its
    /// project where it runs. The value is whether the file existed. A bot may play differently if
    /// such a file appears or disappears, so this map is used when versions of the bot are
    /// compared.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tested: BTreeMap<String, bool>,
    /// The files that are put in the copy of the bot's project in addition to those first saved:
    /// the bot's training checkpoint, and files that it was later found to need.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub added: SnapshotListing,
    /// The time at which the bot joined the run. If the bot first reads a file that has changed
    /// since then, the file is reported as changed instead of being added to the list, because its
    /// earlier contents are unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<SystemTime>,
    /// Whether the referee has stopped watching which files the bot opens, because watching did not
    /// work for this bot.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_unobserved: bool,
}

impl FileList {
    /// Returns counts of the list's entries, which can be compared to see whether anything was
    /// added.
    pub fn recorded_file_counts(&self) -> [usize; 6] {
        let known = self.written.values().flatten().count();
        let FileList { in_place, written, used, tested, is_unobserved, .. } = self;
        [
            in_place.len(),
            written.len(),
            known,
            used.len(),
            tested.len(),
            usize::from(*is_unobserved),
        ]
    }

    /// Returns whether `file` was written or replaced after the bot joined the run.
    pub fn has_changed_since_bot_joined(&self, file: &Path) -> bool {
        self.since
            .zip(FileSizeAndTimes::read_from_file(file))
            .is_some_and(|(since, stamp)| stamp.is_changed_after(since))
    }
}

/// Returns the current hash of a file, or `None` if the file is missing or unreadable.
pub fn current_file_digest(path: &Path) -> Result<Option<String>> {
    Ok(if path.is_file() { catch_setup_error(cache::file_digest(path))?.ok() } else { None })
}
