//! Kills what a bot leaves behind. A descendant that called `setsid` escapes a kill of the bot's
//! group, but becomes the referee's child once the bot is dead.

use crate::base::sync::locked;
use std::io;
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard};

use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, waitpid};

use super::system;

/// The children that are not orphans, once orphans are being adopted.
static KNOWN: Mutex<Option<Vec<Pid>>> = Mutex::new(None);

fn known() -> MutexGuard<'static, Option<Vec<Pid>>> {
    locked(&KNOWN)
}

/// From now on, no descendant of a bot outlives it.
pub fn adopt_orphans() -> io::Result<()> {
    let mut known = known();
    if known.is_none() {
        // First, so that the guardian is not adopted.
        system::start_guardian();
        // A shell can leave children of its own to us, as in `referee > >(tee log)`.
        *known = Some(system::children(getpid()));
    }
    system::become_reaper()
}

pub fn spawn_known(command: &mut Command) -> io::Result<Child> {
    // Held across the spawn, so that no sweep takes the new child for an orphan.
    let mut known = known();
    let child = command.spawn()?;
    known.iter_mut().for_each(|known| known.push(Pid::from_child(&child)));
    Ok(child)
}

/// Calls `fork`, which has another program make a child for this one. Returns `None` unless orphans are being adopted.
#[cfg(target_os = "linux")]
pub fn adopt_known(fork: impl FnOnce() -> Option<Pid>) -> Option<Pid> {
    let mut known = known();
    let known = known.as_mut()?;
    fork().inspect(|&child| known.push(child))
}

/// Kills a child and waits for it, and then does the same to the orphans that it leaves.
pub fn end(child: Pid) {
    let _ = kill_process(child, Signal::KILL);
    let _ = retry_on_intr(|| waitpid(Some(child), WaitOptions::empty()));
    let mut known = known();
    let Some(known) = known.as_mut() else { return };
    known.retain(|&pid| pid != child);
    loop {
        let mut orphans = system::children(getpid());
        orphans.retain(|orphan| {
            !known.contains(orphan) && kill_process(*orphan, Signal::KILL).is_ok()
        });
        if orphans.is_empty() {
            return;
        }
        // Each death hands us that orphan's own children for the next turn.
        for orphan in orphans {
            let _ = retry_on_intr(|| waitpid(Some(orphan), WaitOptions::empty()));
        }
    }
}
