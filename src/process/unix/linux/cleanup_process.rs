//! Runs a cleanup process, which kills leftover bot processes if the referee is killed with
//! `kill -9`.
//!
//! When the referee dies, the kernel kills the bots, but not their descendants, nor a sandbox that
//! is half built. So a small process waits for the referee to end, and then kills every process
//! that has this referee's marker.
//!
//! The marker is a random value of the resource limit on file locks (`RLIMIT_LOCKS`). Linux has
//! long ignored that limit. Unlike a process group, a file descriptor or an environment variable,
//! the limit is inherited by every descendant.

use std::collections::HashSet;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{ChildStdin, Command, Stdio};
use std::sync::OnceLock;

use rustix::process::{Resource, Rlimit, Signal, getrlimit, kill_process, setrlimit};

use super::procfs::{all_processes, read_labelled_number};

/// The name of the cleanup process. The name avoids the word "referee", so that the process
/// survives when every referee is killed by name.
const PROCESS_NAME: &str = "bot-guardian";

/// The range of the random `RLIMIT_LOCKS` values that mark a referee's descendants. The values are
/// far above any limit that a person would set.
const DESCENDANT_MARKER_RLIMIT_RANGE: std::ops::Range<u64> = 1 << 32..1 << 62;

/// The referee's handle on the cleanup process, which kills leftover bot processes when the referee
/// ends.
struct CleanupProcess {
    /// The value of `RLIMIT_LOCKS` that identifies this referee's descendants.
    marker: u64,
    /// The pipe to the cleanup process's stdin. The pipe closes when the referee ends for any
    /// reason, which tells the cleanup process to start killing.
    _stdin_pipe: Option<ChildStdin>,
}

static CLEANUP_PROCESS: OnceLock<CleanupProcess> = OnceLock::new();

/// Starts the cleanup process, unless it has been started already.
pub fn start_cleanup_process() {
    let marker = rand::random_range(DESCENDANT_MARKER_RLIMIT_RANGE);
    // A failure to start is ignored, because the cleanup process matters only after a `kill -9`.
    CLEANUP_PROCESS
        .get_or_init(|| CleanupProcess { marker, _stdin_pipe: spawn(marker).ok().flatten() });
}

/// Starts a copy of the referee's program as the cleanup process, and returns the pipe to its
/// stdin.
fn spawn(mark: u64) -> io::Result<Option<ChildStdin>> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg0(PROCESS_NAME).arg(mark.to_string()).current_dir("/").process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: the new process has one thread, and only forks and exits. The second fork keeps the
    // cleanup process out of the referee's process tree, which may be killed as a whole.
    unsafe {
        command.pre_exec(|| match libc::fork() {
            -1 => Err(io::Error::last_os_error()),
            0 => Ok(()),
            _ => libc::_exit(0),
        })
    };
    let mut go_between = command.spawn()?;
    let lifeline = go_between.stdin.take();
    go_between.wait()?;
    Ok(lifeline)
}

/// Marks the calling process and its future descendants, so that the cleanup process kills them
/// when the referee ends. The function neither allocates nor locks, so it may be called between
/// `fork` and `exec`.
pub(super) fn mark_this_process_for_cleanup() {
    if let Some(cleanup_process) = CLEANUP_PROCESS.get() {
        let limit = Rlimit { current: Some(cleanup_process.marker), ..getrlimit(Resource::Locks) };
        let _ = setrlimit(Resource::Locks, limit);
    }
}

/// Acts as the cleanup process if the program was started under that process's name: waits for the
/// referee to end, kills the marked processes, and exits. Otherwise returns at once.
pub fn act_as_cleanup_process_if_requested() {
    let mut arguments = std::env::args_os();
    if arguments.next().is_none_or(|name| name != PROCESS_NAME) {
        return;
    }
    let mark = arguments.next().and_then(|word| word.to_str()?.parse().ok());
    if let Some(mark) = mark.filter(|mark| DESCENDANT_MARKER_RLIMIT_RANGE.contains(mark)) {
        let _ = std::fs::write("/proc/self/comm", PROCESS_NAME);
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        kill_marked_processes(mark);
    }
    std::process::exit(0);
}

/// Kills every process whose limit on file locks equals `mark`.
fn kill_marked_processes(mark: u64) {
    let mut killed = HashSet::new();
    loop {
        let before = killed.len();
        for pid in all_processes() {
            if read_labelled_number(pid, "limits", "Max file locks") == Some(mark)
                && killed.insert(pid)
            {
                let _ = kill_process(pid, Signal::KILL);
            }
        }
        // The search repeats until it finds nothing new, because a process may have forked just
        // before it was killed.
        if killed.len() == before {
            return;
        }
    }
}
