//! Tells a build that failed for want of room from one that failed by itself.

use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use bytesize::ByteSize;

use crate::base::error::is_exhaustion;

/// A compiler removes what it could not finish, so the disk may have some room again.
const ROOM_FOR_A_BUILD: ByteSize = ByteSize::mib(64);
const ROOM_FOR_ANYTHING: ByteSize = ByteSize::kib(256);

const COMPLAINTS: [&str; 6] = [
    "no space left",
    "not enough space",
    "quota exceeded",
    "file too large",
    "file size limit",
    "sigxfsz",
];

/// Fails if `folder` has no room. A build can print anything, so `output` alone proves nothing.
pub fn check_room(folder: &Path, output: &str) -> Result<()> {
    let output = output.to_lowercase();
    let has_complained = COMPLAINTS.iter().any(|complaint| output.contains(complaint));
    let room = if has_complained { ROOM_FOR_A_BUILD } else { ROOM_FOR_ANYTHING };
    let fill = |mut file| io::copy(&mut io::repeat(1).take(room.as_u64()), &mut file);
    match tempfile::tempfile_in(folder).and_then(fill) {
        Err(error) if is_exhaustion(&error) => Err(error)
            .with_context(|| format!("there is no room for a build in {}", folder.display())),
        _ => Ok(()),
    }
}
