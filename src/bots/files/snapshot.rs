//! Defines a snapshot: the record of a bot's files when the bot joined the run, and of how to run
//! the bot from a copy of them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::bots::revision::Revision;

/// The record of a bot's files when the bot joined the run, and of how to run them, as stored in
/// `run.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub kept_as: SnapshotStorage,
    /// A hash of the bot's commands, and of the files that were known to be part of it before it
    /// was first started.
    pub identity: String,
    /// The bot's command, with paths that point into the copy of its project where it runs. The
    /// same holds for `build` and `env`.
    pub command: Vec<String>,
    pub build: Option<Vec<String>>,
    pub env: BTreeMap<String, String>,
    pub counted: FilesInVersionHash,
    /// Whether the copy that the bot runs in contains only the bot's own files, as for a student's
    /// submission. Otherwise the copy also recreates the folders around the project.
    pub is_isolated: bool,
    /// The project folders that are on Python's import path, as after `pip install -e`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub import_folders: Vec<String>,
    /// The git commit that was checked out when the snapshot was taken, since the bot or its build
    /// may ask git for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkout: Option<Revision>,
}

/// How a run folder stores a snapshot's files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SnapshotStorage {
    /// The bot's saved files are in the run's `SnapshotStore`, each named by its hash. The string
    /// is the hash of the list of those files.
    SnapshotListing(String),
    /// The bot's saved files are in the folder `snapshots/NAME`, as in runs saved in versions 2 and
    /// 3 of the file format. `dir` is the bot's working folder inside that folder.
    Folder { name: String, dir: String, is_whole: bool },
}

/// Which of a snapshot's files are hashed to identify the bot's version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FilesInVersionHash {
    /// Only the files that the bot names, is compiled from, or is seen to read count towards its
    /// version.
    Used,
    /// The files that the bot uses count towards its version, and so do all data files, because the
    /// referee cannot see the files that a C library opens.
    UsedAndData,
    /// Every file of the snapshot counts towards the bot's version.
    All,
}
