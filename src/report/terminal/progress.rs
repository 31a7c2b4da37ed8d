//! Shows how far a long job has come: a bar on a terminal, and a few plain lines elsewhere.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use super::console;

pub const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
/// Plain lines come further and further apart, so that a night's log stays short.
const FIRST_LINE_AFTER: Duration = Duration::from_secs(5);
const LONGEST_SILENCE: Duration = Duration::from_secs(600);

pub struct Progress {
    bar: ProgressBar,
    is_terminal: bool,
    /// Whether a program reads the lines, and draws them itself.
    is_relayed: bool,
    began: Instant,
    due: Duration,
    done_before: u64,
    /// `None` for a job with no set end.
    total: Option<u64>,
}

impl Progress {
    pub fn new(done: u64, total: Option<u64>) -> Progress {
        let target = ProgressDrawTarget::stderr();
        let is_terminal = std::io::stderr().is_terminal() && !target.is_hidden();
        let template =
            if total.is_some() { "[{bar:24}] {wide_msg}" } else { "{spinner} {wide_msg}" };
        let style = ProgressStyle::with_template(template)
            .map_or(ProgressStyle::default_bar(), |style| style.progress_chars("=> "));
        let bar = ProgressBar::with_draw_target(total, target)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        let is_relayed = std::env::var_os("REFEREE_PROGRESS").is_some();
        let due = if is_terminal || is_relayed { Duration::ZERO } else { FIRST_LINE_AFTER };
        Progress {
            bar,
            is_terminal,
            is_relayed,
            began: Instant::now(),
            due,
            done_before: done,
            total,
        }
    }

    /// `remark` is called only when something is shown.
    pub fn update(&mut self, done: u64, remark: impl FnOnce() -> Option<String>) {
        let elapsed = self.began.elapsed();
        if elapsed < self.due {
            return;
        }
        let mut parts =
            vec![self.total.map_or(format!("{done} games"), |total| {
                format!("{done}/{} games", total.max(done))
            })];
        if let (Some(total), new @ 1..) = (self.total, done - self.done_before) {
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
        if self.is_terminal {
            self.due = elapsed + REDRAW_INTERVAL;
            self.bar.set_position(done);
            self.bar.set_message(message());
        } else if self.is_relayed {
            self.due = elapsed + 2 * REDRAW_INTERVAL;
            console::note(format!("progress: {}", message()));
        } else {
            self.due = elapsed + elapsed.min(LONGEST_SILENCE);
            console::note(message());
        }
    }

    /// Prints a line above the bar.
    pub fn note(&self, text: &str) {
        self.bar.suspend(|| console::note(text));
    }
}
