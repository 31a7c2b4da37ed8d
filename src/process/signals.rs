//! Turns signals into values that waiting threads look at.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

pub use super::os::signals::catch;
use crate::base::error::Interrupted;

pub(super) static INTERRUPTED: AtomicBool = AtomicBool::new(false);
pub(super) static CONTINUED: AtomicU32 = AtomicU32::new(0);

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

thread_local! {
    static OF_THIS_THREAD: RefCell<Halt> = RefCell::default();
}

impl Halt {
    /// Does `work`, and lets this halt call off any build that `work` starts on this thread.
    pub fn covering_builds<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = OF_THIS_THREAD.replace(self.clone());
        let outcome = work();
        OF_THIS_THREAD.set(before);
        outcome
    }

    /// Returns the halt that calls off this thread's builds.
    pub(super) fn for_builds() -> Halt {
        OF_THIS_THREAD.with_borrow(Halt::clone)
    }

    pub fn request(&self) {
        self.0.store(true, Relaxed);
    }

    pub fn check(&self) -> Result<(), Interrupted> {
        if self.0.load(Relaxed) || interrupted() { Err(Interrupted) } else { Ok(()) }
    }
}
