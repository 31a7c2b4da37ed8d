//! The copies that bots play from, and the files of bots that play in place.
#![cfg(target_os = "linux")]

mod misses;
mod plain_runs;
mod privacy_and_disk;
