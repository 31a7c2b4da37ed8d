//! Uses inotify to count how often any program closes a file that it had opened for writing.

use std::ffi::{OsStr, OsString};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, Reader, WatchFlags};

use crate::base::files::parent_folder;

/// A counter of the finished writes to one file. The count can be too low, but is never too high.
#[derive(Debug)]
pub struct FileWriteCounter {
    events: OwnedFd,
    name: OsString,
    count: u64,
}

impl FileWriteCounter {
    /// Starts counting the writes to `file`. Returns `None` if the file cannot be watched, as when
    /// the user has no inotify watches left.
    pub fn start(file: &Path) -> Option<FileWriteCounter> {
        let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        // The kernel merges identical events that follow each other. Watching opens too puts an
        // event between two closes, so that both are counted.
        let wanted = WatchFlags::OPEN | WatchFlags::CLOSE_WRITE;
        inotify::add_watch(&events, parent_folder(file), wanted).ok()?;
        Some(FileWriteCounter { events, name: file.file_name()?.to_owned(), count: 0 })
    }

    /// Returns how many times the file has been closed after writing since the counter was started.
    pub fn count(&mut self) -> u64 {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut reader = Reader::new(&self.events, &mut buffer);
        while let Ok(event) = reader.next() {
            let name = event.file_name().map(|name| OsStr::from_bytes(name.to_bytes()));
            let is_write = event.events().contains(ReadFlags::CLOSE_WRITE);
            self.count += u64::from(is_write && name == Some(&self.name));
        }
        self.count
    }
}
