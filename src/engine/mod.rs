//! Our own play: the solver and the built-in bots.

pub mod builtin;
pub mod solver;
