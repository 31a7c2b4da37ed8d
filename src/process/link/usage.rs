//! Watches what a child takes from the machine: memory, and time on the cores.

use std::time::{Duration, Instant};

use super::wait::SLICE;
use crate::process::launch::Launch;
use crate::process::machine::{self, CoreShortage};
use crate::process::os::Child;

/// A runtime's helper threads are busy for a move or two; a parallel search is so on every move.
const CROWDED_STREAK: u32 = 8;

/// Measuring memory takes the bot's core, so a slow measurement is followed by a longer rest.
const REST_PER_MEASUREMENT: u32 = 20;
const LONGEST_REST: Duration = Duration::from_millis(500);

pub(super) struct Usage {
    memory_limit: Option<u64>,
    memory_check_due: Instant,
    is_sandboxed: bool,
    /// The long waits in a row that found several threads busy, and the fewest that any found.
    crowded_waits: u32,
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

    /// The memory in use and the limit, if a measurement is due and finds too much.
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
