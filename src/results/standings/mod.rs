//! Turns game records into tables. A [`Tally`] takes games in any order, and keeps little of each.

mod pairings;
mod samples;
pub mod scale;
mod sequential;
mod showing;
mod tables;
mod tally;
mod timeline;

pub use pairings::{List, PairingTally, Pairings};
pub use sequential::{BASELINE, NEW, Sequential, Verdict};
pub use showing::Results;
pub use tables::{Figures, Meeting, Standing, Tables};
pub use tally::{Forfeits, Tally};
