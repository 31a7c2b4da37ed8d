//! Writes and reads `moves.csv`, which under `--record-moves` has a row for each move that a bot
//! made.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

use super::run::Run;
use super::saved_cell::{CsvCell, CsvCellProblem, RowError};
use crate::base::csv_cells::escape_spreadsheet_formulas;
use crate::base::error::bad_input;
use crate::base::files::{
    back_up_csv, cannot_write_message, ignore_fsync_unsupported_error, write_atomically_with,
};
use crate::base::number_set::SparseBitSet;
use crate::base::saved_table::{CsvLineSplitter, read_csv_in_blocks};
use crate::game::record::{GameRecord, MoveStats};
use crate::othello::Square;

/// The name of the file in a run folder that lists each move with its time and search statistics.
pub const MOVES_FILE: &str = "moves.csv";
const HEADER: &str = "game,ply,bot,move,ms,eval,depth,nodes\n";

/// One row of `moves.csv`.
#[derive(Clone, Debug, Serialize)]
pub struct MoveRow {
    pub game: u64,
    /// The move's number in its game, counted from 1 and including the opening.
    pub ply: usize,
    pub bot: String,
    pub square: Square,
    pub ms: f64,
    pub eval: Option<f64>,
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
}

impl MoveRow {
    /// Parses the cells of one row of `moves.csv`. `delimiter` is the file's column separator.
    fn parse(cells: [&[u8]; 8], delimiter: u8) -> Result<MoveRow, RowError> {
        let [game, ply, bot, square, ms, eval, depth, nodes] = std::array::from_fn(|place| {
            CsvCell { header: HEADER.trim_end(), column: place, bytes: cells[place].trim_ascii() }
        });
        let whole = |cell: CsvCell| cell.none_if_empty().map(CsvCell::parse_integer).transpose();
        let not_a_square = || square.to_row_error(CsvCellProblem::NotA("a square"));
        Ok(MoveRow {
            game: game.parse_integer()?,
            ply: ply.parse_integer()? as usize,
            bot: String::from_utf8_lossy(bot.bytes).into_owned(),
            square: Square::from_ascii(square.bytes).ok_or_else(not_a_square)?,
            ms: ms.parse_ms_as_micros(delimiter)? as f64 / 1e3,
            eval: eval.none_if_empty().map(|cell| cell.parse_decimal(delimiter)).transpose()?,
            depth: whole(depth)?.map(|depth| depth as u32),
            nodes: whole(nodes)?,
        })
    }
}

/// The `moves.csv` of a run that is being played, open for appending.
///
/// A game's moves are flushed before its row in `games.csv`, so every stored game has its moves.
pub struct MovesFile {
    path: PathBuf,
    rows: csv::Writer<File>,
    bot_names: Vec<String>,
}

