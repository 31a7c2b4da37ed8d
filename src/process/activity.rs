//! Works out how long a bot waited for a core, from samples of the scheduler's counters.

use std::collections::HashMap;
use std::time::Duration;

/// How far the system's coarse count of CPU time can be ahead of the truth.
const TICK: Duration = Duration::from_millis(10);

/// The counters of a process and its descendants at one moment.
#[derive(Default)]
pub(super) struct Activity {
    /// By id. Empty where the system does not tell.
    pub threads: HashMap<u32, Thread>,
    /// Coarser than the threads' figures, but it includes threads and children that have ended.
    pub running: Duration,
    /// How long the referee's own thread has waited for a core.
    pub referee_queued: Duration,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Thread {
    pub running: Duration,
    /// Grows only when the thread gets a core at last.
    pub queued: Duration,
    pub is_runnable: bool,
}

impl Activity {
    pub fn busy_threads(&self) -> usize {
        self.threads.values().filter(|thread| thread.is_runnable).count()
    }
}

/// How a bot's threads together spent a span of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CpuTime {
    /// How long the threads ran, added up.
    pub running: Duration,
    /// How long they waited for a core, added up. They may have waited for each other.
    pub queued: Duration,
    /// How long one of them was ready and none ran, because something else had the core.
    pub denied: Duration,
}

/// Adds up a series of samples.
pub(super) struct Meter {
    latest: Activity,
    /// When that was taken, on the caller's clock.
    taken: Duration,
    was_busy: bool,
    ready: Duration,
    queued: Duration,
    fine_running: Duration,
    coarse_running: Duration,
}

impl Meter {
    /// `is_waking` says that the bot is about to be given work, and so counts as ready from now on.
    pub fn start(sample: Activity, taken: Duration, is_waking: bool) -> Meter {
        Meter {
            was_busy: is_waking || sample.busy_threads() > 0,
            latest: sample,
            taken,
            ready: Duration::ZERO,
            queued: Duration::ZERO,
            fine_running: Duration::ZERO,
            coarse_running: Duration::ZERO,
        }
    }

    /// Once the bot `has_answered`, the referee's own wait for a core is not the bot's time either.
    pub fn add(&mut self, sample: Activity, taken: Duration, has_answered: bool) {
        let span = taken.saturating_sub(self.taken);
        let mut ready = Duration::ZERO;
        for (id, now) in &sample.threads {
            let before = self.latest.threads.get(id).copied().unwrap_or_default();
            let running = now.running.saturating_sub(before.running);
            let queued = now.queued.saturating_sub(before.queued);
            self.fine_running += running;
            self.queued += queued;
            ready = ready.max(running + queued);
        }
        if has_answered {
            ready += sample.referee_queued.saturating_sub(self.latest.referee_queued);
        }
        // The counters miss a wait that has not ended, and the waits of children that have.
        let is_busy = sample.busy_threads() > 0;
        self.ready += if self.was_busy && is_busy { span } else { ready.min(span) };
        self.coarse_running += sample.running.saturating_sub(self.latest.running);
        (self.latest, self.taken, self.was_busy) = (sample, taken, is_busy);
    }

    /// Whatever any thread ran counts against what was denied, so more threads gain nothing.
    pub fn total(&self) -> CpuTime {
        let running = self.fine_running.max(self.coarse_running.saturating_sub(TICK));
        CpuTime { running, queued: self.queued, denied: self.ready.saturating_sub(running) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    /// Each thread is its milliseconds running and queued. `ended` is the work of threads now gone.
    fn sample(threads: &[(u64, u64)], ended: u64, is_runnable: bool) -> Activity {
        let thread = |&(running, queued): &(u64, u64)| Thread {
            running: ms(running),
            queued: ms(queued),
            is_runnable,
        };
        Activity {
            threads: (0..).zip(threads.iter().map(thread)).collect(),
            running: ms(threads.iter().map(|thread| thread.0).sum::<u64>() + ended),
            referee_queued: Duration::ZERO,
        }
    }

    #[test]
    fn only_time_that_went_to_others_counts_as_denied() {
        for (threads, ended, is_still_busy, denied) in [
            (&[(100, 0)][..], 0, true, 0),
            (&[(5, 1)], 0, false, 1),
            (&[(20, 80)], 0, false, 80),
            (&[(20, 30)], 0, true, 80),
            (&[(0, 0)], 0, true, 100),
            (&[(0, 0)], 0, false, 0),
            (&[(25, 75); 4], 0, true, 0),
            (&[(10, 90); 4], 0, true, 60),
            (&[(20, 80)], 90, true, 0),
        ] {
            let mut meter = Meter::start(Activity::default(), ms(0), true);
            meter.add(sample(threads, ended, is_still_busy), ms(100), false);
            assert_eq!(meter.total().denied, ms(denied), "{threads:?}");
        }
    }

    #[test]
    fn the_referees_own_wait_excuses_an_answer_but_not_a_sleep() {
        for (has_answered, denied) in [(true, 30), (false, 0)] {
            let mut meter = Meter::start(Activity::default(), ms(0), true);
            let late = Activity { referee_queued: ms(30), ..sample(&[(5, 0)], 0, false) };
            meter.add(late, ms(40), has_answered);
            assert_eq!(meter.total().denied, ms(denied));
        }
    }
}
