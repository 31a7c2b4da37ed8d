//! Reads `games.csv` as the referee wrote it, or as a spreadsheet saved it: sorted, with other
//! separators and line ends, with columns moved or added, or with a title above.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result};
use roaring::RoaringTreemap;

use super::manifest::Manifest;
use super::row::{COLUMNS, HEADER, RowFormat};
use crate::error::{bad_input, refuse, unusable_path};
use crate::files::decoded;
use crate::record::Record;

const ROWS_ABOVE_HEADER: usize = 20;
const FIX: &str = "Mend that row, or delete it and run `referee resume` to play its game again.";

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
    let mut input = BufReader::with_capacity(1 << 16, decoded(file));
    let (mut chunk, mut row, mut sheet) = (Vec::new(), 0, None::<Sheet>);
    let (mut is_ours, mut was_open) = (false, false);
    while input
        .read_until(b'\n', &mut chunk)
        .with_context(|| format!("cannot read {}", path.display()))?
        > 0
    {
        is_ours |= row == 0 && chunk.strip_suffix(b"\n") == Some(HEADER.as_bytes());
        let may_be_torn = is_ours && !chunk.ends_with(b"\n");
        let lines = chunk.strip_suffix(b"\n").unwrap_or(&chunk);
        let lines = lines.strip_suffix(b"\r").unwrap_or(lines);
        let mut start = 0;
        for end in memchr::memchr_iter(b'\r', lines).chain([lines.len()]) {
            let line = &lines[std::mem::replace(&mut start, end + 1)..end];
            row += 1;
            let bad_row = |problem: String, fix: &str| {
                bad_input!("{}, row {row}: {problem}. {fix}", path.display())
            };
            let Some(sheet) = &mut sheet else {
                sheet = Sheet::from_header(line)
                    .map_err(|problem| bad_row(problem, "Put the column back."))?;
                continue;
            };
            let is_open = memchr::memchr_iter(b'"', line).count() % 2 == 1;
            match sheet.read(line, format) {
                // With its last comma, a row has lost at most the end of its `detail`.
                Ok(Some(record))
                    if !may_be_torn
                        || (last_line == LastLine::KeepIfWhole
                            && sheet.splitter.count == COLUMNS) =>
                {
                    visit(row, record)?
                }
                _ if may_be_torn => return Ok(chunk.len()),
                Ok(_) => {}
                Err(_) if was_open || is_open => {
                    return Err(bad_row(
                        "a cell has a line break or a stray quote in it".into(),
                        "Take that out.",
                    ));
                }
                Err(problem) => return Err(bad_row(problem, FIX)),
            }
            was_open = is_open;
        }
        if sheet.is_none() && row > ROWS_ABOVE_HEADER {
            break;
        }
        chunk.clear();
    }
    if sheet.is_none() {
        refuse!(
            "{} has no header in its first {ROWS_ABOVE_HEADER} rows. Save it as CSV, with this row first:\n{HEADER}",
            path.display()
        );
    }
    Ok(0)
}

/// How the rows of one file are laid out.
struct Sheet {
    splitter: Splitter,
    delimiter: u8,
    /// Where each of our columns stands.
    places: [usize; COLUMNS],
}

impl Sheet {
    /// `None` for a line that is not the header at all.
    fn from_header(line: &[u8]) -> Result<Option<Sheet>, String> {
        for delimiter in [b',', b';', b'\t'] {
            let mut splitter = Splitter::new(delimiter);
            splitter.split(line);
            let place = |name: &str| {
                (0..splitter.count).find(|&place| {
                    splitter.cell(place).trim_ascii().eq_ignore_ascii_case(name.as_bytes())
                })
            };
            let places: Vec<usize> = HEADER.split(',').filter_map(place).collect();
            if let Some(missing) = HEADER
                .split(',')
                .find(|name| place(name).is_none())
                .filter(|_| places.len() > COLUMNS / 2)
            {
                return Err(format!("the column `{missing}` is missing"));
            }
            if let Ok(places) = places.try_into() {
                return Ok(Some(Sheet { splitter, delimiter, places }));
            }
        }
        Ok(None)
    }

    /// `None` for a row with nothing in our columns.
    fn read(&mut self, line: &[u8], format: &RowFormat) -> Result<Option<Record>, String> {
        self.splitter.split(line);
        let cells = self.places.map(|place| self.splitter.cell(place));
        if cells.iter().all(|cell| cell.trim_ascii().is_empty()) {
            return Ok(None);
        }
        format.read(cells, self.delimiter).map(Some)
    }
}

/// Splits one physical line into cells, so that an open quote cannot swallow the rows after it.
struct Splitter {
    parser: csv_core::Reader,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    count: usize,
}

impl Splitter {
    fn new(delimiter: u8) -> Splitter {
        Splitter {
            parser: csv_core::ReaderBuilder::new().delimiter(delimiter).build(),
            bytes: Vec::new(),
            ends: Vec::new(),
            count: 0,
        }
    }

    fn split(&mut self, line: &[u8]) {
        self.bytes.resize(self.bytes.len().max(line.len() + 1), 0);
        self.ends.resize(self.bytes.len() + 1, 0);
        self.parser.reset();
        let (_, _, written, ended) = self.parser.read_record(line, &mut self.bytes, &mut self.ends);
        let (.., last) =
            self.parser.read_record(&[], &mut self.bytes[written..], &mut self.ends[ended..]);
        self.count = ended + last;
    }

    /// Some programs leave out the empty cells at the end of a row.
    fn cell(&self, place: usize) -> &[u8] {
        if place >= self.count {
            return &[];
        }
        &self.bytes[place.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[place]]
    }
}
