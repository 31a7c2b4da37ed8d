//! Turns game records into standings and head-to-head results. A [`RunTally`] accepts games in any
//! order, and keeps running totals and a sample of whole games.

mod pairings;
pub mod performance;
mod rankings;
mod samples;
pub mod scale;
mod sequential;
mod tally;
mod timeline;

pub use pairings::{OpeningCoverage, PairingTallies, PairingTally};
pub use performance::OutcomeCounts;
pub use rankings::{HeadToHeadResult, Rankings, ScoreStats, Standing};
pub use sequential::{BASELINE_BOT, BOT_UNDER_TEST, SequentialTest, SequentialTestVerdict};
pub use tally::{ForfeitTally, RunTally};
