//! The signals that the referee catches, and those that end bots.

use std::io;
use std::sync::atomic::Ordering::Relaxed;

use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::low_level::{register, signal_name};

use crate::process::signals::{CONTINUED, INTERRUPTED};

pub const TERMINATING: [i32; 4] = [SIGHUP, SIGINT, SIGTERM, SIGKILL];

pub fn describe(signal: i32) -> String {
    match signal_name(signal) {
        Some(name) => format!("signal {signal} ({name})"),
        None => format!("signal {signal}"),
    }
}

/// A file past `ulimit -f` then fails to grow, like one on a full disk. The signal is caught
/// rather than ignored, which bots would inherit.
pub(super) fn survive_file_size_limit() -> io::Result<()> {
    // SAFETY: the handler does nothing.
    unsafe { register(SIGXFSZ, || ()) }.map(drop)
}

/// From now on Ctrl-C and its kin ask the referee to stop, instead of killing it.
pub fn catch() -> io::Result<()> {
    let hangup = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    // SAFETY: each handler only writes an atomic, which is allowed in a signal handler. The signal
    // sets are filled in before they are read.
    unsafe {
        // One that came between a handler's installation and its first action would be lost.
        let mut all = std::mem::zeroed();
        let mut before = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_BLOCK, &all, &mut before);
        for signal in [SIGINT, SIGQUIT, SIGTERM].into_iter().chain(hangup) {
            register(signal, || INTERRUPTED.store(true, Relaxed))?;
        }
        register(SIGCONT, || _ = CONTINUED.fetch_add(1, Relaxed))?;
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
