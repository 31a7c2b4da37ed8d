//! Reads a user's CSV file whole, in any of the encodings and with any of the delimiters that
//! spreadsheets use.

use std::path::Path;

use anyhow::Result;
use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use super::files::{guess_encoding, read_bytes};
use super::saved_table::{CsvHeaderRow, find_column_index, guess_delimiter};

const MAX_FILE_SIZE: ByteSize = ByteSize::mib(16);

/// The contents of a CSV file: its column titles and its rows. Every row has a cell for each title,
/// and blank rows are left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Spreadsheet {
    pub titles: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Spreadsheet {
    /// Reads the CSV file at `path`. The header is the first row near the top that has a cell equal
    /// to `title`, or else the file's first row.
    pub fn read(path: &Path, title: &str) -> Result<Spreadsheet> {
        let bytes = read_bytes(path, MAX_FILE_SIZE)?;
        Spreadsheet::parse(&guess_encoding(&bytes).decode(&bytes).0, title)
    }

    /// Parses CSV text. The header is the first row near the top that has a cell equal to `title`,
    /// or else the first row.
    pub fn parse(text: &str, title: &str) -> Result<Spreadsheet> {
        let (start, delimiter) =
            match CsvHeaderRow::find(text.as_bytes(), |row| row.column(title).is_some()) {
                Some(row) => (row.byte_offset, row.delimiter),
                None => (0, guess_delimiter(text.trim_start().lines().next().unwrap_or_default())),
            };
        let mut format = csv::ReaderBuilder::new();
        let reader = format
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(&text.as_bytes()[start..]);
        let mut rows: Vec<Vec<String>> = reader.into_deserialize().collect::<csv::Result<_>>()?;
        rows.retain(|row| row.iter().any(|cell| !cell.trim().is_empty()));
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        rows.iter_mut().for_each(|row| row.resize(width, String::new()));
        let titles = if rows.is_empty() { Vec::new() } else { rows.remove(0) };
        Ok(Spreadsheet { titles, rows })
    }

    /// Returns the index of the column called `title`, ignoring letter case.
    pub fn column(&self, title: &str) -> Option<usize> {
        find_column_index(&self.titles, title)
    }

    /// Returns the titles and rows as comma-separated CSV in UTF-8.
    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        [&self.titles]
            .into_iter()
            .chain(&self.rows)
            .try_for_each(|row| writer.write_record(row))?;
        Ok(writer.into_inner()?)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded_proptest_config;

    proptest! {
        #![proptest_config(seeded_proptest_config(100))]

        #[test]
        fn cells_are_read_back_whatever_parts_them(cell in "[a-cé李,;\"\n ]{0,8}", delimiter in "[,;\t]", start in "(\u{feff})?(sep=;\r\n)?(Marks, so far\n)?") {
            let file = tempfile::NamedTempFile::new().unwrap();
            let quoted = cell.replace('"', "\"\"");
            std::fs::write(&file, format!("{start}a{delimiter}b\r\n\r\n1{delimiter}\"{quoted}\"\r\n2\r\n")).unwrap();
            let sheet = Spreadsheet::read(file.path(), "A").unwrap();
            prop_assert_eq!(sheet.rows, [["1", &cell], ["2", ""]]);
        }
    }
}
