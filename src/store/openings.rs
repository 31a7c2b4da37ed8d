//! Where a run's openings come from, and the copy that its folder keeps.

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

pub const STORED_OPENINGS: &str = "openings.txt";
/// Room for a million openings of any length.
const LARGEST_COPY: ByteSize = ByteSize::mib(128);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Openings {
    Seeded {
        plies: u8,
    },
    /// The seeded openings that are near even. The run folder keeps those that have been picked.
    Balanced {
        plies: u8,
    },
    /// The digest of the copy in the run folder.
    File {
        sha256: String,
    },
}

impl Openings {
    /// The setting that stands for openings that came from a file.
    pub fn of_file(book: &Book) -> Result<Openings> {
        Ok(Openings::File { sha256: sha256(book.to_text().as_bytes())? })
    }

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

    /// The openings of the run in `folder`.
    pub fn load(&self, size: Size, seed: u64, last_round: u64, folder: &Path) -> Result<Book> {
        let path = folder.join(STORED_OPENINGS);
        match *self {
            Openings::Seeded { plies } => Ok(Book::seeded(size, plies, seed, last_round)),
            Openings::Balanced { plies } => {
                let stored =
                    if path.exists() { read_text(&path, LARGEST_COPY)? } else { String::new() };
                Book::balanced(size, plies, seed, path.clone(), &stored).map_err(|error| match error {
                BalanceError::OtherOpenings => changed(&path),
                BalanceError::NoneIsEven => bad_input!(
                    "the engine finds no {plies}-move opening near even. Change --opening-plies, or drop --balanced."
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

    /// How many openings a file's stored copy has, without playing them through.
    pub fn count_stored(&self, folder: &Path) -> Option<u64> {
        let Openings::File { sha256: digest } = self else { return None };
        let text = read_text(&folder.join(STORED_OPENINGS), LARGEST_COPY).ok()?;
        (sha256(text.as_bytes()).ok()? == *digest).then(|| text.lines().count() as u64)
    }

    /// Keeps in a new run's folder what cannot be made again from its settings.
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
