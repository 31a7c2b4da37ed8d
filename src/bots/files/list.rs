//! The list of the files that a bot uses.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::listing::Listing;
use crate::bots::cache;
use crate::bots::stamp::Stamp;
use crate::bots::tree::Digests;
use crate::bots::unfit::or_reason;

/// A list notes at most this many files that a bot wrote, and as many that it tested for.
pub const MOST_NOTED: usize = 1000;

/// What is known of the files that a bot uses. This is the form in which `run.json` keeps it.
///
/// A name is a path from the bot's working folder. In `in_place` and `written`, a file outside the
/// project has its absolute path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileList {
    /// The files that the bot reads where they lie. They are checked, and never copied.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub in_place: Digests,
    /// The files that it writes where they lie, each with its digest when the run last ended.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub written: BTreeMap<String, Option<String>>,
    /// The digest of the program that the run keeps for a bot which plays in place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept_program: Option<String>,
    /// The files of its snapshot that are named, compiled or seen to be read.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub used: Digests,
    /// The files that it has looked for in its copy, and whether each was there.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tested: BTreeMap<String, bool>,
    /// What its copy has besides the snapshot's listing.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub added: Listing,
    /// When it was entered. A file that has changed since then cannot join the list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<SystemTime>,
    /// Whether it turned out not to work while it is observed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_unobserved: bool,
}

impl FileList {
    /// Returns counts that change whenever a tracker adds to the list.
    pub fn size(&self) -> [usize; 6] {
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

    /// Whether `file` was written or replaced after the bot was entered.
    pub fn is_newer(&self, file: &Path) -> bool {
        self.since.zip(Stamp::of(file)).is_some_and(|(since, stamp)| stamp.is_after(since))
    }
}

/// Returns the digest of a file, or `None` if it is gone or the bot could not read it either.
pub fn digest_now(path: &Path) -> Result<Option<String>> {
    Ok(if path.is_file() { or_reason(cache::digest(path))?.ok() } else { None })
}
