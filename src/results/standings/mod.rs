//! Turns game records into tables. A [`Tally`] takes games in any order, and keeps little of each.

mod samples;
mod sequential;
mod tables;
mod tally;
mod timeline;

pub use samples::MOST_SAMPLES;
pub use sequential::{Sequential, Verdict};
pub use tables::{Figures, Meeting, Standing, Tables};
pub use tally::{Forfeits, Tally};
