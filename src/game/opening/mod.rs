//! Provides the openings that games start from. Each round takes the next opening, and the list
//! repeats when it runs out.

mod balanced;
mod file;
mod seeded;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use anyhow::Result;

use crate::base::seed::SeededRng;
use crate::base::sync::lock_ignoring_poison;
use crate::othello::{Game, Size};
use crate::process::signals::CancelToken;
use balanced::{BalancedOpeningFinder, to_transcript_lines};

pub use file::{ImportedOpenings, MovesToKeep};
pub use seeded::distinct_random_opening_count;

pub fn default_opening_plies(size: Size) -> u8 {
    size.width()
}

/// Returns the most moves that a random opening may have, which is half the number of squares.
pub fn max_opening_plies(size: Size) -> u8 {
    size.squares().len() as u8 / 2
}

/// The reason why a list of balanced (nearly even) openings cannot be made.
#[derive(Debug)]
pub enum BalancedOpeningsError {
    /// The openings that were saved earlier are not among the random openings that this run's seed
    /// generates.
    StoredOpeningsDiffer,
    NoBalancedOpening,
}

/// A run's list of openings. The list is never empty, and each opening leaves a legal move to play.
pub struct OpeningBook {
    openings: Vec<Game>,
    /// If only balanced (nearly even) openings are played, the entries of `openings` that have been
    /// found to be balanced. `None` if all the openings are played.
    picks: Option<Mutex<BalancedOpeningFinder>>,
}

impl OpeningBook {
    fn from_openings(openings: Vec<Game>) -> OpeningBook {
        OpeningBook { openings, picks: None }
    }

    /// Returns random openings, no two of which are rotations or reflections of each other. Asking
    /// for more rounds only adds openings at the end.
    pub fn random_from_seed(size: Size, plies: u8, seed: u64, rounds: u64) -> OpeningBook {
        OpeningBook::from_openings(
            seeded::seeded_random_openings(size, plies, seed).take(rounds as usize).collect(),
        )
    }

    /// Returns a book of the seeded random openings that the engine rates as nearly even. `stored`
    /// is the text of `file`, which holds the openings that were picked earlier in the run.
    pub fn balanced_from_seed(
        size: Size,
        plies: u8,
        seed: u64,
        file: PathBuf,
        stored: &str,
    ) -> Result<OpeningBook, BalancedOpeningsError> {
        let openings: Vec<Game> = seeded::seeded_random_openings(size, plies, seed).collect();
        let mut picks = BalancedOpeningFinder::from_saved_openings(&openings, file, stored)
            .ok_or(BalancedOpeningsError::StoredOpeningsDiffer)?;
        while picks.evaluate_next_candidate(&openings, 1) {}
        if picks.balanced_opening_indexes().is_empty() {
            return Err(BalancedOpeningsError::NoBalancedOpening);
        }
        Ok(OpeningBook { openings, picks: Some(Mutex::new(picks)) })
    }

    /// Parses a book from the text that [`OpeningBook::to_text`] wrote, and keeps any repeated
    /// openings. An empty line stands for the start position.
    pub fn from_text(text: &str, size: Size) -> Option<OpeningBook> {
        let opening =
            |line| Game::from_transcript(size, line).ok().filter(|game| game.to_move().is_some());
        let openings: Vec<Game> = text.lines().map(opening).collect::<Option<_>>()?;
        (!openings.is_empty()).then_some(OpeningBook::from_openings(openings))
    }

    /// Removes each opening that reaches the same position as an earlier opening, even rotated or
    /// mirrored. Returns the book, and the number of openings that were removed.
    pub fn deduplicate(mut self) -> (OpeningBook, usize) {
        if self.picks.is_some() {
            return (self, 0);
        }
        let before = self.openings.len();
        let mut seen = HashSet::with_capacity(before);
        self.openings.retain(|game| seen.insert(game.position().canonical()));
        let dropped = before - self.openings.len();
        (self, dropped)
    }

    pub fn into_opening_games(self) -> Vec<Game> {
        self.openings
    }

    /// Returns the book with its openings shuffled. The same `seed` always gives the same order.
    pub fn shuffled(mut self, seed: u64) -> OpeningBook {
        SeededRng::new(seed).shuffle(&mut self.openings);
        self
    }

