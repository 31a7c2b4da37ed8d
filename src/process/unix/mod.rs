//! Implements process control for Linux, macOS and other Unix systems. The `windows` module exports
//! the same items.

mod child;
pub mod files;
pub(super) mod orphans;
mod pipes;
pub mod signals;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod system;

use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::time::{ClockId, clock_gettime};

pub(super) use child::Child;
pub use orphans::adopt_orphans;
pub(super) use pipes::Pipes;
#[cfg(target_os = "linux")]
pub(super) use rustix::thread::sched_yield as yield_core;
#[cfg(not(target_os = "linux"))]
pub(super) use std::thread::yield_now as yield_core;
pub use system::{
    CAN_MEASURE_MEMORY, FileWriteCounter, allowed_cores, can_limit_process_count,
    is_file_tracing_supported, is_running_as_host_root, kill_fork_servers,
    machine_memory_limit_bytes, pin_to_cores,
};

/// Prepares the referee's own process, and must be called first in `main`. If this copy of the
/// program was started as the cleanup process, the function does that job and never returns.
pub fn init_process() {
    system::act_as_cleanup_process_if_requested();
    // The result is ignored, because the call fails only for a signal that cannot be caught.
    let _ = signals::catch_file_size_signal();
}

/// Raises the soft limit on open file descriptors far enough for the pipes of this many bot
/// `processes`.
pub fn raise_open_file_limit(processes: usize) {
    let limit = getrlimit(Resource::Nofile);
    let needed = (8 * processes as u64 + 64).min(limit.maximum.unwrap_or(u64::MAX));
    if limit.current.is_some_and(|current| current < needed) {
        // An error is ignored, because starting a process then fails later, and that failure is
        // reported.
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(needed), ..limit });
    }
}

/// Returns the time on the monotonic clock. Reading the clock without going through libc saves
/// about 2% of the time of a quick move.
#[inline(always)]
pub(super) fn monotonic_time() -> Duration {
    let time = clock_gettime(ClockId::Monotonic);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
