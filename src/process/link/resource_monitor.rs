//! Checks how much memory a child process uses, and how many threads it keeps busy.

use std::time::{Duration, Instant};

use super::request_timer::POLL_INTERVAL;
use crate::process::launch::LaunchSpec;
use crate::process::machine::{self, CpuCoreShortage};
use crate::process::os::Child;

/// The number of slow answers in a row during which a bot must have several busy threads to count
/// as multithreaded. A language runtime's helper threads are busy for a move or two, but a parallel
/// search is busy on every move.
const MULTITHREADED_MOVE_STREAK_THRESHOLD: u32 = 8;

/// The pause after measuring a bot's memory, as a multiple of the time that the measurement took.
/// Measuring uses the bot's CPU core, so slow measurements are made less often.
const MEMORY_CHECK_BACKOFF_FACTOR: u32 = 20;
const MAX_MEMORY_CHECK_INTERVAL: Duration = Duration::from_millis(500);

/// A monitor of one child process, which checks its memory limit and notices if it needs more CPU
/// cores than it has.
pub(super) struct ResourceMonitor {
    memory_limit: Option<u64>,
    memory_check_due: Instant,
    is_sandboxed: bool,
    /// The number of slow answers in a row during which the bot had several busy threads.
    multithreaded_answers: u32,
    /// The fewest busy threads that the bot had in any of its latest consecutive answers that used
    /// several threads. This is the number of threads reported in the warning that the bot needs
    /// more CPU cores.
    min_busy_threads: usize,
    pub shortage: Option<CpuCoreShortage>,
}

impl ResourceMonitor {
    pub fn new(launch: &LaunchSpec, memory_limit: Option<u64>) -> ResourceMonitor {
        ResourceMonitor {
            memory_limit,
            memory_check_due: Instant::now(),
            is_sandboxed: launch.is_sandboxed,
            multithreaded_answers: 0,
            min_busy_threads: usize::MAX,
            shortage: None,
        }
    }

    /// Returns the bytes in use and the limit, if a measurement is due and shows that the child is
    /// over its memory limit.
    #[inline(always)]
    pub fn detect_memory_limit_violation(&mut self, child: &Child) -> Option<(u64, u64)> {
        self.measure_memory_if_due(child, self.memory_limit?)
    }

    fn measure_memory_if_due(&mut self, child: &Child, limit: u64) -> Option<(u64, u64)> {
        let now = Some(Instant::now()).filter(|&now| now >= self.memory_check_due)?;
        let used = child.memory_if_over_limit(limit);
        let rest = now.elapsed() * MEMORY_CHECK_BACKOFF_FACTOR;
        self.memory_check_due = now + rest.clamp(POLL_INTERVAL, MAX_MEMORY_CHECK_INTERVAL);
        Some((used?, limit))
    }

    /// Records how many threads were `busy` during a slow answer. After enough multithreaded
    /// answers in a row, the monitor checks whether the bot is short of cores.
    pub fn record_busy_threads(&mut self, busy: usize) {
        if busy < 2 {
            self.multithreaded_answers = 0;
            self.min_busy_threads = usize::MAX;
            return;
        }
        self.multithreaded_answers = self.multithreaded_answers.saturating_add(1);
        self.min_busy_threads = self.min_busy_threads.min(busy);
        if self.multithreaded_answers == MULTITHREADED_MOVE_STREAK_THRESHOLD {
            self.shortage =
                machine::detect_cpu_core_shortage(self.min_busy_threads, self.is_sandboxed);
        }
    }
}
