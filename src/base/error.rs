//! The two errors that have exit codes of their own. Any other means that the referee or the machine failed.

use std::io;
use std::path::Path;

/// The user asked for something that cannot be done. The text names the cause and the fix.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);

/// Work was abandoned because of a signal, or because the run has ended.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

macro_rules! bad_input {
    ($($message:tt)*) => { anyhow::Error::new($crate::base::error::BadInput(format!($($message)*))) };
}

macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::base::error::bad_input!($($message)*)) };
}

pub(crate) use {bad_input, refuse};

/// Whether the machine has run out of something, which is neither the user's fault nor a bot's.
pub fn is_exhaustion(error: &io::Error) -> bool {
    use io::ErrorKind::{FileTooLarge, OutOfMemory, QuotaExceeded, StorageFull, WouldBlock};
    #[cfg(unix)]
    const WITHOUT_A_KIND: [i32; 3] = [libc::EIO, libc::EMFILE, libc::ENFILE];
    // Too many open files, a device's error, no system resources, and a full paging file.
    #[cfg(windows)]
    const WITHOUT_A_KIND: [i32; 4] = [4, 1117, 1450, 1455];
    matches!(error.kind(), FileTooLarge | OutOfMemory | QuotaExceeded | StorageFull | WouldBlock)
        || error.raw_os_error().is_some_and(|code| WITHOUT_A_KIND.contains(&code))
}

/// The error for a path that the user named and that cannot be used.
pub fn unusable_path(action: &str, path: &Path, error: io::Error, fix: &str) -> anyhow::Error {
    let failed = format!("cannot {action} {}", path.display());
    if is_exhaustion(&error) {
        anyhow::Error::new(error).context(failed)
    } else {
        bad_input!("{failed}: {error}. {fix}")
    }
}
