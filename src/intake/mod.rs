//! Examines bots before they play, to find out which program in a folder is the bot, how a Python
//! function must be called, and which version of the bot was entered.

pub mod form;
mod ignored_files;
pub mod programs;
pub mod snapshots;
mod stale_build;
pub mod trial;
pub mod versions;

pub use snapshots::{snapshot_and_build, take_snapshots};
