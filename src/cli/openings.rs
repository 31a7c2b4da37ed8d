//! The options that choose a run's openings.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde::Deserialize;

use super::options::anchored;
use crate::base::error::refuse;
use crate::game::opening::{Book, default_plies};
use crate::othello::Size;
use crate::results::openings::Openings;

#[derive(Args, Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Openings")]
pub struct OpeningOptions {
    /// Random moves that begin each game [default: 8, 6 or 4, as the board's size]
    #[arg(long, value_name = "N", conflicts_with = "openings")]
    pub opening_plies: Option<u8>,
    /// A file of openings, one transcript a line, used in order
    #[arg(long, value_name = "FILE")]
    pub openings: Option<PathBuf>,
}

impl OpeningOptions {
    /// `base` is the folder of the file that `file` came from.
    pub fn fill_in(&mut self, file: OpeningOptions, base: &Path) {
        if self.opening_plies.is_none() && self.openings.is_none() {
            self.opening_plies = file.opening_plies;
            self.openings = file.openings.map(|path| anchored(path, base));
        }
    }

    /// The setting, and the openings themselves if they come from a file.
    pub fn choose(&self, size: Size) -> Result<(Openings, Option<Book>)> {
        let Some(file) = &self.openings else {
            return Ok((
                Openings::Seeded { plies: self.opening_plies.unwrap_or(default_plies(size)) },
                None,
            ));
        };
        if self.opening_plies.is_some() {
            refuse!("openings and opening-plies are two sources of openings. Keep one of them.");
        }
        let book = Book::read(file, size)?;
        Ok((Openings::of_file(&book)?, Some(book)))
    }
}
