//! All that is worked out from a run's games.

pub mod analysis;
pub mod bench;
pub mod conduct;
pub mod precision;
pub mod standings;
