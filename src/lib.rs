//! Othello tournaments between bots written in any language.
//!
//! This crate is the `referee` command. For bots and tools written in Rust it also offers
//! the rules, in [`othello`], and the protocol's messages, in [`protocol`].

// In layers, from the bottom up: a module uses only modules listed before it.
// `docs/architecture.md` says what each is for.

mod as_text;
mod error;
mod text;

mod files;
mod seed;
mod toml_file;

pub mod othello;
mod process;
mod stats;

mod clock;
mod opening;
pub mod protocol;
mod record;
mod solver;

mod builtin;
mod settings;
mod toolchain;

mod roster;

mod player;
mod schedule;

mod game;

mod evidence;
mod standings;
mod store;

mod analysis;
mod check;
mod tournament;

mod report;
mod web;

mod cli;

#[cfg(test)]
mod testing;

pub use cli::main;
