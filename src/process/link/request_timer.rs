//! Times one request and its answer against a limit, however many reads and writes they take.
//!
//! A bot is not charged for time in which it was ready to run but had no CPU core. Measuring that
//! time needs samples of the bot's threads, which are costly, so no sample is taken for an answer
//! that comes at once on an idle machine.

use std::time::{Duration, Instant};

use crate::process::cpu_meter::{CpuMeter, CpuSample, CpuTime};
use crate::process::stopwatch::Stopwatch;

/// The longest that the referee blocks on a pipe before it checks for cancellation, the bot's
/// memory use and the bot's exit.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// How long a bot may take to answer before it counts as thinking. The opponent of a thinking bot
/// is paused, so that the two do not compete for a CPU core.
pub(super) const DELAY_BEFORE_PAUSING_OPPONENT: Duration = Duration::from_millis(2);

/// The pause after sampling a bot's CPU counters, as a multiple of the time that the sample took.
/// Sampling uses the bot's CPU core, so slow samples are taken less often.
const CPU_SAMPLE_BACKOFF_FACTOR: u32 = 100;
const MAX_CPU_SAMPLE_INTERVAL: Duration = Duration::from_millis(100);

/// How long a bot may wait for a CPU core, as a multiple of its time limit, before the run fails
/// because the machine is too busy. `EXTRA_TIME_TO_WAIT_FOR_FREE_CORE` is added to the product.
const CPU_WAIT_TIME_LIMIT_MULTIPLIER: u32 = 20;
/// The fixed part of how long a bot may wait for a CPU core before the run fails because the
/// machine is too busy.
const EXTRA_TIME_TO_WAIT_FOR_FREE_CORE: Duration = Duration::from_secs(10);

/// A timer for one request and its answer, which holds the time limit and does not charge the bot
/// for waiting for a CPU core.
pub struct RequestTimer<'a> {
    pub(super) stopwatch: Stopwatch,
    /// The function to call while the bot is slow to answer. The game loop uses it to pause the
    /// opponent.
    pub(super) on_thinking: Option<&'a mut dyn FnMut()>,
    /// Whether the time limit had already passed before the latest poll of the pipe.
    pub(super) overdue: bool,
    /// Whether the bot's busy threads have been counted during this request.
    pub(super) has_counted_threads: bool,
    limit: Duration,
    meter: Option<CpuMeter>,
    /// How much later than planned the referee took its first sample of the bot's CPU counters. The
    /// delay means that the machine was busy, so this time is not charged to the bot.
    first_sample_delay: Duration,
    /// The elapsed time at which the next sample of the bot's CPU counters is due.
    sample_due: Duration,
}

