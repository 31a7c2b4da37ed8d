//! Reads `games.csv` as the referee wrote it, or as a spreadsheet saved it: sorted, with other
//! separators and line ends, with columns moved or added, or with a title above.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::panic::resume_unwind;
use std::path::Path;
use std::thread;

use anyhow::{Context, Result};
use roaring::RoaringTreemap;

use super::manifest::Manifest;
use super::row::{COLUMNS, HEADER, RowFormat};
use super::sheet::Sheet;
use crate::error::{bad_input, refuse, unusable_path};
use crate::files::decoded;
use crate::record::Record;

const ROWS_ABOVE_HEADER: usize = 20;
const BLOCK_BYTES: usize = 1 << 19;
const BLOCKS_AHEAD: usize = 4;

/// What to do with a last line that has no line break, in a file that only the referee has written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LastLine {
    Drop,
    KeepIfWhole,
}

#[derive(Debug, Default)]
pub struct Reading {
    pub games: RoaringTreemap,
    /// The length of a last line that was cut short, and so left out.
    pub torn_bytes: usize,
}

pub fn read(
    path: &Path,
    manifest: &Manifest,
    last_line: LastLine,
    mut visit: impl FnMut(Record) -> Result<()>,
) -> Result<Reading> {
    let (format, mut games, mut repeated) =
        (RowFormat::new(manifest), RoaringTreemap::new(), RoaringTreemap::new());
    let torn_bytes = each_row(path, &format, last_line, |_, record| {
        if games.insert(record.number) {
            return visit(record);
        }
        repeated.insert(record.number);
        Ok(())
    })?;
    // Repeats are rare, so a second pass is cheaper than remembering every game.
    if !repeated.is_empty() {
        let mut first_seen = HashMap::new();
        each_row(path, &format, last_line, |row, record| {
            if repeated.contains(record.number) {
                let (first_row, fingerprint) =
                    *first_seen.entry(record.number).or_insert((row, record.fingerprint()));
                if fingerprint != record.fingerprint() {
                    refuse!(
                        "{}, rows {first_row} and {row}: both are game {}, and they differ. Delete one.",
                        path.display(),
                        record.number
                    );
                }
            }
            Ok(())
        })?;
    }
    Ok(Reading { games, torn_bytes })
}

/// Returns the length of a torn last line.
fn each_row(
    path: &Path,
    format: &RowFormat,
    last_line: LastLine,
    mut visit: impl FnMut(usize, Record) -> Result<()>,
) -> Result<usize> {
    let file = File::open(path).map_err(|error| {
        unusable_path("read", path, error, "Put it back: it holds the run's games.")
    })?;
    let mut input = BufReader::new(decoded(file));
    let mut next_block = || {
        let mut block = Vec::with_capacity(BLOCK_BYTES + 1024);
        let read = input.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut block);
        let read = read.and_then(|_| input.read_until(b'\n', &mut block));
        read.map(|_| block).with_context(|| format!("cannot read {}", path.display()))
    };
    let mut block = next_block()?;
    let is_ours = block.starts_with(format!("{HEADER}\n").as_bytes());
    let (mut row, sheet) = find_header(path, &block)?;
    let (mut rows_to_skip, mut torn) = (row, Vec::new());

    // Replaying every game's moves is most of the work, so other threads read ahead.
    thread::scope(|scope| {
        let mut ahead = VecDeque::new();
        while !block.is_empty() || !ahead.is_empty() {
            while !block.is_empty() && ahead.len() < BLOCKS_AHEAD {
                let mut text = std::mem::replace(&mut block, next_block()?);
                if is_ours && block.is_empty() {
                    torn = text.split_off(memchr::memrchr(b'\n', &text).map_or(0, |end| end + 1));
                }
                let skipped = std::mem::take(&mut rows_to_skip);
                let read = move || sheet.read(lines(&text).skip(skipped), format);
                ahead.push_back(
                    thread::Builder::new()
                        .spawn_scoped(scope, read)
                        .context("cannot start a thread")?,
                );
            }
            let joined = ahead
                .pop_front()
                .map(|reader| reader.join().unwrap_or_else(|panic| resume_unwind(panic)));
            for found in joined.into_iter().flatten() {
                row += 1;
                let found = found
                    .map_err(|problem| bad_input!("{}, row {row}: {problem}", path.display()))?;
                found.map_or(Ok(()), |record| visit(row, record))?;
            }
        }
        anyhow::Ok(())
    })?;

    // With its last comma, a row has lost at most the end of its `detail`.
    if last_line == LastLine::KeepIfWhole
        && sheet.width_of(&torn) == COLUMNS
        && let Some(Ok(Some(record))) = sheet.read(lines(&torn), format).pop()
    {
        return visit(row + 1, record).map(|()| 0);
    }
    Ok(torn.len())
}

/// The header's row, counted from 1, and the layout that it gives.
fn find_header(path: &Path, text: &[u8]) -> Result<(usize, Sheet)> {
    for (row, line) in (1..=ROWS_ABOVE_HEADER).zip(lines(text)) {
        let sheet = Sheet::from_header(line).map_err(|problem| {
            bad_input!("{}, row {row}: {problem}. Put the column back.", path.display())
        })?;
        if let Some(sheet) = sheet {
            return Ok((row, sheet));
        }
    }
    refuse!(
        "{} has no header in its first {ROWS_ABOVE_HEADER} rows. Save it as CSV, with this row first:\n{HEADER}",
        path.display()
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
