//! Defines the two errors that have exit codes of their own: bad input, and interruption. Any other
//! error means that the referee or the machine failed.

use std::io;
use std::path::Path;

/// The error for a request by the user that cannot be carried out. Its text names the cause and the
/// fix.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);

/// The error for work that was abandoned because of a signal such as Ctrl-C, or because the run has
/// ended.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

/// Builds a [`BadInput`] error from a format string.
macro_rules! bad_input {
    ($($message:tt)*) => { anyhow::Error::new($crate::base::error::BadInput(format!($($message)*))) };
}

/// Returns from the calling function with a [`BadInput`] error, built from a format string.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::base::error::bad_input!($($message)*)) };
}

pub(crate) use {bad_input, refuse};

/// Returns whether `error` means that the machine ran out of a resource such as disk space, memory
/// or open files, or that a device failed. Such an error is neither the user's fault nor a bot's.
pub fn is_resource_exhausted(error: &io::Error) -> bool {
    use io::ErrorKind::{FileTooLarge, OutOfMemory, QuotaExceeded, StorageFull, WouldBlock};
    #[cfg(unix)]
    const RESOURCE_EXHAUSTED_ERROR_CODES: [i32; 3] = [libc::EIO, libc::EMFILE, libc::ENFILE];
    // These Windows error codes mean: too many open files, a device error, no system resources, and
    // a full paging file.
    #[cfg(windows)]
    const RESOURCE_EXHAUSTED_ERROR_CODES: [i32; 4] = [4, 1117, 1450, 1455];
    matches!(error.kind(), FileTooLarge | OutOfMemory | QuotaExceeded | StorageFull | WouldBlock)
        || error.raw_os_error().is_some_and(|code| RESOURCE_EXHAUSTED_ERROR_CODES.contains(&code))
}

/// Returns the error "cannot ACTION PATH" for a path that the user named. It is a [`BadInput`] that
/// ends with the advice in `fix`, unless the machine ran out of a resource.
pub fn path_access_error(action: &str, path: &Path, error: io::Error, fix: &str) -> anyhow::Error {
    let failed = format!("cannot {action} {}", path.display());
    if is_resource_exhausted(&error) {
        anyhow::Error::new(error).context(failed)
    } else {
        bad_input!("{failed}: {error}. {fix}")
    }
}
