//! The run folder. `run.json` and `games.csv` are the truth; every other file is derived or is evidence.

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
