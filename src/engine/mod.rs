//! Our own play: the engine, the solver and the built-in bots. Each module uses only those before it.

mod board;

mod cpu;

mod move_list;

mod endgame;

mod eval;

mod search;

pub mod solver;

pub mod advice;

pub mod level;

pub mod builtin;
