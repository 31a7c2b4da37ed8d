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
    use libc::{EAGAIN, EDQUOT, EFBIG, EIO, EMFILE, ENFILE, ENOMEM, ENOSPC};
    // Some crates wrap the system's error, which keeps only its kind.
    matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
        || matches!(
            error.raw_os_error(),
            Some(EAGAIN | EDQUOT | EFBIG | EIO | EMFILE | ENFILE | ENOMEM | ENOSPC)
        )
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
