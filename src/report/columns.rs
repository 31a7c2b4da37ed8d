//! Says once what each column of a table holds. Files, the page and the terminal choose from them.

use super::sheet::Sheet;
use super::table::{Cell, Table};

pub struct Columns<'a, Row>(Vec<Column<'a, Row>>);

struct Column<'a, Row> {
    key: String,
    is_filed: bool,
    cell: Box<dyn Fn(&Row) -> Cell + 'a>,
}

impl<'a, Row: 'a> Columns<'a, Row> {
    pub fn new() -> Self {
        Columns(Vec::new())
    }

    /// Adds a column that CSV and JSON have, under the name `key`.
    pub fn filed(mut self, key: impl Into<String>, cell: impl Fn(&Row) -> Cell + 'a) -> Self {
        self.0.push(Column { key: key.into(), is_filed: true, cell: Box::new(cell) });
        self
    }

    /// Adds a column that only people are shown.
    pub fn shown(mut self, key: impl Into<String>, cell: impl Fn(&Row) -> Cell + 'a) -> Self {
        self.0.push(Column { key: key.into(), is_filed: false, cell: Box::new(cell) });
        self
    }

    /// `chosen` has the key and the title of each column to show.
    pub fn table(&self, chosen: &[(&str, &str)], rows: impl IntoIterator<Item = Row>) -> Table {
        let find = |key: &str| {
            self.0.iter().find(|column| column.key == key).expect("a column with this key")
        };
        let (columns, titles): (Vec<_>, Vec<&str>) =
            chosen.iter().map(|&(key, title)| (find(key), title)).unzip();
        let cells = |row: Row| columns.iter().map(|column| (column.cell)(&row)).collect();
        Table::new(&titles, rows.into_iter().map(cells))
    }

    /// The rows are made as they are written, since there may be very many.
    pub fn into_sheet<Rows: IntoIterator<Item = Row>>(
        mut self,
        name: &'static str,
        rows: impl Fn() -> Rows + 'a,
    ) -> Sheet<'a> {
        self.0.retain(|column| column.is_filed);
        Sheet {
            name,
            private_columns: &[],
            header: self.0.iter().map(|column| column.key.clone()).collect(),
            each_row: Box::new(move |take| {
                rows().into_iter().try_for_each(|row| {
                    take(self.0.iter().map(|column| (column.cell)(&row)).collect())
                })
            }),
        }
    }
}
