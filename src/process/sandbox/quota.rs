//! Bounds what a build writes. The kernel bounds each file; their sum is watched here.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Instant;

use bytesize::ByteSize;
use walkdir::WalkDir;

use super::limits::BUILD_BYTES;

/// A file takes up whole blocks of this size, and an empty file is counted as one block.
const BLOCK_BYTES: u64 = 4096;

/// A large folder is measured less often, so that the build keeps most of the core.
const REST_PER_MEASUREMENT: u32 = 4;

pub struct Quota<'a> {
    folder: &'a Path,
    /// The size at which the folder is too large.
    ceiling: u64,
    check_due: Instant,
}

impl Quota<'_> {
    /// Call before the build starts.
    pub fn new(folder: &Path) -> Quota<'_> {
        let ceiling = folder_size(folder, u64::MAX).unwrap_or(0) + BUILD_BYTES;
        Quota { folder, ceiling, check_due: Instant::now() }
    }

    /// An account of how the build has overstepped, if it has.
    pub fn excess(&mut self, has_ended: bool) -> Option<String> {
        let began = Instant::now();
        if began < self.check_due && !has_ended {
            return None;
        }
        let Some(size) = folder_size(self.folder, self.ceiling) else {
            return Some("was ended for making a folder that cannot be read".into());
        };
        self.check_due = Instant::now() + began.elapsed() * REST_PER_MEASUREMENT;
        let limit = ByteSize(BUILD_BYTES);
        (size >= self.ceiling)
            .then(|| format!("was ended for writing {limit}, the limit in the sandbox"))
    }
}

/// Counts no further than `enough`. `None` if a part cannot be measured.
pub(super) fn folder_size(folder: &Path, enough: u64) -> Option<u64> {
    let mut total = 0;
    for entry in WalkDir::new(folder).follow_root_links(false) {
        match entry.and_then(|entry| entry.metadata()) {
            Ok(about) => total += about.len().max(1).next_multiple_of(BLOCK_BYTES),
            Err(error) if is_passing(&error) => {}
            Err(_) => return None,
        }
        if total >= enough {
            break;
        }
    }
    Some(total)
}

/// Files come and go while a build runs.
fn is_passing(error: &walkdir::Error) -> bool {
    let kind = error.io_error().map(std::io::Error::kind);
    matches!(kind, Some(ErrorKind::NotFound | ErrorKind::NotADirectory))
}
