//! Takes apart a table as a spreadsheet saved it: with any delimiter and line ends, with decimal
//! commas, with columns moved or added, or with a title above.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};

use super::error::{bad_input, refuse};
use super::files::decoded;

const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];
pub const ROWS_ABOVE_HEADER: usize = 20;
const BLOCK_BYTES: usize = 1 << 19;

/// The row that has a table's titles.
pub struct TitleRow {
    /// Counted from 1.
    pub row: usize,
    /// Where it begins in the text.
    pub start: usize,
    pub delimiter: u8,
    pub titles: Vec<String>,
}

impl TitleRow {
    /// The first row near the top of `text` that `is_it` accepts, with some delimiter.
    pub fn find(text: &[u8], is_it: impl Fn(&TitleRow) -> bool) -> Option<TitleRow> {
        let mut readings = (1..=ROWS_ABOVE_HEADER).zip(lines(text)).flat_map(|(row, line)| {
            let start = line.as_ptr().addr() - text.as_ptr().addr();
            DELIMITERS.map(|delimiter| TitleRow {
                row,
                start,
                delimiter,
                titles: Splitter::new(delimiter).texts(line),
            })
        });
        readings.find(is_it)
    }

    pub fn column(&self, title: &str) -> Option<usize> {
        column_among(&self.titles, title)
    }
}

/// Returns the place of `title` among `titles`. Letter case and the spaces around a title do not matter.
pub fn column_among(titles: &[String], title: &str) -> Option<usize> {
    titles.iter().position(|it| it.trim().eq_ignore_ascii_case(title))
}

/// How the rows of one file are laid out.
#[derive(Clone)]
pub struct Header {
    /// Counted from 1.
    pub row: usize,
    pub delimiter: u8,
    /// Where each of the wanted columns stands.
    pub places: Vec<usize>,
}

impl Header {
    /// Looks for a row with all of `columns` at the start of the file's `text`.
    fn find(path: &Path, text: &[u8], columns: &[&str]) -> Result<Header> {
        let has_most = |row: &TitleRow| {
            columns.iter().filter_map(|name| row.column(name)).count() > columns.len() / 2
        };
        let Some(found) = TitleRow::find(text, has_most) else {
            refuse!(
                "{} has no header in its first {ROWS_ABOVE_HEADER} rows. Save it as CSV, with this row first:\n{}",
                path.display(),
                columns.join(",")
            );
        };
        let TitleRow { row, delimiter, .. } = found;
        let place = |name: &&str| {
            found.column(name).ok_or_else(|| bad_input!(
                        "{}, row {row}: the column `{name}` is missing. Put the column back, or this run's own file.",
                        path.display()))
        };
        Ok(Header { row, delimiter, places: columns.iter().map(place).collect::<Result<_>>()? })
    }

    /// The wanted cells of `line`, or `None` if they are all empty.
    pub fn cells<'a, const N: usize>(
        &self,
        splitter: &'a mut Splitter,
        line: &[u8],
    ) -> Option<[&'a [u8]; N]> {
        splitter.split(line);
        let cell = |column| self.places.get(column).map_or(&[][..], |&place| splitter.cell(place));
        Some(std::array::from_fn(cell))
            .filter(|cells: &[&[u8]; N]| cells.iter().any(|cell| !cell.trim_ascii().is_empty()))
    }
}

/// The delimiter that parts `line` into the most cells. A tie goes to the comma.
pub fn delimiter_of(line: &str) -> u8 {
    let cells = |&delimiter: &u8| Splitter::new(delimiter).texts(line.as_bytes()).len();
    DELIMITERS.into_iter().rev().max_by_key(cells).unwrap_or(b',')
}

/// A number such as `1,000`, which has two readings.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("ambiguous: its comma could mark thousands or decimals")]
pub struct AmbiguousComma;

/// A number with a decimal point in place of its comma. Sheets with semicolons mark no thousands so.
pub fn with_point(number: &str, delimiter: u8) -> Result<String, AmbiguousComma> {
    let could_be_thousands = number.split_once(',').is_some_and(|(whole, rest)| {
        let whole = whole.trim_start_matches('-');
        delimiter != b';' && rest.len() == 3 && whole.len() <= 3 && whole != "0"
    });
    match could_be_thousands {
        true => Err(AmbiguousComma),
        false => Ok(number.replacen(',', ".", 1)),
    }
}

/// Splits one physical line into cells, so that an open quote cannot swallow the rows after it.
pub struct Splitter {
    parser: csv_core::Reader,
    delimiter: u8,
    /// The cells of the last line, one after another and without their quotes.
    bytes: Vec<u8>,
    /// Where each cell begins in `bytes`, and then where the last cell ends.
    bounds: Vec<usize>,
}

impl Splitter {
    pub fn new(delimiter: u8) -> Splitter {
        let parser = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
        Splitter { parser, delimiter, bytes: Vec::new(), bounds: Vec::new() }
    }

