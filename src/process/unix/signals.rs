//! Installs the referee's signal handlers on Unix, and names the signals that kill bots.

use std::io;
use std::sync::atomic::Ordering::Relaxed;

use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::low_level::{register, signal_name};

use crate::process::signals::{INTERRUPTED, SIGCONT_COUNT};

/// The signals that a job scheduler, a shutdown or a closing terminal sends to stop a job.
pub const TERMINATION_SIGNALS: [i32; 4] = [SIGHUP, SIGINT, SIGTERM, SIGKILL];

/// Returns a signal's number and name for a message, such as `signal 9 (SIGKILL)`.
pub fn describe_signal(signal: i32) -> String {
    match signal_name(signal) {
        Some(name) => format!("signal {signal} ({name})"),
        None => format!("signal {signal}"),
    }
}

/// Catches `SIGXFSZ`, so that writing past `ulimit -f` fails with an error, as on a full disk,
/// instead of killing the referee. The signal is caught rather than ignored, because bots would
/// inherit an ignored signal.
pub(super) fn catch_file_size_signal() -> io::Result<()> {
    // SAFETY: the handler does nothing.
    unsafe { register(SIGXFSZ, || ()) }.map(drop)
}

/// Installs signal handlers, so that Ctrl-C and similar signals ask the referee to stop instead of
/// killing it.
pub fn install_handlers() -> io::Result<()> {
    let hangup = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    // SAFETY: each handler only writes an atomic, which is allowed in a signal handler. The signal
    // sets are filled in before they are read.
    unsafe {
        // All signals are blocked while the handlers are being registered. `register` first
        // installs a handler and then records the closure to call, so a signal that arrived between
        // those two steps would be lost.
        let mut all = std::mem::zeroed();
        let mut before = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_BLOCK, &all, &mut before);
        let mut stop_signals = [SIGINT, SIGQUIT, SIGTERM].into_iter().chain(hangup);
        let registered = stop_signals
            .try_for_each(|signal| register(signal, || INTERRUPTED.store(true, Relaxed)).map(drop))
            .and_then(|()| register(SIGCONT, || _ = SIGCONT_COUNT.fetch_add(1, Relaxed)));
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        registered.map(drop)
    }
}

/// Returns whether the process is set to ignore `signal`, as `nohup` arranges for `SIGHUP`.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and a null new action only reads the current one.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}
