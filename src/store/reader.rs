//! Reads `games.csv` as the referee wrote it, or as a spreadsheet saved it: sorted, with other
//! separators and line ends, with columns moved or added, or with a title above.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};

use super::column_layout::ColumnLayout;
use super::read_ahead::map_in_order;
use super::row::RowFormat;
use crate::base::error::{bad_input, refuse, unusable_path};
use crate::base::files::decoded;
use crate::base::number_set::NumberSet;
use crate::game::record::Record;

const ROWS_ABOVE_HEADER: usize = 20;
const BLOCK_BYTES: usize = 1 << 19;

/// What to do with a last line that has no line break, in a file that only the referee has written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LastLine {
    Drop,
    KeepIfWhole,
}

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

/// Returns the length of a torn last line.
fn each_row(
    path: &Path,
    format: &RowFormat,
    last_line: LastLine,
    mut visit: impl FnMut(usize, Record) -> Result<()>,
) -> Result<usize> {
    let mut blocks = blocks_of(path)?;
    let first = blocks.next().transpose()?.unwrap_or_default();
    let is_ours = first.starts_with(format.header().as_bytes());
    let (mut row, sheet) = find_header(path, &first, &format.columns())?;
    let mut rows_to_skip = row;
    let mut torn = Vec::new();
    let whole_rows = [Ok(first)].into_iter().chain(blocks).map(|block| {
        let mut text = block?;
        if is_ours {
            torn.extend(text.drain(memchr::memrchr(b'\n', &text).map_or(0, |end| end + 1)..));
        }
        Ok((std::mem::take(&mut rows_to_skip), text))
    });

    // Replaying every game's moves is most of the work, so other threads do it.
    let parse = |(skipped, text): (usize, Vec<u8>)| sheet.read(lines(&text).skip(skipped), format);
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
        && sheet.width_of(&torn) == format.columns().len()
        && let Some(Ok(Some(record))) = sheet.read(lines(&torn), format).pop()
    {
        return visit(row + 1, record).map(|()| 0);
    }
    Ok(torn.len())
}

/// The file's text in pieces, each of which but the last ends in a line break.
fn blocks_of(path: &Path) -> Result<impl Iterator<Item = Result<Vec<u8>>>> {
    let file = File::open(path).map_err(|error| {
        unusable_path("read", path, error, "Put it back: it holds the run's games.")
    })?;
    let mut input = BufReader::new(decoded(file));
    let mut has_ended = false;
    Ok(std::iter::from_fn(move || {
        (!has_ended).then(|| {
            let mut block = Vec::with_capacity(BLOCK_BYTES + 1024);
            let read = input.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut block);
            let read = read.and_then(|_| input.read_until(b'\n', &mut block));
            // A live run's file may grow, and what follows a torn row must not pass for a new one.
            has_ended = !block.ends_with(b"\n");
            read.map(|_| block).with_context(|| format!("cannot read {}", path.display()))
        })
    }))
}

/// The header's row, counted from 1, and the layout that it gives.
fn find_header(path: &Path, text: &[u8], columns: &[&str]) -> Result<(usize, ColumnLayout)> {
    for (row, line) in (1..=ROWS_ABOVE_HEADER).zip(lines(text)) {
        let sheet = ColumnLayout::from_header(line, columns).map_err(|problem| {
            bad_input!(
                "{}, row {row}: {problem}. Put the column back, or this run's own file.",
                path.display()
            )
        })?;
        if let Some(sheet) = sheet {
            return Ok((row, sheet));
        }
    }
    refuse!(
        "{} has no header in its first {ROWS_ABOVE_HEADER} rows. Save it as CSV, with this row first:\n{}",
        path.display(),
        columns.join(",")
    );
}

/// Lines end in LF, CRLF or CR.
fn lines(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let text = Some(rest).filter(|text| !text.is_empty())?;
        let (line, after) =
            text.split_at(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len()));
        rest = after.strip_prefix(b"\r\n").or(after.get(1..)).unwrap_or_default();
        Some(line)
    })
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn the_rest_of_a_row_that_was_being_written_is_not_read_as_another() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(b"whole\nhalf a").unwrap();
        let path = file.path().to_owned();
        let mut blocks = blocks_of(&path).unwrap();
        assert_eq!(blocks.next().unwrap().unwrap(), b"whole\nhalf a");
        file.write_all(b" row\n").unwrap();
        assert!(blocks.next().is_none());
    }
}
