//! Sends lines to a child process and receives lines from it. Every read and write has a deadline,
//! and stderr is read meanwhile so that its pipe never fills.
//!
//! The functions that run for every move are inlined, because the CPU mispredicts each function
//! return after a context switch.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use super::usage::Usage;
use super::wait::{Occasion, SLICE, THINKING, Wait};
use crate::base::text::short_time;
use crate::process::Pipe;
use crate::process::launch::Launch;
use crate::process::machine::CoreShortage;
use crate::process::os::{Child, Pipes, yield_core};
use crate::process::signals::Halt;
use crate::process::tap::{Tap, Traffic};

/// The most bytes that a line on a bot's stdout may have by default.
pub const MAX_LINE: usize = 64 * 1024;
/// How many bytes are kept from the end of a process's stderr.
const STDERR_TAIL: usize = 4096;

/// The number of quick answers in a row after which the referee yields its CPU core to the bot
/// straight after sending each request.
const QUICK_STREAK: u32 = 256;
/// The time below which a bot's answer counts as quick, and a delay as too small to measure.
const QUICK: Duration = Duration::from_millis(1);

/// The reason why a line could not be sent to a child process or received from it.
#[derive(Debug)]
pub enum Trouble {
    TimedOut,
    /// The process exited or closed a pipe.
    Gone,
    LineTooLong,
    /// The process and its descendants use more bytes of memory than the limit allows.
    OverMemory {
        used: u64,
        limit: u64,
    },
    /// The referee itself failed or was told to stop, which is not the bot's fault.
    Referee(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for Trouble {
    fn from(error: E) -> Trouble {
        Trouble::Referee(error.into())
    }
}

/// A running child process, with the pipes over which the referee exchanges lines with it. Dropping
/// the link kills the process and its descendants.
pub struct ProcessLink {
    pub(super) pipes: Pipes,
    pub(super) child: Child,
    /// The bytes that have been read from the process's stdout. The buffer may start with lines
    /// that have already been returned to the caller.
    pub(super) inbox: Vec<u8>,
    /// How many bytes at the start of the stdout buffer have already been returned to the caller.
    pub(super) taken: usize,
    /// The most bytes that a line on the process's stdout may have.
    pub longest_line: usize,
    stderr_tail: Vec<u8>,
    tap: Option<Arc<dyn Tap>>,
    /// Whether requests and answers are passed to the traffic recorder, as well as stderr.
    is_followed: bool,
    /// The number of the game that recorded traffic belongs to, which is 0 before the first game.
    game: u64,
    pub(super) halt: Halt,
    usage: Usage,
    /// How many quick answers the process has given in a row.
    quick_answers: u32,
    /// Whether a busy machine delayed the bot's last answer. If so, the bot's CPU counters are
    /// sampled from the very start of the next request.
    was_delayed: bool,
}

impl ProcessLink {
    /// Starts the program that `launch` describes, and returns a link to the new process.
    /// `memory_limit` is in bytes.
    pub fn open(
        launch: &Launch,
        memory_limit: Option<u64>,
        tap: Option<Arc<dyn Tap>>,
        halt: Halt,
    ) -> io::Result<ProcessLink> {
        let (child, pipes) = Child::spawn(launch, &halt)?;
        Ok(ProcessLink {
            pipes,
            child,
            inbox: Vec::new(),
            taken: 0,
            longest_line: MAX_LINE,
            stderr_tail: Vec::new(),
            is_followed: tap.as_ref().is_some_and(|tap| tap.follows_exchanges()),
            tap,
            game: 0,
            halt,
            usage: Usage::new(launch, memory_limit),
            quick_answers: 0,
            was_delayed: false,
        })
    }

    /// Labels the traffic that follows with the number `game`, and forgets the stderr of any
    /// earlier game.
    pub fn enter_game(&mut self, game: u64) {
        if std::mem::replace(&mut self.game, game) != 0 {
            self.stderr_tail.clear();
        }
    }

    /// Suspends the process and its descendants until the next request is sent.
    pub fn pause(&mut self) {
        self.child.pause();
    }

    /// Resumes the process if it is paused, and writes `bytes` to its stdin within the time limit
    /// of `wait`.
    #[inline(always)]
    pub fn send(&mut self, mut bytes: &[u8], wait: &mut Wait) -> Result<(), Trouble> {
        self.halt.check()?;
        if !wait.is_metered() && (self.was_delayed || wait.is_short()) {
            wait.add_sample(|| self.child.activity(), Occasion::Request);
        }
        self.child.resume();
        if self.is_followed {
            self.record(Traffic::Sent, bytes)?;
        }
        while !bytes.is_empty() {
            match self.pipes.write(bytes) {
                Ok(written) => bytes = &bytes[written..],
                Err(error) => match error.kind() {
                    io::ErrorKind::WouldBlock => self.await_pipe(Pipe::Stdin, wait)?,
                    io::ErrorKind::BrokenPipe => return Err(Trouble::Gone),
                    _ => return Err(error.into()),
                },
            }
        }
        Ok(())
    }

    /// Waits for the next line on the process's stdout, and returns it without its line break.
    #[inline(always)]
    pub fn receive(&mut self, wait: &mut Wait) -> Result<&[u8], Trouble> {
        // On a shared core, a quick bot answers while the referee yields, which saves a poll, its
        // timer and a wake-up. If another program wants the core, a yield costs milliseconds, and
        // the slow answer then ends the streak of quick answers.
        if self.quick_answers >= QUICK_STREAK && self.unread().is_empty() {
            yield_core();
        }
        let mut may_have_more = wait.was_instant();
        let length = loop {
            match self.unread().iter().position(|&byte| byte == b'\n') {
                Some(length) if length <= self.longest_line => break length,
                _ if self.unread().len() > self.longest_line => return Err(Trouble::LineTooLong),
                _ if !self.pipes.is_stdout_open() => return Err(Trouble::Gone),
                _ if !may_have_more => self.await_pipe(Pipe::Stdout, wait)?,
                _ => {}
            }
            may_have_more = false;
            if self.read_stdout()? {
                wait.watch.lap(Duration::ZERO);
                self.check_memory()?;
            }
        };
        self.quick_answers =
            if wait.watch.elapsed() < QUICK { self.quick_answers.saturating_add(1) } else { 0 };
        let line = self.taken..self.taken + length;
        self.taken = line.end + 1;
        if self.is_followed {
            self.read_stderr()?;
            self.record(Traffic::Received, &self.inbox[line.start..self.taken])?;
        }
        Ok(&self.inbox[line])
    }

    /// Returns the time to charge the bot for the answer that it has just given. Time that the bot
    /// spent waiting for a CPU core is left out.
    #[inline(always)]
    pub fn time_taken(&mut self, wait: &mut Wait) -> Duration {
        if wait.is_metered() && wait.watch.elapsed() >= QUICK {
            wait.add_sample(|| self.child.activity(), Occasion::Answer);
        }
        self.was_delayed = wait.excused() >= QUICK;
        wait.charged()
    }

    /// Returns the bytes of memory that the child and its descendants use. The measurement takes up
    /// to a few milliseconds.
    pub fn memory_in_use(&self) -> u64 {
        self.child.memory_in_use()
    }

    /// Returns a [`CoreShortage`] if the child has been seen to keep several threads busy while it
    /// is restricted to one CPU core.
    pub fn core_shortage(&self) -> Option<CoreShortage> {
        self.usage.shortage
    }

    /// Waits for the next line on the process's stdout that is not blank, and copies it into
    /// `line`.
    #[inline(always)]
    pub fn receive_text(&mut self, wait: &mut Wait, line: &mut Vec<u8>) -> Result<(), Trouble> {
        line.clear();
        loop {
            let received = self.receive(wait)?;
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
    pub fn set_aside(&mut self, bytes: &[u8]) -> anyhow::Result<()> {
        self.stderr_tail.extend_from_slice(&bytes[bytes.len().saturating_sub(STDERR_TAIL)..]);
        self.stderr_tail.drain(..self.stderr_tail.len().saturating_sub(STDERR_TAIL));
        self.record(Traffic::Aside, bytes)
    }

    /// Returns whether the process is still running and has written nothing to stdout since its
    /// last answer.
    pub fn is_idle(&mut self) -> anyhow::Result<bool> {
        if self.poll_pipes(Pipe::Stdout, Duration::ZERO)? {
            self.read_stdout()?;
        }
        Ok(self.pipes.is_stdout_open()
            && self.unread().trim_ascii().is_empty()
            && self.child.exit().is_none())
    }

    /// Returns the bytes that have been read from the process's stdout but not yet returned as a
    /// line.
    pub fn unread(&self) -> &[u8] {
        &self.inbox[self.taken..]
    }

    pub fn stderr_tail(&self) -> &[u8] {
        &self.stderr_tail
    }

    /// Returns whether the process has read everything that was written to its stdin.
    pub fn has_read_all_sent(&self) -> bool {
        self.pipes.has_read_all_sent()
    }

    /// Waits until `pipe` is ready: until stdin has room, or stdout has data. Fails if the time
    /// limit passes, the process exits or uses too much memory, or the run is cancelled.
    fn await_pipe(&mut self, pipe: Pipe, wait: &mut Wait) -> Result<(), Trouble> {
        loop {
            self.halt.check()?;
            if wait.is_sample_due() {
                self.sample(wait)?;
            }
            // The pipe is polled once more after the deadline, because the referee may be the one
            // that is late.
            let is_overdue = wait.remaining().is_zero();
            if std::mem::replace(&mut wait.overdue, is_overdue) && is_overdue {
                return Err(Trouble::TimedOut);
            }
            let mut has_exited = false;
            if !wait.was_instant() {
                wait.on_thinking.iter_mut().for_each(|notify| notify());
                has_exited = self.child.exit().is_some();
            }

            let slice =
                if wait.was_instant() && wait.on_thinking.is_some() { THINKING } else { SLICE };
            let slice = slice.min(wait.remaining());
            let is_ready = self.poll_pipes(pipe, slice)?;
            wait.watch.lap(slice);
            self.check_memory()?;
            match (is_ready, has_exited) {
                (true, _) => return Ok(()),
                // A child of the bot may hold the pipe open, so there need be no end of file.
                (false, true) => return Err(Trouble::Gone),
                (false, false) => {}
            }
        }
    }

    /// Samples the CPU counters of a bot that has not answered yet. Fails if the machine is so busy
    /// that the bot will never get its time.
    fn sample(&mut self, wait: &mut Wait) -> anyhow::Result<()> {
        let is_counted = std::mem::replace(&mut wait.is_counted, true);
        let take = || {
            let activity = self.child.activity();
            if !is_counted {
                self.usage.note_busy_threads(activity.busy_threads());
            }
            activity
        };
        wait.add_sample(take, Occasion::Silence);
        anyhow::ensure!(
            !wait.is_hopeless() || self.child.is_held_in_a_call(),
            "the machine is too busy to give bots their time: one has waited {} for a core. Stop other programs, or play fewer games at once with -j.",
            short_time(wait.excused())
        );
        Ok(())
    }

    #[inline(always)]
    fn check_memory(&mut self) -> Result<(), Trouble> {
        let excess = self.usage.excess_memory(&self.child);
        excess.map_or(Ok(()), |(used, limit)| Err(Trouble::OverMemory { used, limit }))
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
        self.inbox.drain(..std::mem::take(&mut self.taken));
        self.pipes.read_stdout(&mut self.inbox)
    }

    fn read_stderr(&mut self) -> anyhow::Result<()> {
        let mut bytes = Vec::new();
        self.pipes.read_stderr(&mut bytes)?;
        if bytes.is_empty() { Ok(()) } else { self.set_aside(&bytes) }
    }

    fn record(&self, traffic: Traffic, bytes: &[u8]) -> anyhow::Result<()> {
        self.tap.as_ref().map_or(Ok(()), |tap| tap.record(self.game, traffic, bytes))
    }
}
