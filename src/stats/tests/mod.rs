//! Tests each statistical routine against a slow, simple version, and against the known truth in
//! seeded simulations.

mod fishtest;
mod imagined;
mod intervals;
mod league;
mod llr;
mod ratings;
mod replays;
mod simulation;
