//! Checks how much memory a child process uses, and how many threads it keeps busy.

use std::time::{Duration, Instant};

use super::wait::SLICE;
use crate::process::launch::Launch;
use crate::process::machine::{self, CoreShortage};
use crate::process::os::Child;

/// The number of slow answers in a row during which a bot must have several busy threads to count
/// as multithreaded. A language runtime's helper threads are busy for a move or two, but a parallel
/// search is busy on every move.
const CROWDED_STREAK: u32 = 8;

/// The pause after measuring a bot's memory, as a multiple of the time that the measurement took.
/// Measuring uses the bot's CPU core, so slow measurements are made less often.
const REST_PER_MEASUREMENT: u32 = 20;
const LONGEST_REST: Duration = Duration::from_millis(500);

/// A monitor of one child process, which checks its memory limit and notices if it needs more CPU
/// cores than it has.
pub(super) struct Usage {
    memory_limit: Option<u64>,
    memory_check_due: Instant,
    is_sandboxed: bool,
    /// The number of slow answers in a row during which the bot had several busy threads.
    crowded_waits: u32,
    /// The smallest number of busy threads that was seen during the current streak of multithreaded
    /// answers.
    fewest_busy: usize,
    pub shortage: Option<CoreShortage>,
}

impl Usage {
    pub fn new(launch: &Launch, memory_limit: Option<u64>) -> Usage {
        Usage {
            memory_limit,
            memory_check_due: Instant::now(),
            is_sandboxed: launch.is_sandboxed,
            crowded_waits: 0,
            fewest_busy: usize::MAX,
            shortage: None,
        }
    }

    /// Returns the bytes in use and the limit, if a measurement is due and shows that the child is
    /// over its memory limit.
    #[inline(always)]
    pub fn excess_memory(&mut self, child: &Child) -> Option<(u64, u64)> {
        self.measure_if_due(child, self.memory_limit?)
    }

    fn measure_if_due(&mut self, child: &Child, limit: u64) -> Option<(u64, u64)> {
        let now = Some(Instant::now()).filter(|&now| now >= self.memory_check_due)?;
        let used = child.memory_over(limit);
        let rest = now.elapsed() * REST_PER_MEASUREMENT;
        self.memory_check_due = now + rest.clamp(SLICE, LONGEST_REST);
        Some((used?, limit))
    }

    /// Records how many threads were `busy` during a slow answer. After enough multithreaded
    /// answers in a row, it checks whether the bot is short of cores.
    pub fn note_busy_threads(&mut self, busy: usize) {
        if busy < 2 {
            self.crowded_waits = 0;
            self.fewest_busy = usize::MAX;
            return;
        }
        self.crowded_waits = self.crowded_waits.saturating_add(1);
        self.fewest_busy = self.fewest_busy.min(busy);
        if self.crowded_waits == CROWDED_STREAK {
            self.shortage = machine::core_shortage(self.fewest_busy, self.is_sandboxed);
        }
    }
}
