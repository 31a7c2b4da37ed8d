//! Limits the disk space that a sandboxed build uses. The kernel limits the size of each file, and
//! this module checks the total.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Instant;

use bytesize::ByteSize;
use walkdir::WalkDir;

use super::limits::MAX_BYTES_ADDED_BY_BUILD;

/// The size of a disk block. Each file's size is rounded up to whole blocks, and an empty file
/// counts as one block.
const DISK_BLOCK_BYTES: u64 = 4096;

/// The pause after measuring the folder's size, as a multiple of the time that the measurement
/// took. A large folder is thus measured less often, and the build keeps most of the CPU time.
const SIZE_CHECK_BACKOFF_FACTOR: u32 = 4;

/// A limit on how much a sandboxed build may add to its folder, which is checked from time to time.
pub struct BuildDiskQuota<'a> {
    folder: &'a Path,
    /// The size in bytes at which the build's folder is over the limit.
    max_bytes: u64,
    check_due: Instant,
}

impl BuildDiskQuota<'_> {
    /// Measures the folder's present size, which does not count towards the limit. Call this
    /// function before the build starts.
    pub fn new(folder: &Path) -> BuildDiskQuota<'_> {
        let max_bytes = folder_size(folder, u64::MAX).unwrap_or(0) + MAX_BYTES_ADDED_BY_BUILD;
        BuildDiskQuota { folder, max_bytes, check_due: Instant::now() }
    }

    /// Returns an error message if the build has written too much, or has made its folder
    /// impossible to measure. The folder is measured only when a check is due or the build
    /// `has_ended`.
    pub fn detect_quota_violation(&mut self, has_ended: bool) -> Option<String> {
        let began = Instant::now();
        if began < self.check_due && !has_ended {
            return None;
        }
        let Some(size) = folder_size(self.folder, self.max_bytes) else {
            return Some(
                "was stopped because it made a folder that cannot be read. The referee must read \
                 every folder to check how much disk space is used"
                    .into(),
            );
        };
        self.check_due = Instant::now() + began.elapsed() * SIZE_CHECK_BACKOFF_FACTOR;
        let limit = ByteSize(MAX_BYTES_ADDED_BY_BUILD);
        (size >= self.max_bytes)
            .then(|| format!("was stopped because it wrote {limit}, the limit in the sandbox"))
    }
}

/// Returns the size of `folder` in bytes, but stops counting once the total reaches `enough`.
/// Returns `None` if part of the folder cannot be read.
pub(super) fn folder_size(folder: &Path, enough: u64) -> Option<u64> {
    let mut total = 0;
    for entry in WalkDir::new(folder).follow_root_links(false) {
        match entry.and_then(|entry| entry.metadata()) {
            Ok(about) => total += about.len().max(1).next_multiple_of(DISK_BLOCK_BYTES),
            Err(error) if is_transient_error(&error) => {}
            Err(_) => return None,
        }
        if total >= enough {
            break;
        }
    }
    Some(total)
}

/// Returns whether `error` only means that a file was removed or replaced during the measurement,
/// which is normal while a build runs.
fn is_transient_error(error: &walkdir::Error) -> bool {
    let kind = error.io_error().map(std::io::Error::kind);
    matches!(kind, Some(ErrorKind::NotFound | ErrorKind::NotADirectory))
}
