//! Implements the process features that only Linux has. `portable.rs` has stubs of the same items
//! for other Unix systems.

mod cleanup_process;
mod file_calls;
mod filter;
mod fork_server;
mod procfs;
mod sandbox_setup;
mod seccomp_listener;
mod user_namespace;
mod write_counter;

use std::io;

use rustix::process::{Pid, Signal};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

pub use cleanup_process::{act_as_cleanup_process_if_requested, start_cleanup_process};
pub use fork_server::{fork, kill_fork_servers};
pub use procfs::machine_memory_limit_bytes;
pub(super) use procfs::{child_pids, proportional_set_size_bytes, resident_bytes, sample_cpu};
pub use sandbox_setup::{SandboxSetup, can_limit_process_count};
pub use seccomp_listener::{SeccompListener, is_file_tracing_supported};
pub use user_namespace::is_running_as_host_root;
pub use write_counter::FileWriteCounter;

/// Whether the memory that a bot uses can be measured on this system.
pub const CAN_MEASURE_MEMORY: bool = true;

/// Whether the writing end of a pipe can report how many bytes are still unread.
pub const CAN_COUNT_UNREAD_PIPE_BYTES: bool = true;

/// Makes the calling process a subreaper, so that its orphaned descendants become its own children.
/// The setting survives `exec`.
pub fn become_subreaper() -> io::Result<()> {
    Ok(rustix::process::set_child_subreaper(Some(Pid::INIT))?)
}

/// Arranges for the calling process and its descendants to be killed when the referee dies. The
/// kernel kills the process itself, and the cleanup process kills the descendants.
pub fn die_with_parent() -> io::Result<()> {
    cleanup_process::mark_this_process_for_cleanup();
    Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?)
}

/// Returns the numbers of the CPU cores that the calling thread may run on.
pub fn allowed_cores() -> Vec<usize> {
    let allowed = sched_getaffinity(None).unwrap_or_default();
    (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect()
}

/// Restricts the calling thread, and the processes that it starts, to these CPU cores.
pub fn pin_to_cores(cores: &[usize]) -> io::Result<()> {
    let mut set = CpuSet::new();
    cores.iter().for_each(|&core| set.set(core));
    Ok(sched_setaffinity(None, &set)?)
}
