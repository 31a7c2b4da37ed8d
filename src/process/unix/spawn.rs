//! The command that starts a bot or a build.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{getpid, getppid};

use super::system::{self, Cage};
use crate::process::Launch;

/// The program gets a process group, not a session: Linux shares the cores out by session, and
/// a group that is stopped when the referee dies is then sent a hang-up.
pub(super) fn command(launch: &Launch, cage: Option<&Cage>) -> Command {
    let mut command = Command::new(launch.program());
    if let Some(cage) = cage {
        // First, since a change of user undoes `die_with_parent`.
        cage.prepare(&mut command);
    }
    command.args(launch.arguments()).envs(&launch.env).current_dir(&launch.dir).process_group(0);

    let referee = getpid();
    let prepare = move || {
        system::die_with_parent()?;
        if getppid() != Some(referee) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        // Daemons that it forks then stay in its tree, where they are counted and paused.
        system::become_reaper()
    };
    // SAFETY: `prepare` only makes system calls; it neither allocates nor locks.
    unsafe { command.pre_exec(prepare) };
    command
}
