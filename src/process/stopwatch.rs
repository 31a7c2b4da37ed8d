//! Measures a bot's time without charging it for time during which the referee did not run.

use std::time::Duration;

use super::os;
use super::signals::continuations;

/// A lap that overruns by this much shows that the referee, or the whole machine, stood still.
const STALL: Duration = Duration::from_millis(100);

/// A scheduler does not stop and continue all of a job's processes at the same instant.
const GRACE_AFTER_SUSPENSION: Duration = Duration::from_millis(500);

pub struct Stopwatch {
    limit: Duration,
    elapsed: Duration,
    lap_start: Duration,
    continuations: u32,
    was_suspended: bool,
}

impl Stopwatch {
    #[inline(always)]
    pub fn start(limit: Duration) -> Stopwatch {
        Stopwatch {
            limit,
            elapsed: Duration::ZERO,
            lap_start: os::now(),
            continuations: continuations(),
            was_suspended: false,
        }
    }

    /// Charges the time since the last lap, which was meant to take at most `planned`.
    #[inline(always)]
    pub fn lap(&mut self, planned: Duration) {
        let now = os::now();
        self.account(now.saturating_sub(self.lap_start), planned, continuations());
        self.lap_start = now;
    }

    #[inline(always)]
    pub(super) fn account(&mut self, taken: Duration, planned: Duration, continuations: u32) {
        if std::mem::replace(&mut self.continuations, continuations) != continuations {
            self.was_suspended = true;
        } else if taken < planned + STALL {
            self.elapsed += taken;
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The limit, with any grace that a suspension has earned.
    pub fn allowance(&self) -> Duration {
        self.limit + if self.was_suspended { GRACE_AFTER_SUSPENSION } else { Duration::ZERO }
    }

    pub fn remaining(&self) -> Duration {
        self.allowance().saturating_sub(self.elapsed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stalls_and_suspensions_are_charged_to_nobody() {
        let ms = Duration::from_millis;
        let mut watch = Stopwatch::start(ms(100));
        let before = watch.continuations;
        watch.account(ms(12), ms(10), before);
        watch.account(ms(5000), ms(10), before);
        assert_eq!((watch.elapsed(), watch.remaining()), (ms(12), ms(88)));
        watch.account(ms(60), ms(10), before + 1);
        assert_eq!((watch.elapsed(), watch.remaining()), (ms(12), ms(588)));
    }
}
