//! Records where a run's openings come from, and stores and loads the copy in the run folder.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use crate::base::digest::sha256;
use crate::base::error::{bad_input, refuse};
use crate::base::files::{read_text, write_atomically};
use crate::game::opening::{BalancedOpeningsError, OpeningBook, max_opening_plies};
use crate::othello::Size;

/// The name of the file in a run folder that holds the run's balanced or imported openings.
pub const OPENINGS_FILE: &str = "openings.txt";
/// The largest `openings.txt` that is read. It has room for a million openings of any length.
const MAX_OPENINGS_FILE_SIZE: ByteSize = ByteSize::mib(128);

/// The setting that says where a run's openings come from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OpeningSource {
    /// Random openings of `plies` moves, generated from the run's seed.
    Seeded { plies: u8 },
    /// Random openings of `plies` moves that the engine rates as nearly even. The run folder stores
    /// the openings that have been picked so far.
    Balanced { plies: u8 },
    /// Openings imported from a file. `sha256` is the hash of their copy in the run folder.
    File { sha256: String },
}

impl OpeningSource {
    /// Returns the setting for openings that were imported from a file, which holds their hash.
    pub fn from_imported_book(book: &OpeningBook) -> Result<OpeningSource> {
        Ok(OpeningSource::File { sha256: sha256(book.to_text().as_bytes())? })
    }

    /// Returns an error if the random openings are too long for a board of this size.
    pub fn check_opening_length(&self, size: Size) -> Result<()> {
        if matches!(*self, OpeningSource::Seeded { plies } | OpeningSource::Balanced { plies } if plies > max_opening_plies(size))
        {
            refuse!(
                "--opening-plies can be at most {} on {size}. For longer openings use --openings FILE.",
                max_opening_plies(size)
            );
        }
        Ok(())
    }

    /// Returns the openings of the run in `folder`, generated from `seed` or read from the stored
    /// copy. Fails if the stored copy has been edited.
    pub fn load(
        &self,
        size: Size,
        seed: u64,
        last_round: u64,
        folder: &Path,
    ) -> Result<OpeningBook> {
        let path = folder.join(OPENINGS_FILE);
        match *self {
            OpeningSource::Seeded { plies } => {
                Ok(OpeningBook::random_from_seed(size, plies, seed, last_round))
            }
            OpeningSource::Balanced { plies } => {
                let stored = if path.exists() {
                    read_text(&path, MAX_OPENINGS_FILE_SIZE)?
                } else {
                    String::new()
                };
                let book =
                    OpeningBook::balanced_from_seed(size, plies, seed, path.clone(), &stored);
                book.map_err(|error| match error {
                    BalancedOpeningsError::StoredOpeningsDiffer => file_changed_error(&path),
                    BalancedOpeningsError::NoBalancedOpening => bad_input!(
                        "the engine finds no {plies}-move opening that gives both sides about the same chances. Change --opening-plies, or drop --balanced."
                    ),
                })
            }
            OpeningSource::File { .. } => {
                match OpeningBook::from_text(&read_text(&path, MAX_OPENINGS_FILE_SIZE)?, size) {
                    Some(book) if OpeningSource::from_imported_book(&book)? == *self => Ok(book),
                    _ => Err(file_changed_error(&path)),
                }
            }
        }
    }

    /// Returns the number of imported openings stored in `folder`, without replaying their moves.
    /// Returns `None` for random openings, or if the stored copy is missing or was edited.
    pub fn stored_opening_count(&self, folder: &Path) -> Option<u64> {
        let OpeningSource::File { sha256: digest } = self else { return None };
        let text = read_text(&folder.join(OPENINGS_FILE), MAX_OPENINGS_FILE_SIZE).ok()?;
        (sha256(text.as_bytes()).ok()? == *digest).then(|| text.lines().count() as u64)
    }

    /// Saves the openings in a new run's folder, unless they can be generated again from the seed.
    pub fn save_to_run_folder(&self, book: &OpeningBook, folder: &Path) -> Result<()> {
        match self {
            OpeningSource::Seeded { .. } => Ok(()),
            OpeningSource::Balanced { .. } | OpeningSource::File { .. } => {
                write_atomically(&folder.join(OPENINGS_FILE), book.to_text())
            }
        }
    }
}

fn file_changed_error(path: &Path) -> anyhow::Error {
    bad_input!(
        "{} has changed since the run began. Put the original back, or start a new run.",
        path.display()
    )
}

impl fmt::Display for OpeningSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            OpeningSource::Seeded { plies: 0 } => f.write_str("no openings"),
            OpeningSource::Seeded { plies } => write!(f, "{plies}-move openings"),
            OpeningSource::Balanced { plies } => write!(f, "balanced {plies}-move openings"),
            OpeningSource::File { .. } => f.write_str("openings from a file"),
        }
    }
}
