//! Shows the progress of a long job: as a bar on a terminal, and as occasional lines of text
//! elsewhere.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use super::console::{self, MessageKind};

/// The shortest time between two redraws of the progress bar.
pub const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
/// The delay before the first progress line when stderr is not a terminal. Later lines come further
/// and further apart, so that the log of a long run stays short.
const FIRST_PROGRESS_LINE_DELAY: Duration = Duration::from_secs(5);
/// The longest wait between two progress lines when stderr is not a terminal.
const MAX_PROGRESS_LINE_INTERVAL: Duration = Duration::from_secs(600);

/// The progress of one job, which is shown on stderr.
pub struct Progress {
    bar: ProgressBar,
    started_at: Instant,
    /// The time since the start at which progress may next be shown.
    next_update_at: Duration,
    /// The number of steps that were already done at the start, which the estimate of the remaining
    /// time leaves out.
    done_before: u64,
}

impl Progress {
    /// Starts showing progress, with `done` steps already finished. `total` is `None` if the number
    /// of steps is not known.
    pub fn new(done: u64, total: Option<u64>) -> Progress {
        let is_relayed = console::uses_json_messages();
        let target =
            if is_relayed { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        // The template lets a long message wrap instead of truncating it, so that no number is cut
        // off.
        let template = if total.is_some() { "[{bar:24}] {msg}" } else { "{spinner} {msg}" };
        let style = ProgressStyle::with_template(template)
            .map_or(ProgressStyle::default_bar(), |style| style.progress_chars("=> "));
        let bar = ProgressBar::with_draw_target(total, target)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        let next_update_at =
            if is_relayed || !bar.is_hidden() { Duration::ZERO } else { FIRST_PROGRESS_LINE_DELAY };
        Progress { bar, started_at: Instant::now(), next_update_at, done_before: done }
    }

    /// Shows that `done` games are finished, with an estimate of the remaining time. Updates are
    /// rate-limited, and `remark` is called for extra text only when an update is shown.
    pub fn show_games_done(&mut self, done: u64, remark: impl FnOnce() -> Option<String>) {
        let elapsed = self.started_at.elapsed();
        if elapsed < self.next_update_at {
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
        self.show_steps_done(done, || parts.join(", "));
    }

    /// Shows that `done` steps are finished, with the text that `message` returns. Use this instead
    /// of `show_games_done` for a job that does not count games.
    pub fn show_steps_done(&mut self, done: u64, message: impl FnOnce() -> String) {
        let elapsed = self.started_at.elapsed();
        if elapsed < self.next_update_at {
            return;
        }
        if !self.bar.is_hidden() {
            self.next_update_at = elapsed + REDRAW_INTERVAL;
            self.bar.set_position(done);
            self.bar.set_message(message());
        } else {
            let plain_gap = elapsed.min(MAX_PROGRESS_LINE_INTERVAL);
            let is_relayed = console::uses_json_messages();
            self.next_update_at =
                elapsed + if is_relayed { 2 * REDRAW_INTERVAL } else { plain_gap };
            console::print_message(MessageKind::Progress, message());
        }
    }

    /// Prints a message above the progress bar, without disturbing the bar.
    pub fn print_message(&self, kind: MessageKind, text: &str) {
        self.bar.suspend(|| console::print_message(kind, text));
    }
}
