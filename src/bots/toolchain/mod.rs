//! Compiles a bot, and works out the command that starts it.

mod c_family;
mod codingame;
mod compile;
mod full_disk;
pub mod installation;
pub mod java;
pub mod run_sandbox;
mod source_lists;
mod sources;
mod start;
pub mod tools;
