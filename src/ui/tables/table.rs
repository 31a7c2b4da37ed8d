//! A table of results that can be written as CSV or as JSON, with the same columns and figures.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::base::files::{folder_of, replace_with};
use crate::base::text::shell_path;
use crate::process::files::is_held_open;
use crate::results::store::cells;
use crate::ui::terminal::console;

pub enum Cell {
    Text(String),
    Count(u64),
    /// With its number of decimal places. `None` is undefined or unbounded.
    Decimal(Option<f64>, usize),
}

impl Cell {
    pub fn text(text: impl ToString) -> Cell {
        Cell::Text(text.to_string())
    }

    fn csv(&self) -> String {
        match self {
            Cell::Text(text) => cells::text(text),
            Cell::Count(count) => count.to_string(),
            Cell::Decimal(value, places) => cells::decimal(*value, *places),
        }
    }

    fn json(&self) -> Value {
        match self {
            Cell::Text(text) => text.as_str().into(),
            _ => self.csv().parse().map_or(Value::Null, Value::Number),
        }
    }
}

pub struct Table<'a> {
    /// The columns' names, with commas between.
    pub header: String,
    pub rows: Box<dyn Iterator<Item = Vec<Cell>> + 'a>,
}

impl<'a> Table<'a> {
    pub fn new(header: impl ToString, rows: impl Iterator<Item = Vec<Cell>> + 'a) -> Table<'a> {
        Table { header: header.to_string(), rows: Box::new(rows) }
    }

    /// Adds columns at the end, with the cells for each row in turn.
    pub fn with_columns(
        self,
        header: &str,
        cells: impl Iterator<Item = Vec<Cell>> + 'a,
    ) -> Table<'a> {
        let rows = self.rows.zip(cells).map(|(row, more)| row.into_iter().chain(more).collect());
        Table::new(format!("{},{header}", self.header), rows)
    }

    /// A table that a spreadsheet holds open is left as it is: it can be made again from the games.
    pub fn save(self, path: &Path) -> Result<()> {
        let saved = replace_with(path, |out| self.write(out));
        let is_held = |error: &anyhow::Error| error.downcast_ref().is_some_and(is_held_open);
        if path.exists() && saved.as_ref().is_err_and(is_held) {
            console::warn(format!(
                "{} is open in another program, and is now out of date. Close it, and run: referee report {}",
                path.display(),
                shell_path(folder_of(path))
            ));
            return Ok(());
        }
        saved
    }

    pub fn write(self, out: &mut dyn Write) -> Result<()> {
        let rows = self.rows.map(|row| row.iter().map(Cell::csv).collect());
        cells::write_table(out, &self.header, rows)
    }

    /// An object for each row.
    pub fn json(self) -> Value {
        let object = |row: Vec<Cell>| {
            Value::from_iter(self.header.split(',').zip(row.iter().map(Cell::json)))
        };
        self.rows.map(object).collect()
    }
}
