//! Cleans up after a referee that was killed outright.
//!
//! The kernel then kills the bots, but not their descendants, nor a sandbox that is half built.
//! So a small process waits for the referee's end, and kills whatever bears this run's mark.
//!
//! The mark is a random value of the limit on file locks. Linux has long ignored that limit, and
//! unlike a process group, a descriptor or a variable, it reaches every descendant.

use std::collections::HashSet;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{ChildStdin, Command, Stdio};
use std::sync::OnceLock;

use rustix::process::{Resource, Rlimit, Signal, getrlimit, kill_process, setrlimit};

use super::inspect::{all_processes, number_after};

/// Without the word "referee", so that killing every referee by name spares it.
const NAME: &str = "bot-guardian";

/// Far above any limit that a person would set.
const MARKS: std::ops::Range<u64> = 1 << 32..1 << 62;

struct Guardian {
    mark: u64,
    /// Closes when the referee ends, in whatever way.
    _lifeline: Option<ChildStdin>,
}

static GUARDIAN: OnceLock<Guardian> = OnceLock::new();

pub fn start_guardian() {
    let mark = rand::random_range(MARKS);
    // Without one, only a `kill -9` is cleaned up less well.
    GUARDIAN.get_or_init(|| Guardian { mark, _lifeline: spawn(mark).ok().flatten() });
}

fn spawn(mark: u64) -> io::Result<Option<ChildStdin>> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg0(NAME).arg(mark.to_string()).current_dir("/").process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: the new process has one thread, and only forks and exits. The second fork keeps the
    // guardian out of the referee's tree, which may be killed as a whole.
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

/// Neither allocates nor locks, so it may be called between `fork` and `exec`.
pub(super) fn mark_this_process() {
    if let Some(guardian) = GUARDIAN.get() {
        let limit = Rlimit { current: Some(guardian.mark), ..getrlimit(Resource::Locks) };
        let _ = setrlimit(Resource::Locks, limit);
    }
}

pub fn serve_if_guardian() {
    let mut arguments = std::env::args_os();
    if arguments.next().is_none_or(|name| name != NAME) {
        return;
    }
    let mark = arguments.next().and_then(|word| word.to_str()?.parse().ok());
    if let Some(mark) = mark.filter(|mark| MARKS.contains(mark)) {
        let _ = std::fs::write("/proc/self/comm", NAME);
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        kill_marked(mark);
    }
    std::process::exit(0);
}

fn kill_marked(mark: u64) {
    let mut killed = HashSet::new();
    loop {
        let before = killed.len();
        for pid in all_processes() {
            if number_after(pid, "limits", "Max file locks") == Some(mark) && killed.insert(pid) {
                let _ = kill_process(pid, Signal::KILL);
            }
        }
        // Otherwise one of them may have forked meanwhile.
        if killed.len() == before {
            return;
        }
    }
}