    /// Every cell of `line`, trimmed.
    pub fn texts(&mut self, line: &[u8]) -> Vec<String> {
        self.split(line);
        let text = |place| String::from_utf8_lossy(self.cell(place)).trim().to_owned();
        (0..self.bounds.len() - 1).map(text).collect()
    }

    fn split(&mut self, line: &[u8]) {
        let Splitter { parser, delimiter, bytes, bounds } = self;
        bytes.resize(line.len() + 1, 0);
        bounds.resize(memchr::memchr_iter(*delimiter, line).count() + 3, 0);
        parser.reset();
        let (_, _, written, ended) = parser.read_record(line, bytes, &mut bounds[1..]);
        // Empty input tells the parser that the line is over.
        let (.., last) = parser.read_record(&[], &mut bytes[written..], &mut bounds[1 + ended..]);
        bounds.truncate(1 + ended + last);
    }

    /// Some programs leave out the empty cells at the end of a row.
    fn cell(&self, place: usize) -> &[u8] {
        self.bounds.get(place..place + 2).map_or(&[], |ends| &self.bytes[ends[0]..ends[1]])
    }
}

/// A stretch of a table's file.
pub struct Rows {
    text: Vec<u8>,
    /// How many of its lines are the header, or lie above that.
    heading: usize,
    /// A last line without a line break, in a file that only the referee has written. It was cut
    /// short, or is still being written.
    pub torn: Vec<u8>,
}

impl Rows {
    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        lines(&self.text).skip(self.heading)
    }
}

/// Reads, a stretch at a time, a table that the referee wrote with the titles `columns`.
pub fn read_table(
    file: File,
    path: &Path,
    columns: &[&str],
) -> Result<(Header, impl Iterator<Item = Result<Rows>> + use<>)> {
    let mut blocks = blocks_of(file, path);
    let first = blocks.next().transpose()?.unwrap_or_default();
    let is_ours = first.starts_with((columns.join(",") + "\n").as_bytes());
    let header = Header::find(path, &first, columns)?;
    let mut heading = header.row;
    let rows = [Ok(first)].into_iter().chain(blocks).map(move |block| {
        let mut text = block?;
        let whole = memchr::memrchr(b'\n', &text).map_or(0, |end| end + 1);
        let torn = if is_ours { text.split_off(whole) } else { Vec::new() };
        Ok(Rows { text, heading: std::mem::take(&mut heading), torn })
    });
    Ok((header, rows))
}

/// The text of the `file` at `path` in pieces, each of which but the last ends in a line break.
fn blocks_of(file: File, path: &Path) -> impl Iterator<Item = Result<Vec<u8>>> + use<> {
    let failure = format!("cannot read {}", path.display());
    let mut input = BufReader::new(decoded(file));
    let mut has_ended = false;
    std::iter::from_fn(move || {
        (!has_ended).then(|| {
            let mut block = Vec::with_capacity(BLOCK_BYTES + 1024);
            let read = input.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut block);
            let read = read.and_then(|_| input.read_until(b'\n', &mut block));
            // A live run's file may grow, and what follows a torn row must not pass for a new one.
            has_ended = !block.ends_with(b"\n");
            read.map(|_| block).with_context(|| failure.clone())
        })
    })
}

/// Lines end in LF, CRLF or CR.
pub fn lines(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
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

    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded;

    #[test]
    fn the_rest_of_a_row_that_was_being_written_is_not_read_as_another() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(b"whole\nhalf a").unwrap();
        let mut blocks = blocks_of(file.reopen().unwrap(), file.path());
        assert_eq!(blocks.next().unwrap().unwrap(), b"whole\nhalf a");
        file.write_all(b" row\n").unwrap();
        assert!(blocks.next().is_none());
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn cells_are_found_wherever_their_columns_stand(
            order in Just(vec![0, 1, 2]).prop_shuffle(),
            cell in "x[a-cé,;\t\" ]{0,8}",
            delimiter in "[,;\t]",
            end in "\r|\n|\r\n",
            title in "(Results|sep=;)?",
        ) {
            let row = |cells: [&str; 3]| Vec::from_iter(order.iter().map(|&place| cells[place])).join(&delimiter);
            let quoted = format!("\"{}\"", cell.replace('"', "\"\""));
            let text = [title, row(["a", " B", "notes"]), row(["1", &quoted, ""])].join(&end);
            let header = Header::find(Path::new("x"), text.as_bytes(), &["a", "b"]).unwrap();
            let mut splitter = Splitter::new(header.delimiter);
            let cells = header.cells(&mut splitter, lines(text.as_bytes()).nth(header.row).unwrap());
            prop_assert_eq!(cells, Some([&b"1"[..], cell.as_bytes()]));
        }
    }
}
