//! Implements file locks, links and the nearest equivalent of Unix permissions on Windows.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use windows_sys::Win32::Storage::FileSystem::FILE_SHARE_READ;

use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION, ERROR_USER_MAPPED_FILE,
};

use crate::base::files::{extension_of, file_name_of, parent_folder};

/// The start of the text in a small file that replaces a link, on disks that do not support
/// junctions. The name of the target folder follows this text.
const LINK_PLACEHOLDER_FILE_PREFIX: &str = "This file stands for the folder ";

/// Tries to lock `file` exclusively, and returns `false` if another process holds the lock.
pub fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Does nothing, because Windows has no call that flushes a folder to the disk. The file system's
/// journal protects the folder's entries.
pub fn sync_folder(_folder: &Path) -> io::Result<()> {
    Ok(())
}

/// Makes `link` a link to the folder `target` beside it, or removes the link if `target` is `None`.
/// A real folder at `link` is left alone.
///
/// Symbolic links need a privilege that few Windows users have, so the link is a junction. Only
/// local NTFS disks support junctions. On other disks, `link` is a small text file that names the
/// folder.
pub fn replace_or_remove_folder_link(link: &Path, target: Option<&Path>) {
    if link_target(link).is_some() {
        let _ = fs::remove_dir(link).or_else(|_| fs::remove_file(link));
    }
    let Some(target) = target.filter(|_| link.symlink_metadata().is_err()) else { return };
    if junction::create(parent_folder(link).join(target), link).is_err() {
        let _ = fs::remove_dir(link);
        let _ = fs::write(link, format!("{LINK_PLACEHOLDER_FILE_PREFIX}{}", target.display()));
    }
}

/// Returns the target of `link`, which is absolute or relative to the link's folder.
pub fn link_target(link: &Path) -> Option<PathBuf> {
    let link = link.components().as_path();
    if let Ok(target) = link.read_link() {
        // A junction (a Windows link to a folder) always stores an absolute path. If the target is
        // in the same folder as the link, only the target's name is returned, as a relative link on
        // Unix would give.
        let name = file_name_of(&target);
        let is_beside = same_file::is_same_file(&target, parent_folder(link).join(&name));
        let is_beside = is_beside.unwrap_or(false) && name != file_name_of(link);
        return Some(if is_beside { name.into() } else { dunce::simplified(&target).to_owned() });
    }
    let mut text = String::new();
    File::open(link).ok()?.take(4096).read_to_string(&mut text).ok()?;
    text.strip_prefix(LINK_PLACEHOLDER_FILE_PREFIX).map(PathBuf::from)
}

pub fn is_executable(file: &Path) -> bool {
    file.is_file() && ["exe", "com", "bat", "cmd"].contains(&extension_of(file).as_str())
}

/// Does nothing, because on Windows a file's extension alone decides whether it is executable.
pub fn make_executable(_file: &Path) -> io::Result<()> {
    Ok(())
}

/// Returns whether `error` means that a file cannot be changed because another program, such as a
/// spreadsheet, has it open.
pub fn is_file_in_use_error(error: &io::Error) -> bool {
    // "Access denied" is included, because Windows reports that error for a rename onto an open
    // file.
    [ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION, ERROR_USER_MAPPED_FILE, ERROR_ACCESS_DENIED]
        .iter()
        .any(|&code| error.raw_os_error() == Some(code as i32))
}

/// Returns when the file was last written or created, whichever is later.
pub fn status_change_time(about: &std::fs::Metadata) -> Option<std::time::SystemTime> {
    about.modified().ok().max(about.created().ok())
}

/// Makes a link to a folder. The link is a junction, because symbolic links need a privilege that
/// few Windows users have.
pub fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    junction::create(parent_folder(link).join(target), link)
}

/// Returns the permission bits that the file would have on Unix.
pub fn permission_bits(about: &fs::Metadata) -> u32 {
    if about.permissions().readonly() { 0o444 } else { 0o644 }
}

/// Makes a file read-only if the Unix permission bits in `mode` do not let its owner write, and
/// writable otherwise. The other bits mean nothing on Windows.
pub fn set_permission_bits(file: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    fs::set_permissions(file, permissions)
}

/// Returns the file's creation time, as a number that changes when another file replaces it.
pub fn file_id(about: &fs::Metadata) -> u64 {
    std::os::windows::fs::MetadataExt::creation_time(about)
}

/// Returns whether any process has one of `files` open for writing.
pub fn is_any_open_for_writing(files: &[PathBuf]) -> bool {
    files.iter().any(|file| {
        let opened = File::options().read(true).share_mode(FILE_SHARE_READ).open(file);
        opened.is_err_and(|error| error.raw_os_error() == Some(ERROR_SHARING_VIOLATION as i32))
    })
}
