//! Which files a bot is made of.
//!
//! A bot's list begins with what its command and `files` name and what its compiler lists, and gains
//! whatever its processes are seen to open. A run in place checks the list, and a snapshot copies it.

pub mod check_out;
mod contents;
mod copies;
mod declared;
pub mod installed;
pub mod ledger;
pub mod list;
pub mod mirror;
mod own_writes;
pub mod python_hook;
pub mod snapshot;
pub mod tracker;
pub mod version;
