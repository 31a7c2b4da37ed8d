//! Collects the openings that a parser finds in an openings file, whatever the file's format.

use std::fmt::Display;

use anyhow::Result;

use super::names::count_square_names;
use crate::base::error::{bad_input, refuse};
use crate::base::files::non_comment_lines;
use crate::base::text::{escape_control_characters, truncate_with_ellipsis};
use crate::game::opening::{OpeningBook, default_opening_plies};
use crate::othello::{Game, Size};

const MAX_OPENINGS_PER_FILE: usize = 1_000_000;

/// The openings that were read from a file, and counts of the games that were left out.
pub struct ImportedOpenings {
    /// The openings in the order of the file, including any repeats.
    pub book: OpeningBook,
    /// The number of games that were left out because they ended within `--opening-plies` moves.
    pub games_ended_early: usize,
    /// The number of games that were left out because they do not begin at the start position.
    pub games_with_custom_start: usize,
}

/// How many moves to keep from each line or game of an openings file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MovesToKeep {
    /// Keep all the moves as an opening. The moves must not finish the game.
    Opening,
    /// Keep at most this many moves from the start of each game.
    FirstMoves(u8),
    /// Keep all the moves, even if they finish the game.
    WholeGame,
}

/// A collector for the games that a parser finds in an openings file. The collector also builds the
/// parser's error messages.
pub struct OpeningCollector {
    pub file: String,
    pub size: Size,
    pub moves_to_keep: MovesToKeep,
    pub openings: Vec<Game>,
    pub games_ended_early: usize,
    pub games_with_custom_start: usize,
}

impl OpeningCollector {
    pub fn new(file: String, size: Size, moves_to_keep: MovesToKeep) -> OpeningCollector {
        OpeningCollector {
            file,
            size,
            moves_to_keep,
            openings: Vec::new(),
            games_ended_early: 0,
            games_with_custom_start: 0,
        }
    }

    pub fn check_opening_count_limit(&self, count: usize) -> Result<()> {
        if count > MAX_OPENINGS_PER_FILE {
            refuse!(
                "{} has more than {MAX_OPENINGS_PER_FILE} openings, which is the limit. Use a shorter file.",
                self.file
            );
        }
        Ok(())
    }

    /// Adds `game` to the collected openings, shortened as `moves_to_keep` requires. `place` says
    /// where the game is in the file, for error messages.
    pub fn add(&mut self, game: Game, place: impl Display) -> Result<()> {
        let opening = match self.moves_to_keep {
            MovesToKeep::FirstMoves(plies) => game.truncated(plies.into()),
            MovesToKeep::Opening | MovesToKeep::WholeGame => game,
        };
        match (opening.to_move(), self.moves_to_keep) {
            (Some(_), _) | (None, MovesToKeep::WholeGame) => self.openings.push(opening),
            (None, MovesToKeep::FirstMoves(_)) => self.games_ended_early += 1,
            (None, MovesToKeep::Opening) => refuse!(
                "{}, {place}: the game is already over, so it cannot be an opening (the moves that a game starts from). To use the first moves of whole games, add --opening-plies {}.",
                self.file,
                default_opening_plies(self.size)
            ),
        }
        self.check_opening_count_limit(self.openings.len())
    }

    /// Fails if a line of `text`, which the parser is about to skip, names two or more squares.
    /// Such a line is probably an opening that would be silently lost.
    pub fn ensure_no_moves_in_skipped_text(&self, text: &str, place: &str) -> Result<()> {
        if let Some((_, line)) =
            non_comment_lines(text).find(|(_, line)| count_square_names(line) > 1)
        {
            refuse!(
                "{} has moves {place}, where the referee does not read them: {}. If the moves are \
                 an opening, write it as the file's other openings are written. Otherwise remove \
                 the line, or put # before it.",
                self.file,
                escape_control_characters(&truncate_with_ellipsis(line, 60))
            );
        }
        Ok(())
    }

    pub fn make_parse_error(
        &self,
        place: impl Display,
        problem: impl Display,
        fix: &str,
    ) -> anyhow::Error {
        bad_input!("{}, {place}: {problem}. {fix}, or check --size (now {}).", self.file, self.size)
    }

    pub fn finish(self) -> Result<ImportedOpenings> {
        let OpeningCollector {
            file,
            size,
            openings,
            games_ended_early,
            games_with_custom_start,
            ..
        } = self;
        if !openings.is_empty() {
            Ok(ImportedOpenings {
                book: OpeningBook::from_openings(openings),
                games_ended_early,
                games_with_custom_start,
            })
        } else if games_ended_early > 0 {
            refuse!(
                "every game in {file} is over before the opening would end. --opening-plies sets \
                 how many moves an opening has. Give --opening-plies a smaller number."
            )
        } else if games_with_custom_start > 0 {
            refuse!(
                "no game in {file} begins at the start position on {size}, as an opening must. Check --size, or use other games."
            )
        } else {
            refuse!(
                "{file} holds no openings. Write one list of moves on each line, such as f5d6c3."
            )
        }
    }
}
