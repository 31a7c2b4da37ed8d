//! Waits for a child process to exit, and collects the output that it writes meanwhile.

use std::time::{Duration, Instant};

use super::exchange::{MAX_LINE_BYTES, ProcessLink};
use super::request_timer::POLL_INTERVAL;
use crate::process::Pipe;
use crate::process::cpu_meter::CpuMeter;
use crate::process::exit::ProcessExit;
use crate::process::stopwatch::Stopwatch;

/// The longest that the referee waits for a process's exit or output when a busy machine keeps the
/// process from running.
const MAX_EXIT_WAIT_ON_BUSY_MACHINE: Duration = Duration::from_secs(5);

impl ProcessLink {
    /// Closes the process's stdin, which tells a bot to exit. A paused process is resumed first.
    pub fn close_input(&mut self) {
        self.child.resume();
        self.pipes.close_stdin();
    }

    /// Collects the process's output until the process exits or `timeout` passes. Returns how the
    /// process ended, or `None` if it is still running.
    pub fn await_exit(&mut self, timeout: Duration) -> anyhow::Result<Option<ProcessExit>> {
        self.collect_output_with_adaptive_timeout(timeout, |_| false)
    }

    /// Collects the process's output until a whole line has arrived, the process exits, or
    /// `timeout` passes. Returns how the process ended, if it has.
    pub fn await_more_output(&mut self, timeout: Duration) -> anyhow::Result<Option<ProcessExit>> {
        self.collect_output_with_adaptive_timeout(timeout, ProcessLink::has_line_waiting)
    }

    /// Returns whether a whole line that is not blank has been read from stdout and not yet
    /// returned to the caller.
    pub fn has_line_waiting(&self) -> bool {
        self.unread_stdout().trim_ascii_start().contains(&b'\n')
    }

    /// Collects output until the process exits, `is_enough` returns true, or `timeout` passes. The
    /// timeout is extended while a busy machine keeps the process waiting for a CPU core.
    fn collect_output_with_adaptive_timeout(
        &mut self,
        timeout: Duration,
        is_enough: fn(&ProcessLink) -> bool,
    ) -> anyhow::Result<Option<ProcessExit>> {
        let mut exit = self.collect_output(timeout.min(POLL_INTERVAL), is_enough)?;
        if exit.is_some() || is_enough(self) || timeout <= POLL_INTERVAL {
            return Ok(exit);
        }
        let began = Instant::now();
        let mut meter = CpuMeter::start(self.child.sample_cpu(), Duration::ZERO, false);
        exit = self.collect_output(timeout - POLL_INTERVAL, is_enough)?;
        while exit.is_none() && !is_enough(self) && began.elapsed() < MAX_EXIT_WAIT_ON_BUSY_MACHINE
        {
            let now = self.child.sample_cpu();
            let is_busy = now.busy_thread_count() > 0;
            meter.add_sample(now, began.elapsed(), false);
            if !is_busy || meter.total().running >= timeout / 4 {
                break;
            }
            exit = self.collect_output(POLL_INTERVAL, is_enough)?;
        }
        Ok(exit)
    }

    /// Collects output until the process exits, `is_enough` returns true, or `timeout` passes.
    /// Returns how the process ended, if it has.
    pub(in crate::process) fn collect_output(
        &mut self,
        timeout: Duration,
        is_enough: fn(&ProcessLink) -> bool,
    ) -> anyhow::Result<Option<ProcessExit>> {
        let mut watch = Stopwatch::start(timeout);
        loop {
            // The exit status is checked before the pipes are read. In the opposite order, the
            // process could write its last output and exit between the two steps, and that output
            // would be missed.
            let exit = self.child.exit_status();
            let slice = if exit.is_some() {
                Duration::ZERO
            } else {
                (watch.elapsed() / 4).clamp(POLL_INTERVAL / 100, POLL_INTERVAL)
            };
            let has_output = self.poll_pipes(Pipe::Stdout, slice)?;
            if has_output {
                self.consumed_bytes = self
                    .stdout_buffer
                    .len()
                    .saturating_sub(MAX_LINE_BYTES)
                    .max(self.consumed_bytes);
                self.read_stdout()?;
            }
            watch.update_elapsed_time(slice);
            if (exit.is_some() && !has_output) || is_enough(self) || watch.remaining().is_zero() {
                return Ok(exit);
            }
        }
    }

    /// Waits briefly to learn how a process ended after it unexpectedly exited or closed a pipe.
    ///
    /// Returns an error if the run is being cancelled. When a whole job is stopped, its bots can
    /// die a moment before the referee gets the signal, and their deaths must not count as crashes.
    pub fn await_unexpected_exit(&mut self) -> anyhow::Result<Option<ProcessExit>> {
        const EXIT_TIMEOUT: Duration = Duration::from_millis(250);
        let exit = self.await_exit(EXIT_TIMEOUT)?;
        if exit.is_some_and(ProcessExit::is_caused_by_termination_signal) {
            std::thread::sleep(EXIT_TIMEOUT);
        }
        self.cancel_token.ensure_not_cancelled()?;
        Ok(exit)
    }
}
