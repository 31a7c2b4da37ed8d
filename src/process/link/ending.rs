//! Sees a process out, and collects what it writes meanwhile.

use std::time::{Duration, Instant};

use super::exchange::{Link, MAX_LINE};
use super::wait::SLICE;
use crate::process::activity::Meter;
use crate::process::exit::Exit;
use crate::process::pipe::Pipe;
use crate::process::stopwatch::Stopwatch;

const LONGEST_GRACE: Duration = Duration::from_secs(5);

impl Link {
    /// End of input tells a bot to exit.
    pub fn close_input(&mut self) {
        self.child.resume();
        self.pipes.close_stdin();
    }

    /// Collects output until the process exits, or `patience` runs out.
    pub fn await_exit(&mut self, patience: Duration) -> anyhow::Result<Option<Exit>> {
        self.collect_fairly(patience, |_| false)
    }

    /// Like [`Link::await_exit`], but a whole line is enough.
    pub fn await_more_output(&mut self, patience: Duration) -> anyhow::Result<Option<Exit>> {
        self.collect_fairly(patience, Link::has_line_waiting)
    }

    pub fn has_line_waiting(&self) -> bool {
        self.unread().trim_ascii_start().contains(&b'\n')
    }

    /// On a busy machine, a process that has only been waiting for a core gets longer.
    fn collect_fairly(
        &mut self,
        patience: Duration,
        is_enough: fn(&Link) -> bool,
    ) -> anyhow::Result<Option<Exit>> {
        let mut exit = self.collect(patience.min(SLICE), is_enough)?;
        if exit.is_some() || is_enough(self) || patience <= SLICE {
            return Ok(exit);
        }
        let began = Instant::now();
        let mut meter = Meter::start(self.child.activity(), Duration::ZERO, false);
        exit = self.collect(patience - SLICE, is_enough)?;
        while exit.is_none() && !is_enough(self) && began.elapsed() < LONGEST_GRACE {
            let now = self.child.activity();
            let is_busy = now.busy_threads() > 0;
            meter.add(now, began.elapsed(), false);
            if !is_busy || meter.total().running >= patience / 4 {
                break;
            }
            exit = self.collect(SLICE, is_enough)?;
        }
        Ok(exit)
    }

    pub(in crate::process) fn collect(
        &mut self,
        patience: Duration,
        is_enough: fn(&Link) -> bool,
    ) -> anyhow::Result<Option<Exit>> {
        let mut watch = Stopwatch::start(patience);
        loop {
            // Looked at first, so that its last words are read below.
            let exit = self.child.exit();
            let slice = if exit.is_some() {
                Duration::ZERO
            } else {
                (watch.elapsed() / 4).clamp(SLICE / 100, SLICE)
            };
            let has_output = self.poll_pipes(Pipe::Stdout, slice)?;
            if has_output {
                self.taken = self.inbox.len().saturating_sub(MAX_LINE).max(self.taken);
                self.read_stdout()?;
            }
            watch.lap(slice);
            if (exit.is_some() && !has_output) || is_enough(self) || watch.remaining().is_zero() {
                return Ok(exit);
            }
        }
    }

    /// Like [`Link::await_exit`], for a process that has gone unasked. A job that is being ended
    /// loses its bots a moment before the referee hears of it, and that is no crash.
    pub fn await_cause_of_death(&mut self) -> anyhow::Result<Option<Exit>> {
        const PATIENCE: Duration = Duration::from_millis(250);
        let exit = self.await_exit(PATIENCE)?;
        if exit.is_some_and(Exit::is_termination) {
            std::thread::sleep(PATIENCE);
        }
        self.halt.check()?;
        Ok(exit)
    }
}
