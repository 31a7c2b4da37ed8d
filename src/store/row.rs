//! Writes and parses one row of `games.csv`.
//!
//! Parsing checks each cell against the others, so that a file in which one column was sorted or
//! edited gives an error message instead of wrong results.

use std::sync::Arc;

use super::manifest::Manifest;
use super::names::GAMES_HEADER;
use super::rules::FixedGameSchedule;
use super::saved_cell::{CsvCell, CsvCellProblem, RowError};
use super::settings::MAX_ROUNDS;
use crate::base::csv_cells;
use crate::base::text::escape_control_characters;
use crate::game::opening::OpeningBook;
use crate::game::record::{GameEnding, GameRecord, MoveTimeTotals, Outcome};
use crate::game::{BotId, ScheduledGame};
use crate::othello::{ByColor, Color, Game, Size};

/// The number of columns in `games.csv`.
pub const COLUMNS: usize = 23;
/// The number of columns in the `games.csv` of a run begun in version 1 of the run folder's format,
/// in which the last column is `detail`.
const FORMAT_1_COLUMNS: usize = 18;

/// A writer and parser for the rows of one run's `games.csv`.
pub struct RowFormat {
    /// The run's list of games, if they are all known in advance. Each row must then match the game
    /// that this list has under the row's number.
    fixture_list: Option<Arc<dyn FixedGameSchedule>>,
    /// The short hash that identifies the run in the last column of each row. A run begun in
    /// version 1 of the run folder's format has none.
    stamp: Option<String>,
    /// The run's openings, for detecting a row that was copied from another run. They are set only
    /// for a run begun in version 1 of the run folder's format. Later formats detect such a row by
    /// `stamp`, the hash that identifies the run in each row.
    book: Option<OpeningBook>,
    size: Size,
    names: Vec<String>,
    quoted_names: Vec<Vec<u8>>,
}

impl RowFormat {
    pub fn new(manifest: &Manifest, book: Option<OpeningBook>) -> RowFormat {
        let names: Vec<String> = manifest
            .bots
            .iter()
            .map(|bot| csv_cells::escape_spreadsheet_formulas(&bot.name))
            .collect();
        RowFormat {
            fixture_list: manifest.rules.fixtures.clone(),
            stamp: manifest.stamp.clone(),
            book,
            size: manifest.settings.conditions.size,
            quoted_names: names.iter().map(|name| quote_csv_cell(name)).collect(),
            names,
        }
    }

