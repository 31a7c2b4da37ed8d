//! What only Linux offers. `portable.rs` has the same items for other systems.

mod cage;
mod file_calls;
mod filter;
mod fork_server;
mod guardian;
mod inspect;
mod lookout;
mod stand_in;
mod write_counter;

use std::io;

use rustix::process::{Pid, Signal};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

pub use cage::{Cage, can_limit_tasks};
pub use fork_server::{end_fork_servers, fork};
pub use guardian::{serve_if_guardian, start_guardian};
pub use inspect::memory_bytes;
pub(super) use inspect::{activity, children, proportional_bytes, resident_bytes};
pub use lookout::{Lookout, sees_every_open};
pub use stand_in::is_host_root;
pub use write_counter::WriteCounter;

/// Whether memory can be measured.
pub const CAN_INSPECT: bool = true;

/// Whether the writing end of a pipe tells how much is still unread.
pub const WRITER_SEES_UNREAD: bool = true;

/// Makes the orphans among this process's descendants its own children. It lasts across `exec`.
pub fn become_reaper() -> io::Result<()> {
    Ok(rustix::process::set_child_subreaper(Some(Pid::INIT))?)
}

/// Has the kernel kill this process, and the guardian its descendants, when the referee dies.
pub fn die_with_parent() -> io::Result<()> {
    guardian::mark_this_process();
    Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?)
}

pub fn allowed_cores() -> Vec<usize> {
    let allowed = sched_getaffinity(None).unwrap_or_default();
    (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect()
}

/// Binds this thread, and the processes that it starts, to these cores.
pub fn pin_to(cores: &[usize]) -> io::Result<()> {
    let mut set = CpuSet::new();
    cores.iter().for_each(|&core| set.set(core));
    Ok(sched_setaffinity(None, &set)?)
}
