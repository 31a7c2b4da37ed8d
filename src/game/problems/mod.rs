//! Test positions for a bot or the solver, which come from a seeded set or from a file.

mod seeded;

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use bytesize::ByteSize;

use super::opening::{Extent, Import};
use crate::base::error::bad_input;
use crate::base::files::{content_lines, extension_of, read_text};
use crate::base::spreadsheet::Spreadsheet;
use crate::engine::solver::obf;
use crate::othello::{Game, Position, Size};

pub use seeded::seeded_problems;

const LARGEST_FILE: ByteSize = ByteSize::mib(64);
/// The number of board characters in a row that show a line to be a board. No list of moves has so
/// many.
const SHORTEST_BOARD: usize = 4;

/// A test position, with the moves that led to it if they are known.
#[derive(Clone, Copy, Debug)]
pub struct Problem {
    /// The position's line in a file of boards, or otherwise its number in the set, counted from 1.
    pub number: usize,
    pub game: Game,
    /// Whether only the board is known, and not the moves that led to it.
    pub is_bare: bool,
}

impl Problem {
    pub fn position(&self) -> &Position {
        self.game.position()
    }

    fn bare(number: usize, position: Position) -> Problem {
        Problem { number, game: Game::from_board(position), is_bare: true }
    }

    /// Reads a transcript, or a line of OBF.
    pub fn parse(text: &str, size: Size) -> Result<Problem> {
        if is_board(text) {
            let position =
                obf::parse_line(text).map_err(|problem| bad_input!("in the board, {problem}."))?;
            return Ok(Problem::bare(1, position));
        }
        let game = Game::from_transcript(size, text).map_err(|error| {
            bad_input!("in the transcript, {error}. Fix it, or check --size (now {size}).")
        })?;
        Ok(Problem { number: 1, game, is_bare: false })
    }

    /// Returns the position as text that [`Problem::parse`] can read.
    pub fn text(&self) -> String {
        match self.is_bare {
            true => format!("{} {}", self.position().marks(), self.position().turn().mark()),
            false => self.game.transcript().to_string(),
        }
    }
}

fn is_board(line: &str) -> bool {
    line.trim_start_matches(['"', '\''])
        .bytes()
        .take_while(|mark| b"XOxo*.-".contains(mark))
        .count()
        >= SHORTEST_BOARD
        && line.contains(['X', 'O', 'x', 'o'])
}

/// Returns the distinct positions that `games` have reached, in their original order.
pub fn distinct_problems(games: impl IntoIterator<Item = Game>) -> Vec<Problem> {
    let mut seen = HashSet::new();
    let games = games.into_iter().filter(|game| seen.insert(*game.position()));
    (1..).zip(games).map(|(number, game)| Problem { number, game, is_bare: false }).collect()
}

/// The contents of a file of positions, which are either boards or lists of moves.
pub enum Contents {
    Boards(Vec<Problem>),
    /// Lines of moves, some of which may be whole games.
    Moves(Import),
}

/// Reads an OBF file, a table of positions, or any file that `--openings` accepts. `size` is needed
/// only for lists of moves.
pub fn read_positions(path: &Path, size: Size) -> Result<Contents> {
    if extension_of(path) == "wtb" {
        return Import::read(path, size, Extent::WholeGame).map(Contents::Moves);
    }
    let text = read_text(path, LARGEST_FILE)?;
    let first_lines = || content_lines(&text).take(10).map(|(_, line)| line);
    if first_lines().any(|line| line.to_lowercase().contains("to_move")) {
        read_table(path, &text).map(Contents::Boards)
    } else if extension_of(path) == "obf" || first_lines().any(is_board) {
        let positions = obf::parse(&text, &path.display().to_string())?.into_iter();
        Ok(Contents::Boards(positions.map(|(line, board)| Problem::bare(line, board)).collect()))
    } else {
        Import::parse(path, &text, size, Extent::WholeGame).map(Contents::Moves)
    }
}

/// Parses a table of positions, as `export --format positions` and `bench` write it.
fn read_table(path: &Path, text: &str) -> Result<Vec<Problem>> {
    let sheet = Spreadsheet::parse(text, "to_move")?;
    let columns =
        sheet.column("position").zip(sheet.column("to_move")).filter(|_| !sheet.rows.is_empty());
    let (board, side) = columns.ok_or_else(|| {
        bad_input!(
            "{} needs `position` and `to_move` as titles of columns, and a row under them.",
            path.display()
        )
    })?;
    let problem = |(row, cells): (usize, &Vec<String>)| {
        let side = match cells[side].trim().to_lowercase().as_str() {
            "black" | "x" => "X",
            "white" | "o" => "O",
            _ => "-",
        };
        let position = obf::parse_line(&format!("{} {side}", cells[board]));
        let position = position.map_err(|problem| {
            bad_input!("{}, row {row}: {problem}. Fix or remove the row.", path.display())
        })?;
        Ok(Problem::bare(row, position))
    };
    (2..).zip(&sheet.rows).map(problem).collect()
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
            let size = Size::ALL[rng.below(3)];
            let game = random_game(size, seed, 1 + rng.below(10) as u8);
            let position = *game.position();
            let [told, bare] = [distinct_problems([game])[0], Problem::bare(1, position)];
            let delimiter = [",", ";", "\t"][rng.below(3)];
            let table = format!(
                "\u{feff}To_Move{delimiter}position\r\n{}{delimiter}\"{}\"\r\n",
                position.turn(),
                position.marks()
            );
            for problem in [told, bare] {
                assert_eq!(Problem::parse(&problem.text(), size).unwrap().position(), &position);
            }
            for text in [bare.text(), table].into_iter().chain(game.to_move().map(|_| told.text()))
            {
                std::fs::write(&path, &text).unwrap();
                let read = match read_positions(&path, size).unwrap() {
                    Contents::Boards(problems) => problems[0].game,
                    Contents::Moves(import) => *import.book.for_round(1),
                };
                assert_eq!(read.position(), &position, "{text}");
            }
        }
    }
}
