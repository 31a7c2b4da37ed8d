//! The run folder, and all that is worked out from its games.

pub mod analysis;
pub mod anonymity;
pub mod kinds;
pub mod marks;
pub mod openings;
pub mod settings;
pub mod standings;
pub mod store;
