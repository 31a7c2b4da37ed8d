//! The positions that games start from: one for each round, used in order and then again.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use bytesize::ByteSize;

use crate::base::error::refuse;
use crate::base::files::{content_lines, read_text};
use crate::base::seed::Dice;
use crate::base::text::shortened;
use crate::othello::{Game, Size, Square};

/// Up to this depth every distinct opening is listed; 8x8 has about 67,000.
const LISTED_PLIES: u8 = 8;
/// How many deeper openings are drawn before they repeat.
const MOST_DRAWN: u64 = 100_000;
const MOST_IN_FILE: usize = 1_000_000;
const LARGEST_FILE: ByteSize = ByteSize::mib(64);

pub fn default_plies(size: Size) -> u8 {
    size.width()
}

/// An opening may fill half the board.
pub fn most_plies(size: Size) -> u8 {
    size.squares().len() as u8 / 2
}

pub struct Book {
    openings: Vec<Game>,
}

impl Book {
    /// Openings that differ under every symmetry. Asking for more rounds only adds to the end.
    pub fn seeded(size: Size, plies: u8, seed: u64, rounds: u64) -> Book {
        let mut dice = Dice::new(seed);
        let wanted = rounds.min(MOST_DRAWN) as usize;
        if plies > LISTED_PLIES {
            return Book { openings: draw_distinct(size, plies, wanted, &mut dice) };
        }
        let mut all = all_distinct(size, plies);
        dice.shuffle(&mut all);
        Book {
            openings: all
                .iter()
                .take(wanted)
                .filter_map(|game| turned_at_random(game, &mut dice))
                .collect(),
        }
    }

    pub fn read(path: &Path, size: Size) -> Result<Book> {
        Book::parse(&read_text(path, LARGEST_FILE)?, &path.display().to_string(), size)
    }

    fn parse(text: &str, file: &str, size: Size) -> Result<Book> {
        if content_lines(text).count() > MOST_IN_FILE {
            refuse!(
                "{file} has more than {MOST_IN_FILE} openings, which is the limit. Use a part of it."
            );
        }
        let mut openings = Vec::new();
        for (number, line) in content_lines(text) {
            let problem = match Game::from_transcript(size, line) {
                Ok(game) if game.to_move().is_some() => {
                    openings.push(game);
                    continue;
                }
                Ok(_) => "the game is already over".to_owned(),
                Err(error) => error.to_string(),
            };
            let line = shortened(line, 60);
            refuse!(
                "{file}, line {number} ({line}): {problem}. Mend the line, put # before it, or check --size (now {size})."
            );
        }
        if openings.is_empty() {
            refuse!("{file} holds no openings. Write one transcript on each line, such as f5d6c3.");
        }
        Ok(Book { openings })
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

fn all_distinct(size: Size, plies: u8) -> Vec<Game> {
    let mut level = vec![Game::new(size)];
    for _ in 0..plies {
        let mut seen = HashSet::with_capacity(6 * level.len());
        let extended = level.iter().flat_map(|&game| {
            game.position().legal_moves().filter_map(move |square| extend(game, square))
        });
        level = extended.filter(|game| seen.insert(game.position().canonical())).collect();
    }
    level
}

/// Every listed opening begins with the same move. Four symmetries keep the start position, and vary that.
fn turned_at_random(game: &Game, dice: &mut Dice) -> Option<Game> {
    let (size, symmetry) = (game.position().size(), dice.below(4));
    let last = size.width() - 1;
    game.moves().iter().try_fold(Game::new(size), |turned, &square| {
        let square = if symmetry & 1 == 0 { square } else { square.transposed() };
        extend(
            turned,
            if symmetry & 2 == 0 {
                square
            } else {
                Square::new(last - square.row(), last - square.column())?
            },
        )
    })
}

fn draw_distinct(size: Size, plies: u8, wanted: usize, dice: &mut Dice) -> Vec<Game> {
    let draw = || {
        (0..plies).try_fold(Game::new(size), |game, _| {
            extend(game, dice.pick(game.position().legal_moves())?)
        })
    };
    let mut seen = HashSet::new();
    std::iter::repeat_with(draw)
        .flatten()
        .filter(|game| seen.insert(game.position().canonical()))
        .take(wanted)
        .collect()
}

/// A seeded opening holds no pass and ends with none, so each move must leave the opponent one.
fn extend(mut game: Game, square: Square) -> Option<Game> {
    let mover = game.position().turn();
    game.play(square).ok()?;
    (game.to_move() == Some(!mover)).then_some(game)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::{outside_data, seeded};

    fn distinct_in(book: &Book, rounds: u64) -> usize {
        (1..=rounds)
            .map(|round| book.for_round(round).position().canonical())
            .collect::<HashSet<_>>()
            .len()
    }

    #[test]
    fn small_boards_use_every_opening_before_any_repeats() {
        for (size, count) in [(Size::Four, 30), (Size::Six, 1632)] {
            let book = Book::seeded(size, default_plies(size), 5, 10_000);
            assert_eq!((book.count(), distinct_in(&book, count)), (count, count as usize));
            assert_eq!(book.for_round(count + 1), book.for_round(1));
        }
    }

    #[test]
    fn large_boards_have_enough_openings_at_every_depth() {
        for (size, plies, rounds) in
            [(Size::Eight, 8, 10_000), (Size::Eight, 32, 10_000), (Size::Six, 9, MOST_DRAWN)]
        {
            assert_eq!(distinct_in(&Book::seeded(size, plies, 5, rounds), rounds), rounds as usize);
        }
    }

    #[test]
    fn the_openings_of_stored_runs_do_not_change_when_a_run_is_extended() {
        for (plies, expected) in [
            (8, "c4e3f6c5c3c2f3f5\nd3e3f6c3e2d6c4f3\n"),
            (12, "f5f6f7c5b5g7h7b6d3f8a7g5\nc4e3f4c3f5e6d6g6b2b3b4d3\n"),
        ] {
            for rounds in [2, 500] {
                assert_eq!(
                    &Book::seeded(Size::Eight, plies, 1, rounds).to_text()[..expected.len()],
                    expected
                );
            }
        }
    }

    #[test]
    fn a_file_may_be_typed_loosely_and_a_bad_line_is_named() {
        let book = Book::parse(
            "# mine\r\n\r\nF5 D6  # tiger next\r\nd3c3b3b2f5a3a1c1 pa\rc4\n",
            "x",
            Size::Eight,
        )
        .unwrap();
        assert_eq!(book.to_text(), "f5d6\nd3c3b3b2f5a3a1c1\nc4\n");
        let problem = |text| Book::parse(text, "x", Size::Eight).err().unwrap().to_string();
        assert!(
            problem("f5\n\nf5a1")
                .starts_with("x, line 3 (f5a1): move 2 is illegal: a1 flips no disc")
        );
        assert!(problem("e6f4e3f6g5d6e7f5c5").contains("already over"));
        assert!(problem("# nothing").contains("no openings"));
    }

    #[test]
    #[ignore = "needs xot_sample.txt in the folder named by REFEREE_TEST_DATA"]
    fn an_xot_list_is_read_unchanged() {
        let text = outside_data("xot_sample.txt");
        assert!(Book::parse(&text, "xot", Size::Eight).unwrap().to_text().lines().eq(text.lines()));
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn no_file_panics(text in "(f5|d6|pa|#|\r|\n| |\\PC){0,12}") {
            if let Ok(book) = Book::parse(&text, "x", Size::Eight) {
                prop_assert!(book.for_round(1).to_move().is_some());
            }
        }
    }
}
