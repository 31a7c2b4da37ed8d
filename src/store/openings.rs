//! Records where a run's openings come from, and stores and loads the copy in the run folder.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use crate::base::digest::sha256;
use crate::base::error::{bad_input, refuse};
use crate::base::files::{read_text, replace};
use crate::game::opening::{BalanceError, Book, most_plies};
use crate::othello::Size;

/// The name of the file in a run folder that holds the run's balanced or imported openings.
pub const STORED_OPENINGS: &str = "openings.txt";
/// The largest `openings.txt` that is read. It has room for a million openings of any length.
const LARGEST_COPY: ByteSize = ByteSize::mib(128);

/// The setting that says where a run's openings come from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Openings {
    /// Random openings of `plies` moves, generated from the run's seed.
    Seeded { plies: u8 },
    /// Random openings of `plies` moves that the engine rates as nearly even. The run folder stores
    /// the openings that have been picked so far.
    Balanced { plies: u8 },
    /// Openings imported from a file. `sha256` is the hash of their copy in the run folder.
    File { sha256: String },
}

impl Openings {
    /// Returns the setting for openings that were imported from a file, which holds their hash.
    pub fn of_file(book: &Book) -> Result<Openings> {
        Ok(Openings::File { sha256: sha256(book.to_text().as_bytes())? })
    }

    /// Returns an error if the random openings are too long for a board of this size.
    pub fn check(&self, size: Size) -> Result<()> {
        if matches!(*self, Openings::Seeded { plies } | Openings::Balanced { plies } if plies > most_plies(size))
        {
            refuse!(
                "--opening-plies can be at most {} on {size}. For longer openings use --openings FILE.",
                most_plies(size)
            );
        }
        Ok(())
    }

    /// Returns the openings of the run in `folder`, generated from `seed` or read from the stored
    /// copy. It fails if the stored copy has been edited.
    pub fn load(&self, size: Size, seed: u64, last_round: u64, folder: &Path) -> Result<Book> {
        let path = folder.join(STORED_OPENINGS);
        match *self {
            Openings::Seeded { plies } => Ok(Book::seeded(size, plies, seed, last_round)),
            Openings::Balanced { plies } => {
                let stored =
                    if path.exists() { read_text(&path, LARGEST_COPY)? } else { String::new() };
                let book = Book::balanced(size, plies, seed, path.clone(), &stored);
                book.map_err(|error| match error {
                    BalanceError::OtherOpenings => changed(&path),
                    BalanceError::NoneIsEven => bad_input!(
                        "the engine finds no {plies}-move opening that gives both sides about the same chances. Change --opening-plies, or drop --balanced."
                    ),
                })
            }
            Openings::File { .. } => {
                match Book::from_text(&read_text(&path, LARGEST_COPY)?, size) {
                    Some(book) if Openings::of_file(&book)? == *self => Ok(book),
                    _ => Err(changed(&path)),
                }
            }
        }
    }

    /// Returns the number of imported openings stored in `folder`, without replaying their moves.
    /// Returns `None` for random openings, or if the stored copy is missing or was edited.
    pub fn count_stored(&self, folder: &Path) -> Option<u64> {
        let Openings::File { sha256: digest } = self else { return None };
        let text = read_text(&folder.join(STORED_OPENINGS), LARGEST_COPY).ok()?;
        (sha256(text.as_bytes()).ok()? == *digest).then(|| text.lines().count() as u64)
    }

    /// Saves the openings in a new run's folder, unless they can be generated again from the seed.
    pub fn store(&self, book: &Book, folder: &Path) -> Result<()> {
        match self {
            Openings::Seeded { .. } => Ok(()),
            Openings::Balanced { .. } | Openings::File { .. } => {
                replace(&folder.join(STORED_OPENINGS), book.to_text())
            }
        }
    }
}

fn changed(path: &Path) -> anyhow::Error {
    bad_input!(
        "{} has changed since the run began. Put the original back, or start a new run.",
        path.display()
    )
}

impl fmt::Display for Openings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Openings::Seeded { plies: 0 } => f.write_str("no openings"),
            Openings::Seeded { plies } => write!(f, "{plies}-move openings"),
            Openings::Balanced { plies } => write!(f, "balanced {plies}-move openings"),
            Openings::File { .. } => f.write_str("openings from a file"),
        }
    }
}
