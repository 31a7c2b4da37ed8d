//! Provides test positions for a bot or the solver, either generated from a seed or read from a
//! file.

mod seeded;

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use bytesize::ByteSize;

use super::opening::{ImportedOpenings, MovesToKeep};
use crate::base::error::bad_input;
use crate::base::files::{extension_of, non_comment_lines, read_text};
use crate::base::spreadsheet::Spreadsheet;
use crate::engine::solver::obf;
use crate::othello::{Game, Position, Size};

pub use seeded::seeded_test_positions;

const MAX_FILE_SIZE: ByteSize = ByteSize::mib(64);
/// The number of board characters, such as `X`, `O` and `-`, that a line must start with to be read
/// as a board. No list of moves starts with so many.
const MIN_BOARD_CHARACTERS: usize = 4;

/// A test position, with the moves that led to it if they are known.
#[derive(Clone, Copy, Debug)]
pub struct TestPosition {
    /// The test position's number, counted from 1. For a file of boards, this is the line number.
    pub number: usize,
    pub game: Game,
    /// Whether only the board is known, and not the moves that led to it.
    pub is_board_only: bool,
}

impl TestPosition {
    pub fn position(&self) -> &Position {
        self.game.position()
    }

    fn from_board(number: usize, position: Position) -> TestPosition {
        TestPosition { number, game: Game::from_board(position), is_board_only: true }
    }

    /// Parses a test position from a list of moves, or from a board in OBF (Othello Board File)
    /// format.
    pub fn parse(text: &str, size: Size) -> Result<TestPosition> {
        if is_board_line(text) {
            let position = obf::parse_line(text)
                .map_err(|test_position| bad_input!("in the board, {test_position}."))?;
            return Ok(TestPosition::from_board(1, position));
        }
        let game = Game::from_transcript(size, text).map_err(|error| {
            bad_input!("in the transcript, {error}. Fix the moves, or check --size (now {size}).")
        })?;
        Ok(TestPosition { number: 1, game, is_board_only: false })
    }

    /// Returns the position as text that [`TestPosition::parse`] can read.
    pub fn board_or_transcript_text(&self) -> String {
        match self.is_board_only {
            true => {
                format!("{} {}", self.position().board_text(), self.position().turn().disc_letter())
            }
            false => self.game.transcript().to_string(),
        }
    }
}

fn is_board_line(line: &str) -> bool {
    line.trim_start_matches(['"', '\''])
        .bytes()
        .take_while(|mark| b"XOxo*.-".contains(mark))
        .count()
        >= MIN_BOARD_CHARACTERS
        && line.contains(['X', 'O', 'x', 'o'])
}

/// Returns the distinct positions that `games` have reached, in their original order.
pub fn distinct_test_positions(games: impl IntoIterator<Item = Game>) -> Vec<TestPosition> {
    let mut seen = HashSet::new();
    let games = games.into_iter().filter(|game| seen.insert(*game.position()));
    (1..)
        .zip(games)
        .map(|(number, game)| TestPosition { number, game, is_board_only: false })
        .collect()
}

/// The contents of a file of positions, which are either boards or lists of moves.
pub enum PositionFileContents {
    Boards(Vec<TestPosition>),
    /// The file holds lists of moves, some of which may be whole games.
    Moves(ImportedOpenings),
}

/// Reads an OBF file, a table of positions, or any file that `--openings` accepts. `size` is needed
/// only for lists of moves.
pub fn read_positions(path: &Path, size: Size) -> Result<PositionFileContents> {
    if extension_of(path) == "wtb" {
        return ImportedOpenings::read(path, size, MovesToKeep::WholeGame)
            .map(PositionFileContents::Moves);
    }
    let text = read_text(path, MAX_FILE_SIZE)?;
    let first_lines = || non_comment_lines(&text).take(10).map(|(_, line)| line);
    if first_lines().any(|line| line.to_lowercase().contains("to_move")) {
        parse_position_table(path, &text).map(PositionFileContents::Boards)
    } else if extension_of(path) == "obf" || first_lines().any(is_board_line) {
        let positions = obf::parse(&text, &path.display().to_string())?.into_iter();
        Ok(PositionFileContents::Boards(
            positions.map(|(line, board)| TestPosition::from_board(line, board)).collect(),
        ))
    } else {
        ImportedOpenings::parse(path, &text, size, MovesToKeep::WholeGame)
            .map(PositionFileContents::Moves)
    }
}

/// Parses a table of positions, as `export --format positions` and `bench` write it.
fn parse_position_table(path: &Path, text: &str) -> Result<Vec<TestPosition>> {
    let sheet = Spreadsheet::parse(text, "to_move")?;
    let columns =
        sheet.column("position").zip(sheet.column("to_move")).filter(|_| !sheet.rows.is_empty());
    let (board, side) = columns.ok_or_else(|| {
        bad_input!(
            "{} needs columns with the titles `position` and `to_move`, and at least one row \
             under the titles. Add what is missing.",
            path.display()
        )
    })?;
    let test_position = |(row, cells): (usize, &Vec<String>)| {
        let side = match cells[side].trim().to_lowercase().as_str() {
            "black" | "x" => "X",
            "white" | "o" => "O",
            _ => "-",
        };
        let position = obf::parse_line(&format!("{} {side}", cells[board]));
        let position = position.map_err(|problem| {
            bad_input!("{}, row {row}: {problem}. Fix or remove the row.", path.display())
        })?;
        Ok(TestPosition::from_board(row, position))
    };
    (2..).zip(&sheet.rows).map(test_position).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seed::SeededRng;
    use crate::base::testing::random_game;

    #[test]
    fn a_position_reads_back_from_its_text_and_from_each_kind_of_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("set.txt");
        let mut rng = SeededRng::new(1);
        for seed in 0..200 {
            let size = Size::ALL[rng.random_below(3)];
            let game = random_game(size, seed, 1 + rng.random_below(10) as u8);
            let position = *game.position();
            let [told, bare] =
                [distinct_test_positions([game])[0], TestPosition::from_board(1, position)];
            let delimiter = [",", ";", "\t"][rng.random_below(3)];
            let table = format!(
                "\u{feff}To_Move{delimiter}position\r\n{}{delimiter}\"{}\"\r\n",
                position.turn(),
                position.board_text()
            );
            for test_position in [told, bare] {
                assert_eq!(
                    TestPosition::parse(&test_position.board_or_transcript_text(), size)
                        .unwrap()
                        .position(),
                    &position
                );
            }
            for text in [bare.board_or_transcript_text(), table]
                .into_iter()
                .chain(game.to_move().map(|_| told.board_or_transcript_text()))
            {
                std::fs::write(&path, &text).unwrap();
                let read = match read_positions(&path, size).unwrap() {
                    PositionFileContents::Boards(test_positions) => test_positions[0].game,
                    PositionFileContents::Moves(import) => *import.book.opening_for_round(1),
                };
                assert_eq!(read.position(), &position, "{text}");
            }
        }
    }
}
