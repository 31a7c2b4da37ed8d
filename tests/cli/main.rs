//! Drives the real `referee` binary against real processes. `lab` has the shared tools.

mod lab;
mod webdriver;

mod bad_bots;
mod bad_input;
mod browser;
mod check;
mod clean_up;
mod cluster;
mod config;
mod endgames;
mod engines;
mod innocent_bots;
mod languages;
mod layers;
mod old_runs;
mod play;
mod resume;
mod roster;
mod sandbox;
mod shards;
mod spreadsheets;
mod statistics;
mod tournament;
