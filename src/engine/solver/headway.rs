//! Tracks the solver's progress, so that another thread can show it.

use std::sync::Mutex;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// The number of progress units in one complete null-window search. Each position divides its share
/// of these units among its moves.
pub const FULL_PROGRESS: u32 = 1 << 30;

/// The step of solving a position that the solver is working on.
#[derive(Clone, Copy, Default)]
pub enum Stage {
    /// The solver is testing whether the final lead is at least `target`. Solving a position takes
    /// a few such tests.
    Margin { target: i32 },
    /// The solver knows the final lead, and is finding the moves that achieve it.
    #[default]
    Line,
}

/// The solver's progress, shared between threads: its current stage, and how much of the current
/// search is done.
#[derive(Default)]
pub struct Headway {
    stage: Mutex<Stage>,
    done: AtomicU32,
}

impl Headway {
    pub fn stage(&self) -> Stage {
        *self.stage.lock().expect("no holder panics")
    }

    /// Returns roughly how much of the current null-window search is done, from 0 to 1.
    pub fn share_done(&self) -> f64 {
        (f64::from(self.done.load(Relaxed)) / f64::from(FULL_PROGRESS)).min(1.0)
    }

    pub(super) fn enter(&self, stage: Stage) {
        *self.stage.lock().expect("no holder panics") = stage;
    }

    pub(super) fn begin_question(&self) {
        self.done.store(0, Relaxed);
    }

    pub(super) fn advance(&self, share: u32) {
        // Most shares round down to zero, and skipping them keeps threads from contending for the
        // counter.
        if share > 0 {
            self.done.fetch_add(share, Relaxed);
        }
    }
}
