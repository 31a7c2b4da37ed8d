//! The positions that games start from: one for each round, used in order and then again.

mod file;
mod seeded;

use std::collections::HashSet;

pub use file::Import;
pub use seeded::seeded_count;

use crate::base::seed::Dice;
use crate::othello::{Game, Size};

pub fn default_plies(size: Size) -> u8 {
    size.width()
}

/// A seeded opening may fill half the board.
pub fn most_plies(size: Size) -> u8 {
    size.squares().len() as u8 / 2
}

/// Never empty, and every opening has a move to play.
#[derive(Clone)]
pub struct Book {
    openings: Vec<Game>,
}

impl Book {
    /// Openings that differ under every symmetry. Asking for more rounds only adds to the end.
    pub fn seeded(size: Size, plies: u8, seed: u64, rounds: u64) -> Book {
        Book { openings: seeded::openings(size, plies, seed).take(rounds as usize).collect() }
    }

    /// Reads back what `to_text` wrote, repeats and all. An empty line is the start position.
    pub fn from_text(text: &str, size: Size) -> Option<Book> {
        let opening =
            |line| Game::from_transcript(size, line).ok().filter(|game| game.to_move().is_some());
        let openings: Vec<Game> = text.lines().map(opening).collect::<Option<_>>()?;
        (!openings.is_empty()).then_some(Book { openings })
    }

    /// Keeps the first opening to reach each position, however turned. Also gives how many it dropped.
    pub fn distinct(mut self) -> (Book, usize) {
        let before = self.openings.len();
        let mut seen = HashSet::with_capacity(before);
        self.openings.retain(|game| seen.insert(game.position().canonical()));
        let dropped = before - self.openings.len();
        (self, dropped)
    }

    pub fn shuffled(mut self, seed: u64) -> Book {
        Dice::new(seed).shuffle(&mut self.openings);
        self
    }

    /// Rounds are numbered from 1.
    pub fn for_round(&self, round: u64) -> &Game {
        &self.openings[((round - 1) % self.count()) as usize]
    }

    pub fn count(&self) -> u64 {
        self.openings.len() as u64
    }

    pub fn to_text(&self) -> String {
        self.openings.iter().map(|game| format!("{}\n", game.transcript())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_turned_boards_and_other_orders_of_moves_are_one_opening() {
        let lines =
            ["f5d6", "f5f6", "f5d6", "e6f4", "c4e3", "d3c5", "d3c3c4e3", "d3e3f4", "c4c3d3e3"];
        let openings = lines.map(|line| Game::from_transcript(Size::Eight, line).unwrap()).into();
        let (book, dropped) = Book { openings }.distinct();
        assert_eq!((book.to_text().as_str(), dropped), ("f5d6\nf5f6\nd3c3c4e3\nd3e3f4\n", 5));
    }
}
