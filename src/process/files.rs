//! Provides the file operations that differ between operating systems, such as locks, links and
//! permissions.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::Path;

use anyhow::{Context, Result};

use super::os;
use crate::base::files::cannot_write_message;

pub use super::os::files::{
    file_id, is_any_open_for_writing, is_executable, is_file_in_use_error, link_target,
    make_executable, make_link, permission_bits, replace_or_remove_folder_link,
    set_permission_bits, status_change_time, sync_folder,
};

/// Makes a folder that only its owner can read, and that git ignores.
pub fn make_private_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| cannot_write_message(folder))?;
    // An error is ignored, because some file systems have no permissions.
    let _ = set_permission_bits(folder, 0o700);
    hide_from_git(folder)
}

/// Writes a `.gitignore` that makes git ignore the whole folder, unless the folder already has such
/// a file.
pub fn hide_from_git(folder: &Path) -> Result<()> {
    let file = folder.join(".gitignore");
    if file.exists() {
        Ok(())
    } else {
        fs::write(&file, "*\n").with_context(|| cannot_write_message(&file))
    }
}

/// Creates the file at `path` if it is missing, and locks it until the returned `File` is dropped.
/// Returns `None` if another process holds the lock.
pub fn try_lock_file(path: &Path) -> io::Result<Option<File>> {
    let file = OpenOptions::new().create(true).write(true).truncate(false).open(path)?;
    Ok(os::files::try_lock(&file)?.then_some(file))
}

/// Returns whether Windows treats a file with this stem as a device, such as `CON` or `COM1`,
/// whatever its extension. The answer is the same on every system, so that a run folder can be
/// copied to Windows.
pub fn is_windows_device_name(stem: &str) -> bool {
    let name = stem.split('.').next().unwrap_or(stem).trim_end().to_ascii_uppercase();
    let port = name.strip_prefix("COM").or(name.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL"].contains(&name.as_str())
        || port.is_some_and(|number| number.parse().is_ok_and(char::is_numeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn devices_are_reserved_in_any_case_and_with_any_extension() {
        for name in ["con", "Aux", "NUL.2", "prn ", "com1", "LPT9", "COM²"] {
            assert!(is_windows_device_name(name), "{name}");
        }
        for name in ["", "conrad", "com", "com10", "my.con", "comé"] {
            assert!(!is_windows_device_name(name), "{name}");
        }
    }

    #[test]
    fn a_link_can_be_made_moved_and_removed_but_spares_a_real_folder() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("latest");
        for name in ["first", "second"] {
            std::fs::create_dir(folder.path().join(name)).unwrap();
            replace_or_remove_folder_link(&link, Some(Path::new(name)));
            assert_eq!(link_target(&link), Some(name.into()));
        }
        replace_or_remove_folder_link(&link, None);
        assert!(!link.exists() && folder.path().join("second").is_dir());

        std::fs::create_dir(&link).unwrap();
        replace_or_remove_folder_link(&link, Some(Path::new("first")));
        assert!(link.is_dir() && link_target(&link).is_none());
    }
}
