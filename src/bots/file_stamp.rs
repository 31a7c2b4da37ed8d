//! Detects whether a file has changed from its size and dates, without reading it.

use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::process::files::status_change_time;

/// How old a file's last change must be before its dates can be trusted. A second write within one
/// tick of the file system's clock would leave the dates the same.
const TIMESTAMP_RESOLUTION: Duration = Duration::from_millis(50);

/// A file's size and dates, which change whenever the file is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileSizeAndTimes {
    length: u64,
    modified: SystemTime,
    /// The file's status change time (ctime). Unlike `modified`, this time is updated when an older
    /// file is moved or copied into the file's place.
    changed: SystemTime,
}

impl FileSizeAndTimes {
    /// Reads the size and dates of `file`. Returns `None` if the path is not a regular file.
    pub fn read_from_file(file: &Path) -> Option<FileSizeAndTimes> {
        let about = file.metadata().ok().filter(|about| about.is_file())?;
        Some(FileSizeAndTimes {
            length: about.len(),
            modified: about.modified().ok()?,
            changed: status_change_time(&about)?,
        })
    }

    /// Returns whether the file was written or replaced after `time`.
    pub fn is_changed_after(self, time: SystemTime) -> bool {
        self.changed > time
    }

    /// Returns whether the file's last change is old enough that another write would change its
    /// dates.
    pub fn is_old_enough_to_trust(self) -> bool {
        !self.is_changed_after(SystemTime::now() - TIMESTAMP_RESOLUTION)
    }
}
