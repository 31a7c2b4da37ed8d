//! Provides stubs for the items of the `linux` module on other Unix systems, such as macOS. Bots on
//! those systems are still paused and killed through their process group.

use std::io;
use std::os::fd::OwnedFd;
use std::process::Command;
use std::sync::Arc;

use rustix::process::Pid;

use crate::process::LaunchSpec;
use crate::process::cpu_meter::CpuSample;
use crate::process::observer::FileObserver;
use crate::process::signals::CancelToken;

/// Whether the memory that a bot uses can be measured on this system.
pub const CAN_MEASURE_MEMORY: bool = false;

/// Whether the writing end of a pipe can report how many bytes are still unread.
pub const CAN_COUNT_UNREAD_PIPE_BYTES: bool = false;

pub fn is_file_tracing_supported() -> bool {
    false
}

/// A stub for Linux's seccomp listener, which observes the files that a bot uses. No value of this
/// type can exist.
pub enum SeccompListener {}

impl SeccompListener {
    pub fn start(_: Arc<dyn FileObserver>) -> io::Result<SeccompListener> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn attach_to(&self, _: &mut Command) {
        match *self {}
    }

    pub fn is_blocking_a_syscall(&self) -> bool {
        match *self {}
    }

    pub fn add_overhead_to_cpu_sample(&self, _: &mut CpuSample) {
        match *self {}
    }
}

/// A stub for the setup of Linux's bubblewrap sandbox. No value of this type can exist.
pub enum SandboxSetup {}

impl SandboxSetup {
    pub fn new(_: &LaunchSpec) -> io::Result<SandboxSetup> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn configure_command(&self, _: &mut Command) {
        match *self {}
    }

    pub fn limit_processes_and_start_program(self) -> io::Result<()> {
        match self {}
    }
}

pub fn is_running_as_host_root() -> bool {
    false
}

pub fn can_limit_process_count() -> bool {
    false
}

/// Returns `None`, so that every bot starts as a new process instead of from a fork server. On
/// macOS, a process that has loaded the system's libraries is not safe to fork.
pub fn fork(
    _: &LaunchSpec,
    _: &[OwnedFd; 3],
    _: Option<&SeccompListener>,
    _: &CancelToken,
) -> Option<Pid> {
    None
}

pub fn kill_fork_servers() {}

/// Returns `None` for the machine's memory size, because this system cannot measure a bot's memory
/// to compare with it.
pub fn machine_memory_limit_bytes() -> Option<u64> {
    None
}

pub fn start_cleanup_process() {}

pub fn act_as_cleanup_process_if_requested() {}

pub fn become_subreaper() -> io::Result<()> {
    Ok(())
}

pub fn die_with_parent() -> io::Result<()> {
    Ok(())
}

pub fn child_pids(_: Pid) -> Vec<Pid> {
    Vec::new()
}

pub fn resident_bytes(_: Pid) -> u64 {
    0
}

pub fn proportional_set_size_bytes(_: Pid) -> u64 {
    0
}

pub fn sample_cpu(_: impl Iterator<Item = Pid>) -> CpuSample {
    CpuSample::default()
}

pub fn allowed_cores() -> Vec<usize> {
    Vec::new()
}

pub fn pin_to_cores(_: &[usize]) -> io::Result<()> {
    Ok(())
}

/// A stub for the counter of writes to a file, which only Linux supports. No value of this type can
/// exist.
#[derive(Debug)]
pub enum FileWriteCounter {}

impl FileWriteCounter {
    pub fn start(_: &std::path::Path) -> Option<FileWriteCounter> {
        None
    }

    pub fn count(&mut self) -> u64 {
        match *self {}
    }
}
