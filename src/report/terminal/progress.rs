//! Shows how far a long job has come: a bar on a terminal, and a few plain lines elsewhere.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use super::console::{self, MessageKind};

pub const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
/// Plain lines come further and further apart, so that a night's log stays short.
const FIRST_LINE_AFTER: Duration = Duration::from_secs(5);
const LONGEST_SILENCE: Duration = Duration::from_secs(600);

/// The progress of one job, which is shown on stderr.
pub struct Progress {
    bar: ProgressBar,
    began: Instant,
    due: Duration,
    done_before: u64,
}

impl Progress {
    /// Starts with `done` steps behind it. `total` is `None` for a job with no set end.
    pub fn new(done: u64, total: Option<u64>) -> Progress {
        let is_relayed = console::is_read_by_a_program();
        let target =
            if is_relayed { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        // A message that is too long for the terminal wraps, so that no figure is cut short.
        let template = if total.is_some() { "[{bar:24}] {msg}" } else { "{spinner} {msg}" };
        let style = ProgressStyle::with_template(template)
            .map_or(ProgressStyle::default_bar(), |style| style.progress_chars("=> "));
        let bar = ProgressBar::with_draw_target(total, target)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        let due = if is_relayed || !bar.is_hidden() { Duration::ZERO } else { FIRST_LINE_AFTER };
        Progress { bar, began: Instant::now(), due, done_before: done }
    }

    /// `remark` is called only when something is shown.
    pub fn update(&mut self, done: u64, remark: impl FnOnce() -> Option<String>) {
        let elapsed = self.began.elapsed();
        if elapsed < self.due {
            return;
        }
        let mut parts =
            vec![self.bar.length().map_or(format!("{done} games"), |total| {
                format!("{done}/{} games", total.max(done))
            })];
        if let (Some(total), new @ 1..) = (self.bar.length(), done - self.done_before) {
            let left = Duration::try_from_secs_f64(
                elapsed.as_secs_f64() / new as f64 * total.saturating_sub(done) as f64,
            );
            parts.extend(left.map(|left| format!("ETA {:#}", HumanDuration(left))));
        }
        parts.extend(remark());
        self.show(done, || parts.join(", "));
    }

    /// As `update`, for a job that counts something other than games.
    pub fn show(&mut self, done: u64, message: impl FnOnce() -> String) {
        let elapsed = self.began.elapsed();
        if elapsed < self.due {
            return;
        }
        if !self.bar.is_hidden() {
            self.due = elapsed + REDRAW_INTERVAL;
            self.bar.set_position(done);
            self.bar.set_message(message());
        } else {
            let plain_gap = elapsed.min(LONGEST_SILENCE);
            let is_relayed = console::is_read_by_a_program();
            self.due = elapsed + if is_relayed { 2 * REDRAW_INTERVAL } else { plain_gap };
            console::tell(MessageKind::Progress, message());
        }
    }

    /// Prints a message above the bar.
    pub fn tell(&self, kind: MessageKind, text: &str) {
        self.bar.suspend(|| console::tell(kind, text));
    }
}
