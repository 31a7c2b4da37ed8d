//! How far a solver has come, for another thread to show.

use std::sync::Mutex;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// The whole of one question. Each position divides its share among its moves.
pub const WHOLE: u32 = 1 << 30;

#[derive(Clone, Copy, Default)]
pub enum Stage {
    /// Asking whether the margin is at least `target`. A position takes a few such questions.
    Margin { target: i32 },
    /// Finding the moves that achieve the margin.
    #[default]
    Line,
}

#[derive(Default)]
pub struct Headway {
    stage: Mutex<Stage>,
    done: AtomicU32,
}

impl Headway {
    pub fn stage(&self) -> Stage {
        *self.stage.lock().expect("no holder panics")
    }

    /// Roughly how much of the question at hand is answered, from 0 to 1.
    pub fn share_done(&self) -> f64 {
        (f64::from(self.done.load(Relaxed)) / f64::from(WHOLE)).min(1.0)
    }

    pub(super) fn enter(&self, stage: Stage) {
        *self.stage.lock().expect("no holder panics") = stage;
    }

    pub(super) fn begin_question(&self) {
        self.done.store(0, Relaxed);
    }

    pub(super) fn advance(&self, share: u32) {
        // Most shares round to nothing, and threads need not contend for those.
        if share > 0 {
            self.done.fetch_add(share, Relaxed);
        }
    }
}
