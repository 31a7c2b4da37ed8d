//! Locks, links, and what stands for an execute bit.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use windows_sys::Win32::Storage::FileSystem::FILE_SHARE_READ;

use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION, ERROR_USER_MAPPED_FILE,
};

use crate::base::files::{extension_of, folder_of, name_of};

/// Begins the file that stands for a link, where there can be no junction.
const POINTER: &str = "This file stands for the folder ";

pub fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Windows has no such call: the file system's journal keeps the names.
pub fn sync_folder(_folder: &Path) -> io::Result<()> {
    Ok(())
}

/// Makes `link` lead to the folder `target` beside it, or removes it. A real folder is left alone.
///
/// Symbolic links need a right that few users have. A junction needs none, but only a local NTFS
/// disk has them; elsewhere a small file names the folder.
pub fn point(link: &Path, target: Option<&Path>) {
    if target_of(link).is_some() {
        let _ = fs::remove_dir(link).or_else(|_| fs::remove_file(link));
    }
    let Some(target) = target.filter(|_| link.symlink_metadata().is_err()) else { return };
    if junction::create(folder_of(link).join(target), link).is_err() {
        let _ = fs::remove_dir(link);
        let _ = fs::write(link, format!("{POINTER}{}", target.display()));
    }
}

/// Where a link leads, absolute or relative to the link's folder.
pub fn target_of(link: &Path) -> Option<PathBuf> {
    let link = link.components().as_path();
    if let Ok(target) = link.read_link() {
        // A junction holds a whole path.
        let name = name_of(&target);
        let is_beside = same_file::is_same_file(&target, folder_of(link).join(&name));
        let is_beside = is_beside.unwrap_or(false) && name != name_of(link);
        return Some(if is_beside { name.into() } else { dunce::simplified(&target).to_owned() });
    }
    let mut text = String::new();
    File::open(link).ok()?.take(4096).read_to_string(&mut text).ok()?;
    text.strip_prefix(POINTER).map(PathBuf::from)
}

pub fn is_executable(file: &Path) -> bool {
    file.is_file() && ["exe", "com", "bat", "cmd"].contains(&extension_of(file).as_str())
}

/// The extension alone decides.
pub fn make_executable(_file: &Path) -> io::Result<()> {
    Ok(())
}

/// Whether a file cannot be changed because another program has it open, as a spreadsheet does.
pub fn is_held_open(error: &io::Error) -> bool {
    // A rename onto an open file is reported as a lack of access.
    [ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION, ERROR_USER_MAPPED_FILE, ERROR_ACCESS_DENIED]
        .iter()
        .any(|&code| error.raw_os_error() == Some(code as i32))
}

/// When the file was last written, or put in its place.
pub fn change_time(about: &std::fs::Metadata) -> Option<std::time::SystemTime> {
    about.modified().ok().max(about.created().ok())
}

/// Makes a link to a folder. It is a junction, since symbolic links need a right that few users have.
pub fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    junction::create(folder_of(link).join(target), link)
}

/// Returns the permission bits that the file would have on Unix.
pub fn mode_of(about: &fs::Metadata) -> u32 {
    if about.permissions().readonly() { 0o444 } else { 0o644 }
}

/// Makes a file read-only if `mode` says so. The other bits mean nothing on Windows.
pub fn set_mode(file: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    fs::set_permissions(file, permissions)
}

/// Returns a number that changes when another file is put in this file's place.
pub fn file_id(about: &fs::Metadata) -> u64 {
    std::os::windows::fs::MetadataExt::creation_time(about)
}

/// Whether a process has one of these files open for writing.
pub fn open_for_writing(files: &[PathBuf]) -> bool {
    files.iter().any(|file| {
        let opened = File::options().read(true).share_mode(FILE_SHARE_READ).open(file);
        opened.is_err_and(|error| error.raw_os_error() == Some(ERROR_SHARING_VIOLATION as i32))
    })
}
