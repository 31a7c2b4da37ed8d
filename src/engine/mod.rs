//! Holds the referee's own Othello play: the search engine, the exact solver and the built-in bots.
//! Each module uses only the modules listed before it.

mod board;

mod cpu;

mod move_list;

mod endgame;

mod eval;

mod search;

pub mod solver;

pub mod best_move;

pub mod level;

pub mod builtin;
