//! Collects the openings that a format's parser finds.

use std::fmt::Display;

use anyhow::Result;

use crate::base::error::{bad_input, refuse};
use crate::game::opening::{Book, default_plies};
use crate::othello::{Game, Size};

const MOST_IN_FILE: usize = 1_000_000;

/// What a file holds.
pub struct Import {
    /// In the file's order, with its repeats.
    pub book: Book,
    /// Games left out because they were over within the plies that were asked for.
    pub ended_early: usize,
    /// Games left out because they begin from another board.
    pub other_boards: usize,
}

/// Collects the games that a format's parser finds, and words its errors.
pub struct Reader {
    pub file: String,
    pub size: Size,
    pub plies: Option<u8>,
    pub openings: Vec<Game>,
    pub ended_early: usize,
    pub other_boards: usize,
}

impl Reader {
    pub fn new(file: String, size: Size, plies: Option<u8>) -> Reader {
        Reader { file, size, plies, openings: Vec::new(), ended_early: 0, other_boards: 0 }
    }

    pub fn check_count(&self, count: usize) -> Result<()> {
        if count > MOST_IN_FILE {
            refuse!(
                "{} has more than {MOST_IN_FILE} openings, which is the limit. Use a part of it.",
                self.file
            );
        }
        Ok(())
    }

    /// `place` says where in the file the game is.
    pub fn add(&mut self, game: Game, place: impl Display) -> Result<()> {
        let opening = self.plies.map_or(game, |plies| game.truncated(plies.into()));
        match (opening.to_move(), self.plies) {
            (Some(_), _) => self.openings.push(opening),
            (None, Some(_)) => self.ended_early += 1,
            (None, None) => refuse!(
                "{}, {place}: the game is already over. To use the first moves of whole games, add --opening-plies {}.",
                self.file,
                default_plies(self.size)
            ),
        }
        self.check_count(self.openings.len())
    }

    pub fn mistake(&self, place: impl Display, problem: impl Display, fix: &str) -> anyhow::Error {
        bad_input!("{}, {place}: {problem}. {fix}, or check --size (now {}).", self.file, self.size)
    }

    pub fn finish(self) -> Result<Import> {
        let Reader { file, size, openings, ended_early, other_boards, .. } = self;
        if !openings.is_empty() {
            Ok(Import { book: Book::of(openings), ended_early, other_boards })
        } else if ended_early > 0 {
            refuse!("every game in {file} is over within --opening-plies. Ask for fewer.")
        } else if other_boards > 0 {
            refuse!(
                "no game in {file} begins at the start position on {size}, as an opening must. Check --size, or use other games."
            )
        } else {
            refuse!("{file} holds no openings. Write one transcript on each line, such as f5d6c3.")
        }
    }
}
