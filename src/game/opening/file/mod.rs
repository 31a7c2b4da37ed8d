//! Reads openings from the files that people have: lists, tables of games, GGF and WTHOR.

mod ggf;
mod lines;
mod names;
mod table;
#[cfg(test)]
mod tests;
mod wthor;

use std::fmt::Display;
use std::path::Path;

use anyhow::Result;
use bytesize::ByteSize;

use super::{Book, default_plies};
use crate::base::error::{bad_input, refuse};
use crate::base::files::{extension_of, read_bytes, read_text};
use crate::othello::{Game, Size};

const MOST_IN_FILE: usize = 1_000_000;
const LARGEST_FILE: ByteSize = ByteSize::mib(64);
/// Taking a line apart needs many times its length in memory.
const LONGEST_LINE: ByteSize = ByteSize::mib(1);

/// What a file holds.
pub struct Import {
    /// In the file's order, with its repeats.
    pub book: Book,
    /// Games left out because they were over within the plies that were asked for.
    pub ended_early: usize,
    /// GGF games left out because they begin from another board.
    pub other_boards: usize,
}

impl Import {
    /// With `plies`, each line or game is cut to at most that many moves.
    pub fn read(path: &Path, size: Size, plies: Option<u8>) -> Result<Import> {
        let reader = Reader::new(path.display().to_string(), size, plies);
        if extension_of(path) == "wtb" {
            reader.read_wthor(&read_bytes(path, LARGEST_FILE)?)
        } else {
            reader.read_text(&read_text(path, LARGEST_FILE)?)
        }
    }
}

/// Collects the games that a format's parser finds, and words its errors.
struct Reader {
    file: String,
    size: Size,
    plies: Option<u8>,
    openings: Vec<Game>,
    ended_early: usize,
    other_boards: usize,
}

impl Reader {
    fn new(file: String, size: Size, plies: Option<u8>) -> Reader {
        Reader { file, size, plies, openings: Vec::new(), ended_early: 0, other_boards: 0 }
    }

    fn read_wthor(mut self, bytes: &[u8]) -> Result<Import> {
        wthor::read(bytes, &mut self)?;
        self.finish()
    }

    fn read_text(mut self, text: &str) -> Result<Import> {
        let text = &text.replace("\r\n", "\n").replace('\r', "\n");
        if text.contains('\0') {
            refuse!(
                "{} is not text. Openings are read from lists of moves, CSV, GGF, and WTHOR files whose names end in .wtb.",
                self.file
            );
        } else if ggf::is_in(text) {
            ggf::read(text, &mut self)?;
        } else if let Some(index) = text.lines().position(is_too_long) {
            refuse!(
                "{}, line {}: it is over {LONGEST_LINE}, the limit for a line. Write one opening on each line.",
                self.file,
                index + 1
            );
        } else if let Some(header) = table::Header::find(text) {
            table::read(text, &header, &mut self)?;
        } else {
            lines::read(text, &mut self)?;
        }
        self.finish()
    }

    fn check_count(&self, count: usize) -> Result<()> {
        if count > MOST_IN_FILE {
            refuse!(
                "{} has more than {MOST_IN_FILE} openings, which is the limit. Use a part of it.",
                self.file
            );
        }
        Ok(())
    }

    /// `place` says where in the file the game is.
    fn add(&mut self, game: Game, place: impl Display) -> Result<()> {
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

    fn mistake(&self, place: impl Display, problem: impl Display, fix: &str) -> anyhow::Error {
        bad_input!("{}, {place}: {problem}. {fix}, or check --size (now {}).", self.file, self.size)
    }

    fn finish(self) -> Result<Import> {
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

fn is_too_long(line: &str) -> bool {
    line.len() as u64 > LONGEST_LINE.as_u64()
}
