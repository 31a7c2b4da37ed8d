//! Starts, pauses, measures and kills a child process and all its descendants on Unix.

use std::collections::HashSet;
use std::io;

use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid,
};

use super::pipes::Pipes;
use super::system::{self, SandboxSetup, SeccompListener};
use super::{orphans, spawn};
use crate::process::activity::Activity;
use crate::process::signals::Halt;
use crate::process::{Exit, Launch, signals};

/// A running program with all its descendants. Dropping the value kills them all.
pub struct Child {
    pid: Pid,
    /// While the program is paused, how many times the referee had been resumed (`SIGCONT`) when
    /// the pause began. Whatever resumes the referee may resume its bots too, so the program is
    /// paused again when that count changes.
    paused_at: Option<u32>,
    /// The descendants that the current pause has stopped one by one, because any of them may have
    /// left the process group.
    stopped: HashSet<Pid>,
    /// Whether the latest search for descendants found none that still had to be stopped.
    is_all_stopped: bool,
    /// The seccomp listener that observes which files the program uses. It is dropped only after
    /// the processes have been killed.
    seccomp_listener: Option<SeccompListener>,
}

impl Child {
    /// Starts the program, and returns it with its pipes. The program is forked from its fork
    /// server if possible, and is otherwise started as a new process.
    pub fn spawn(launch: &Launch, halt: &Halt) -> io::Result<(Child, Pipes)> {
        let cage = launch.is_sandboxed.then(|| SandboxSetup::new(launch)).transpose()?;
        let (pipes, ends) = Pipes::new(!system::WRITER_SEES_UNREAD)?;
        let observer =
            launch.observer.clone().filter(|it| it.has_sight() && system::sees_every_open());
        let seccomp_listener = observer.map(SeccompListener::start).transpose()?;
        let pid = match system::fork(launch, &ends, seccomp_listener.as_ref(), halt) {
            Some(pid) => pid,
            None => {
                let mut command = spawn::command(launch, cage.as_ref());
                let [stdin, stdout, stderr] = ends;
                command.stdin(stdin).stdout(stdout).stderr(stderr);
                seccomp_listener
                    .iter()
                    .for_each(|seccomp_listener| seccomp_listener.attach_to(&mut command));
                Pid::from_child(&orphans::spawn_known(&mut command)?)
            }
        };
        let stopped = HashSet::new();
        let child =
            Child { pid, paused_at: None, stopped, is_all_stopped: false, seccomp_listener };
        cage.map(SandboxSetup::limit_tasks_and_start).transpose()?;
        Ok((child, pipes))
    }

    /// Stops the program and its descendants with `SIGSTOP`. Calling this method again is cheap,
    /// and catches a process that was being forked during the first call.
    pub fn pause(&mut self) {
        let now = Some(signals::continuations());
        if std::mem::replace(&mut self.paused_at, now) != now {
            let _ = kill_process_group(self.pid, Signal::STOP);
            self.stopped.clear();
            self.is_all_stopped = false;
        }
        if self.is_all_stopped {
            return;
        }
        self.is_all_stopped = true;
        for descendant in tree(self.pid).skip(1) {
            if self.stopped.insert(descendant) {
                // An error is ignored, because it means that the descendant has already exited.
                let _ = kill_process(descendant, Signal::STOP);
                self.is_all_stopped = false;
            }
        }
    }

    pub fn resume(&mut self) {
        if self.paused_at.take().is_none() {
            return;
        }
        // The bot's own group is resumed last. Once the bot runs it may reap a child, whose process
        // id could then be reused by an unrelated process.
        for descendant in self.stopped.drain() {
            let _ = kill_process(descendant, Signal::CONT);
        }
        let _ = kill_process_group(self.pid, Signal::CONT);
    }

    /// Returns how the process ended, or `None` if it is still running. The process is not reaped,
    /// so that its id cannot be reused while the referee still sends signals to it.
    pub fn exit(&self) -> Option<Exit> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let status = waitid(WaitId::Pid(self.pid), options).ok()??;
        status.exit_status().map(Exit::Status).or(status.terminating_signal().map(Exit::Signal))
    }

    /// Returns the bytes of memory that the program and its descendants use, if the total is over
    /// `limit`. Pages that the processes share count once.
    pub fn memory_over(&self, limit: u64) -> Option<u64> {
        let tree: Vec<Pid> = tree(self.pid).collect();
        let over = |measure: fn(Pid) -> u64| {
            Some(tree.iter().copied().map(measure).sum()).filter(|&used| used > limit)
        };
        // Resident memory is quick to measure and never below proportional memory, so it is checked
        // first.
        let resident = over(system::resident_bytes)?;
        if tree.len() == 1 {
            return Some(resident);
        }
        // A process that ends during a measurement has its share counted twice, so a result over
        // the limit is confirmed by a second measurement.
        over(system::proportional_bytes).and_then(|_| over(system::proportional_bytes))
    }

    /// Returns the bytes of memory that the program and its descendants use. A page that is shared
    /// with other processes counts in proportion.
    pub fn memory_in_use(&self) -> u64 {
        tree(self.pid).map(system::proportional_bytes).sum()
    }

    /// Samples the CPU counters of the program and its descendants.
    pub fn activity(&self) -> Activity {
        let mut activity = system::activity(tree(self.pid));
        self.seccomp_listener
            .iter()
            .for_each(|seccomp_listener| seccomp_listener.add_to(&mut activity));
        activity
    }

    /// Returns whether the program is blocked in a system call while the referee records a file
    /// that the call names.
    pub fn is_held_in_a_call(&self) -> bool {
        self.seccomp_listener.as_ref().is_some_and(SeccompListener::is_holding_a_call)
    }
}

/// Returns the process `root` and then its descendants. Each process is yielded before its children
/// are listed, so the caller can stop it first.
fn tree(root: Pid) -> impl Iterator<Item = Pid> {
    let mut unvisited = Vec::new();
    let mut last = root;
    std::iter::once(root).chain(std::iter::from_fn(move || {
        unvisited.extend(system::children(last));
        last = unvisited.pop()?;
        Some(last)
    }))
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = kill_process_group(self.pid, Signal::KILL);
        orphans::end(self.pid);
    }
}
