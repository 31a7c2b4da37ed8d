//! A table for programs, which is written as CSV or as JSON with the same columns and figures.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::table::Cell;
use super::terminal::console;
use crate::base::csv_cells;
use crate::base::files::replace_with;
use crate::base::text::shell_path;
use crate::process::files::is_held_open;

type TakeRow<'a> = &'a mut dyn FnMut(Vec<Cell>) -> Result<()>;

pub struct Sheet<'a> {
    /// Its file's name without `.csv`, and its key in JSON.
    pub name: &'static str,
    pub(super) header: Vec<String>,
    /// Those of its columns that are left out when a run is published.
    pub private_columns: &'static [&'static str],
    pub(super) each_row: Box<dyn Fn(TakeRow) -> Result<()> + 'a>,
}

impl Sheet<'_> {
    pub fn drop_private_columns(&mut self) {
        let is_kept = Vec::from_iter(
            self.header.iter().map(|title| !self.private_columns.contains(&title.as_str())),
        );
        self.header.retain(|title| !self.private_columns.contains(&title.as_str()));
        let each_row = std::mem::replace(&mut self.each_row, Box::new(|_| Ok(())));
        self.each_row = Box::new(move |take| {
            each_row(&mut |row| {
                take(
                    row.into_iter()
                        .zip(&is_kept)
                        .filter(|(_, is_kept)| **is_kept)
                        .map(|(cell, _)| cell)
                        .collect(),
                )
            })
        });
    }
    pub fn save(&self, folder: &Path) -> Result<()> {
        let remedy = format!("run: referee report {}", shell_path(folder));
        self.save_as(&folder.join(format!("{}.csv", self.name)), &remedy)
    }

    /// A table that a spreadsheet holds open is left as it is. `remedy` makes it again.
    pub fn save_as(&self, path: &Path, remedy: &str) -> Result<()> {
        let saved = replace_with(path, |out| self.write(out));
        let is_held = |error: &anyhow::Error| error.downcast_ref().is_some_and(is_held_open);
        if path.exists() && saved.as_ref().is_err_and(is_held) {
            console::warn(format!(
                "{} is open in another program, and is now out of date. Close it, and {remedy}",
                path.display()
            ));
            return Ok(());
        }
        saved
    }

    pub fn write(&self, out: &mut dyn Write) -> Result<()> {
        let field = |cell: &Cell| match cell {
            Cell::Figure(figure) => figure.in_files(),
            _ => csv_cells::text(&cell.text()),
        };
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(&self.header).map_err(io::Error::from)?;
        (self.each_row)(&mut |row| {
            Ok(writer.write_record(row.iter().map(field)).map_err(io::Error::from)?)
        })?;
        Ok(writer.flush()?)
    }

    /// An object for each row.
    pub fn json(&self) -> Result<Value> {
        let value = |cell: &Cell| match cell {
            Cell::Figure(figure) => figure.in_files().parse().map_or(Value::Null, Value::Number),
            _ => Some(cell.text()).filter(|text| !text.is_empty()).into(),
        };
        let mut objects = Vec::new();
        (self.each_row)(&mut |row| {
            objects.push(Value::from_iter(self.header.iter().zip(row.iter().map(value))));
            Ok(())
        })?;
        Ok(objects.into())
    }
}
