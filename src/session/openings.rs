//! Defines the options that choose a run's openings, and loads the openings that they ask for.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde::Deserialize;

use super::options::resolve_config_path;
use crate::base::error::refuse;
use crate::base::text::count_with_noun;
use crate::game::opening::{ImportedOpenings, MovesToKeep, OpeningBook, default_opening_plies};
use crate::othello::Size;
use crate::report::terminal::console;
use crate::store::openings::OpeningSource;

/// The options that choose a run's openings.
#[derive(Args, Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Openings")]
pub struct OpeningOptions {
    /// How many random moves begin each game [default: 8, 6 or 4, the board's size]; with
    /// --openings, how many moves to take from each line or game
    #[arg(long, value_name = "N")]
    pub opening_plies: Option<u8>,
    /// A file of openings, used in order: one list of moves on each line, GGF, PGN, WTHOR (.wtb) or
    /// a games.csv
    #[arg(long, value_name = "FILE")]
    pub openings: Option<PathBuf>,
    /// Shuffle the openings from --openings, in an order that --seed decides
    #[arg(long)]
    shuffle: bool,
    /// Keep only the random openings that the built-in engine rates as about even for both sides
    #[arg(long, conflicts_with = "openings")]
    balanced: bool,
}

impl OpeningOptions {
    /// Fills in the options that no flag gave from `file`, the options of a config file in the
    /// folder `base`. Openings are either random or read from a file, and the flags decide which:
    /// if the config file asks for the other source, its options for that source are ignored.
    pub fn fill_unset_from(&mut self, file: OpeningOptions, base: &Path) {
        self.shuffle |= file.shuffle;
        if self.openings.is_some() {
            return;
        }
        let asks_for_random = self.opening_plies.is_some() || self.balanced;
        if asks_for_random && file.openings.is_some() {
            return;
        }
        self.opening_plies = self.opening_plies.or(file.opening_plies);
        self.openings = file.openings.map(|path| resolve_config_path(path, base));
        self.balanced |= file.balanced;
    }

    /// Returns the openings setting for a new run, and also the openings themselves if they are
    /// read from a file.
    pub fn resolve_openings(
        &self,
        size: Size,
        seed: u64,
    ) -> Result<(OpeningSource, Option<OpeningBook>)> {
        let Some(file) = &self.openings else {
            let plies = self.opening_plies.unwrap_or(default_opening_plies(size));
            let setting = if self.balanced {
                OpeningSource::Balanced { plies }
            } else {
                OpeningSource::Seeded { plies }
            };
            return Ok((setting, None));
        };
        if self.balanced {
            refuse!(
                "the option `balanced` picks among random openings, but the option `openings` names a file of openings. Keep one of them."
            );
        }
        let ImportedOpenings { book, games_ended_early, games_with_custom_start } =
            ImportedOpenings::read(
                file,
                size,
                self.opening_plies.map_or(MovesToKeep::Opening, MovesToKeep::FirstMoves),
            )?;
        let (mut book, repeats) = book.deduplicate();
        let dropped = [
            (repeats, "line", "A line is dropped if an earlier line reaches the same position."),
            (games_ended_early, "game", "A game is dropped if it ends within --opening-plies."),
            (
                games_with_custom_start,
                "game",
                "A game is dropped if it does not begin at the usual start position.",
            ),
        ];
        for (count, noun, reason) in dropped.into_iter().filter(|&(count, ..)| count > 0) {
            console::print_note(format!(
                "Dropped {lines_or_games} of {file}, which leaves {openings}. {reason}",
                lines_or_games = count_with_noun(count, noun),
                file = file.display(),
                openings = count_with_noun(book.opening_count(), "opening")
            ));
        }
        if self.shuffle {
            book = book.shuffled(seed);
        }
        Ok((OpeningSource::from_imported_book(&book)?, Some(book)))
    }
}
