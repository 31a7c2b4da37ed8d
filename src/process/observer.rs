//! Defines how the referee is notified of the files that a running program uses.

use std::fmt::Debug;
use std::path::Path;

use serde::Deserialize;

/// The kind of access that a program is about to make to a file or folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileAccessKind {
    /// The program asks whether the path exists, or asks for its size or date.
    Test,
    /// The program reads a file, or lists a folder.
    Read,
    /// The program executes the file.
    Run,
    /// The program opens the file for both reading and writing.
    Update,
    /// The program adds to the end of the file, without reading it.
    Append,
    /// The program creates a file or a folder, or writes over a file without reading it.
    Overwrite,
    /// The program removes the path, or replaces it by renaming another file.
    Remove,
}

impl FileAccessKind {
    /// Returns whether this kind of access lets the program learn the file's contents.
    pub fn is_read_access(self) -> bool {
        matches!(self, FileAccessKind::Read | FileAccessKind::Run | FileAccessKind::Update)
    }

    /// Returns whether this kind of access lets the program change the file.
    pub fn is_write_access(self) -> bool {
        matches!(
            self,
            FileAccessKind::Update
                | FileAccessKind::Append
                | FileAccessKind::Overwrite
                | FileAccessKind::Remove
        )
    }
}

/// A listener that is notified of each file or folder that a running program uses.
pub trait FileObserver: Debug + Send + Sync {
    /// Records that the program is about to use `path` in the way that `how` says. The program is
    /// blocked until this method returns. `path` is absolute, and need not exist.
    fn record_file_access(&self, path: &Path, how: FileAccessKind);

    /// Returns whether the observer also wants to hear when the program only checks that a path
    /// exists ([`FileAccessKind::Test`]). Reporting those checks makes a program slower to start.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    fn observes_file_existence_checks(&self) -> bool;

    /// Records that the program's file use cannot be observed, because the program does not let the
    /// referee read the arguments of its system calls.
    fn record_file_tracing_failure(&self);

    /// Records that the program runs a privileged program, such as `sudo`, which cannot gain its
    /// privileges while its file use is being observed.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    fn record_privileged_program_launch(&self);

    /// Returns whether the file use of the next process that is started should be observed.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    fn should_trace_next_process(&self) -> bool;
}
