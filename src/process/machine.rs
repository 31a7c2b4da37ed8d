//! The cores and descriptors that a run may use.

use std::num::NonZero;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::os;

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// Keeps this worker and its bots on one core, which makes their turn-taking much cheaper.
/// It does so only when the workers fill every core: two small runs must not both take core 0.
pub fn pin_worker(worker: usize, workers: usize) {
    let allowed = os::allowed_cores();
    if allowed.len() == workers {
        os::pin_to(allowed[worker]);
    }
}

/// Lifts the soft limit on descriptors as far as the pipes of this many bots need.
pub fn make_room_for(processes: usize) {
    let limit = getrlimit(Resource::Nofile);
    let needed = (4 * processes as u64 + 64).min(limit.maximum.unwrap_or(u64::MAX));
    if limit.current.is_some_and(|current| current < needed) {
        // If this fails, so does a later spawn, and that is reported.
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(needed), ..limit });
    }
}
