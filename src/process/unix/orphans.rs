//! Kills the orphan processes that a bot leaves behind. A descendant that called `setsid` survives
//! when the bot's process group is killed, but it becomes the referee's child once the bot is dead,
//! and is killed then.

use crate::base::sync::lock_ignoring_poison;
use std::io;
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard};

use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, waitpid};

use super::system;

/// The referee's child processes that are not orphans, and so must not be killed as orphans. The
/// value is `None` until [`adopt_orphans`] is called.
static KNOWN_CHILDREN: Mutex<Option<Vec<Pid>>> = Mutex::new(None);

fn lock_known_children() -> MutexGuard<'static, Option<Vec<Pid>>> {
    lock_ignoring_poison(&KNOWN_CHILDREN)
}

/// Makes the referee the parent of any process that a bot leaves behind, so that no descendant of a
/// bot outlives the bot.
pub fn adopt_orphans() -> io::Result<()> {
    let mut known = lock_known_children();
    if known.is_none() {
        // The cleanup process is started before the referee becomes a subreaper, so that it is not
        // adopted and killed as an orphan.
        system::start_cleanup_process();
        // The referee may already have children that a shell started, as in `referee > >(tee log)`.
        // Those children are not orphans.
        *known = Some(system::child_pids(getpid()));
    }
    system::become_subreaper()
}

/// Spawns `command`, and records the new child so that it is not killed as an orphan.
pub fn spawn_and_register_child(command: &mut Command) -> io::Result<Child> {
    // The lock is held during the spawn, so that no other thread mistakes the new child for an
    // orphan.
    let mut known = lock_known_children();
    let child = command.spawn()?;
    known.iter_mut().for_each(|known| known.push(Pid::from_child(&child)));
    Ok(child)
}

/// Calls `fork`, which asks a fork server to create a child for the referee, and records the child
/// so that it is not killed as an orphan. Returns `None` if `fork` fails, or if [`adopt_orphans`]
/// has not been called.
#[cfg(target_os = "linux")]
pub fn fork_and_register_child(fork: impl FnOnce() -> Option<Pid>) -> Option<Pid> {
    let mut known = lock_known_children();
    let known = known.as_mut()?;
    fork().inspect(|&child| known.push(child))
}

/// Kills a child process and waits for it, and then does the same to every orphan that it leaves
/// behind.
pub fn kill_child_and_its_orphans(child: Pid) {
    let _ = kill_process(child, Signal::KILL);
    let _ = retry_on_intr(|| waitpid(Some(child), WaitOptions::empty()));
    let mut known = lock_known_children();
    let Some(known) = known.as_mut() else { return };
    known.retain(|&pid| pid != child);
    loop {
        let mut orphans = system::child_pids(getpid());
        orphans.retain(|orphan| {
            !known.contains(orphan) && kill_process(*orphan, Signal::KILL).is_ok()
        });
        if orphans.is_empty() {
            return;
        }
        // When an orphan dies, its own children become the referee's, and the next pass kills them.
        for orphan in orphans {
            let _ = retry_on_intr(|| waitpid(Some(orphan), WaitOptions::empty()));
        }
    }
}