    pub fn columns(&self) -> Vec<&'static str> {
        let count = if self.stamp.is_some() { COLUMNS } else { FORMAT_1_COLUMNS };
        GAMES_HEADER.split(',').take(count).collect()
    }

    /// Returns the header line of `games.csv`, including its line break.
    pub fn header(&self) -> String {
        self.columns().join(",") + "\n"
    }

    /// Appends a game's row to `out`.
    ///
    /// Resuming writes every stored row again, to see whether the file was edited. With the `csv`
    /// crate's writer, resuming a run of 20,000 games would take about 12% more instructions.
    pub fn write(&self, record: &GameRecord, out: &mut Vec<u8>) {
        let ScheduledGame { round, bots, seed_key, .. } = record.fixture;
        let name = |color: Color| &self.quoted_names[bots[color]][..];
        let mut number = itoa::Buffer::new();
        let mut cell = |bytes: &[u8]| {
            out.extend_from_slice(bytes);
            out.push(b',');
        };
        cell(number.format(record.fixture.number).as_bytes());
        cell(number.format(round).as_bytes());
        Color::BOTH.into_iter().for_each(|color| cell(name(color)));
        cell(record.outcome.name().as_bytes());
        cell(record.outcome.winner().map_or(b"", name));
        cell(record.ending.name().as_bytes());
        Color::BOTH
            .into_iter()
            .for_each(|color| cell(number.format(record.game.position().count(color)).as_bytes()));
        record
            .game
            .transcript()
            .with_ascii_text(|moves| [&moves[..2 * record.opening_plies], moves].map(&mut cell));
        let ByColor { black, white } = record.move_times;
        [black.moves, white.moves]
            .into_iter()
            .for_each(|moves| cell(number.format(moves).as_bytes()));
        for micros in
            [black.total_micros, white.total_micros, black.longest_micros, white.longest_micros]
        {
            out.extend_from_slice(number.format(micros / 1000).as_bytes());
            let digit = |place: u64| b'0' + (micros / place % 10) as u8;
            out.extend_from_slice(&[b'.', digit(100), digit(10), digit(1), b',']);
        }
        if !record.detail.is_empty() {
            out.extend(quote_csv_cell(&csv_cells::escape_spreadsheet_formulas(&record.detail)));
        }
        if let Some(stamp) = &self.stamp {
            let [black_id, white_id] = Color::BOTH.map(|color| bots[color].0 as u64 + 1);
            for value in [black_id, white_id, seed_key, record.was_cpu_starved.into()] {
                out.push(b',');
                out.extend_from_slice(number.format(value).as_bytes());
            }
            out.push(b',');
            out.extend_from_slice(stamp.as_bytes());
        }
        out.push(b'\n');
    }

    /// Parses one row of `games.csv` into a game, and checks that its cells agree with each other.
    /// `cells` must be in the order of the referee's own header.
    pub fn read(&self, cells: [&[u8]; COLUMNS], delimiter: u8) -> Result<GameRecord, RowError> {
        let [number, round, black, white, result, winner, ending, rest @ ..] =
            std::array::from_fn::<_, COLUMNS, _>(|column| CsvCell {
                header: GAMES_HEADER,
                column,
                bytes: cells[column].trim_ascii(),
            });
        let [rest @ .., black_id, white_id, seed_key, starved, stamp] = rest;
        let [black_discs, white_discs, opening, moves, efforts @ .., detail] = rest;
        let [black_moves, white_moves, black_ms, white_ms, black_max_ms, white_max_ms] = efforts;

        let fixture = self.parse_scheduled_game([number, round, black_id, white_id, seed_key])?;
        self.check_bot_name_cell(black, fixture.bots.black)?;
        self.check_bot_name_cell(white, fixture.bots.white)?;

        let game = Game::from_transcript(self.size, moves.text()?).map_err(RowError::Moves)?;
        let opening_plies = opening.bytes.len() / 2;
        let (all, length) = game.transcript().ascii_buffer();
        let start = all[..length].get(..2 * opening_plies);
        if !start.is_some_and(|start| start.eq_ignore_ascii_case(opening.bytes)) {
            return Err(opening
                .to_row_error(CsvCellProblem::Contradicts("the start of the column `moves`")));
        }
        if self.book.as_ref().is_some_and(|book| {
            book.opening_for_round(fixture.round).moves() != &game.moves()[..opening_plies]
        }) {
            return Err(
                opening.to_row_error(CsvCellProblem::FromAnotherRun("that round's opening"))
            );
        }
        black_discs.ensure_equals(game.position().count(Color::Black).into(), "`moves`")?;
        white_discs.ensure_equals(game.position().count(Color::White).into(), "`moves`")?;
        let outcome = result.parse_one_of(Outcome::ALL, Outcome::name)?;
        let ending = ending.parse_one_of(GameEnding::ALL, GameEnding::name)?;
        let is_consistent = match (ending, game.to_move()) {
            (GameEnding::Finished, None) => outcome == Outcome::from_disc_count(&game),
            (GameEnding::Finished, Some(_)) | (_, None) => false,
            (GameEnding::NoStart, _) => outcome != Outcome::Draw,
            (_, Some(mover)) => outcome == Outcome::Win(!mover),
        };
        if !is_consistent {
            return Err(result.to_row_error(CsvCellProblem::Contradicts(
                "the result that follows from `moves` and `ending`",
            )));
        }
        let named = ByColor { black, white };
        let is_winner_right = match outcome.winner() {
            None => winner.bytes.is_empty(),
            Some(color) if winner.bytes == named[color].bytes => true,
            Some(color) => {
                ![b"", named[!color].bytes].contains(&winner.bytes)
                    && self.is_plausible_bot_name(winner, fixture.bots[color])
            }
        };
        if !is_winner_right {
            return Err(winner
                .to_row_error(CsvCellProblem::Contradicts("the winner according to `result`")));
        }

        let effort = |moves: CsvCell, total: CsvCell, longest: CsvCell| {
            let count =
                Some(moves.parse_integer()?).filter(|&count| count <= game.moves().len() as u64);
            let moves = count.ok_or_else(|| moves.to_row_error(CsvCellProblem::TooManyMoves))?;
            Ok::<_, RowError>(MoveTimeTotals {
                moves,
                total_micros: total.parse_ms_as_micros(delimiter)?,
                longest_micros: longest.parse_ms_as_micros(delimiter)?,
            })
        };
        let move_times = ByColor {
            black: effort(black_moves, black_ms, black_max_ms)?,
            white: effort(white_moves, white_ms, white_max_ms)?,
        };
        let detail = escape_control_characters(&String::from_utf8_lossy(detail.bytes));
        if self.stamp.as_ref().is_some_and(|ours| ours.as_bytes() != stamp.bytes) {
            return Err(stamp.to_row_error(CsvCellProblem::FromAnotherRun(
                "the code that identifies this run",
            )));
        }
        let was_cpu_starved = self.stamp.is_some() && starved.parse_integer()? != 0;
        Ok(GameRecord {
            fixture,
            game,
            opening_plies,
            outcome,
            ending,
            move_times,
            detail,
            was_cpu_starved,
        })
    }

    /// Parses the cells that say which game a row is: its number, round, bots and `seed_key`, from
    /// which the bots' random seeds are derived.
    fn parse_scheduled_game(&self, cells: [CsvCell; 5]) -> Result<ScheduledGame, RowError> {
        let [number, round, black_id, white_id, seed_key] = cells;
        if let Some(numbering) = &self.fixture_list {
            let fixture = numbering.game_with_number(number.parse_integer()?).ok_or_else(|| {
                number.to_row_error(CsvCellProblem::NotA("the number of a game of this run"))
            })?;
            round.ensure_equals(fixture.round, "its game number")?;
            return Ok(fixture);
        }
        let up_to = |cell: CsvCell, most: u64| {
            let value = Some(cell.parse_integer()?).filter(|value| (1..=most).contains(value));
            value.ok_or_else(|| cell.to_row_error(CsvCellProblem::OutOfRange(most)))
        };
        let bot = |cell| up_to(cell, self.names.len() as u64).map(|id| BotId(id as usize - 1));
        let bots = ByColor { black: bot(black_id)?, white: bot(white_id)? };
        if bots.black == bots.white {
            return Err(white_id.to_row_error(CsvCellProblem::SameBot));
        }
        Ok(ScheduledGame {
            number: up_to(number, 1 << 53)?,
            round: up_to(round, MAX_ROUNDS)?,
            bots,
            seed_key: seed_key.parse_integer()?,
        })
    }

    fn check_bot_name_cell(&self, cell: CsvCell, bot: BotId) -> Result<(), RowError> {
        if self.is_plausible_bot_name(cell, bot) {
            return Ok(());
        }
        Err(cell.to_row_error(CsvCellProblem::WrongBotName(self.names[bot].clone())))
    }

    /// Returns whether `cell` could be the name of `bot` after a spreadsheet program has saved it.
    ///
    /// Spreadsheets turn `007` into `7`, `1-2` into a date and `true` into `WAHR`, and garble
    /// accents. So unless the name is a plain word, the cell is rejected only if it is another
    /// bot's name.
    fn is_plausible_bot_name(&self, cell: CsvCell, bot: BotId) -> bool {
        let name = self.names[bot].as_bytes().trim_ascii();
        let is_plain = || {
            name.iter().all(|byte| byte.is_ascii_alphabetic() || b"_-".contains(byte))
                && !["true", "false"].iter().any(|word| name.eq_ignore_ascii_case(word.as_bytes()))
        };
        let is_other = || {
            cell.bytes.iter().any(u8::is_ascii_alphabetic)
                && self.names.iter().any(|other| other.as_bytes() == cell.bytes)
        };
        cell.bytes == name || !(is_plain() || is_other())
    }
}

/// Returns `text` as a CSV cell, in quotes if it contains a comma or a quote.
fn quote_csv_cell(text: &str) -> Vec<u8> {
    if text.contains([',', '"']) {
        format!("\"{}\"", text.replace('"', "\"\"")).into()
    } else {
        text.into()
    }
}
