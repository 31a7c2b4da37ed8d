//! What a bot's threads did during a wait, from the scheduler's counters before and after.

use std::collections::HashMap;
use std::time::{Duration, Instant};

/// The counters of a process and its descendants at one moment.
pub(super) struct Activity {
    pub taken: Instant,
    /// By id. Empty where the system does not tell.
    pub threads: HashMap<u32, Thread>,
    /// Coarser than the threads' figures, but it includes threads and children that have ended.
    pub running: Duration,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Thread {
    pub running: Duration,
    /// Grows only when the thread gets a core at last.
    pub queued: Duration,
    pub is_runnable: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CpuTime {
    /// How long the threads ran, added up.
    pub running: Duration,
    /// How long they waited for a core, added up. They may have waited for each other.
    pub queued: Duration,
    /// For at least this long one of them was ready and none ran: something else had the core.
    pub denied: Duration,
}

impl Activity {
    pub fn busy_threads(&self) -> usize {
        self.threads.values().filter(|thread| thread.is_runnable).count()
    }

    pub fn since(&self, earlier: &Activity) -> CpuTime {
        let span = self.taken - earlier.taken;
        let mut time = CpuTime::default();
        let mut longest_ready = Duration::ZERO;
        for (id, now) in &self.threads {
            let before = earlier.threads.get(id).copied().unwrap_or_default();
            let running = now.running.saturating_sub(before.running);
            let never_got_a_core = now.is_runnable && *now == before;
            let queued =
                if never_got_a_core { span } else { now.queued.saturating_sub(before.queued) };
            time.running += running;
            time.queued += queued;
            longest_ready = longest_ready.max(running + queued);
        }
        time.running = time.running.max(self.running.saturating_sub(earlier.running));
        time.denied = longest_ready.min(span).saturating_sub(time.running);
        time
    }
}

impl CpuTime {
    pub fn plus(self, more: CpuTime) -> CpuTime {
        CpuTime {
            running: self.running + more.running,
            queued: self.queued + more.queued,
            denied: self.denied + more.denied,
        }
    }

    /// Whether the machine, and not the bot's own threads, took much of the time that it had.
    pub fn was_starved(self, limit: Duration) -> bool {
        self.denied > limit / 4
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPAN: Duration = Duration::from_millis(100);

    /// Each thread is its milliseconds running and queued. `ended` is the work of threads now gone.
    fn during_a_span(threads: &[(u64, u64)], ended: u64) -> CpuTime {
        let ms = Duration::from_millis;
        let sample = |taken, scale: u64| {
            let thread = |&(running, queued): &(u64, u64)| Thread {
                running: ms(running * scale),
                queued: ms(queued * scale),
                is_runnable: true,
            };
            let running = threads.iter().map(|thread| thread.0).sum::<u64>() + ended;
            Activity {
                taken,
                threads: (0..).zip(threads.iter().map(thread)).collect(),
                running: ms(running * scale),
            }
        };
        let start = Instant::now();
        sample(start + SPAN, 1).since(&sample(start, 0))
    }

    #[test]
    fn only_time_that_went_to_others_counts_as_denied() {
        for (threads, ended, denied) in [
            (&[(100, 0)][..], 0, 0),
            (&[(5, 1)], 0, 1),
            (&[(20, 80)], 0, 80),
            (&[(0, 0)], 0, 100),
            (&[(25, 75); 4], 0, 0),
            (&[(10, 90); 4], 0, 60),
            (&[(20, 80)], 80, 0),
        ] {
            let time = during_a_span(threads, ended);
            assert_eq!(time.denied.as_millis(), denied, "{threads:?}");
            assert_eq!(time.was_starved(SPAN), denied > 25);
        }
    }
}
