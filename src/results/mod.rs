//! The run folder, and all that is worked out from its games.

pub mod analysis;
pub mod schedule;
pub mod settings;
pub mod standings;
pub mod store;
