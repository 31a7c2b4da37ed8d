//! Othello tournaments between bots written in any language.
//!
//! This crate is the `referee` command. For bots and tools written in Rust it also offers
//! the rules, in [`othello`], and the protocol's messages, in [`protocol`].

// A folder uses only those listed before it. `docs/development/architecture.md` says what each is for.

mod base;

pub mod othello;

pub mod protocol;

mod stats;

mod engine;

mod process;

mod bots;

mod classes;

mod game;

mod intake;

mod store;

mod results;

mod runner;

mod report;

mod web;

mod session;

mod kinds;

mod cli;

pub use cli::main;
