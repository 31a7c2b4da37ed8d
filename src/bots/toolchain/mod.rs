//! Compiles a bot, and works out the command that starts it.

mod c_family;
mod codingame;
mod compile;
pub mod confinement;
mod full_disk;
pub mod installation;
pub mod java;
mod listing;
mod sources;
mod start;
pub mod tools;
