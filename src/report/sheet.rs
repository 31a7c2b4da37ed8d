//! Defines [`DataSheet`], a data table that is written as CSV or as JSON with the same columns and
//! values.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use serde_json::Value;

use super::terminal::console;
use crate::base::csv_cells;
use crate::base::files::write_atomically_with;
use crate::process::files::is_file_in_use_error;

/// A function that produces a sheet's rows one at a time, so that a large sheet is never held in
/// memory.
type RowIteratorFactory<'a, Row> = Box<dyn Fn() -> Box<dyn Iterator<Item = Row> + 'a> + 'a>;
/// A function that computes one column's value from the item that a row describes.
type ColumnValueFn<'a, Item> = Box<dyn Fn(&Item) -> SheetValue + 'a>;

/// A table for programs to read, as a CSV file or as a list of JSON objects.
pub struct DataSheet<'a> {
    /// The file's name without `.csv`, and the sheet's key in JSON.
    pub name: &'static str,
    columns: Vec<Column>,
    rows: RowIteratorFactory<'a, Vec<SheetValue>>,
}

/// One column of a [`DataSheet`].
struct Column {
    key: String,
    /// The index of this column's value in each row.
    value_index: usize,
    /// Whether the column is left out of the anonymous copy of the results, in the run's `public/`
    /// folder.
    is_private: bool,
}

/// A builder for a [`DataSheet`]. Each column is a name and a function that computes the column's
/// value from a row's item.
pub struct SheetBuilder<'a, Item> {
    items: RowIteratorFactory<'a, Item>,
    columns: Vec<Column>,
    fields: Vec<ColumnValueFn<'a, Item>>,
}

impl<'a, Item: 'a> SheetBuilder<'a, Item> {
    /// Adds a column named `key`, whose value in each row is computed by `field`.
    pub fn column<F: Into<SheetValue>>(
        mut self,
        key: &str,
        field: impl Fn(&Item) -> F + 'a,
    ) -> Self {
        let value_index = self.fields.len();
        self.columns.push(Column { key: key.to_owned(), value_index, is_private: false });
        self.fields.push(Box::new(move |item| field(item).into()));
        self
    }

    /// Marks the last column as one to leave out of the anonymous copy of the results, in the run's
    /// `public/` folder.
    pub fn mark_last_column_private(mut self) -> Self {
        if let Some(last) = self.columns.last_mut() {
            last.is_private = true;
        }
        self
    }

    /// Returns the sheet with the columns that were added.
    pub fn build(self, name: &'static str) -> DataSheet<'a> {
        let (items, fields) = (self.items, Rc::new(self.fields));
        let rows: RowIteratorFactory<Vec<SheetValue>> = Box::new(move || {
            let fields = fields.clone();
            Box::new(items().map(move |item| fields.iter().map(|field| field(&item)).collect()))
        });
        DataSheet { name, columns: self.columns, rows }
    }
}

impl<'a> DataSheet<'a> {
    /// Starts building a sheet with one row for each item that `items` returns, and no columns yet.
    pub fn builder<I: IntoIterator + 'a>(items: impl Fn() -> I + 'a) -> SheetBuilder<'a, I::Item> {
        let items: RowIteratorFactory<I::Item> = Box::new(move || Box::new(items().into_iter()));
        SheetBuilder { items, columns: Vec::new(), fields: Vec::new() }
    }

    /// Leaves out the columns that must not appear in the anonymous copy of the results, in the
    /// run's `public/` folder.
    pub fn drop_private_columns(&mut self) {
        self.columns.retain(|column| !column.is_private);
    }

    /// Returns the path of the sheet's CSV file in `folder`.
    pub fn csv_path_in(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.csv", self.name))
    }

    /// Saves the sheet as a CSV file at `path`. If another program, such as a spreadsheet, has the
    /// file locked, the file is not changed, and a warning tells the user to close it and then do
    /// `remedy`.
    pub fn save_csv(&self, path: &Path, remedy: &str) -> Result<()> {
        let saved = write_atomically_with(path, |out| self.write_csv(out));
        let is_held =
            |error: &anyhow::Error| error.downcast_ref().is_some_and(is_file_in_use_error);
        if path.exists() && saved.as_ref().is_err_and(is_held) {
            console::warn(format!(
                "{} is open in another program, so it could not be updated and is out of date. Close it, and {remedy}",
                path.display()
            ));
            return Ok(());
        }
        saved
    }

    /// Writes the sheet as CSV.
    pub fn write_csv(&self, out: &mut dyn Write) -> Result<()> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(self.columns.iter().map(|it| &it.key)).map_err(io::Error::from)?;
        for row in (self.rows)() {
            let fields = self.columns.iter().map(|column| match &row[column.value_index] {
                SheetValue::Number(digits) => digits.clone(),
                SheetValue::Text(text) => csv_cells::escape_spreadsheet_formulas(text),
            });
            writer.write_record(fields).map_err(io::Error::from)?;
        }
        Ok(writer.flush()?)
    }

    /// Returns the sheet as a JSON array, with an object for each row.
    pub fn to_json(&self) -> Value {
        let value = |field: &SheetValue| match field {
            SheetValue::Number(digits) => digits.parse().map_or(Value::Null, Value::Number),
            SheetValue::Text(text) => (!text.is_empty()).then_some(text.as_str()).into(),
        };
        let object = |row: Vec<SheetValue>| {
            Value::from_iter(self.columns.iter().map(|it| (&it.key, value(&row[it.value_index]))))
        };
        (self.rows)().map(object).collect()
    }
}

/// One value in a [`DataSheet`]. An empty value is `null` in JSON.
pub enum SheetValue {
    Text(String),
    Number(String),
}

impl SheetValue {
    /// Returns a number with `places` digits after the point. The value is empty if the number is
    /// undefined or infinite.
    pub fn decimal(value: Option<f64>, places: usize) -> SheetValue {
        SheetValue::Number(csv_cells::format_decimal_or_empty(value, places))
    }
}

/// Implements `From` for each listed type, so that a column's function can return that type
/// directly.
macro_rules! fields_from {
    ($variant:ident: $($type:ty),*) => {$(
        impl From<$type> for SheetValue {
            fn from(value: $type) -> SheetValue {
                SheetValue::$variant(value.to_string())
            }
        }
    )*};
}

fields_from!(Number: i8, u8, u32, u64, usize);
fields_from!(Text: &str, &String, String, crate::othello::Square);

impl<T: Into<SheetValue>> From<Option<T>> for SheetValue {
    fn from(value: Option<T>) -> SheetValue {
        value.map_or(SheetValue::Text(String::new()), T::into)
    }
}
