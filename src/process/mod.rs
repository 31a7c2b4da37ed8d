//! Starts, pauses, measures and kills child processes, and holds all the unsafe code for doing so.
//!
//! A [`ProcessLink`] exchanges lines with one bot over the pipes of a `Child`. A link must stay
//! with the thread that opened it, because Linux kills the child when that thread ends.
//!
//! The folders `unix` and `windows` export the same items. The one for the target system is
//! compiled as the module `os`.
#![allow(unsafe_code)]

pub mod command_line;
mod cpu_meter;
mod exit;
pub mod files;
mod launch;
pub mod link;
pub mod machine;
mod observer;
pub mod run_to_completion;
pub mod sandbox;
pub mod signals;
mod stopwatch;
mod traffic_recorder;

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod os;

pub use cpu_meter::CpuTime;
pub use exit::ProcessExit;
pub use launch::{ForkServerCommand, LaunchSpec};
pub use link::{LinkError, MAX_LINE_BYTES, ProcessLink, RequestTimer};
pub use machine::CpuCoreShortage;
pub use observer::{FileAccessKind, FileObserver};
pub use os::{
    CAN_MEASURE_MEMORY, FileWriteCounter, adopt_orphans, init_process, is_file_tracing_supported,
    kill_fork_servers,
};
pub use traffic_recorder::{TrafficKind, TrafficRecorder};

/// A choice between a child process's stdin, which carries requests, and its stdout, which carries
/// answers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pipe {
    Stdin,
    Stdout,
}

/// Catches Ctrl-C and adopts orphaned child processes, so that an interrupt ends the command
/// cleanly and leaves no bot running. Call it before starting any process.
pub fn set_up_process_cleanup() -> anyhow::Result<()> {
    signals::install_handlers()?;
    Ok(adopt_orphans()?)
}
