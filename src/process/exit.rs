//! Describes how a process ended: with an exit status, or killed by a signal.

use std::fmt;

use super::os;

/// The way in which a process ended: with an exit status, or killed by a signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProcessExit {
    /// The process exited by itself with this exit status.
    Status(i32),
    /// The process was killed by this signal on Unix, or by the exception with this code on
    /// Windows.
    Signal(i32),
}

impl ProcessExit {
    /// Returns whether the process ended by one of the signals that a cluster's job scheduler, a
    /// shutdown or a closing console sends to stop a job.
    pub(super) fn is_caused_by_termination_signal(self) -> bool {
        let signal = match self {
            // A wrapper such as a shell reports a signal as an exit status of 128 plus the signal.
            ProcessExit::Status(status) => status.wrapping_sub(128),
            ProcessExit::Signal(signal) => signal,
        };
        os::signals::TERMINATION_SIGNALS.contains(&signal)
    }
}

impl fmt::Display for ProcessExit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            ProcessExit::Status(status) => write!(f, "exited with status {status}"),
            ProcessExit::Signal(signal) => {
                write!(f, "was killed by {}", os::signals::describe_signal(signal))
            }
        }
    }
}
