//! Implements file locks, symbolic links and permissions on Unix.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;

use crate::base::files::ignore_fsync_unsupported_error;

/// Tries to lock `file` exclusively, and returns `false` if another process holds the lock.
pub fn try_lock(file: &File) -> io::Result<bool> {
    // An `fcntl` lock is used because, unlike `flock`, it is not inherited by a bot that is being
    // started.
    match fcntl_lock(file, FlockOperation::NonBlockingLockExclusive) {
        Err(Errno::AGAIN | Errno::ACCESS) => Ok(false),
        // Some cluster file systems have no locks, and the referee then carries on without a lock.
        Ok(()) | Err(Errno::NOLCK | Errno::NOSYS | Errno::OPNOTSUPP) => Ok(true),
        Err(error) => Err(error.into()),
    }
}

/// Flushes the folder's list of entries to the disk, so that new and renamed files survive a power
/// cut.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    ignore_fsync_unsupported_error(File::open(folder)?.sync_all())
}

/// Makes `link` a symbolic link to the folder `target`, or removes the link if `target` is `None`.
/// `target` is relative to the folder that contains the link.
///
/// Errors are ignored, because the link is only a convenience and some file systems have no links.
/// A real folder at `link` is left alone.
pub fn replace_or_remove_folder_link(link: &Path, target: Option<&Path>) {
    if link.is_symlink() {
        let _ = fs::remove_file(link);
    }
    if let Some(target) = target {
        let _ = symlink(target, link);
    }
}

/// Returns the target of the symbolic link `link`, which is absolute or relative to the link's
/// folder.
pub fn link_target(link: &Path) -> Option<PathBuf> {
    // A trailing slash is removed, because it would make the system follow the link.
    link.components().as_path().read_link().ok()
}

pub fn is_executable(file: &Path) -> bool {
    file.metadata().is_ok_and(|about| about.permissions().mode() & 0o111 != 0)
}

/// Gives execute permission to everyone who has permission to read the file.
pub fn make_executable(file: &Path) -> io::Result<()> {
    let mode = file.metadata()?.permissions().mode();
    fs::set_permissions(file, fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

/// Returns whether an error means that another program has the file open. On Unix an open file can
/// still be changed, so the answer is always `false`.
pub fn is_file_in_use_error(_: &io::Error) -> bool {
    false
}

/// Returns when the file was last written or moved into place (its `ctime`).
pub fn status_change_time(about: &fs::Metadata) -> Option<SystemTime> {
    let since_1970 = Duration::new(about.ctime().try_into().ok()?, about.ctime_nsec() as u32);
    Some(SystemTime::UNIX_EPOCH + since_1970)
}

/// Makes a symbolic link.
pub fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    symlink(target, link)
}

/// Returns the file's permission bits.
pub fn permission_bits(about: &fs::Metadata) -> u32 {
    about.permissions().mode() & 0o777
}

/// Sets the file's permission bits to `mode`, such as `0o644`.
pub fn set_permission_bits(file: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(file, fs::Permissions::from_mode(mode & 0o777))
}

/// Returns the file's inode number, which changes when another file replaces it.
pub fn file_id(about: &fs::Metadata) -> u64 {
    about.ino()
}

/// Returns whether any of the current user's processes has one of `files` open for writing. The
/// check reads `/proc`, so it finds nothing on systems other than Linux.
pub fn is_any_open_for_writing(files: &[PathBuf]) -> bool {
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let descriptors =
        processes.flat_map(|process| fs::read_dir(process.path().join("fd"))).flatten();
    descriptors.flatten().any(|link| {
        // The permissions of a link in `/proc/PID/fd` show the mode that the file was opened with.
        link.path().read_link().is_ok_and(|file| files.contains(&file))
            && link.metadata().is_ok_and(|about| about.permissions().mode() & 0o200 != 0)
    })
}
