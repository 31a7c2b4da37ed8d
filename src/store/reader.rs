//! Reads `games.csv` as the referee wrote it, or as a spreadsheet saved it.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;

use anyhow::Result;

use super::read_ahead::map_in_order;
use super::row::RowFormat;
use super::saved_cell::RowError;
use crate::base::error::{bad_input, refuse, unusable_path};
use crate::base::number_set::NumberSet;
use crate::base::saved_table::{Header, Rows, Splitter, lines, read_table};
use crate::game::record::Record;

/// A row that cannot be read. Its text includes what to do about it.
#[derive(Debug, thiserror::Error)]
enum BadRow {
    #[error("a cell has a line break or a stray quote in it. Take that out.")]
    OpenQuote,
    #[error("{0}. Mend that row, or delete it and run `referee resume` to play its game again.")]
    WrongCell(RowError),
}

/// What to do with a last line that has no line break, in a file that only the referee has written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LastLine {
    Drop,
    KeepIfWhole,
}

/// What reading `games.csv` found: the numbers of its games, and whether it was cut short.
#[derive(Debug, Default)]
pub struct GamesRead {
    pub games: NumberSet,
    /// The length of a last line that was cut short, and so left out.
    pub torn_bytes: usize,
}

pub fn read(
    path: &Path,
    format: &RowFormat,
    last_line: LastLine,
    mut visit: impl FnMut(Record) -> Result<()>,
) -> Result<GamesRead> {
    let mut games = NumberSet::default();
    let mut repeated = NumberSet::default();
    let torn_bytes = each_row(path, format, last_line, |_, record| {
        if games.insert(record.fixture.number) {
            return visit(record);
        }
        repeated.insert(record.fixture.number);
        Ok(())
    })?;
    // Repeats are rare, so a second pass is cheaper than remembering every game.
    if !repeated.is_empty() {
        let mut first_seen = HashMap::new();
        each_row(path, format, last_line, |row, record| {
            if repeated.contains(record.fixture.number) {
                let (first_row, fingerprint) =
                    *first_seen.entry(record.fixture.number).or_insert((row, record.fingerprint()));
                if fingerprint != record.fingerprint() {
                    refuse!(
                        "{}, rows {first_row} and {row}: both are game {}, and they differ. Delete one.",
                        path.display(),
                        record.fixture.number
                    );
                }
            }
            Ok(())
        })?;
    }
    Ok(GamesRead { games, torn_bytes })
}

/// Opens a run's `games.csv` for reading.
pub fn open(path: &Path) -> Result<File> {
    let fix = "Put it back: it holds the run's games.";
    File::open(path).map_err(|error| unusable_path("read", path, error, fix))
}

/// Returns the length of a torn last line.
fn each_row(
    path: &Path,
    format: &RowFormat,
    last_line: LastLine,
    mut visit: impl FnMut(usize, Record) -> Result<()>,
) -> Result<usize> {
    let (header, stretches) = read_table(open(path)?, path, &format.columns())?;
    let mut row = header.row;
    let mut torn = Vec::new();
    let whole_rows = stretches.inspect(|rows| rows.iter().for_each(|rows| torn.extend(&rows.torn)));

    // Replaying every game's moves is most of the work, so other threads do it.
    let parse = |rows: Rows| read_rows(&header, rows.lines(), format);
    map_in_order(whole_rows, parse, |rows| {
        for found in rows {
            row += 1;
            let found =
                found.map_err(|problem| bad_input!("{}, row {row}: {problem}", path.display()))?;
            found.map_or(Ok(()), |record| visit(row, record))?;
        }
        Ok(())
    })?;

    // With its last comma, a row has lost at most the end of format 1's `detail`; a cut stamp is refused.
    if last_line == LastLine::KeepIfWhole
        && Splitter::new(header.delimiter).texts(&torn).len() == format.columns().len()
        && let Some(Ok(Some(record))) = read_rows(&header, lines(&torn), format).pop()
    {
        return visit(row + 1, record).map(|()| 0);
    }
    Ok(torn.len())
}

/// For each line its game, `None` if our columns are empty, or the problem with its fix.
fn read_rows<'a>(
    header: &Header,
    lines: impl Iterator<Item = &'a [u8]>,
    format: &RowFormat,
) -> Vec<Result<Option<Record>, BadRow>> {
    let mut splitter = Splitter::new(header.delimiter);
    let mut previous = &b""[..];
    let is_open = |line: &[u8]| memchr::memchr_iter(b'"', line).count() % 2 == 1;
    let read = |line| {
        let before = std::mem::replace(&mut previous, line);
        let record =
            header.cells(&mut splitter, line).map(|cells| format.read(cells, header.delimiter));
        record.transpose().map_err(|problem| match is_open(before) || is_open(line) {
            true => BadRow::OpenQuote,
            false => BadRow::WrongCell(problem),
        })
    };
    lines.map(read).collect()
}
