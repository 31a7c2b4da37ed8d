//! Turns game records into standings and head-to-head results. A [`Tally`] accepts games in any
//! order, and keeps running totals and a sample of whole games.

mod pairings;
pub mod performance;
mod rankings;
mod samples;
pub mod scale;
mod sequential;
mod tally;
mod timeline;

pub use pairings::{OpeningSupply, PairingTally, Pairings};
pub use performance::Results;
pub use rankings::{Figures, Meeting, Rankings, Standing};
pub use sequential::{BASELINE, NEW, Sequential, Verdict};
pub use tally::{Forfeits, Tally};
