//! Each routine against a slow, obvious one, and against the truth in seeded simulations.

mod fishtest;
mod imagined;
mod intervals;
mod league;
mod llr;
mod ratings;
mod replays;
mod simulation;
