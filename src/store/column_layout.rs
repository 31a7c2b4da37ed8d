//! Finds our columns in a saved `games.csv`, and splits its rows into them.

use std::mem::replace;
use std::ops::Range;

use super::row::{COLUMNS, RowFormat};
use crate::game::record::Record;

const FIX: &str = "Mend that row, or delete it and run `referee resume` to play its game again.";

/// How the rows of one file are laid out.
#[derive(Clone, Copy)]
pub struct ColumnLayout {
    delimiter: u8,
    /// Where each of our columns stands.
    places: [usize; COLUMNS],
}

impl ColumnLayout {
    /// `None` for a line that is not the header at all.
    pub fn from_header(line: &[u8], columns: &[&str]) -> Result<Option<ColumnLayout>, String> {
        for delimiter in [b',', b';', b'\t'] {
            let mut splitter = Splitter::new(delimiter);
            splitter.split(line);
            let place = |name: &str| {
                (0..splitter.cells.len()).find(|&place| {
                    splitter.cell(place).trim_ascii().eq_ignore_ascii_case(name.as_bytes())
                })
            };
            let found: Vec<usize> = columns.iter().filter_map(|name| place(name)).collect();
            match columns.iter().find(|name| place(name).is_none()) {
                None => {
                    let place = |column| found.get(column).copied().unwrap_or(usize::MAX);
                    return Ok(Some(ColumnLayout {
                        delimiter,
                        places: std::array::from_fn(place),
                    }));
                }
                Some(missing) if found.len() > columns.len() / 2 => {
                    return Err(format!("the column `{missing}` is missing"));
                }
                Some(_) => {}
            }
        }
        Ok(None)
    }

    /// For each line its game, `None` if our columns are empty, or the problem with its fix.
    pub fn read<'a>(
        &self,
        lines: impl Iterator<Item = &'a [u8]>,
        format: &RowFormat,
    ) -> Vec<Result<Option<Record>, String>> {
        let mut splitter = Splitter::new(self.delimiter);
        let mut previous = &b""[..];
        let is_open = |line: &[u8]| memchr::memchr_iter(b'"', line).count() % 2 == 1;
        let read = |line| {
            let before = replace(&mut previous, line);
            splitter.split(line);
            let cells = self.places.map(|place| splitter.cell(place));
            if cells.iter().all(|cell| cell.trim_ascii().is_empty()) {
                return Ok(None);
            }
            format.read(cells, self.delimiter).map(Some).map_err(|problem| {
                if is_open(before) || is_open(line) {
                    "a cell has a line break or a stray quote in it. Take that out.".to_owned()
                } else {
                    format!("{problem}. {FIX}")
                }
            })
        };
        lines.map(read).collect()
    }

    /// How many cells a line has.
    pub fn width_of(&self, line: &[u8]) -> usize {
        let mut splitter = Splitter::new(self.delimiter);
        splitter.split(line);
        splitter.cells.len()
    }
}

/// Splits one physical line into cells, so that an open quote cannot swallow the rows after it.
struct Splitter {
    delimiter: u8,
    parser: csv_core::Reader,
    bytes: Vec<u8>,
    cells: Vec<Range<usize>>,
}

impl Splitter {
    fn new(delimiter: u8) -> Splitter {
        let parser = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
        Splitter { delimiter, parser, bytes: Vec::new(), cells: Vec::new() }
    }

    fn split(&mut self, line: &[u8]) {
        self.cells.clear();
        self.bytes.clear();
        self.bytes.extend_from_slice(line);
        let mut start = 0;
        // Nearly every row has no quotes, and the parser would be the slowest step in reading it.
        if !line.contains(&b'"') {
            let ends = memchr::memchr_iter(self.delimiter, line).chain([line.len()]);
            self.cells.extend(ends.map(|end| replace(&mut start, end + 1)..end));
            return;
        }
        self.bytes.push(0);
        let mut ends = vec![0; line.len() + 2];
        self.parser.reset();
        let (_, _, written, ended) = self.parser.read_record(line, &mut self.bytes, &mut ends);
        let (.., last) =
            self.parser.read_record(&[], &mut self.bytes[written..], &mut ends[ended..]);
        self.cells.extend(ends[..ended + last].iter().map(|&end| replace(&mut start, end)..end));
    }

    /// Some programs leave out the empty cells at the end of a row.
    fn cell(&self, place: usize) -> &[u8] {
        self.cells.get(place).map_or(&[], |cell| &self.bytes[cell.clone()])
    }
}
