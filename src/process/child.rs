//! One running program with all its descendants. Dropping it kills them.

use std::fmt;
use std::io;

use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, getpgid, kill_process, kill_process_group, waitid,
};

use super::launch::Launch;
use super::pipes::Pipes;
use super::stopwatch::CpuTime;
use super::{orphans, os, signals};

/// Walking the tree costs far more than a signal, so for a bot without strays not every pause does it.
const STRAY_SEARCH_INTERVAL: Duration = Duration::from_millis(200);

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Status(i32),
    Signal(i32),
}

impl Exit {
    /// Whether this is how a scheduler or a shutdown ends a job. Wrappers report a signal as 128 more.
    pub(super) fn is_termination(self) -> bool {
        let signal = match self {
            Exit::Status(status) => status - 128,
            Exit::Signal(signal) => signal,
        };
        [libc::SIGHUP, libc::SIGINT, libc::SIGTERM, libc::SIGKILL].contains(&signal)
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Exit::Status(status) => write!(f, "exited with status {status}"),
            Exit::Signal(signal) => match signal_hook::low_level::signal_name(signal) {
                Some(name) => write!(f, "was killed by signal {signal} ({name})"),
                None => write!(f, "was killed by signal {signal}"),
            },
        }
    }
}

pub(super) struct Child {
    process: std::process::Child,
    pid: Pid,
    /// Whoever continues the referee may have continued its bots too, so a pause records when it was made.
    paused_at: Option<u32>,
    /// Descendants that have left the process group. Each pause finds them anew, since the bot may
    /// have reaped one meanwhile, and its id may have passed to a stranger.
    strays: Vec<Pid>,
    are_strays_known: bool,
    strays_sought: Option<Instant>,
}

impl Child {
    pub fn spawn(launch: &Launch) -> io::Result<(Child, Pipes)> {
        let mut command = launch.command();
        let mut process = orphans::spawn_known(
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()),
        )?;
        let pipes = Pipes::take_from(&mut process);
        let child = Child {
            pid: Pid::from_child(&process),
            process,
            paused_at: None,
            strays: Vec::new(),
            are_strays_known: false,
            strays_sought: None,
        };
        pipes.stop_blocking()?;
        Ok((child, pipes))
    }

    /// Cheap to repeat, and repeating it catches up with strays.
    pub fn pause(&mut self) {
        let now = Some(signals::continuations());
        if std::mem::replace(&mut self.paused_at, now) != now {
            let _ = kill_process_group(self.pid, Signal::STOP);
            self.are_strays_known = false;
        }
        let is_due = |sought: Instant| sought.elapsed() > STRAY_SEARCH_INTERVAL;
        if !self.are_strays_known
            && (!self.strays.is_empty() || self.strays_sought.is_none_or(is_due))
        {
            self.strays = self.tree();
            self.strays.retain(|&pid| getpgid(Some(pid)).is_ok_and(|group| group != self.pid));
            (self.are_strays_known, self.strays_sought) = (true, Some(Instant::now()));
            self.signal(Signal::STOP);
        }
    }

    pub fn resume(&mut self) {
        if self.paused_at.take().is_some() {
            self.signal(Signal::CONT);
        }
    }

    /// Leaves the process unreaped, so that its id cannot pass to another while it is still signalled.
    pub fn exit(&self) -> Option<Exit> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let status = waitid(WaitId::Pid(self.pid), options).ok()??;
        status.exit_status().map(Exit::Status).or(status.terminating_signal().map(Exit::Signal))
    }

    pub fn resident_bytes(&self) -> u64 {
        self.tree().into_iter().map(os::resident_bytes).sum()
    }

    pub fn cpu_time(&self) -> CpuTime {
        self.tree().into_iter().map(os::cpu_time).fold(CpuTime::default(), CpuTime::plus)
    }

    fn tree(&self) -> Vec<Pid> {
        let mut tree = vec![self.pid];
        let mut next = 0;
        while let Some(&parent) = tree.get(next) {
            tree.extend(os::children(parent));
            next += 1;
        }
        tree
    }

    /// A failure means that the process has gone already.
    fn signal(&self, signal: Signal) {
        let _ = kill_process_group(self.pid, signal);
        for &stray in &self.strays {
            let _ = kill_process(stray, signal);
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = kill_process_group(self.pid, Signal::KILL);
        let _ = self.process.kill();
        let _ = self.process.wait();
        orphans::sweep_after(self.pid);
    }
}
