//! The run folder. `run.json` and `games.csv` are the truth; every other file is derived or is evidence.

pub mod cells;
mod games_file;
mod live;
mod logs;
mod manifest;
pub mod merge;
mod read_ahead;
mod reader;
mod row;
mod sheet;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use games_file::GamesFile;
pub use live::LiveFolder;
pub use logs::Log;
pub use manifest::Manifest;
pub use reader::Reading;

use crate::base::digest::sha256;
use crate::base::error::refuse;
use crate::game::opening::Book;
use crate::game::record::Record;
use crate::results::settings::Openings;

const MANIFEST: &str = "run.json";
const GAMES: &str = "games.csv";
const OPENINGS: &str = "openings.txt";
const FORFEITS: &str = "forfeits";
const LOGS: &str = "logs";

/// A run on disk, opened for reading. It may still be in progress.
pub struct Run {
    pub folder: PathBuf,
    pub manifest: Manifest,
}

impl Run {
    pub fn exists_in(folder: &Path) -> bool {
        folder.join(MANIFEST).exists()
    }

    pub fn open(folder: &Path) -> Result<Run> {
        if !Run::exists_in(folder) {
            refuse!(
                "{} is not a run folder: it has no {MANIFEST}. Name one such as results/latest.",
                folder.display()
            );
        }
        // `results/latest` may soon lead elsewhere, and printed commands must keep working.
        let folder = match folder.components().as_path().read_link() {
            Ok(target) => folder.parent().unwrap_or(folder).join(target),
            Err(_) => folder.to_owned(),
        };
        Ok(Run { manifest: Manifest::load(&folder.join(MANIFEST))?, folder })
    }

    /// Hands over every game once, in the file's order.
    pub fn read_games(&self, visit: impl FnMut(Record) -> Result<()>) -> Result<Reading> {
        reader::read(&self.folder.join(GAMES), &self.manifest, reader::LastLine::KeepIfWhole, visit)
    }

    pub fn book(&self) -> Result<Book> {
        let settings = &self.manifest.settings;
        match &settings.openings {
            Openings::Seeded { plies } => Ok(Book::seeded(
                settings.conditions.size,
                *plies,
                settings.seed,
                settings.last_round(),
            )),
            stored => {
                let path = self.folder.join(OPENINGS);
                let book = Book::read(&path, settings.conditions.size)?;
                if describe_file(&book)? != *stored {
                    refuse!(
                        "{} has changed since the run began. Put the original back, or start a new run.",
                        path.display()
                    );
                }
                Ok(book)
            }
        }
    }

    pub fn has_logs(&self) -> bool {
        self.folder.join(LOGS).is_dir()
    }

    pub fn evidence_path(&self, game: u64) -> PathBuf {
        self.folder.join(FORFEITS).join(format!("{game}.txt"))
    }

    pub fn save_manifest(&self) -> Result<()> {
        self.manifest.save(&self.folder.join(MANIFEST))
    }
}

/// The setting that stands for openings that came from a file.
pub fn describe_file(book: &Book) -> Result<Openings> {
    Ok(Openings::File { sha256: sha256(book.to_text().as_bytes())? })
}
