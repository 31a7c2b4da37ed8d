//! Locks, links and execute bits.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;

use crate::base::files::unless_unsupported;

pub fn try_lock(file: &File) -> io::Result<bool> {
    // Unlike `flock`, this kind of lock is not inherited by a bot that is being started.
    match fcntl_lock(file, FlockOperation::NonBlockingLockExclusive) {
        Err(Errno::AGAIN | Errno::ACCESS) => Ok(false),
        // Some cluster file systems have no locks.
        Ok(()) | Err(Errno::NOLCK | Errno::NOSYS | Errno::OPNOTSUPP) => Ok(true),
        Err(error) => Err(error.into()),
    }
}

/// Puts the names in a folder on the disk.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    unless_unsupported(File::open(folder)?.sync_all())
}

/// Makes `link` lead to the folder `target`, which is relative to the link's own, or removes it.
/// The link is a convenience: some file systems have none, and a real folder is left alone.
pub fn point(link: &Path, target: Option<&Path>) {
    if link.is_symlink() {
        let _ = fs::remove_file(link);
    }
    if let Some(target) = target {
        let _ = symlink(target, link);
    }
}

/// Where a link leads, absolute or relative to the link's folder.
pub fn target_of(link: &Path) -> Option<PathBuf> {
    // With a slash at its end, the link would be followed.
    link.components().as_path().read_link().ok()
}

pub fn is_executable(file: &Path) -> bool {
    file.metadata().is_ok_and(|about| about.permissions().mode() & 0o111 != 0)
}

/// Lets whoever may read the file run it.
pub fn make_executable(file: &Path) -> io::Result<()> {
    let mode = file.metadata()?.permissions().mode();
    fs::set_permissions(file, fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

/// Whether a file cannot be changed because another program has it open. Never, on Unix.
pub fn is_held_open(_: &io::Error) -> bool {
    false
}

/// When the file was last written, or put in its place.
pub fn change_time(about: &fs::Metadata) -> Option<SystemTime> {
    let since_1970 = Duration::new(about.ctime().try_into().ok()?, about.ctime_nsec() as u32);
    Some(SystemTime::UNIX_EPOCH + since_1970)
}

/// Makes a symbolic link.
pub fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    symlink(target, link)
}

/// Returns the file's permission bits.
pub fn mode_of(about: &fs::Metadata) -> u32 {
    about.permissions().mode() & 0o777
}

/// Gives a file the permission bits that [`mode_of`] returned.
pub fn set_mode(file: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(file, fs::Permissions::from_mode(mode & 0o777))
}

/// Returns a number that changes when another file is put in this file's place.
pub fn file_id(about: &fs::Metadata) -> u64 {
    about.ino()
}

/// Whether a process of this user's has one of these files open for writing. Only Linux shows that.
pub fn open_for_writing(files: &[PathBuf]) -> bool {
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let descriptors =
        processes.flat_map(|process| fs::read_dir(process.path().join("fd"))).flatten();
    descriptors.flatten().any(|link| {
        // The link's own permissions are those that the file was opened with.
        link.path().read_link().is_ok_and(|file| files.contains(&file))
            && link.metadata().is_ok_and(|about| about.permissions().mode() & 0o200 != 0)
    })
}
