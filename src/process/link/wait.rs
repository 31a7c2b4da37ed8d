//! The time allowed for one exchange, however many reads and writes it takes.
//!
//! Time in which the bot was ready and had no core is not charged to it. Finding that out takes
//! samples of its threads, so none is taken for an answer that comes at once on an idle machine.

use std::time::{Duration, Instant};

use crate::process::activity::{Activity, CpuTime, Meter};
use crate::process::stopwatch::Stopwatch;

/// Waits are cut into slices, between which halts, memory and exits are looked at.
pub(super) const SLICE: Duration = Duration::from_millis(10);

/// A bot that is silent for this long is thinking, and should have its core to itself.
pub(super) const THINKING: Duration = Duration::from_millis(2);

/// A sample takes the bot's core, so a slow one is followed by a longer rest.
const REST_PER_SAMPLE: u32 = 100;
const LONGEST_REST: Duration = Duration::from_millis(100);

/// A bot may wait for a core this many times as long as its limit, and for `PATIENCE` more.
const MOST_DELAY: u32 = 20;
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Wait<'a> {
    pub(super) watch: Stopwatch,
    pub(super) on_thinking: Option<&'a mut dyn FnMut()>,
    pub(super) overdue: bool,
    /// Whether its busy threads have been counted.
    pub(super) is_counted: bool,
    limit: Duration,
    meter: Option<Meter>,
    /// How late the referee took the first sample.
    lateness: Duration,
    sample_due: Duration,
}

impl<'a> Wait<'a> {
    #[inline]
    pub fn new(limit: Duration) -> Wait<'a> {
        Wait {
            watch: Stopwatch::start(limit),
            on_thinking: None,
            overdue: false,
            is_counted: false,
            limit,
            meter: None,
            lateness: Duration::ZERO,
            sample_due: SLICE,
        }
    }

    /// Keeps calling `on_thinking` while an answer is not instant.
    #[inline]
    pub fn calling(limit: Duration, on_thinking: &'a mut dyn FnMut()) -> Wait<'a> {
        Wait { on_thinking: Some(on_thinking), ..Wait::new(limit) }
    }

    /// The time that the bot has had.
    #[inline]
    pub fn charged(&self) -> Duration {
        self.watch.elapsed().saturating_sub(self.excused())
    }

    /// Whether the bot is within its limit only because it is not charged for waiting for a core.
    pub fn was_saved_from_timeout(&self) -> bool {
        self.watch.remaining().is_zero() && !self.remaining().is_zero()
    }

    pub fn was_instant(&self) -> bool {
        self.watch.elapsed() < THINKING
    }

    /// How its threads spent the part of the wait that was sampled.
    pub fn cpu_time(&self) -> CpuTime {
        self.meter.as_ref().map(Meter::total).unwrap_or_default()
    }

    #[inline]
    pub(super) fn excused(&self) -> Duration {
        match &self.meter {
            Some(meter) => self.lateness + meter.total().denied,
            // With a core to run on, the referee would have taken a sample by now.
            None => self.watch.elapsed().saturating_sub(SLICE),
        }
    }

    pub(super) fn remaining(&self) -> Duration {
        self.watch.allowance().saturating_sub(self.charged())
    }

    /// Whether the machine is too busy for the bot ever to get its time.
    pub(super) fn is_hopeless(&self) -> bool {
        self.excused() > MOST_DELAY * self.limit + PATIENCE
    }

    pub(super) fn is_metered(&self) -> bool {
        self.meter.is_some()
    }

    /// Whether the first slice is too large a part of the limit to go unsampled.
    pub(super) fn is_short(&self) -> bool {
        self.limit < 4 * SLICE
    }

    pub(super) fn is_sample_due(&self) -> bool {
        self.watch.elapsed() >= self.sample_due || self.remaining().is_zero()
    }

    pub(super) fn add_sample(&mut self, take: impl FnOnce() -> Activity, occasion: Occasion) {
        let began = Instant::now();
        let sample = take();
        let rest = (began.elapsed() * REST_PER_SAMPLE).clamp(SLICE, LONGEST_REST);
        // An answer's time ends with its line, but any other sample must match the clock.
        if occasion != Occasion::Answer {
            self.watch.lap(Duration::ZERO);
        }
        let elapsed = self.watch.elapsed();
        self.sample_due = elapsed + rest;
        if let Some(meter) = &mut self.meter {
            meter.add(sample, elapsed, occasion == Occasion::Answer);
        } else {
            let is_waking = occasion == Occasion::Request;
            self.lateness = if is_waking { elapsed } else { self.excused() };
            self.meter = Some(Meter::start(sample, elapsed, is_waking));
        }
    }
}

/// When a sample is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Occasion {
    Request,
    Silence,
    Answer,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_saved_only_if_it_is_late_by_the_clock_and_not_by_its_charge() {
        let ms = Duration::from_millis;
        // With no sample, all but the first slice of a wait counts as waiting for a core.
        for (limit, elapsed, is_saved) in [(100, 50, false), (100, 150, true), (5, 150, false)] {
            let mut wait = Wait::new(ms(limit));
            wait.watch.account(ms(elapsed), ms(elapsed), crate::process::signals::continuations());
            assert_eq!(wait.was_saved_from_timeout(), is_saved, "{elapsed} ms of {limit}");
        }
    }
}
