//! The files that spreadsheets and other programs read.

pub mod export;
pub mod json;
mod league;
pub mod matches;
pub mod mistakes;
pub mod standings;
pub mod table;
pub mod tuning;
