//! Turns signals into values that waiting threads look at.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::low_level::register;

use crate::base::error::Interrupted;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static CONTINUED: AtomicU32 = AtomicU32::new(0);

/// From now on Ctrl-C and its kin ask the referee to stop, instead of killing it.
pub fn catch() -> io::Result<()> {
    let hangup = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    // SAFETY: each handler only writes an atomic, which is allowed in a signal handler. The signal
    // sets are filled in before they are read.
    unsafe {
        // One that came between a handler's installation and its first action would be lost.
        let (mut all, mut before) = (std::mem::zeroed(), std::mem::zeroed());
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_BLOCK, &all, &mut before);
        for signal in [SIGINT, SIGQUIT, SIGTERM].into_iter().chain(hangup) {
            register(signal, || INTERRUPTED.store(true, Relaxed))?;
        }
        register(SIGCONT, || _ = CONTINUED.fetch_add(1, Relaxed))?;
        // A file past `ulimit -f` then fails to grow, like one on a full disk.
        register(SIGXFSZ, || ())?;
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
    }
    Ok(())
}

/// `nohup` asks for a hang-up to be ignored.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and a null new action only reads the current one.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

pub fn interrupted() -> bool {
    INTERRUPTED.load(Relaxed)
}

/// How often the referee has been continued after a suspension.
pub(super) fn continuations() -> u32 {
    CONTINUED.load(Relaxed)
}

/// Tells the games that share it to give up. An interrupt tells them all.
#[derive(Clone, Debug, Default)]
pub struct Halt(Arc<AtomicBool>);

impl Halt {
    pub fn request(&self) {
        self.0.store(true, Relaxed);
    }

    pub fn check(&self) -> Result<(), Interrupted> {
        if self.0.load(Relaxed) || interrupted() { Err(Interrupted) } else { Ok(()) }
    }
}
