//! Measures a bot's time without charging it for time during which the referee did not run.

use std::time::Duration;

use super::os;
use super::signals::sigcont_count;

/// If a wait for a bot lasts this much longer than planned, the referee or the whole machine was
/// frozen, so the wait is not counted against the bot's time limit.
const MACHINE_FREEZE_THRESHOLD: Duration = Duration::from_millis(100);

/// The extra time that a bot gets after the referee has been suspended and resumed. A cluster's job
/// scheduler does not stop and resume all of a job's processes at the same instant.
const GRACE_AFTER_SUSPENSION: Duration = Duration::from_millis(500);

/// A timer that counts towards a time limit, and leaves out periods in which the referee was
/// suspended or frozen.
pub struct Stopwatch {
    limit: Duration,
    elapsed: Duration,
    /// When the elapsed time was last updated, or the stopwatch was started, on the system's
    /// monotonic clock.
    lap_start: Duration,
    /// How many times the referee had been resumed after a suspension when the current lap began.
    resume_count: u32,
    was_suspended: bool,
}

impl Stopwatch {
    #[inline(always)]
    pub fn start(limit: Duration) -> Stopwatch {
        Stopwatch {
            limit,
            elapsed: Duration::ZERO,
            lap_start: os::monotonic_time(),
            resume_count: sigcont_count(),
            was_suspended: false,
        }
    }

    /// Adds the time since the previous lap to the elapsed time. `planned` is the longest that the
    /// caller meant to wait, and a lap that takes far longer is not counted.
    #[inline(always)]
    pub fn update_elapsed_time(&mut self, planned: Duration) {
        let now = os::monotonic_time();
        self.add_time_unless_suspended(
            now.saturating_sub(self.lap_start),
            planned,
            sigcont_count(),
        );
        self.lap_start = now;
    }

    /// Adds a lap of length `taken` to the elapsed time, unless the referee was suspended during
    /// the lap or the lap took far longer than `planned`.
    #[inline(always)]
    pub(super) fn add_time_unless_suspended(
        &mut self,
        taken: Duration,
        planned: Duration,
        continuations: u32,
    ) {
        if std::mem::replace(&mut self.resume_count, continuations) != continuations {
            self.was_suspended = true;
        } else if taken < planned + MACHINE_FREEZE_THRESHOLD {
            self.elapsed += taken;
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// Returns the time limit, plus a grace period if the referee was suspended while the stopwatch
    /// ran.
    pub fn time_limit_with_grace(&self) -> Duration {
        self.limit + if self.was_suspended { GRACE_AFTER_SUSPENSION } else { Duration::ZERO }
    }

    pub fn remaining(&self) -> Duration {
        self.time_limit_with_grace().saturating_sub(self.elapsed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stalls_and_suspensions_are_charged_to_nobody() {
        let ms = Duration::from_millis;
        let mut watch = Stopwatch::start(ms(100));
        let before = watch.resume_count;
        watch.add_time_unless_suspended(ms(12), ms(10), before);
        watch.add_time_unless_suspended(ms(5000), ms(10), before);
        assert_eq!((watch.elapsed(), watch.remaining()), (ms(12), ms(88)));
        watch.add_time_unless_suspended(ms(60), ms(10), before + 1);
        assert_eq!((watch.elapsed(), watch.remaining()), (ms(12), ms(588)));
    }
}
