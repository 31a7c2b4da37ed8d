//! The cores, memory and descriptors that a run may use.

use std::cell::RefCell;
use std::num::NonZero;

use super::os;

pub use super::os::{make_room_for, memory_bytes};

/// A bot keeps several threads busy, but is held to one core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CoreShortage {
    pub threads: usize,
    /// The most games at once that leave it a core for each, or as many as there are.
    pub jobs: usize,
}

/// A worker's part of the machine.
#[derive(Default)]
struct Share {
    /// Empty on a thread that is no worker, and where cores cannot be chosen.
    cores: Vec<usize>,
    cores_in_all: usize,
    is_pinned: bool,
}

thread_local! {
    static SHARE: RefCell<Share> = RefCell::default();
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// Gives this worker its share of the cores, to which its sandboxed bots are held.
///
/// When the workers fill every core, the worker and all its bots stay on one, which makes their
/// turn-taking much cheaper. Only then: two small runs must not both take core 0.
pub fn pin_worker(worker: usize, workers: usize) {
    let allowed = os::allowed_cores();
    let share = Share {
        cores: share_of(&allowed, worker, workers),
        cores_in_all: allowed.len(),
        is_pinned: allowed.len() == workers,
    };
    if share.is_pinned {
        // Without it games are slower, and no less right.
        let _ = os::pin_to(&share.cores);
    }
    SHARE.set(share);
}

/// All shares are of one size, so that a game goes the same way on any worker.
fn share_of(allowed: &[usize], worker: usize, workers: usize) -> Vec<usize> {
    let size = (allowed.len() / workers).max(1);
    allowed.chunks_exact(size).cycle().nth(worker).unwrap_or_default().to_vec()
}

#[cfg(target_os = "linux")]
pub(super) fn share_of_this_worker() -> Vec<usize> {
    SHARE.with_borrow(|share| share.cores.clone())
}

/// For a bot of this worker that keeps several `threads` busy.
pub(super) fn core_shortage(threads: usize, is_sandboxed: bool) -> Option<CoreShortage> {
    SHARE.with_borrow(|share| {
        let is_held = share.is_pinned || (is_sandboxed && share.cores.len() == 1);
        let jobs = (share.cores_in_all / threads).max(1);
        (is_held && share.cores_in_all > 1).then_some(CoreShortage { threads, jobs })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_are_equal_and_overlap_only_when_workers_outnumber_cores() {
        let shares = |workers| -> Vec<_> {
            (0..workers).map(|worker| share_of(&[0, 2, 4, 6, 8], worker, workers)).collect()
        };
        assert_eq!(shares(1), [[0, 2, 4, 6, 8]]);
        assert_eq!(shares(2), [[0, 2], [4, 6]]);
        assert_eq!(shares(3), [[0], [2], [4]]);
        assert_eq!(shares(6), [[0], [2], [4], [6], [8], [0]]);
        assert_eq!(share_of(&[], 1, 2), [0usize; 0]);
    }
}
