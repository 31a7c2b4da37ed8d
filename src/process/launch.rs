//! How to start a program.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::{Mode, OFlags};
use rustix::process::{getpid, getppid};

use super::os;

#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub argv: Vec<String>,
    pub dir: PathBuf,
    pub env: BTreeMap<String, String>,
    /// Whether it gets neither the referee's environment nor its terminal.
    pub detached: bool,
}

impl Launch {
    pub fn new(argv: Vec<String>, dir: &Path) -> Launch {
        Launch { argv, dir: dir.to_owned(), ..Launch::default() }
    }

    /// The program gets a process group, not a session: stopped bots in a session of their own
    /// would outlive a `kill -9` of the referee.
    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(self.argv.first().map_or("", String::as_str));
        if self.detached {
            command.env_clear();
        }
        command
            .args(self.argv.iter().skip(1))
            .envs(&self.env)
            .current_dir(&self.dir)
            .process_group(0);
        let (referee, detached) = (getpid(), self.detached);
        let prepare = move || {
            os::die_with_parent()?;
            if getppid() != Some(referee) {
                return Err(io::ErrorKind::Interrupted.into());
            }
            // Daemons that it forks then stay in its tree, where they are counted and paused.
            os::become_reaper()?;
            if detached { leave_terminal() } else { Ok(()) }
        };
        // SAFETY: `prepare` only makes system calls; it neither allocates nor locks.
        unsafe { command.pre_exec(prepare) };
        command
    }
}

/// Gives up the controlling terminal while staying in the session.
fn leave_terminal() -> io::Result<()> {
    use std::os::fd::AsRawFd;
    let terminal = match rustix::fs::open(
        c"/dev/tty",
        OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC,
        Mode::empty(),
    ) {
        Err(rustix::io::Errno::NXIO | rustix::io::Errno::NOENT) => return Ok(()),
        opened => opened?,
    };
    // SAFETY: the descriptor is open, and this request takes no argument.
    match unsafe { libc::ioctl(terminal.as_raw_fd(), libc::TIOCNOTTY as _) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
