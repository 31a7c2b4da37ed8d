//! How a process ended.

use std::fmt;

use super::os;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Status(i32),
    /// A signal on Unix; on Windows, the code of an exception.
    Signal(i32),
}

impl Exit {
    /// Whether this is how a scheduler, a shutdown or a closing console ends a job.
    pub(super) fn is_termination(self) -> bool {
        let signal = match self {
            // Wrappers report a signal as 128 more.
            Exit::Status(status) => status.wrapping_sub(128),
            Exit::Signal(signal) => signal,
        };
        os::signals::TERMINATING.contains(&signal)
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Exit::Status(status) => write!(f, "exited with status {status}"),
            Exit::Signal(signal) => write!(f, "was killed by {}", os::signals::describe(signal)),
        }
    }
}
