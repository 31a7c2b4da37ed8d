//! Works out how long a bot waited for a CPU core, from samples of the kernel's CPU counters.

use std::collections::HashMap;
use std::time::Duration;

/// One clock tick of the kernel, which is the most by which its coarse count of a process's CPU
/// time can be too high.
const KERNEL_TICK_DURATION: Duration = Duration::from_millis(10);

/// A sample of the CPU counters of a process and its descendants, taken at one moment.
#[derive(Default)]
pub(super) struct CpuSample {
    /// The counters of each thread, by thread id. The map is empty on systems that do not report
    /// them.
    pub threads: HashMap<u32, ThreadCpuCounters>,
    /// The CPU time that the processes have used in total. This count is coarser than the counters
    /// of the threads, but it includes threads and child processes that have ended.
    pub running: Duration,
    /// How long the referee's own thread has waited for a CPU core.
    pub referee_queued: Duration,
}

/// The kernel's CPU counters for one thread.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct ThreadCpuCounters {
    /// How long the thread has run on a CPU core.
    pub running: Duration,
    /// How long the thread has waited for a CPU core. The kernel adds a wait only when it is over.
    pub queued: Duration,
    /// Whether the thread is running or waiting for a core, rather than asleep.
    pub is_runnable: bool,
}

impl CpuSample {
    /// Counts the threads that are running or waiting for a CPU core.
    pub fn busy_thread_count(&self) -> usize {
        self.threads.values().filter(|thread| thread.is_runnable).count()
    }
}

/// The time that a bot's threads spent running, and waiting for a CPU core, during some period.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CpuTime {
    /// How long the bot's threads ran, added up over the threads.
    pub running: Duration,
    /// How long the bot's threads waited for a CPU core, added up over the threads. This total
    /// includes time in which they waited for each other.
    pub queued: Duration,
    /// How long the bot had a thread ready to run while none of its threads ran, because another
    /// program had the CPU core.
    pub lost_to_other_programs: Duration,
}

/// An accumulator that turns a series of CPU samples of one bot into a [`CpuTime`].
pub(super) struct CpuMeter {
    latest: CpuSample,
    /// When the latest sample was taken, on the caller's clock.
    latest_sample_time: Duration,
    /// Whether the bot had a thread running or waiting for a core at the latest sample.
    was_busy: bool,
    /// How long the bot has had at least one thread running or waiting for a core.
    runnable_time: Duration,
    /// How long the bot's threads have waited for a core, added up over the threads.
    queued: Duration,
    /// The CPU time used according to the precise counters of the threads.
    thread_cpu_time: Duration,
    /// The CPU time used according to the coarse counters of the processes.
    process_cpu_time: Duration,
}

impl CpuMeter {
    /// Starts measuring from a first `sample`, which was taken at `latest_sample_time` on the
    /// caller's clock. `is_waking` says that the bot is about to be sent a request, and so counts
    /// as ready to run from this sample on.
    pub fn start(sample: CpuSample, latest_sample_time: Duration, is_waking: bool) -> CpuMeter {
        CpuMeter {
            was_busy: is_waking || sample.busy_thread_count() > 0,
            latest: sample,
            latest_sample_time,
            runnable_time: Duration::ZERO,
            queued: Duration::ZERO,
            thread_cpu_time: Duration::ZERO,
            process_cpu_time: Duration::ZERO,
        }
    }

    /// Adds the period between the previous sample and `sample` to the totals. `has_answered` says
    /// that the bot's answer has just been read. In that case, any time that the referee itself
    /// waited for a CPU core counts as the bot's waiting time, so that the bot is not charged for
    /// the referee reading its answer late.
    pub fn add_sample(&mut self, sample: CpuSample, taken: Duration, has_answered: bool) {
        let span = taken.saturating_sub(self.latest_sample_time);
        let mut ready = Duration::ZERO;
        for (id, now) in &sample.threads {
            let before = self.latest.threads.get(id).copied().unwrap_or_default();
            let running = now.running.saturating_sub(before.running);
            let queued = now.queued.saturating_sub(before.queued);
            self.thread_cpu_time += running;
            self.queued += queued;
            ready = ready.max(running + queued);
        }
        if has_answered {
            ready += sample.referee_queued.saturating_sub(self.latest.referee_queued);
        }
        // The kernel's counters can understate how long the bot waited for a CPU core: they omit a
        // wait that is still going on, and the waits of child processes that have ended. To make up
        // for that, a bot that was running or waiting at both samples is assumed to have been so
        // for the whole period between them.
        let is_busy = sample.busy_thread_count() > 0;
        self.runnable_time += if self.was_busy && is_busy { span } else { ready.min(span) };
        self.process_cpu_time += sample.running.saturating_sub(self.latest.running);
        (self.latest, self.latest_sample_time, self.was_busy) = (sample, taken, is_busy);
    }

    /// Returns the totals over all samples so far. The time lost to other programs, for which the
    /// bot is not charged, is the time that the bot was ready to run minus the running time of all
    /// its threads together. So a bot cannot gain time by making its own threads wait for each
    /// other.
    pub fn total(&self) -> CpuTime {
        let running =
            self.thread_cpu_time.max(self.process_cpu_time.saturating_sub(KERNEL_TICK_DURATION));
        CpuTime {
            running,
            queued: self.queued,
            lost_to_other_programs: self.runnable_time.saturating_sub(running),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    /// Builds a sample from each thread's milliseconds of running and of waiting for a core.
    /// `ended` is the CPU time, in milliseconds, of threads that have already ended.
    fn sample(threads: &[(u64, u64)], ended: u64, is_runnable: bool) -> CpuSample {
        let thread = |&(running, queued): &(u64, u64)| ThreadCpuCounters {
            running: ms(running),
            queued: ms(queued),
            is_runnable,
        };
        CpuSample {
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
            let mut meter = CpuMeter::start(CpuSample::default(), ms(0), true);
            meter.add_sample(sample(threads, ended, is_still_busy), ms(100), false);
            assert_eq!(meter.total().lost_to_other_programs, ms(denied), "{threads:?}");
        }
    }

    #[test]
    fn the_referees_own_wait_excuses_an_answer_but_not_a_sleep() {
        for (has_answered, denied) in [(true, 30), (false, 0)] {
            let mut meter = CpuMeter::start(CpuSample::default(), ms(0), true);
            let late = CpuSample { referee_queued: ms(30), ..sample(&[(5, 0)], 0, false) };
            meter.add_sample(late, ms(40), has_answered);
            assert_eq!(meter.total().lost_to_other_programs, ms(denied));
        }
    }
}
