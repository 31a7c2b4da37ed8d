//! Watches what a child takes from the machine: memory, and time on the cores.

use std::time::{Duration, Instant};

use super::{Link, SLICE, Trouble, Wait};
use crate::process::activity::{Activity, CpuTime};
use crate::process::launch::Launch;
use crate::process::machine::{self, Cramped};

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
    cramped: Option<Cramped>,
}

impl Usage {
    pub fn new(launch: &Launch, memory_limit: Option<u64>) -> Usage {
        Usage {
            memory_limit,
            memory_check_due: Instant::now(),
            is_sandboxed: launch.is_sandboxed,
            crowded_waits: 0,
            fewest_busy: usize::MAX,
            cramped: None,
        }
    }

    fn note_busy_threads(&mut self, busy: usize) {
        if busy < 2 {
            self.crowded_waits = 0;
            self.fewest_busy = usize::MAX;
            return;
        }
        self.crowded_waits = self.crowded_waits.saturating_add(1);
        self.fewest_busy = self.fewest_busy.min(busy);
        if self.crowded_waits == CROWDED_STREAK {
            self.cramped = machine::cramped(self.fewest_busy, self.is_sandboxed);
        }
    }
}

impl Link {
    /// The CPU time of the process tree during all but the start of a long wait.
    pub fn cpu_time_during(&self, wait: &Wait) -> CpuTime {
        let start = wait.activity_at_start.as_ref();
        start.map(|start| self.child.activity().since(start)).unwrap_or_default()
    }

    /// Whether the child has been seen to keep several threads busy on the one core that it has.
    pub fn cramped(&self) -> Option<Cramped> {
        self.usage.cramped
    }

    /// Call once in each long wait.
    pub(super) fn sample_activity(&mut self) -> Activity {
        let activity = self.child.activity();
        self.usage.note_busy_threads(activity.busy_threads());
        activity
    }

    pub(super) fn check_memory(&mut self, now: Instant) -> Result<(), Trouble> {
        let usage = &mut self.usage;
        let Some(limit) = usage.memory_limit.filter(|_| now >= usage.memory_check_due) else {
            return Ok(());
        };
        let excess = self.child.memory_over(limit);
        let rest = now.elapsed() * REST_PER_MEASUREMENT;
        usage.memory_check_due = now + rest.clamp(SLICE, LONGEST_REST);
        excess.map_or(Ok(()), |used| Err(Trouble::OverMemory { used, limit }))
    }
}
