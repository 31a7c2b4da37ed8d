//! Tracks the solver's progress, so that another thread can show it.

use std::sync::Mutex;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// The number of progress units in one complete null-window search. Each position divides its share
/// of these units among its moves.
pub const PROGRESS_UNITS_PER_SEARCH: u32 = 1 << 30;

/// The step of solving a position that the solver is working on.
#[derive(Clone, Copy, Default)]
pub enum SolvingStep {
    /// The solver is testing whether the final lead is at least `target`. Solving a position takes
    /// a few such tests.
    TestingMargin { target: i32 },
    /// The solver knows the final lead, and is finding the moves that achieve it.
    #[default]
    FindingBestLine,
}

/// The solver's progress, shared between threads: its current stage, and how much of the current
/// search is done.
#[derive(Default)]
pub struct SolverProgress {
    stage: Mutex<SolvingStep>,
    units_done: AtomicU32,
}

impl SolverProgress {
    pub fn current_step(&self) -> SolvingStep {
        *self.stage.lock().expect("no holder panics")
    }

    /// Returns roughly how much of the current null-window search is done, from 0 to 1.
    pub fn fraction_done(&self) -> f64 {
        (f64::from(self.units_done.load(Relaxed)) / f64::from(PROGRESS_UNITS_PER_SEARCH)).min(1.0)
    }

    pub(super) fn set_current_step(&self, stage: SolvingStep) {
        *self.stage.lock().expect("no holder panics") = stage;
    }

    pub(super) fn reset_fraction_done(&self) {
        self.units_done.store(0, Relaxed);
    }

    pub(super) fn add_completed_work(&self, share: u32) {
        // Most small searches have a share of zero after rounding. Adding zero is skipped, so that
        // threads do not slow each other down by writing to the shared counter.
        if share > 0 {
            self.units_done.fetch_add(share, Relaxed);
        }
    }
}
