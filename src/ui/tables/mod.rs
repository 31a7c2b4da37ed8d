//! The files that spreadsheets and other programs read.

pub mod export;
pub mod mistakes;
pub mod standings;
