//! Reads `games.csv`, either as the referee wrote it or as a spreadsheet program saved it.

use std::collections::HashMap;
use std::collections::VecDeque;
use std::fs::File;
use std::panic::resume_unwind;
use std::path::Path;
use std::thread;

use anyhow::{Context, Result};

use super::row::RowFormat;
use super::saved_cell::RowError;
use crate::base::error::{bad_input, path_access_error, refuse};
use crate::base::number_set::SparseBitSet;
use crate::base::saved_table::{
    ColumnLayout, CsvLineBlock, CsvLineSplitter, read_csv_in_blocks, split_lines,
};
use crate::game::record::GameRecord;

/// The reason why a row of `games.csv` cannot be read. The message also says how to fix the row.
#[derive(Debug, thiserror::Error)]
enum UnreadableRowError {
    #[error("a cell has a line break or a stray quote in it. Remove that character from the cell.")]
    OpenQuote,
    #[error("{0}. Correct that row, or delete it and run `referee resume` to play its game again.")]
    WrongCell(RowError),
}

/// What to do when the last line of `games.csv` has no line break, in a file that only the referee
/// has written. Such a line may have been cut short by a crash.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnterminatedLinePolicy {
    /// Ignore the unterminated last line.
    Drop,
    /// Read the unterminated last line as a game if it has all its columns and is valid.
    KeepIfComplete,
}

/// A summary of reading `games.csv`: which games it has, and whether its last line was cut short.
#[derive(Debug, Default)]
pub struct GamesFileSummary {
    /// The numbers of the games in the file.
    pub games: SparseBitSet,
    /// The length in bytes of a last line that was cut short and therefore ignored, or 0 if none
    /// was.
    pub truncated_line_bytes: usize,
}

/// Reads the `games.csv` at `path`, and calls `visit` once for each game, in the file's order. A
/// repeated row is skipped, but two different games with the same number are an error.
pub fn read_games_file(
    path: &Path,
    format: &RowFormat,
    last_line: UnterminatedLinePolicy,
    mut visit: impl FnMut(GameRecord) -> Result<()>,
) -> Result<GamesFileSummary> {
    let mut games = SparseBitSet::default();
    let mut repeated = SparseBitSet::default();
    let truncated_line_bytes = for_each_row(path, format, last_line, |_, record| {
        if games.insert(record.fixture.number) {
            return visit(record);
        }
        repeated.insert(record.fixture.number);
        Ok(())
    })?;
    // Repeated game numbers are rare, so comparing their rows in a second pass is cheaper than
    // remembering every game during the first.
    if !repeated.is_empty() {
        let mut first_seen = HashMap::new();
        for_each_row(path, format, last_line, |row, record| {
            if repeated.contains(record.fixture.number) {
                let (first_row, fingerprint) =
                    *first_seen.entry(record.fixture.number).or_insert((row, record.fingerprint()));
                if fingerprint != record.fingerprint() {
                    refuse!(
                        "{}, rows {first_row} and {row}: both are game {}, and they differ. Delete one of the two rows.",
                        path.display(),
                        record.fixture.number
                    );
                }
            }
            Ok(())
        })?;
    }
    Ok(GamesFileSummary { games, truncated_line_bytes })
}

/// Opens a run's `games.csv` for reading.
pub fn open_games_file(path: &Path) -> Result<File> {
    let fix = "That file holds the run's games. Put it back, or start a new run.";
    File::open(path).map_err(|error| path_access_error("read", path, error, fix))
}

/// Calls `visit` with the row number and the game of each row in the file. Returns the length of a
/// last line that was cut short and ignored, or 0.
fn for_each_row(
    path: &Path,
    format: &RowFormat,
    last_line: UnterminatedLinePolicy,
    mut visit: impl FnMut(usize, GameRecord) -> Result<()>,
) -> Result<usize> {
    let (header, stretches) = read_csv_in_blocks(open_games_file(path)?, path, &format.columns())?;
    let mut row = header.row;
    let mut torn = Vec::new();
    let whole_rows = stretches
        .inspect(|rows| rows.iter().for_each(|rows| torn.extend(&rows.incomplete_last_line)));

    // Replaying each game's moves is most of the work of reading, so other threads parse the rows.
    let parse = |rows: CsvLineBlock| read_rows(&header, rows.lines(), format);
    parallel_map_in_order(whole_rows, parse, |rows| {
        for found in rows {
            row += 1;
            let found =
                found.map_err(|problem| bad_input!("{}, row {row}: {problem}", path.display()))?;
            found.map_or(Ok(()), |record| visit(row, record))?;
        }
        Ok(())
    })?;

    // The last line has no line break, so a crash may have cut it short. It is still safe to read
    // as a game if it has all its columns, because only the last cell can then be incomplete. In
    // version 1 of the format that cell is the free text `detail`. In later versions it is a hash
    // that identifies the run, and a row with an incomplete hash is rejected.
    if last_line == UnterminatedLinePolicy::KeepIfComplete
        && CsvLineSplitter::new(header.delimiter).split_to_strings(&torn).len()
            == format.columns().len()
        && let Some(Ok(Some(record))) = read_rows(&header, split_lines(&torn), format).pop()
    {
        return visit(row + 1, record).map(|()| 0);
    }
    Ok(torn.len())
}

/// Parses each line of `games.csv` into a game or an error. A line gives `None` if all of the
/// referee's own columns in it are empty.
fn read_rows<'a>(
    header: &ColumnLayout,
    lines: impl Iterator<Item = &'a [u8]>,
    format: &RowFormat,
) -> Vec<Result<Option<GameRecord>, UnreadableRowError>> {
    let mut splitter = CsvLineSplitter::new(header.delimiter);
    let mut previous = &b""[..];
    let is_open = |line: &[u8]| memchr::memchr_iter(b'"', line).count() % 2 == 1;
    let read = |line| {
        let before = std::mem::replace(&mut previous, line);
        let record = header
            .split_and_select_cells(&mut splitter, line)
            .map(|cells| format.read(cells, header.delimiter));
        record.transpose().map_err(|problem| match is_open(before) || is_open(line) {
            true => UnreadableRowError::OpenQuote,
            false => UnreadableRowError::WrongCell(problem),
        })
    };
    lines.map(read).collect()
}

/// The most items that are processed at once. This limits both the threads and the memory in use.
const MAX_PARALLEL_TASKS: usize = 4;

/// Applies `work` to each item on a background thread, and passes the results to `take` on the
/// calling thread, in the items' order.
fn parallel_map_in_order<T: Send, U: Send>(
    items: impl Iterator<Item = Result<T>>,
    work: impl Fn(T) -> U + Sync,
    mut take: impl FnMut(U) -> Result<()>,
) -> Result<()> {
    let mut items = items.fuse();
    let work = &work;
    thread::scope(|scope| {
        let mut started = VecDeque::new();
        loop {
            for item in items.by_ref().take(MAX_PARALLEL_TASKS - started.len()) {
                let item = item?;
                let worker = thread::Builder::new().spawn_scoped(scope, move || work(item));
                started.push_back(worker.context("cannot start a thread")?);
            }
            let Some(oldest) = started.pop_front() else { return Ok(()) };
            take(oldest.join().unwrap_or_else(|panic| resume_unwind(panic)))?;
        }
    })
}
