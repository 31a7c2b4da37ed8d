//! The pages that a browser shows.

pub mod assets;
pub mod report;
