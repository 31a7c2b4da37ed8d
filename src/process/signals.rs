//! Records signals such as Ctrl-C in flags that waiting threads check, and lets games and builds be
//! cancelled.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

pub use super::os::signals::install_handlers;
use crate::base::error::Interrupted;

/// Whether the referee has received Ctrl-C or another signal that asks it to stop.
pub(super) static INTERRUPTED: AtomicBool = AtomicBool::new(false);
/// How many times the referee has been resumed (`SIGCONT`) after being suspended, as by Ctrl-Z.
pub(super) static SIGCONT_COUNT: AtomicU32 = AtomicU32::new(0);

/// Returns whether the referee has received Ctrl-C or another signal that asks it to stop.
pub fn was_stop_signal_received() -> bool {
    INTERRUPTED.load(Relaxed)
}

/// Returns how many times the referee has been resumed after being suspended, as by Ctrl-Z.
pub(super) fn sigcont_count() -> u32 {
    SIGCONT_COUNT.load(Relaxed)
}

/// A shared flag that cancels every game or build that holds a clone of it. After Ctrl-C, every
/// token counts as cancelled.
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

thread_local! {
    static BUILD_CANCEL_TOKEN: RefCell<CancelToken> = RefCell::default();
}

impl CancelToken {
    /// Calls `work`, and lets this token cancel any build that `work` starts on the calling thread.
    pub fn with_cancellable_builds<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = BUILD_CANCEL_TOKEN.replace(self.clone());
        let outcome = work();
        BUILD_CANCEL_TOKEN.set(before);
        outcome
    }

    /// Returns the token that cancels the builds of the calling thread.
    pub(super) fn current_build_token() -> CancelToken {
        BUILD_CANCEL_TOKEN.with_borrow(CancelToken::clone)
    }

    /// Cancels every game or build that holds a clone of this token.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Returns an error if this token has been cancelled, or if the user has pressed Ctrl-C.
    pub fn ensure_not_cancelled(&self) -> Result<(), Interrupted> {
        if self.0.load(Relaxed) || was_stop_signal_received() { Err(Interrupted) } else { Ok(()) }
    }
}
