//! The time allowed for one exchange, however many reads and writes it takes.

use std::time::Duration;

use crate::process::activity::Activity;
use crate::process::stopwatch::Stopwatch;

/// A bot that is silent for this long is thinking, and should have its core to itself.
pub(super) const THINKING: Duration = Duration::from_millis(2);

pub struct Wait<'a> {
    pub(super) watch: Stopwatch,
    pub(super) on_thinking: Option<&'a mut dyn FnMut()>,
    pub(super) overdue: bool,
    pub(super) activity_at_start: Option<Activity>,
}

impl<'a> Wait<'a> {
    pub fn new(limit: Duration) -> Wait<'a> {
        Wait {
            watch: Stopwatch::start(limit),
            on_thinking: None,
            overdue: false,
            activity_at_start: None,
        }
    }

    /// Keeps calling `on_thinking` while an answer is not instant.
    pub fn calling(limit: Duration, on_thinking: &'a mut dyn FnMut()) -> Wait<'a> {
        Wait { on_thinking: Some(on_thinking), ..Wait::new(limit) }
    }

    pub fn charged(&self) -> Duration {
        self.watch.charged()
    }

    pub fn was_instant(&self) -> bool {
        self.charged() < THINKING
    }
}
