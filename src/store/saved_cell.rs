//! Parses one cell of `games.csv` or `moves.csv`, and describes what is wrong with an invalid cell.

use crate::base::saved_table::{AmbiguousCommaError, normalize_decimal_comma};
use crate::base::text::truncate_with_ellipsis;
use crate::othello::TranscriptError;

/// Why a row of `games.csv` or `moves.csv` cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum RowError {
    #[error("`{column}` is \"{text}\", but {problem}")]
    Cell { column: &'static str, text: String, problem: CsvCellProblem },
    #[error("in `moves`, {0}")]
    Moves(TranscriptError),
}

/// What is wrong with one cell of a CSV file. Each message is a clause that follows "the cell is
/// ..., but".
#[derive(Debug, thiserror::Error)]
pub enum CsvCellProblem {
    /// The cell does not hold the expected kind of value. The string names that kind, such as "a
    /// square".
    #[error("the cell must hold {0}")]
    NotA(&'static str),
    #[error("that number is {0}")]
    Ambiguous(AmbiguousCommaError),
    #[error("the cell must hold one of these words: {}", .0.join(", "))]
    NoneOf(Vec<&'static str>),
    #[error("the cell must hold a number from 1 to {0}")]
    OutOfRange(u64),
    #[error("the cell must hold {expected}, the number that follows from {origin}")]
    WrongNumber { expected: u64, origin: &'static str },
    /// The cell contradicts other columns of its row. The string describes the expected value, such
    /// as "the winner according to `result`".
    #[error("the cell must hold {0}")]
    Contradicts(&'static str),
    #[error("the bot that played that colour in that game is {0}")]
    WrongBotName(String),
    #[error("this value is not {0}, so the row is from another run")]
    FromAnotherRun(&'static str),
    #[error("the column `moves` has fewer moves than that")]
    TooManyMoves,
    #[error("`black_id` has the same number, and a bot cannot play against itself")]
    SameBot,
}

/// One cell of `games.csv` or `moves.csv`, with its column so that an error can name the column.
#[derive(Clone, Copy)]
pub struct CsvCell<'a> {
    /// The header line of the cell's file, as the referee writes it.
    pub header: &'static str,
    pub column: usize,
    pub bytes: &'a [u8],
}

impl<'a> CsvCell<'a> {
    /// Returns an error that names this cell's column, quotes its text and describes `problem`.
    pub fn to_row_error(self, problem: CsvCellProblem) -> RowError {
        let column = self.header.split(',').nth(self.column).unwrap_or_default();
        RowError::Cell {
            column,
            text: truncate_with_ellipsis(&String::from_utf8_lossy(self.bytes), 40),
            problem,
        }
    }

    pub fn text(self) -> Result<&'a str, RowError> {
        str::from_utf8(self.bytes).map_err(|_| {
            self.to_row_error(CsvCellProblem::NotA(
                "plain text (UTF-8), with no damaged characters",
            ))
        })
    }

    /// Parses the cell as a whole number. A spreadsheet's `12.0` or `12,00` is accepted as 12.
    pub fn parse_integer(self) -> Result<u64, RowError> {
        if let Some(number) = parse_plain_digits(self.bytes) {
            return Ok(number);
        }
        // A suffix of three zeros is not stripped, because `1,000` or `1.000` could mean a
        // thousand.
        let text = self.text()?;
        let digits = [".0", ".00", ",0", ",00"].iter().find_map(|zeros| text.strip_suffix(zeros));
        digits
            .unwrap_or(text)
            .parse()
            .map_err(|_| self.to_row_error(CsvCellProblem::NotA("a plain whole number")))
    }

    /// Returns an error unless the cell holds the number `expected`. `origin` tells the user where
    /// that number comes from.
    pub fn ensure_equals(self, expected: u64, origin: &'static str) -> Result<(), RowError> {
        if self.parse_integer()? == expected {
            Ok(())
        } else {
            Err(self.to_row_error(CsvCellProblem::WrongNumber { expected, origin }))
        }
    }

    /// Returns the value in `all` whose `name` is the cell's text, ignoring case.
    pub fn parse_one_of<T: Copy, const N: usize>(
        self,
        all: [T; N],
        name: fn(T) -> &'static str,
    ) -> Result<T, RowError> {
        let found =
            all.into_iter().find(|&value| self.bytes.eq_ignore_ascii_case(name(value).as_bytes()));
        found.ok_or_else(|| self.to_row_error(CsvCellProblem::NoneOf(all.map(name).into())))
    }

    /// Parses the cell as a number with a decimal point or comma. `delimiter` is the file's column
    /// separator.
    pub fn parse_decimal(self, delimiter: u8) -> Result<f64, RowError> {
        let number = normalize_decimal_comma(self.text()?, delimiter)
            .map_err(|it| self.to_row_error(CsvCellProblem::Ambiguous(it)))?;
        number.parse().map_err(|_| self.to_row_error(CsvCellProblem::NotA("a plain number")))
    }

    pub fn none_if_empty(self) -> Option<Self> {
        Some(self).filter(|cell| !cell.bytes.is_empty())
    }

    /// Parses the cell as a time in milliseconds, and returns the time in microseconds.
    pub fn parse_ms_as_micros(self, delimiter: u8) -> Result<u64, RowError> {
        if let Some((whole, [b'.', fraction @ ..])) = self.bytes.split_last_chunk::<4>()
            && let (Some(whole), Some(fraction)) =
                (parse_plain_digits(whole), parse_plain_digits(fraction))
        {
            return Ok(1000 * whole + fraction);
        }
        let ms =
            Some(self.parse_decimal(delimiter)?).filter(|ms| (0.0..1e12).contains(ms)).ok_or_else(
                || self.to_row_error(CsvCellProblem::NotA("a plain number of milliseconds")),
            )?;
        Ok((ms * 1e3 + 0.5) as u64)
    }
}

/// Parses a number of 1 to 12 ASCII digits. This is the fast path for cells that the referee wrote.
fn parse_plain_digits(bytes: &[u8]) -> Option<u64> {
    let is_plain = (1..=12).contains(&bytes.len()) && bytes.iter().all(u8::is_ascii_digit);
    is_plain.then(|| bytes.iter().fold(0, |number, digit| 10 * number + u64::from(digit - b'0')))
}
