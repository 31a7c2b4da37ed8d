//! Remembers, in the cache, what bots have written among the user's files.
//!
//! So a later call can tell a bot's own change to a file, which makes no new version, from a person's.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::list::{ABSENT, digest_now};
use crate::bots::cache;
use crate::bots::stamp::Stamp;

const LONGEST_HISTORY: usize = 1000;

#[derive(Serialize, Deserialize)]
struct Note {
    /// As the bot left the file. `None` if it removed it.
    stamp: Option<Stamp>,
    /// The digests from which bots' own writes have led to that.
    earlier: Vec<String>,
}

/// A file that a bot has begun to write. Dropping this notes what the bot has made of it.
#[derive(Debug)]
pub struct OwnWrite {
    path: PathBuf,
    earlier: Vec<String>,
}

impl OwnWrite {
    /// Call before the first write.
    pub fn begin(path: &Path) -> Result<OwnWrite> {
        let mut earlier = valid_note(path).map(|note| note.earlier).unwrap_or_default();
        earlier.truncate(LONGEST_HISTORY);
        earlier.push(digest_now(path)?);
        // Until the bot has stopped, nothing is known of the file.
        place(path).into_iter().for_each(|note| _ = fs::remove_file(note));
        Ok(OwnWrite { path: path.to_owned(), earlier })
    }
}

impl Drop for OwnWrite {
    fn drop(&mut self) {
        let note =
            Note { stamp: Stamp::of(&self.path), earlier: std::mem::take(&mut self.earlier) };
        let was_temporary = note.stamp.is_none() && note.earlier == [ABSENT];
        if let (Some(place), Ok(json), false) =
            (place(&self.path), serde_json::to_vec(&note), was_temporary)
        {
            // Without the note, the change is taken for a person's, which mixes no versions.
            let _ = fs::write(place, json);
        }
    }
}

/// Whether only bots have written the file since it had this digest.
pub fn lead_from(digest: &str, path: &Path) -> bool {
    valid_note(path).is_some_and(|note| note.earlier.iter().any(|earlier| earlier == digest))
}

/// Whether the file is as a bot left it. `None` if that is not known, as after `kill -9`.
pub fn is_as_left(path: &Path) -> Option<bool> {
    note(path).map(|note| note.stamp == Stamp::of(path))
}

fn valid_note(path: &Path) -> Option<Note> {
    note(path).filter(|note| note.stamp == Stamp::of(path))
}

fn note(path: &Path) -> Option<Note> {
    serde_json::from_slice(&fs::read(place(path)?).ok()?).ok()
}

fn place(path: &Path) -> Option<PathBuf> {
    cache::place(&format!("own writes {path:?}")).ok()
}
