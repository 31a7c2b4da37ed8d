//! Starts, pauses, measures and kills a child process and all its descendants on Unix.

use std::collections::HashSet;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, getpid, getppid, kill_process, kill_process_group, waitid,
};

use super::orphans;
use super::pipes::Pipes;
use super::system::{self, SandboxSetup, SeccompListener};
use crate::process::cpu_meter::CpuSample;
use crate::process::signals::CancelToken;
use crate::process::{LaunchSpec, ProcessExit, signals};

/// A running program with all its descendants. Dropping the value kills them all.
pub struct Child {
    pid: Pid,
    /// The number of times that the referee itself had been resumed (`SIGCONT`) when it paused this
    /// program, or `None` if the program is not paused. A shell or job scheduler that resumes the
    /// referee may also resume its paused bots. So if the count has changed, the program must be
    /// paused again.
    resume_count_at_pause: Option<u32>,
    /// The descendants that were each sent their own `SIGSTOP` to pause the program, and that must
    /// be resumed later. Signalling the program's process group is not enough, because a descendant
    /// can leave the group.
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
    pub fn spawn(launch: &LaunchSpec, cancel_token: &CancelToken) -> io::Result<(Child, Pipes)> {
        let sandbox_setup = launch.is_sandboxed.then(|| SandboxSetup::new(launch)).transpose()?;
        let (pipes, ends) = Pipes::new(!system::CAN_COUNT_UNREAD_PIPE_BYTES)?;
        let observer = launch
            .observer
            .clone()
            .filter(|it| it.should_trace_next_process() && system::is_file_tracing_supported());
        let seccomp_listener = observer.map(SeccompListener::start).transpose()?;
        let pid = match system::fork(launch, &ends, seccomp_listener.as_ref(), cancel_token) {
            Some(pid) => pid,
            None => {
                let mut command = build_command(launch, sandbox_setup.as_ref());
                let [stdin, stdout, stderr] = ends;
                command.stdin(stdin).stdout(stdout).stderr(stderr);
                seccomp_listener
                    .iter()
                    .for_each(|seccomp_listener| seccomp_listener.attach_to(&mut command));
                Pid::from_child(&orphans::spawn_and_register_child(&mut command)?)
            }
        };
        let stopped = HashSet::new();
        let child = Child {
            pid,
            resume_count_at_pause: None,
            stopped,
            is_all_stopped: false,
            seccomp_listener,
        };
        sandbox_setup.map(SandboxSetup::limit_processes_and_start_program).transpose()?;
        Ok((child, pipes))
    }

    /// Stops the program and its descendants with `SIGSTOP`. Calling this method again is cheap,
    /// and catches a process that was being forked during the first call.
    pub fn pause(&mut self) {
        let now = Some(signals::sigcont_count());
        if std::mem::replace(&mut self.resume_count_at_pause, now) != now {
            let _ = kill_process_group(self.pid, Signal::STOP);
            self.stopped.clear();
            self.is_all_stopped = false;
        }
        if self.is_all_stopped {
            return;
        }
        self.is_all_stopped = true;
        for descendant in process_tree(self.pid).skip(1) {
            if self.stopped.insert(descendant) {
                // An error is ignored, because it means that the descendant has already exited.
                let _ = kill_process(descendant, Signal::STOP);
                self.is_all_stopped = false;
            }
        }
    }

    pub fn resume(&mut self) {
        if self.resume_count_at_pause.take().is_none() {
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
    pub fn exit_status(&self) -> Option<ProcessExit> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let status = waitid(WaitId::Pid(self.pid), options).ok()??;
        status
            .exit_status()
            .map(ProcessExit::Status)
            .or(status.terminating_signal().map(ProcessExit::Signal))
    }

    /// Returns the bytes of memory that the program and its descendants use, if the total is over
    /// `limit`. Pages that the processes share count once.
    pub fn memory_if_over_limit(&self, limit: u64) -> Option<u64> {
        let tree: Vec<Pid> = process_tree(self.pid).collect();
        let over = |measure: fn(Pid) -> u64| {
            Some(tree.iter().copied().map(measure).sum()).filter(|&used| used > limit)
        };
        // Resident memory is quick to measure and never below proportional memory, so it is checked
        // first.
        let resident = over(system::resident_bytes)?;
        if tree.len() == 1 {
            return Some(resident);
        }
        // A result over the limit is confirmed by measuring again. If a process ends during a
        // measurement, the memory that it shared with the other processes can be counted twice.
        over(system::proportional_set_size_bytes)
            .and_then(|_| over(system::proportional_set_size_bytes))
    }

    /// Returns the bytes of memory that the program and its descendants use. A page that is shared
    /// with other processes counts in proportion.
    pub fn memory_in_use(&self) -> u64 {
        process_tree(self.pid).map(system::proportional_set_size_bytes).sum()
    }

    /// Samples the CPU counters of the program and its descendants.
    pub fn sample_cpu(&self) -> CpuSample {
        let mut activity = system::sample_cpu(process_tree(self.pid));
        self.seccomp_listener.iter().for_each(|seccomp_listener| {
            seccomp_listener.add_overhead_to_cpu_sample(&mut activity)
        });
        activity
    }

    /// Returns whether the program is blocked in a system call while the referee records a file
    /// that the call names.
    pub fn is_blocked_by_seccomp_listener(&self) -> bool {
        self.seccomp_listener.as_ref().is_some_and(SeccompListener::is_blocking_a_syscall)
    }
}

/// Returns the process `root` and then its descendants. Each process is yielded before its children
/// are listed, so the caller can stop it first.
fn process_tree(root: Pid) -> impl Iterator<Item = Pid> {
    let mut unvisited = Vec::new();
    let mut last = root;
    std::iter::once(root).chain(std::iter::from_fn(move || {
        unvisited.extend(system::child_pids(last));
        last = unvisited.pop()?;
        Some(last)
    }))
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = kill_process_group(self.pid, Signal::KILL);
        orphans::kill_child_and_its_orphans(self.pid);
    }
}

/// Returns the `Command` that starts the program of `launch` in a new process group.
///
/// The program does not get a new session, for two reasons. Linux divides CPU time between
/// sessions. Also, a paused group in the referee's session is sent `SIGHUP` if the referee dies.
fn build_command(launch: &LaunchSpec, sandbox_setup: Option<&SandboxSetup>) -> Command {
    let mut command = Command::new(launch.program());
    if let Some(setup) = sandbox_setup {
        // The sandbox's setup must run before the call to `die_with_parent` below. The setup may
        // change the process's user, and Linux then forgets a request to kill the process when its
        // parent dies.
        setup.configure_command(&mut command);
    }
    command.args(launch.arguments()).envs(&launch.env).current_dir(&launch.dir).process_group(0);

    let referee = getpid();
    let prepare = move || {
        system::die_with_parent()?;
        if getppid() != Some(referee) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        // As a subreaper, the program keeps any daemons that it forks among its descendants, where
        // the referee measures and pauses them.
        system::become_subreaper()
    };
    // SAFETY: `prepare` only makes system calls; it neither allocates nor locks.
    unsafe { command.pre_exec(prepare) };
    command
}
