//! Sends lines to a child process and receives lines from it. Every read and write has a deadline,
//! and stderr is read meanwhile so that its pipe never fills.
//!
//! The functions that run for every move are inlined, because the CPU mispredicts each function
//! return after a context switch.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use super::request_timer::{
    DELAY_BEFORE_PAUSING_OPPONENT, POLL_INTERVAL, RequestPhase, RequestTimer,
};
use super::resource_monitor::ResourceMonitor;
use crate::base::text::format_short_duration;
use crate::process::Pipe;
use crate::process::launch::LaunchSpec;
use crate::process::machine::CpuCoreShortage;
use crate::process::os::{Child, Pipes, yield_core};
use crate::process::signals::CancelToken;
use crate::process::traffic_recorder::{TrafficKind, TrafficRecorder};

/// The most bytes that a line on a bot's stdout may have by default.
pub const MAX_LINE_BYTES: usize = 64 * 1024;
/// How many bytes are kept from the end of a process's stderr.
const STDERR_TAIL_BYTES: usize = 4096;

/// The number of quick answers in a row after which the referee gives up its CPU core (yields)
/// straight after sending each request. A fast bot on the same core can then answer at once, which
/// speeds up the games.
const QUICK_REPLIES_BEFORE_YIELDING_CPU: u32 = 256;
/// The time below which a bot's answer counts as quick, so that the bot's CPU counters are not
/// sampled when the answer arrives. A delay caused by a busy machine is also treated as negligible
/// if it is shorter than this.
const QUICK_REPLY_THRESHOLD: Duration = Duration::from_millis(1);

