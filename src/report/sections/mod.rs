//! Builds the sections of a report that any kind of run can have.

pub mod accuracy;
pub mod forfeits;
pub mod games;
pub mod head_to_head;
pub mod searches;
pub mod standings;
