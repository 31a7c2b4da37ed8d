//! Tells cheaply whether a file has changed.

use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::process::files::change_time;

/// A file may be written again within one tick of its clock, so a younger stamp proves nothing.
const SETTLED: Duration = Duration::from_millis(50);

/// What changes whenever a file is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    length: u64,
    modified: SystemTime,
    /// Unlike `modified`, this is not carried along when another file is put in its place.
    changed: SystemTime,
}

impl Stamp {
    /// `None` unless it is a file.
    pub fn of(file: &Path) -> Option<Stamp> {
        let about = file.metadata().ok().filter(|about| about.is_file())?;
        Some(Stamp {
            length: about.len(),
            modified: about.modified().ok()?,
            changed: change_time(&about)?,
        })
    }

    /// Whether the file was written, or put in its place, after `time`.
    pub fn is_after(self, time: SystemTime) -> bool {
        self.changed > time
    }

    pub fn is_settled(self) -> bool {
        !self.is_after(SystemTime::now() - SETTLED)
    }
}
