//! Reads the referee's own CSV files, even after a spreadsheet has saved them: with another
//! delimiter or other line ends, with decimal commas, with columns moved or added, or with a title
//! above the header.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};

use super::error::{bad_input, refuse};
use super::files::utf8_reader;

const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];
/// How many rows at the top of a CSV file are searched for the header row.
pub const MAX_ROWS_SEARCHED_FOR_HEADER: usize = 20;
/// About how many bytes of a CSV file are read at a time.
const READ_BLOCK_SIZE: usize = 1 << 19;

/// The header row of a CSV file, which holds the column titles.
pub struct CsvHeaderRow {
    /// The row's number in the file, counted from 1.
    pub row: usize,
    /// The byte offset in the file's text at which the row begins.
    pub byte_offset: usize,
    pub delimiter: u8,
    pub titles: Vec<String>,
}

impl CsvHeaderRow {
    /// Returns the first row near the top of `text` that `is_header` accepts. Each row is tried
    /// with a comma, a semicolon and a tab as the delimiter.
    pub fn find(text: &[u8], is_header: impl Fn(&CsvHeaderRow) -> bool) -> Option<CsvHeaderRow> {
        let mut readings =
            (1..=MAX_ROWS_SEARCHED_FOR_HEADER).zip(split_lines(text)).flat_map(|(row, line)| {
                let byte_offset = line.as_ptr().addr() - text.as_ptr().addr();
                DELIMITERS.map(|delimiter| CsvHeaderRow {
                    row,
                    byte_offset,
                    delimiter,
                    titles: CsvLineSplitter::new(delimiter).split_to_strings(line),
                })
            });
        readings.find(is_header)
    }

    /// Returns the index of the column called `title`, ignoring letter case.
    pub fn column(&self, title: &str) -> Option<usize> {
        find_column_index(&self.titles, title)
    }
}

/// Returns the index of `title` in `titles`, ignoring letter case and the spaces around a title.
pub fn find_column_index(titles: &[String], title: &str) -> Option<usize> {
    titles.iter().position(|it| it.trim().eq_ignore_ascii_case(title))
}

/// The layout of one CSV file: its header row, its delimiter, and the positions of the columns that
/// the reader wants.
#[derive(Clone)]
pub struct ColumnLayout {
    /// The number of the header row, counted from 1.
    pub row: usize,
    pub delimiter: u8,
    /// The index in the file of each column that the reader wants.
    pub column_indexes: Vec<usize>,
}

impl ColumnLayout {
    /// Finds the header row near the start of `text`, which was read from `path`. Fails if there is
    /// no header, or if the header lacks one of `columns`.
    fn find(path: &Path, text: &[u8], columns: &[&str]) -> Result<ColumnLayout> {
        let has_most = |row: &CsvHeaderRow| {
            columns.iter().filter_map(|name| row.column(name)).count() > columns.len() / 2
        };
        let Some(found) = CsvHeaderRow::find(text, has_most) else {
            refuse!(
                "{} has no row of column titles in its first {MAX_ROWS_SEARCHED_FOR_HEADER} rows. Save the \
                 file as CSV, with this as its first row:\n{}",
                path.display(),
                columns.join(",")
            );
        };
        let CsvHeaderRow { row, delimiter, .. } = found;
        let place = |name: &&str| {
            found.column(name).ok_or_else(|| {
                bad_input!(
                    "{}, row {row}: the column `{name}` is missing. Add the column again, or \
                     restore the file as the referee wrote it.",
                    path.display()
                )
            })
        };
        Ok(ColumnLayout {
            row,
            delimiter,
            column_indexes: columns.iter().map(place).collect::<Result<_>>()?,
        })
    }

    /// Splits `line` and returns its cells in the wanted columns, or `None` if all of those cells
    /// are empty.
    pub fn split_and_select_cells<'a, const N: usize>(
        &self,
        splitter: &'a mut CsvLineSplitter,
        line: &[u8],
    ) -> Option<[&'a [u8]; N]> {
        splitter.split(line);
        let cell =
            |column| self.column_indexes.get(column).map_or(&[][..], |&place| splitter.cell(place));
        Some(std::array::from_fn(cell))
            .filter(|cells: &[&[u8]; N]| cells.iter().any(|cell| !cell.trim_ascii().is_empty()))
    }
}

/// Returns the delimiter (comma, semicolon or tab) that splits `line` into the most cells. The
/// comma wins a tie.
pub fn guess_delimiter(line: &str) -> u8 {
    let cells =
        |&delimiter: &u8| CsvLineSplitter::new(delimiter).split_to_strings(line.as_bytes()).len();
    DELIMITERS.into_iter().rev().max_by_key(cells).unwrap_or(b',')
}

/// The error for a number such as `1,000`, whose comma could be a thousands separator or a decimal
/// comma.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("ambiguous: its comma could mark thousands or decimals")]
pub struct AmbiguousCommaError;

/// Replaces a decimal comma in `number` with a decimal point. Fails if the comma could be a
/// thousands separator, which it never is in a file whose delimiter is the semicolon.
pub fn normalize_decimal_comma(number: &str, delimiter: u8) -> Result<String, AmbiguousCommaError> {
    let could_be_thousands = number.split_once(',').is_some_and(|(whole, rest)| {
        let whole = whole.trim_start_matches('-');
        delimiter != b';' && rest.len() == 3 && whole.len() <= 3 && whole != "0"
    });
    match could_be_thousands {
        true => Err(AmbiguousCommaError),
        false => Ok(number.replacen(',', ".", 1)),
    }
}

