//! Builds the `Command` that starts a bot or a build on Unix.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{getpid, getppid};

use super::system::{self, SandboxSetup};
use crate::process::Launch;

/// Returns the `Command` that starts the program of `launch` in a new process group.
///
/// The program does not get a new session, for two reasons. Linux divides CPU time between
/// sessions. Also, a paused group in the referee's session is sent `SIGHUP` if the referee dies.
pub(super) fn command(launch: &Launch, cage: Option<&SandboxSetup>) -> Command {
    let mut command = Command::new(launch.program());
    if let Some(cage) = cage {
        // The sandbox is set up first, because its change of user would undo `die_with_parent`.
        cage.prepare(&mut command);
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
        system::become_reaper()
    };
    // SAFETY: `prepare` only makes system calls; it neither allocates nor locks.
    unsafe { command.pre_exec(prepare) };
    command
}
