//! Tests each statistical routine against a slow, simple version, and against the known truth in
//! seeded simulations.

mod fishtest;
mod generators;
mod intervals;
mod league;
mod llr;
mod ratings;
mod repeated_openings;
mod simulation;