    /// Returns the opening for a game that is about to be played. If only nearly even openings are
    /// played, the opening is first found and saved to a file.
    pub fn prepare_opening_for_round(
        &self,
        round: u64,
        cancel_token: &CancelToken,
    ) -> Result<&Game> {
        if let Some(mut picks) = self.lock_balanced_opening_finder() {
            while picks.evaluate_next_candidate(&self.openings, round) {
                cancel_token.ensure_not_cancelled()?;
            }
            picks.save(&self.openings)?;
        }
        Ok(self.opening_for_round(round))
    }

    /// Returns the opening of `round`. Rounds are numbered from 1.
    pub fn opening_for_round(&self, round: u64) -> &Game {
        let turn = |count: usize| ((round - 1) % count as u64) as usize;
        let Some(mut picks) = self.lock_balanced_opening_finder() else {
            return &self.openings[turn(self.openings.len())];
        };
        while picks.evaluate_next_candidate(&self.openings, round) {}
        &self.openings
            [picks.balanced_opening_indexes()[turn(picks.balanced_opening_indexes().len())]]
    }

    /// Returns the number of openings. If only nearly even openings are played, the number is an
    /// estimate until the engine has evaluated all the candidates.
    pub fn opening_count(&self) -> u64 {
        self.lock_balanced_opening_finder().map_or(self.openings.len() as u64, |picks| {
            picks.estimate_balanced_opening_count(&self.openings)
        })
    }

    /// Returns the openings as text, one opening on each line. If only nearly even openings are
    /// played, the text has just those that have been found so far.
    pub fn to_text(&self) -> String {
        match self.lock_balanced_opening_finder() {
            Some(picks) => to_transcript_lines(
                picks.balanced_opening_indexes().iter().map(|&place| &self.openings[place]),
            ),
            None => to_transcript_lines(self.openings.iter()),
        }
    }

    fn lock_balanced_opening_finder(&self) -> Option<MutexGuard<'_, BalancedOpeningFinder>> {
        self.picks.as_ref().map(lock_ignoring_poison)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::best_move::is_position_balanced;

    #[test]
    fn a_balanced_book_is_the_seeded_one_filtered_whatever_order_it_is_asked_in() {
        let seeded = seeded::seeded_random_openings(Size::Eight, 4, 7);
        let expected: Vec<Game> =
            seeded.filter(|game| is_position_balanced(game.position())).collect();
        assert!((5..55).contains(&expected.len()));
        let book = OpeningBook::balanced_from_seed(Size::Eight, 4, 7, PathBuf::new(), "").unwrap();
        for round in [3, 1, 200].into_iter().chain(1..100) {
            assert_eq!(
                book.opening_for_round(round),
                &expected[(round as usize - 1) % expected.len()]
            );
        }
        assert_eq!(book.opening_count(), expected.len() as u64);
    }

    #[test]
    fn stored_picks_stand_whatever_the_engine_thinks_of_them_now() {
        let mut seeded = seeded::seeded_random_openings(Size::Eight, 4, 7);
        let lopsided = seeded.find(|game| !is_position_balanced(game.position())).unwrap();
        let next = seeded.find(|game| is_position_balanced(game.position())).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("picks");
        let torn = format!("{}\nf5d", lopsided.transcript());
        std::fs::write(&file, &torn).unwrap();
        let book = OpeningBook::balanced_from_seed(Size::Eight, 4, 7, file.clone(), &torn).unwrap();
        assert_eq!(book.prepare_opening_for_round(2, &CancelToken::default()).unwrap(), &next);
        assert_eq!(
            std::fs::read_to_string(&file).unwrap(),
            to_transcript_lines([lopsided, next].iter())
        );
    }

    #[test]
    fn copies_turned_boards_and_other_orders_of_moves_are_one_opening() {
        let lines =
            ["f5d6", "f5f6", "f5d6", "e6f4", "c4e3", "d3c5", "d3c3c4e3", "d3e3f4", "c4c3d3e3"];
        let openings = lines.map(|line| Game::from_transcript(Size::Eight, line).unwrap()).into();
        let (book, dropped) = OpeningBook::from_openings(openings).deduplicate();
        assert_eq!((book.to_text().as_str(), dropped), ("f5d6\nf5f6\nd3c3c4e3\nd3e3f4\n", 5));
    }
}
