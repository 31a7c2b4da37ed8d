//! Finds out how many CPU cores and how much memory a run may use, and divides the cores among the
//! worker threads.

use std::cell::RefCell;
use std::num::NonZero;

use super::os;

pub use super::os::{machine_memory_limit_bytes, raise_open_file_limit};

/// The facts for a warning that a bot keeps several threads busy but is restricted to one CPU core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CpuCoreShortage {
    /// How many threads the bot keeps busy.
    pub threads: usize,
    /// The largest number of games at once (`-j`) that leaves a core for each of the bot's threads.
    /// It is 1 if the machine has fewer cores than the bot has threads.
    pub jobs: usize,
}

/// The CPU cores that are assigned to one worker thread.
#[derive(Default)]
struct WorkerCores {
    /// The numbers of the worker's cores. The list is empty on a thread that is not a worker, and
    /// on systems where a process cannot be pinned to cores.
    cores: Vec<usize>,
    /// How many cores the whole run may use.
    total_cores: usize,
    /// Whether the worker thread itself, and so every bot that it starts, is pinned to its core.
    is_pinned: bool,
}

thread_local! {
    static WORKER_CORES: RefCell<WorkerCores> = RefCell::default();
}

/// Returns the number of CPU cores that the referee may use.
pub fn available_core_count() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// Assigns the calling worker thread its share of the CPU cores. The worker's sandboxed bots are
/// restricted to those cores.
///
/// When there are exactly as many workers as cores, the worker and all its bots are pinned to one
/// core, which makes switching between them much cheaper. Fewer workers are not pinned, because two
/// small runs on one machine would then both take core 0.
pub fn assign_cores_to_worker(worker: usize, workers: usize) {
    let allowed = os::allowed_cores();
    let share = WorkerCores {
        cores: cores_for_worker(&allowed, worker, workers),
        total_cores: allowed.len(),
        is_pinned: allowed.len() == workers,
    };
    if share.is_pinned {
        // An error is ignored, because games without pinning are slower but still correct.
        let _ = os::pin_to_cores(&share.cores);
    }
    WORKER_CORES.set(share);
}

/// Returns the cores, out of those `allowed`, for worker number `worker` of `workers`. Every worker
/// gets the same number of cores, so that a game goes the same way on any worker.
fn cores_for_worker(allowed: &[usize], worker: usize, workers: usize) -> Vec<usize> {
    let size = (allowed.len() / workers).max(1);
    allowed.chunks_exact(size).cycle().nth(worker).unwrap_or_default().to_vec()
}

#[cfg(target_os = "linux")]
pub(super) fn cores_of_this_worker() -> Vec<usize> {
    WORKER_CORES.with_borrow(|share| share.cores.clone())
}

/// Returns a [`CpuCoreShortage`] if a bot of the calling worker, which keeps several `threads`
/// busy, is restricted to one core although the machine has more.
pub(super) fn detect_cpu_core_shortage(
    threads: usize,
    is_sandboxed: bool,
) -> Option<CpuCoreShortage> {
    WORKER_CORES.with_borrow(|share| {
        let is_held = share.is_pinned || (is_sandboxed && share.cores.len() == 1);
        let jobs = (share.total_cores / threads).max(1);
        (is_held && share.total_cores > 1).then_some(CpuCoreShortage { threads, jobs })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_are_equal_and_overlap_only_when_workers_outnumber_cores() {
        let shares = |workers| -> Vec<_> {
            (0..workers).map(|worker| cores_for_worker(&[0, 2, 4, 6, 8], worker, workers)).collect()
        };
        assert_eq!(shares(1), [[0, 2, 4, 6, 8]]);
        assert_eq!(shares(2), [[0, 2], [4, 6]]);
        assert_eq!(shares(3), [[0], [2], [4]]);
        assert_eq!(shares(6), [[0], [2], [4], [6], [8], [0]]);
        assert_eq!(cores_for_worker(&[], 1, 2), [0usize; 0]);
    }
}
