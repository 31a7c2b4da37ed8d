//! Runs Othello tournaments between bots written in any language.
//!
//! This crate is the `referee` command. For bots and tools written in Rust, the crate also offers
//! the rules, in [`othello`], and the protocol's messages, in [`protocol`]. Here is a complete bot:
//!
//! ```no_run
//! fn main() -> std::io::Result<()> {
//!     referee::serve(|request| request.position().legal_moves().next().unwrap())
//! }
//! ```
//!
//! A bot should depend on this crate with `default-features = false`. This setting turns off the
//! `cli` feature, which contains the command and needs nearly all of the dependencies.

// Each module below may use only the modules listed before it. The purpose of each module is
// described in `docs/development/architecture.md`.

#[cfg(feature = "cli")]
mod base;

// Only the command uses some of the rules' private helpers.
#[cfg_attr(not(feature = "cli"), expect(dead_code, unused_imports))]
pub mod othello;

pub mod protocol;

#[cfg(feature = "cli")]
mod stats;

#[cfg(feature = "cli")]
mod engine;

#[cfg(feature = "cli")]
mod process;

#[cfg(feature = "cli")]
mod bots;

#[cfg(feature = "cli")]
mod classes;

#[cfg(feature = "cli")]
mod game;

#[cfg(feature = "cli")]
mod intake;

#[cfg(feature = "cli")]
mod store;

#[cfg(feature = "cli")]
mod results;

#[cfg(feature = "cli")]
mod runner;

#[cfg(feature = "cli")]
mod report;

#[cfg(feature = "cli")]
mod web;

#[cfg(feature = "cli")]
mod session;

#[cfg(feature = "cli")]
mod kinds;

#[cfg(feature = "cli")]
mod cli;

#[cfg(feature = "cli")]
pub use cli::main;
pub use protocol::serve::serve;
