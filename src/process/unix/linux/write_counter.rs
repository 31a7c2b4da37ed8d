//! Counts how often any program closes a file that it had opened for writing, by inotify.

use std::ffi::{OsStr, OsString};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, Reader, WatchFlags};

use crate::base::files::folder_of;

/// A count of the finished writes to one file. The count can be too low, and is never too high.
#[derive(Debug)]
pub struct WriteCounter {
    events: OwnedFd,
    name: OsString,
    count: u64,
}

impl WriteCounter {
    /// Starts counting. Returns `None` if the user has no inotify watches left.
    pub fn start(file: &Path) -> Option<WriteCounter> {
        let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        // The kernel merges equal events that follow each other, so the opens keep the closes apart.
        let wanted = WatchFlags::OPEN | WatchFlags::CLOSE_WRITE;
        inotify::add_watch(&events, folder_of(file), wanted).ok()?;
        Some(WriteCounter { events, name: file.file_name()?.to_owned(), count: 0 })
    }

    /// Returns the number of writes since the count began.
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
