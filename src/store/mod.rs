//! Reads and writes the run folder, which holds everything that is saved about one run.
//!
//! `run.json` (the settings) and `games.csv` (the games) are the primary data. Every other file is
//! either derived from those two or is evidence of what a bot did.

mod forfeits;
mod games_file;
mod locked_folder;
mod logs;
mod manifest;
mod marks_migration;
pub mod merge;
mod migration;
pub mod moves;
pub mod names;
pub mod openings;
mod reader;
mod row;
pub mod rules;
mod run;
mod saved_cell;
pub mod settings;

pub use games_file::GamesFile;
pub use locked_folder::LockedRunFolder;
pub use logs::BotLog;
pub use manifest::Manifest;
pub use reader::GamesFileSummary;
pub use rules::RunKindProperties;
pub use run::Run;
pub use settings::Settings;
