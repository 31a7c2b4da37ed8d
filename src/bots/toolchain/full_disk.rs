//! Detects when a build failed because the disk is full, rather than through a fault in the bot.

use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use bytesize::ByteSize;

use crate::base::error::is_resource_exhausted;

/// The free space below which a failed build is blamed on a full disk, if the compiler reported a
/// full disk. The amount is large because a compiler deletes its unfinished output, which frees
/// some space again.
const LOW_DISK_SPACE_THRESHOLD: ByteSize = ByteSize::mib(64);
/// The free space below which a failed build is blamed on a full disk, even though the build's
/// output does not mention one.
const MIN_FREE_SPACE: ByteSize = ByteSize::kib(256);

const DISK_FULL_MESSAGES: [&str; 6] = [
    "no space left",
    "not enough space",
    "quota exceeded",
    "file too large",
    "file size limit",
    "sigxfsz",
];

/// Fails if the disk that holds `folder` is full, which is tested by writing a temporary file. The
/// build's `output` is only a hint, since a build can print anything.
pub fn check_free_space(folder: &Path, output: &str) -> Result<()> {
    let output = output.to_lowercase();
    let has_complained = DISK_FULL_MESSAGES.iter().any(|complaint| output.contains(complaint));
    let required_space = if has_complained { LOW_DISK_SPACE_THRESHOLD } else { MIN_FREE_SPACE };
    let fill = |mut file| io::copy(&mut io::repeat(1).take(required_space.as_u64()), &mut file);
    match tempfile::tempfile_in(folder).and_then(fill) {
        Err(error) if is_resource_exhausted(&error) => Err(error).with_context(|| {
            format!(
                "there is no room for a build in {}. Free some disk space, and try again",
                folder.display()
            )
        }),
        _ => Ok(()),
    }
}
