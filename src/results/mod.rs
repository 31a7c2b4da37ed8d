//! The run folder, and all that is worked out from its games.

pub mod analysis;
pub mod kinds;
pub mod openings;
pub mod settings;
pub mod standings;
pub mod store;
