//! Exchanges lines with a child. Every read and write has a deadline, and stderr is drained meanwhile.
//!
//! A move's way is inlined, because each return after a switch of processes is mispredicted.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use super::usage::Usage;
use super::wait::{Occasion, SLICE, THINKING, Wait};
use crate::base::text::short_time;
use crate::process::launch::Launch;
use crate::process::machine::CoreShortage;
use crate::process::os::{Child, Pipes, yield_core};
use crate::process::pipe::Pipe;
use crate::process::signals::Halt;
use crate::process::tap::{Tap, Traffic};

pub const MAX_LINE: usize = 64 * 1024;
const STDERR_TAIL: usize = 4096;

/// After this many quick answers running, a bot is handed the core as soon as it is asked.
const QUICK_STREAK: u32 = 256;
const QUICK: Duration = Duration::from_millis(1);

/// Why a line was not sent or received.
#[derive(Debug)]
pub enum Trouble {
    TimedOut,
    /// The process exited or closed a pipe.
    Gone,
    LineTooLong,
    OverMemory {
        used: u64,
        limit: u64,
    },
    /// Not the bot's fault: the referee failed, or was told to stop.
    Referee(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for Trouble {
    fn from(error: E) -> Trouble {
        Trouble::Referee(error.into())
    }
}

pub struct Link {
    pub(super) pipes: Pipes,
    pub(super) child: Child,
    /// Bytes from stdout; those before `taken` have been handed out.
    pub(super) inbox: Vec<u8>,
    pub(super) taken: usize,
    /// The most bytes that a line may have.
    pub longest_line: usize,
    stderr_tail: Vec<u8>,
    tap: Option<Arc<dyn Tap>>,
    is_followed: bool,
    game: u64,
    pub(super) halt: Halt,
    usage: Usage,
    quick_answers: u32,
    /// Whether its last answer was held up by the machine, so that the next is sampled from its start.
    was_delayed: bool,
}

impl Link {
    pub fn open(
        launch: &Launch,
        memory_limit: Option<u64>,
        tap: Option<Arc<dyn Tap>>,
        halt: Halt,
    ) -> io::Result<Link> {
        let (child, pipes) = Child::spawn(launch, &halt)?;
        Ok(Link {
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

    /// Marks what follows as part of this game.
    pub fn enter_game(&mut self, game: u64) {
        if std::mem::replace(&mut self.game, game) != 0 {
            self.stderr_tail.clear();
        }
    }

    pub fn pause(&mut self) {
        self.child.pause();
    }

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

    /// The next line, without its line break.
    #[inline(always)]
    pub fn receive(&mut self, wait: &mut Wait) -> Result<&[u8], Trouble> {
        // On a shared core a quick bot answers during the yield, which saves a poll, its timer and a
        // wake-up. Where anything else wants the core a yield costs milliseconds, and ends the streak.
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

    /// Ends a wait that has had its answer, and gives the time that the bot took.
    #[inline(always)]
    pub fn time_taken(&mut self, wait: &mut Wait) -> Duration {
        if wait.is_metered() && wait.watch.elapsed() >= QUICK {
            wait.add_sample(|| self.child.activity(), Occasion::Answer);
        }
        self.was_delayed = wait.excused() >= QUICK;
        wait.charged()
    }

    /// Measures the memory that the child and its descendants use. That takes up to a few milliseconds.
    pub fn memory_in_use(&self) -> u64 {
        self.child.memory_in_use()
    }

    /// Whether the child has been seen to keep several threads busy on the one core that it has.
    pub fn core_shortage(&self) -> Option<CoreShortage> {
        self.usage.shortage
    }

    /// The next line that is not blank.
    #[inline(always)]
    pub fn receive_text(&mut self, wait: &mut Wait, line: &mut Vec<u8>) -> Result<(), Trouble> {
        line.clear();
        loop {
            let received = self.receive(wait)?;
            if !received.trim_ascii().is_empty() {
                // For a dozen bytes, a call to `memcpy` costs more than the copying.
                received.iter().for_each(|&byte| line.push(byte));
                return Ok(());
            }
        }
    }

    /// Keeps a line from stdout with the bot's stderr.
    pub fn set_aside(&mut self, bytes: &[u8]) -> anyhow::Result<()> {
        self.stderr_tail.extend_from_slice(&bytes[bytes.len().saturating_sub(STDERR_TAIL)..]);
        self.stderr_tail.drain(..self.stderr_tail.len().saturating_sub(STDERR_TAIL));
        self.record(Traffic::Aside, bytes)
    }

    /// Whether the process is alive and has written nothing that it was not asked for.
    pub fn is_idle(&mut self) -> anyhow::Result<bool> {
        if self.poll_pipes(Pipe::Stdout, Duration::ZERO)? {
            self.read_stdout()?;
        }
        Ok(self.pipes.is_stdout_open()
            && self.unread().trim_ascii().is_empty()
            && self.child.exit().is_none())
    }

    /// What the process has written to stdout beyond the lines received.
    pub fn unread(&self) -> &[u8] {
        &self.inbox[self.taken..]
    }

    pub fn stderr_tail(&self) -> &[u8] {
        &self.stderr_tail
    }

    pub fn has_read_all_sent(&self) -> bool {
        self.pipes.has_read_all_sent()
    }

    /// Returns once stdin has room or stdout has data, as `pipe` says.
    fn await_pipe(&mut self, pipe: Pipe, wait: &mut Wait) -> Result<(), Trouble> {
        loop {
            self.halt.check()?;
            if wait.is_sample_due() {
                self.sample(wait)?;
            }
            // Past the deadline there is one last look, since it may be the referee that is late.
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

    /// Drains stderr, and tells whether `pipe` is ready.
    pub(super) fn poll_pipes(&mut self, pipe: Pipe, timeout: Duration) -> anyhow::Result<bool> {
        let [is_ready, has_stderr] = self.pipes.poll(pipe, timeout)?;
        if has_stderr {
            self.read_stderr()?;
        }
        Ok(is_ready)
    }

    /// Returns whether anything arrived, end of file included.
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