/// The reason why a line could not be sent to a child process or received from it.
#[derive(Debug)]
pub enum LinkError {
    TimedOut,
    /// The process exited or closed a pipe.
    Disconnected,
    LineTooLong,
    /// The process and its descendants use more bytes of memory than the limit allows.
    OverMemory {
        used: u64,
        limit: u64,
    },
    /// The referee itself failed or was told to stop, which is not the bot's fault.
    Referee(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for LinkError {
    fn from(error: E) -> LinkError {
        LinkError::Referee(error.into())
    }
}

/// A running child process, with the pipes over which the referee exchanges lines with it. Dropping
/// the link kills the process and its descendants.
pub struct ProcessLink {
    pub(super) pipes: Pipes,
    pub(super) child: Child,
    /// The bytes that have been read from the process's stdout. The buffer may start with lines
    /// that have already been returned to the caller.
    pub(super) stdout_buffer: Vec<u8>,
    /// How many bytes at the start of the stdout buffer have already been returned to the caller.
    pub(super) consumed_bytes: usize,
    /// The most bytes that a line on the process's stdout may have.
    pub max_line_bytes: usize,
    stderr_tail: Vec<u8>,
    recorder: Option<Arc<dyn TrafficRecorder>>,
    /// Whether requests and answers are passed to the traffic recorder, as well as stderr.
    records_exchanges: bool,
    /// The number of the game that recorded traffic belongs to, which is 0 before the first game.
    game: u64,
    pub(super) cancel_token: CancelToken,
    usage: ResourceMonitor,
    /// How many quick answers the process has given in a row.
    quick_answers: u32,
    /// Whether the bot's last answer was delayed by waiting for a CPU core. If so, the referee
    /// measures that waiting from the very start of the next request, so that the bot is not
    /// charged for it. Normally the measuring starts only once an answer is slow.
    was_delayed: bool,
}

impl ProcessLink {
    /// Starts the program that `launch` describes, and returns a link to the new process.
    /// `memory_limit` is in bytes.
    pub fn open(
        launch: &LaunchSpec,
        memory_limit: Option<u64>,
        recorder: Option<Arc<dyn TrafficRecorder>>,
        cancel_token: CancelToken,
    ) -> io::Result<ProcessLink> {
        let (child, pipes) = Child::spawn(launch, &cancel_token)?;
        Ok(ProcessLink {
            pipes,
            child,
            stdout_buffer: Vec::new(),
            consumed_bytes: 0,
            max_line_bytes: MAX_LINE_BYTES,
            stderr_tail: Vec::new(),
            records_exchanges: recorder
                .as_ref()
                .is_some_and(|recorder| recorder.wants_requests_and_replies()),
            recorder,
            game: 0,
            cancel_token,
            usage: ResourceMonitor::new(launch, memory_limit),
            quick_answers: 0,
            was_delayed: false,
        })
    }

    /// Labels the traffic that follows with the number `game`, and forgets the stderr of any
    /// earlier game.
    pub fn set_game_number(&mut self, game: u64) {
        if std::mem::replace(&mut self.game, game) != 0 {
            self.stderr_tail.clear();
        }
    }

    /// Suspends the process and its descendants until the next request is sent.
    pub fn suspend_process(&mut self) {
        self.child.pause();
    }

    /// Resumes the process if it is paused, and writes `bytes` to its stdin within the time limit
    /// of `timer`.
    #[inline(always)]
    pub fn send(&mut self, mut bytes: &[u8], timer: &mut RequestTimer) -> Result<(), LinkError> {
        self.cancel_token.ensure_not_cancelled()?;
        if !timer.has_cpu_samples() && (self.was_delayed || timer.has_short_time_limit()) {
            timer.add_cpu_sample(|| self.child.sample_cpu(), RequestPhase::Request);
        }
        self.child.resume();
        if self.records_exchanges {
            self.record_traffic(TrafficKind::Sent, bytes)?;
        }
        while !bytes.is_empty() {
            match self.pipes.write(bytes) {
                Ok(written) => bytes = &bytes[written..],
                Err(error) => match error.kind() {
                    io::ErrorKind::WouldBlock => self.await_pipe_ready(Pipe::Stdin, timer)?,
                    io::ErrorKind::BrokenPipe => return Err(LinkError::Disconnected),
                    _ => return Err(error.into()),
                },
            }
        }
        Ok(())
    }

    /// Waits for the next line on the process's stdout, and returns it without its line break.
    #[inline(always)]
    pub fn receive(&mut self, timer: &mut RequestTimer) -> Result<&[u8], LinkError> {
        // As an optimization for very fast bots, the referee gives up its CPU core (yields) before
        // it waits for the answer. A bot on the same core then answers at once, which saves a
        // `poll` call and a wake-up. If another program takes the core instead, the answer is slow,
        // which resets `quick_answers` and so turns the optimization off.
        if self.quick_answers >= QUICK_REPLIES_BEFORE_YIELDING_CPU
            && self.unread_stdout().is_empty()
        {
            yield_core();
        }
        let mut may_have_more = timer.is_too_early_to_pause_opponent();
        let length = loop {
            match self.unread_stdout().iter().position(|&byte| byte == b'\n') {
                Some(length) if length <= self.max_line_bytes => break length,
                _ if self.unread_stdout().len() > self.max_line_bytes => {
                    return Err(LinkError::LineTooLong);
                }
                _ if !self.pipes.is_stdout_open() => return Err(LinkError::Disconnected),
                _ if !may_have_more => self.await_pipe_ready(Pipe::Stdout, timer)?,
                _ => {}
            }
            may_have_more = false;
            if self.read_stdout()? {
                timer.stopwatch.update_elapsed_time(Duration::ZERO);
                self.check_memory()?;
            }
        };
        self.quick_answers = if timer.stopwatch.elapsed() < QUICK_REPLY_THRESHOLD {
            self.quick_answers.saturating_add(1)
        } else {
            0
        };
        let line = self.consumed_bytes..self.consumed_bytes + length;
        self.consumed_bytes = line.end + 1;
        if self.records_exchanges {
            self.read_stderr()?;
            self.record_traffic(
                TrafficKind::Received,
                &self.stdout_buffer[line.start..self.consumed_bytes],
            )?;
        }
        Ok(&self.stdout_buffer[line])
    }

    /// Returns the time to charge the bot for the answer that it has just given. Time that the bot
    /// spent waiting for a CPU core is left out.
    #[inline(always)]
    pub fn measure_time_charged_to_bot(&mut self, timer: &mut RequestTimer) -> Duration {
        if timer.has_cpu_samples() && timer.stopwatch.elapsed() >= QUICK_REPLY_THRESHOLD {
            timer.add_cpu_sample(|| self.child.sample_cpu(), RequestPhase::Answer);
        }
        self.was_delayed = timer.time_lost_to_busy_machine() >= QUICK_REPLY_THRESHOLD;
        timer.time_charged_to_bot()
    }

    /// Returns the bytes of memory that the child and its descendants use. The measurement takes up
    /// to a few milliseconds.
    pub fn memory_in_use(&self) -> u64 {
        self.child.memory_in_use()
    }

    /// Returns a [`CpuCoreShortage`] if the child has been seen to keep several threads busy while
    /// it is restricted to one CPU core.
    pub fn detected_cpu_core_shortage(&self) -> Option<CpuCoreShortage> {
        self.usage.shortage
    }

    /// Waits for the next line on the process's stdout that is not blank, and copies it into
    /// `line`.
    #[inline(always)]
    pub fn receive_nonblank_line(
        &mut self,
        timer: &mut RequestTimer,
        line: &mut Vec<u8>,
    ) -> Result<(), LinkError> {
        line.clear();
        loop {
            let received = self.receive(timer)?;
            if !received.trim_ascii().is_empty() {
                // The bytes are copied one by one, because a call to `memcpy` is slower for a dozen
                // bytes.
                received.iter().for_each(|&byte| line.push(byte));
                return Ok(());
            }
        }
    }

    /// Adds `bytes` to the saved end of the bot's stderr, and to its log. Lines on stdout that are
    /// not answers are logged in this way too.
    pub fn log_as_stderr(&mut self, bytes: &[u8]) -> anyhow::Result<()> {
        self.stderr_tail.extend_from_slice(&bytes[bytes.len().saturating_sub(STDERR_TAIL_BYTES)..]);
        self.stderr_tail.drain(..self.stderr_tail.len().saturating_sub(STDERR_TAIL_BYTES));
        self.record_traffic(TrafficKind::OtherOutput, bytes)
    }

    /// Returns whether the process is still running and has written nothing to stdout since its
    /// last answer.
    pub fn is_running_and_silent(&mut self) -> anyhow::Result<bool> {
        if self.poll_pipes(Pipe::Stdout, Duration::ZERO)? {
            self.read_stdout()?;
        }
        Ok(self.pipes.is_stdout_open()
            && self.unread_stdout().trim_ascii().is_empty()
            && self.child.exit_status().is_none())
    }

    /// Returns the bytes that have been read from the process's stdout but not yet returned as a
    /// line.
    pub fn unread_stdout(&self) -> &[u8] {
        &self.stdout_buffer[self.consumed_bytes..]
    }

    pub fn stderr_tail(&self) -> &[u8] {
        &self.stderr_tail
    }

    /// Returns whether the process has read everything that was written to its stdin.
    pub fn has_consumed_stdin(&self) -> bool {
        self.pipes.has_consumed_stdin()
    }

    /// Waits until `pipe` is ready: until stdin has room, or stdout has data. Fails if the time
    /// limit passes, the process exits or uses too much memory, or the run is cancelled.
    fn await_pipe_ready(&mut self, pipe: Pipe, timer: &mut RequestTimer) -> Result<(), LinkError> {
        loop {
            self.cancel_token.ensure_not_cancelled()?;
            if timer.is_cpu_sample_due() {
                self.sample_cpu(timer)?;
            }
            // When the deadline has passed, the pipe is polled once more before a timeout is
            // reported. The bot may have answered in time while the referee itself was kept from
            // running.
            let is_overdue = timer.time_remaining().is_zero();
            if std::mem::replace(&mut timer.overdue, is_overdue) && is_overdue {
                return Err(LinkError::TimedOut);
            }
            let mut has_exited = false;
            if !timer.is_too_early_to_pause_opponent() {
                timer.on_thinking.iter_mut().for_each(|notify| notify());
                has_exited = self.child.exit_status().is_some();
            }

            let slice = if timer.is_too_early_to_pause_opponent() && timer.on_thinking.is_some() {
                DELAY_BEFORE_PAUSING_OPPONENT
            } else {
                POLL_INTERVAL
            };
            let slice = slice.min(timer.time_remaining());
            let is_ready = self.poll_pipes(pipe, slice)?;
            timer.stopwatch.update_elapsed_time(slice);
            self.check_memory()?;
            match (is_ready, has_exited) {
                (true, _) => return Ok(()),
                // The bot has exited, which counts as a disconnect even without an end of file,
                // because a child of the bot may still hold the pipe open.
                (false, true) => return Err(LinkError::Disconnected),
                (false, false) => {}
            }
        }
    }

    /// Samples the CPU counters of a bot that has not answered yet. Fails if the machine is so busy
    /// that the bot will never get its time.
    fn sample_cpu(&mut self, timer: &mut RequestTimer) -> anyhow::Result<()> {
        let is_counted = std::mem::replace(&mut timer.has_counted_threads, true);
        let take = || {
            let activity = self.child.sample_cpu();
            if !is_counted {
                self.usage.record_busy_threads(activity.busy_thread_count());
            }
            activity
        };
        timer.add_cpu_sample(take, RequestPhase::Waiting);
        anyhow::ensure!(
            !timer.is_machine_too_busy() || self.child.is_blocked_by_seccomp_listener(),
            "the machine is too busy to give bots their time: a bot has waited {} for a core. Stop other programs, or play fewer games at once with -j.",
            format_short_duration(timer.time_lost_to_busy_machine())
        );
        Ok(())
    }

    #[inline(always)]
    fn check_memory(&mut self) -> Result<(), LinkError> {
        let excess = self.usage.detect_memory_limit_violation(&self.child);
        excess.map_or(Ok(()), |(used, limit)| Err(LinkError::OverMemory { used, limit }))
    }

    /// Waits up to `timeout` for `pipe` to be ready, and returns whether it is. Any output on
    /// stderr is read too.
    pub(super) fn poll_pipes(&mut self, pipe: Pipe, timeout: Duration) -> anyhow::Result<bool> {
        let [is_ready, has_stderr] = self.pipes.poll(pipe, timeout)?;
        if has_stderr {
            self.read_stderr()?;
        }
        Ok(is_ready)
    }

    /// Reads what is available on the process's stdout into the buffer. Returns whether any data,
    /// or the end of the file, arrived.
    #[inline(always)]
    pub(super) fn read_stdout(&mut self) -> io::Result<bool> {
        self.stdout_buffer.drain(..std::mem::take(&mut self.consumed_bytes));
        self.pipes.read_stdout(&mut self.stdout_buffer)
    }

    fn read_stderr(&mut self) -> anyhow::Result<()> {
        let mut bytes = Vec::new();
        self.pipes.read_stderr(&mut bytes)?;
        if bytes.is_empty() { Ok(()) } else { self.log_as_stderr(&bytes) }
    }

    fn record_traffic(&self, traffic: TrafficKind, bytes: &[u8]) -> anyhow::Result<()> {
        self.recorder.as_ref().map_or(Ok(()), |recorder| recorder.record(self.game, traffic, bytes))
    }
}