impl<'a> RequestTimer<'a> {
    #[inline]
    pub fn new(limit: Duration) -> RequestTimer<'a> {
        RequestTimer {
            stopwatch: Stopwatch::start(limit),
            on_thinking: None,
            overdue: false,
            has_counted_threads: false,
            limit,
            meter: None,
            first_sample_delay: Duration::ZERO,
            sample_due: POLL_INTERVAL,
        }
    }

    /// Starts a timer that calls `on_thinking` repeatedly while the bot is slow to answer.
    #[inline]
    pub fn with_slow_reply_callback(
        limit: Duration,
        on_thinking: &'a mut dyn FnMut(),
    ) -> RequestTimer<'a> {
        RequestTimer { on_thinking: Some(on_thinking), ..RequestTimer::new(limit) }
    }

    /// Returns the time to charge the bot: the elapsed time, minus the time that it waited for a
    /// CPU core.
    #[inline]
    pub fn time_charged_to_bot(&self) -> Duration {
        self.stopwatch.elapsed().saturating_sub(self.time_lost_to_busy_machine())
    }

    /// Returns whether the bot is within its time limit only because it is not charged for waiting
    /// for a CPU core.
    pub fn is_overrun_excused_by_cpu_wait(&self) -> bool {
        self.stopwatch.remaining().is_zero() && !self.time_remaining().is_zero()
    }

    /// Returns whether so little time has passed that the bot does not count as thinking.
    pub fn is_too_early_to_pause_opponent(&self) -> bool {
        self.stopwatch.elapsed() < DELAY_BEFORE_PAUSING_OPPONENT
    }

    /// Returns how long the bot's threads ran and waited for a core, from the first CPU sample to
    /// the latest.
    pub fn cpu_time(&self) -> CpuTime {
        self.meter.as_ref().map(CpuMeter::total).unwrap_or_default()
    }

    /// Returns the part of the elapsed time that is not charged to the bot, because the machine was
    /// busy.
    #[inline]
    pub(super) fn time_lost_to_busy_machine(&self) -> Duration {
        match &self.meter {
            Some(meter) => self.first_sample_delay + meter.total().lost_to_other_programs,
            // The bot's CPU counters have not been sampled yet. The first sample is due after
            // `POLL_INTERVAL`, so any time beyond that means that a busy machine kept the referee
            // from running. The bot is not charged for that time.
            None => self.stopwatch.elapsed().saturating_sub(POLL_INTERVAL),
        }
    }

    pub(super) fn time_remaining(&self) -> Duration {
        self.stopwatch.time_limit_with_grace().saturating_sub(self.time_charged_to_bot())
    }

    /// Returns whether the bot has waited so long for a CPU core that the machine counts as too
    /// busy to play on.
    pub(super) fn is_machine_too_busy(&self) -> bool {
        self.time_lost_to_busy_machine()
            > CPU_WAIT_TIME_LIMIT_MULTIPLIER * self.limit + EXTRA_TIME_TO_WAIT_FOR_FREE_CORE
    }

    pub(super) fn has_cpu_samples(&self) -> bool {
        self.meter.is_some()
    }

    /// Returns whether the time limit is so short that the bot's waiting for a CPU core, for which
    /// it is not charged, must be measured from the start of the request. With longer limits, the
    /// measuring starts only after `POLL_INTERVAL`, which saves its cost for quick answers.
    pub(super) fn has_short_time_limit(&self) -> bool {
        self.limit < 4 * POLL_INTERVAL
    }

    pub(super) fn is_cpu_sample_due(&self) -> bool {
        self.stopwatch.elapsed() >= self.sample_due || self.time_remaining().is_zero()
    }

    /// Calls `take` to sample the bot's CPU counters, adds the sample to the totals, and schedules
    /// the next sample.
    pub(super) fn add_cpu_sample(
        &mut self,
        take: impl FnOnce() -> CpuSample,
        occasion: RequestPhase,
    ) {
        let began = Instant::now();
        let sample = take();
        let rest = (began.elapsed() * CPU_SAMPLE_BACKOFF_FACTOR)
            .clamp(POLL_INTERVAL, MAX_CPU_SAMPLE_INTERVAL);
        // The stopwatch is brought up to date, so that its elapsed time matches the moment of the
        // sample. That is skipped if the bot has already answered, because the bot's time ended
        // when its answer arrived.
        if occasion != RequestPhase::Answer {
            self.stopwatch.update_elapsed_time(Duration::ZERO);
        }
        let elapsed = self.stopwatch.elapsed();
        self.sample_due = elapsed + rest;
        if let Some(meter) = &mut self.meter {
            meter.add_sample(sample, elapsed, occasion == RequestPhase::Answer);
        } else {
            let is_waking = occasion == RequestPhase::Request;
            self.first_sample_delay =
                if is_waking { elapsed } else { self.time_lost_to_busy_machine() };
            self.meter = Some(CpuMeter::start(sample, elapsed, is_waking));
        }
    }
}

/// The point in a request at which a bot's CPU counters are sampled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RequestPhase {
    Request,
    Waiting,
    Answer,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_saved_only_if_it_is_late_by_the_clock_and_not_by_its_charge() {
        let ms = Duration::from_millis;
        // With no CPU sample, all time after the first poll interval counts as waiting for a core.
        for (limit, elapsed, is_saved) in [(100, 50, false), (100, 150, true), (5, 150, false)] {
            let mut timer = RequestTimer::new(ms(limit));
            timer.stopwatch.add_time_unless_suspended(
                ms(elapsed),
                ms(elapsed),
                crate::process::signals::sigcont_count(),
            );
            assert_eq!(timer.is_overrun_excused_by_cpu_wait(), is_saved, "{elapsed} ms of {limit}");
        }
    }
}
