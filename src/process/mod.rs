//! Starts, pauses, measures and kills child processes, and holds all the unsafe code for doing so.
//!
//! A [`ProcessLink`] exchanges lines with one bot over the pipes of a `Child`. A link must stay
//! with the thread that opened it, because Linux kills the child when that thread ends.
//!
//! The folders `unix` and `windows` export the same items. The one for the target system is
//! compiled as the module `os`.
#![allow(unsafe_code)]

mod activity;
pub mod batch;
mod exit;
pub mod files;
mod launch;
pub mod link;
pub mod machine;
mod observer;
pub mod sandbox;
pub mod signals;
mod stopwatch;
mod tap;
pub mod words;

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod os;

pub use activity::CpuTime;
pub use exit::Exit;
pub use launch::{ForkServerCommand, Launch};
pub use link::{MAX_LINE, ProcessLink, Trouble, Wait};
pub use machine::CoreShortage;
pub use observer::{FileUse, Observer};
pub use os::{CAN_INSPECT, WriteCounter, adopt_orphans, begin, end_fork_servers, sees_every_open};
pub use tap::{Tap, Traffic};

/// A choice between a child process's stdin, which carries requests, and its stdout, which carries
/// answers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pipe {
    Stdin,
    Stdout,
}
