//! Reads and writes the run folder, which holds everything that is saved about one run.
//!
//! `run.json` (the settings) and `games.csv` (the games) are the primary data. Every other file is
//! either derived from those two or is evidence of what a bot did.

mod earlier_marks;
mod forfeits;
mod games_file;
mod live;
mod logs;
mod manifest;
pub mod merge;
mod migration;
pub mod moves;
pub mod names;
pub mod openings;
mod read_ahead;
mod reader;
mod row;
pub mod rules;
mod run;
mod saved_cell;
pub mod settings;

pub use games_file::GamesFile;
pub use live::LiveFolder;
pub use logs::Log;
pub use manifest::Manifest;
pub use reader::GamesRead;
pub use rules::Rules;
pub use run::Run;
pub use settings::Settings;
