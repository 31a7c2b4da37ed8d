//! One running program with all its descendants. Dropping it kills them.

use std::collections::HashSet;
use std::io;

use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid,
};

use super::pipes::Pipes;
use super::system::{self, Cage, Lookout};
use super::{orphans, spawn};
use crate::process::activity::Activity;
use crate::process::signals::Halt;
use crate::process::{Exit, Launch, signals};

/// A running program, with all its descendants.
pub struct Child {
    pid: Pid,
    /// Whoever continues the referee may have continued its bots too, so a pause records when it was made.
    paused_at: Option<u32>,
    /// The descendants that this pause has stopped one by one, since any may have left the group.
    stopped: HashSet<Pid>,
    /// Whether the last search for descendants found no new one.
    is_all_stopped: bool,
    /// Dropped after the processes have been killed.
    lookout: Option<Lookout>,
}

impl Child {
    /// Forks the program from its server if that can be done, and otherwise starts it anew.
    pub fn spawn(launch: &Launch, halt: &Halt) -> io::Result<(Child, Pipes)> {
        let cage = launch.is_sandboxed.then(|| Cage::new(launch)).transpose()?;
        let (pipes, ends) = Pipes::new(!system::WRITER_SEES_UNREAD)?;
        let observer =
            launch.observer.clone().filter(|it| it.has_sight() && system::sees_every_open());
        let lookout = observer.map(Lookout::start).transpose()?;
        let pid = match system::fork(launch, &ends, lookout.as_ref(), halt) {
            Some(pid) => pid,
            None => {
                let mut command = spawn::command(launch, cage.as_ref());
                let [stdin, stdout, stderr] = ends;
                command.stdin(stdin).stdout(stdout).stderr(stderr);
                lookout.iter().for_each(|lookout| lookout.attach_to(&mut command));
                Pid::from_child(&orphans::spawn_known(&mut command)?)
            }
        };
        let stopped = HashSet::new();
        let child = Child { pid, paused_at: None, stopped, is_all_stopped: false, lookout };
        cage.map(Cage::lock).transpose()?;
        Ok((child, pipes))
    }

    /// Cheap to repeat, and repeating it catches a process that was being forked the first time.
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
                // A failure means that it has gone already.
                let _ = kill_process(descendant, Signal::STOP);
                self.is_all_stopped = false;
            }
        }
    }

    pub fn resume(&mut self) {
        if self.paused_at.take().is_none() {
            return;
        }
        // The bot goes last: once it runs it may reap a child, whose id may pass to a stranger.
        for descendant in self.stopped.drain() {
            let _ = kill_process(descendant, Signal::CONT);
        }
        let _ = kill_process_group(self.pid, Signal::CONT);
    }

    /// Leaves the process unreaped, so that its id cannot pass to another while it is still signalled.
    pub fn exit(&self) -> Option<Exit> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let status = waitid(WaitId::Pid(self.pid), options).ok()??;
        status.exit_status().map(Exit::Status).or(status.terminating_signal().map(Exit::Signal))
    }

    /// The memory in use, if that is over `limit`. Pages that the processes share count once.
    pub fn memory_over(&self, limit: u64) -> Option<u64> {
        let tree: Vec<Pid> = tree(self.pid).collect();
        let over = |measure: fn(Pid) -> u64| {
            Some(tree.iter().copied().map(measure).sum()).filter(|&used| used > limit)
        };
        // The quick measure is never the lower one.
        let resident = over(system::resident_bytes)?;
        if tree.len() == 1 {
            return Some(resident);
        }
        // A process that ends during a measurement has its share counted twice, so look again.
        over(system::proportional_bytes).and_then(|_| over(system::proportional_bytes))
    }

    /// Returns the memory in use. A page that is shared with other processes counts in part.
    pub fn memory_in_use(&self) -> u64 {
        tree(self.pid).map(system::proportional_bytes).sum()
    }

    pub fn activity(&self) -> Activity {
        let mut activity = system::activity(tree(self.pid));
        self.lookout.iter().for_each(|lookout| lookout.add_to(&mut activity));
        activity
    }

    /// Whether it is waiting for the referee to look at a file.
    pub fn is_held_in_a_call(&self) -> bool {
        self.lookout.as_ref().is_some_and(Lookout::is_holding_a_call)
    }
}

/// A process, and then its descendants. Each is handed out before its children are listed.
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
