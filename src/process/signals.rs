//! Turns signals into values that waiting threads look at.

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

impl Halt {
    pub fn request(&self) {
        self.0.store(true, Relaxed);
    }

    pub fn check(&self) -> Result<(), Interrupted> {
        if self.0.load(Relaxed) || interrupted() { Err(Interrupted) } else { Ok(()) }
    }
}
