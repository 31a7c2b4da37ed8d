//! Tries bots before they play: which program is the bot, how its function is called, and which version it is.

pub mod form;
mod ignored_files;
pub mod programs;
pub mod snapshots;
pub mod trial;
pub mod versions;

pub use snapshots::{get_ready, take_snapshots};
