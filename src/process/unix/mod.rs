//! Linux, macOS and their kin. `windows` exports the same items.

mod child;
pub mod files;
pub(super) mod orphans;
mod pipes;
pub mod signals;
mod spawn;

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
    CAN_INSPECT, WriteCounter, allowed_cores, can_limit_tasks, end_fork_servers, is_host_root,
    memory_bytes, pin_to, sees_every_open,
};

/// Call first in `main`. It does not return in the copy of the program that serves as a guardian.
pub fn begin() {
    system::serve_if_guardian();
    // It fails only for a signal that cannot be caught.
    let _ = signals::survive_file_size_limit();
}

/// Lifts the soft limit on descriptors as far as the pipes of this many bots need.
pub fn make_room_for(processes: usize) {
    let limit = getrlimit(Resource::Nofile);
    let needed = (8 * processes as u64 + 64).min(limit.maximum.unwrap_or(u64::MAX));
    if limit.current.is_some_and(|current| current < needed) {
        // If this fails, so does a later spawn, and that is reported.
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(needed), ..limit });
    }
}

/// The time since some fixed moment. Going round libc saves a fiftieth of a quick move.
#[inline(always)]
pub(super) fn now() -> Duration {
    let time = clock_gettime(ClockId::Monotonic);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
