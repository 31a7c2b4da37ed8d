//! Reads a CSV file as spreadsheets save it.

use std::path::Path;

use anyhow::Result;
use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use super::files::{encoding_of, read_bytes};
use super::saved_table::delimiter_of;

const LARGEST: ByteSize = ByteSize::mib(16);

/// Every row has a cell for each title, and blank rows are left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Spreadsheet {
    pub titles: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Spreadsheet {
    pub fn read(path: &Path) -> Result<Spreadsheet> {
        Spreadsheet::read_up_to(path, LARGEST)
    }

    pub fn read_up_to(path: &Path, limit: ByteSize) -> Result<Spreadsheet> {
        let bytes = read_bytes(path, limit)?;
        let (text, ..) = encoding_of(&bytes).decode(&bytes);
        // Some exports name their delimiter in a line of its own.
        let text = text
            .split_once('\n')
            .filter(|(first, _)| first.starts_with("sep="))
            .map_or(&*text, |(_, rest)| rest);
        let heading =
            text.lines().find(|line| line.contains(char::is_alphabetic)).unwrap_or_default();

        let mut format = csv::ReaderBuilder::new();
        let reader = format
            .delimiter(delimiter_of(heading))
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut rows: Vec<Vec<String>> = reader.into_deserialize().collect::<csv::Result<_>>()?;
        rows.retain(|row| row.iter().any(|cell| !cell.trim().is_empty()));
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        rows.iter_mut().for_each(|row| row.resize(width, String::new()));
        let titles = if rows.is_empty() { Vec::new() } else { rows.remove(0) };
        Ok(Spreadsheet { titles, rows })
    }

    pub fn column(&self, title: &str) -> Option<usize> {
        self.titles.iter().position(|it| it.trim().eq_ignore_ascii_case(title))
    }

    /// In UTF-8, with commas.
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
    use crate::base::testing::seeded;

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn cells_are_read_back_whatever_parts_them(cell in "[a-cé李,;\"\n ]{0,8}", delimiter in "[,;\t]", start in "(\u{feff})?(sep=;\r\n)?") {
            let file = tempfile::NamedTempFile::new().unwrap();
            let quoted = cell.replace('"', "\"\"");
            std::fs::write(&file, format!("{start}a{delimiter}b\r\n\r\n1{delimiter}\"{quoted}\"\r\n2\r\n")).unwrap();
            let sheet = Spreadsheet::read(file.path()).unwrap();
            prop_assert_eq!(sheet.rows, [["1", &cell], ["2", ""]]);
        }
    }
}