/// A CSV parser that splits one line at a time into cells, so that an unclosed quote cannot swallow
/// the rows after it.
pub struct CsvLineSplitter {
    parser: csv_core::Reader,
    delimiter: u8,
    /// The cells of the line that was split last, joined together and without their quotes.
    bytes: Vec<u8>,
    /// The offset in `bytes` at which each cell begins, followed by the offset at which the last
    /// cell ends.
    cell_offsets: Vec<usize>,
}

impl CsvLineSplitter {
    pub fn new(delimiter: u8) -> CsvLineSplitter {
        let parser = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
        CsvLineSplitter { parser, delimiter, bytes: Vec::new(), cell_offsets: Vec::new() }
    }

    /// Splits `line` and returns every cell as text, without the spaces around it.
    pub fn split_to_strings(&mut self, line: &[u8]) -> Vec<String> {
        self.split(line);
        let text = |place| String::from_utf8_lossy(self.cell(place)).trim().to_owned();
        (0..self.cell_offsets.len() - 1).map(text).collect()
    }

    fn split(&mut self, line: &[u8]) {
        let CsvLineSplitter { parser, delimiter, bytes, cell_offsets } = self;
        bytes.resize(line.len() + 1, 0);
        cell_offsets.resize(memchr::memchr_iter(*delimiter, line).count() + 3, 0);
        parser.reset();
        let (_, _, written, ended) = parser.read_record(line, bytes, &mut cell_offsets[1..]);
        // Passing empty input tells the CSV parser that the line is over.
        let (.., last) =
            parser.read_record(&[], &mut bytes[written..], &mut cell_offsets[1 + ended..]);
        cell_offsets.truncate(1 + ended + last);
    }

    /// Returns the cell at index `place` of the line that was split last. A missing cell counts as
    /// empty, because some programs leave out the empty cells at the end of a row.
    fn cell(&self, place: usize) -> &[u8] {
        self.cell_offsets.get(place..place + 2).map_or(&[], |ends| &self.bytes[ends[0]..ends[1]])
    }
}

/// A block of consecutive lines of a CSV file.
pub struct CsvLineBlock {
    text: Vec<u8>,
    /// The number of lines to skip at the start of this block: the header row and any rows above
    /// it.
    header_line_count: usize,
    /// The file's last line if it has no line break, which means that it was cut short or is still
    /// being written. This is empty unless the file starts exactly as the referee writes it.
    pub incomplete_last_line: Vec<u8>,
}

impl CsvLineBlock {
    /// Returns the block's data rows, without the header.
    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        split_lines(&self.text).skip(self.header_line_count)
    }
}

/// Opens a CSV file that the referee wrote with the titles `columns`. Returns the file's layout,
/// and an iterator that reads its rows a block at a time.
pub fn read_csv_in_blocks(
    file: File,
    path: &Path,
    columns: &[&str],
) -> Result<(ColumnLayout, impl Iterator<Item = Result<CsvLineBlock>> + use<>)> {
    let mut blocks = read_blocks_of_lines(file, path);
    let first = blocks.next().transpose()?.unwrap_or_default();
    let is_ours = first.starts_with((columns.join(",") + "\n").as_bytes());
    let header = ColumnLayout::find(path, &first, columns)?;
    let mut heading = header.row;
    let rows = [Ok(first)].into_iter().chain(blocks).map(move |block| {
        let mut text = block?;
        let whole = memchr::memrchr(b'\n', &text).map_or(0, |end| end + 1);
        let incomplete_last_line = if is_ours { text.split_off(whole) } else { Vec::new() };
        Ok(CsvLineBlock {
            text,
            header_line_count: std::mem::take(&mut heading),
            incomplete_last_line,
        })
    });
    Ok((header, rows))
}

/// Reads `file` in blocks of text. Every block except the last ends in a line break. `path` is used
/// in error messages.
fn read_blocks_of_lines(file: File, path: &Path) -> impl Iterator<Item = Result<Vec<u8>>> + use<> {
    let failure = format!("cannot read {}", path.display());
    let mut input = BufReader::new(utf8_reader(file));
    let mut has_ended = false;
    std::iter::from_fn(move || {
        (!has_ended).then(|| {
            let mut block = Vec::with_capacity(READ_BLOCK_SIZE + 1024);
            let read = input.by_ref().take(READ_BLOCK_SIZE as u64).read_to_end(&mut block);
            let read = read.and_then(|_| input.read_until(b'\n', &mut block));
            // Reading stops at an incomplete row. The file of a run in progress may grow, and the
            // rest of the row must not be read as a new row.
            has_ended = !block.ends_with(b"\n");
            read.map(|_| block).with_context(|| failure.clone())
        })
    })
}

/// Splits text into lines, which may end in LF, CRLF or CR.
pub fn split_lines(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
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
    use crate::base::testing::seeded_proptest_config;

    #[test]
    fn the_rest_of_a_row_that_was_being_written_is_not_read_as_another() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(b"whole\nhalf a").unwrap();
        let mut blocks = read_blocks_of_lines(file.reopen().unwrap(), file.path());
        assert_eq!(blocks.next().unwrap().unwrap(), b"whole\nhalf a");
        file.write_all(b" row\n").unwrap();
        assert!(blocks.next().is_none());
    }

    proptest! {
        #![proptest_config(seeded_proptest_config(200))]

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
            let header = ColumnLayout::find(Path::new("x"), text.as_bytes(), &["a", "b"]).unwrap();
            let mut splitter = CsvLineSplitter::new(header.delimiter);
            let cells = header.split_and_select_cells(&mut splitter, split_lines(text.as_bytes()).nth(header.row).unwrap());
            prop_assert_eq!(cells, Some([&b"1"[..], cell.as_bytes()]));
        }
    }
}