impl MovesFile {
    /// Opens `moves.csv` for appending, after removing the moves of all games that are not in
    /// `games`. Those other games are about to be played again.
    pub fn open(run: &Run, games: &SparseBitSet) -> Result<MovesFile> {
        let path = run.folder.join(MOVES_FILE);
        let mut start = [0; HEADER.len()];
        if File::open(&path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start != HEADER.as_bytes()
        {
            back_up_csv(&path)?;
        }
        write_atomically_with(&path, |out| {
            out.write_all(HEADER.as_bytes())?;
            let mut rows = headerless_csv_writer(out);
            for_each_move_row(run, |row| {
                if games.contains(row.game) {
                    rows.serialize(row)?;
                }
                Ok(())
            })?;
            Ok(rows.flush()?)
        })?;
        let file = File::options().append(true).open(&path);
        let rows = headerless_csv_writer(file.with_context(|| cannot_write_message(&path))?);
        let bot_names =
            run.manifest.bots.iter().map(|bot| escape_spreadsheet_formulas(&bot.name)).collect();
        Ok(MovesFile { path, rows, bot_names })
    }

    /// Appends a row for each move in `notes`, which are the bots' moves in the game `record`.
    pub fn append(&mut self, record: &GameRecord, notes: &[MoveStats]) -> Result<()> {
        notes.iter().try_for_each(|note| {
            self.append_row(&MoveRow {
                game: record.fixture.number,
                ply: note.ply,
                bot: self.bot_names[record.fixture.bots[note.color]].clone(),
                square: record.game.moves()[note.ply - 1],
                ms: note.time.as_micros() as f64 / 1e3,
                eval: note.figures.eval,
                depth: note.figures.depth,
                nodes: note.figures.nodes,
            })
        })
    }

    pub fn append_row(&mut self, row: &MoveRow) -> Result<()> {
        self.rows.serialize(row).with_context(|| self.write_failure_message())
    }

    pub fn flush(&mut self) -> Result<()> {
        self.rows.flush().with_context(|| self.write_failure_message())
    }

    /// Waits until the flushed rows are on the disk, if the file system supports that.
    pub fn sync(&self) -> Result<()> {
        ignore_fsync_unsupported_error(self.rows.get_ref().sync_data())
            .with_context(|| self.write_failure_message())
    }

    fn write_failure_message(&self) -> String {
        cannot_write_message(&self.path)
    }
}

fn headerless_csv_writer<W: Write>(out: W) -> csv::Writer<W> {
    csv::WriterBuilder::new().has_headers(false).from_writer(out)
}

/// Calls `visit` with each row of the run's `moves.csv`, in the file's order. A run without that
/// file has no rows.
pub fn for_each_move_row(run: &Run, mut visit: impl FnMut(MoveRow) -> Result<()>) -> Result<()> {
    read_move_rows(run)?.try_for_each(|row| visit(row?))
}

/// Returns an iterator that reads the rows of the run's `moves.csv` lazily, in the file's order.
pub fn read_move_rows(run: &Run) -> Result<Box<dyn Iterator<Item = Result<MoveRow>>>> {
    let path = run.folder.join(MOVES_FILE);
    if !path.exists() {
        return Ok(Box::new(std::iter::empty()));
    }
    let file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let (header, stretches) =
        read_csv_in_blocks(file, &path, &Vec::from_iter(HEADER.trim_end().split(',')))?;
    let mut splitter = CsvLineSplitter::new(header.delimiter);
    let mut row = header.row;
    let mut read_line = move |line: &[u8]| {
        row += 1;
        let found =
            MoveRow::parse(header.split_and_select_cells(&mut splitter, line)?, header.delimiter);
        let fix = "Correct that row, or move the file out of the run's folder.";
        Some(found.map_err(|problem| bad_input!("{}, row {row}: {problem}. {fix}", path.display())))
    };
    Ok(Box::new(stretches.flat_map(move |stretch| match stretch {
        Ok(stretch) => stretch.lines().filter_map(&mut read_line).collect(),
        Err(error) => vec![Err(error)],
    })))
}

/// A reader of `moves.csv` that looks moves up by game number and ply. It uses almost no memory if
/// the moves are requested in the file's order.
pub struct MoveRowLookup {
    rows: Box<dyn Iterator<Item = Result<MoveRow>>>,
    /// The rows that were read while searching for another move, by game number and ply.
    buffered_rows: HashMap<(u64, usize), MoveRow>,
}

impl MoveRowLookup {
    pub fn new(run: &Run) -> Result<MoveRowLookup> {
        Ok(MoveRowLookup { rows: read_move_rows(run)?, buffered_rows: HashMap::new() })
    }

    /// Returns the row of move `ply` in game number `game`, if it was recorded. Each row can be
    /// taken only once.
    pub fn take_move_row(&mut self, game: u64, ply: usize) -> Result<Option<MoveRow>> {
        while !self.buffered_rows.contains_key(&(game, ply))
            && let Some(row) = self.rows.next().transpose()?
        {
            self.buffered_rows.insert((row.game, row.ply), row);
        }
        Ok(self.buffered_rows.remove(&(game, ply)))
    }
}
