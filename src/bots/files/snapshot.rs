//! A snapshot: the record of a bot's files as they were, and of how to run them in a copy.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::bots::revision::Revision;

/// A bot's files as they were when it was entered. This is the form in which `run.json` keeps it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub kept_as: KeptAs,
    /// A digest of the commands, and of the files that were known to count before the bot was tried.
    pub identity: String,
    /// The command, the build and the environment, with paths that lead to the copy's files.
    pub command: Vec<String>,
    pub build: Option<Vec<String>>,
    pub env: BTreeMap<String, String>,
    pub counted: Counted,
    /// Whether the copy stands alone, as a student's does. Any other copy mirrors the folders around the project.
    pub is_isolated: bool,
    /// The folders of its project that Python imports from, as after `pip install -e`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub import_folders: Vec<String>,
    /// The commit that was checked out, since the bot or its build may ask git for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkout: Option<Revision>,
}

/// How a run folder keeps a snapshot's files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeptAs {
    /// The digest of its listing, in the `Store`.
    Listing(String),
    /// A folder in `snapshots/`, as formats 2 and 3 wrote it, with the bot's working folder inside that.
    Folder { name: String, dir: String, is_whole: bool },
}

/// Which files of a snapshot are part of the bot's version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Counted {
    /// Those that the bot names, compiles or is seen to read.
    Used,
    /// Those, and all data files, since a C library's opens are not seen.
    UsedAndData,
    All,
}
