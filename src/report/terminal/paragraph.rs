//! A part of what is printed, between two blank lines.

use std::fmt;

use crate::report::table::Table;

#[derive(Default)]
pub struct Paragraph {
    pub above: String,
    pub table: Option<Table>,
    pub below: String,
}

impl From<String> for Paragraph {
    fn from(above: String) -> Paragraph {
        Paragraph { above, ..Paragraph::default() }
    }
}

impl From<Table> for Paragraph {
    fn from(table: Table) -> Paragraph {
        Paragraph { table: Some(table), ..Paragraph::default() }
    }
}

impl fmt::Display for Paragraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let table = self.table.as_ref().map(Table::to_string).unwrap_or_default();
        let parts = [&self.above, &table, &self.below].into_iter().filter(|part| !part.is_empty());
        f.write_str(&Vec::from_iter(parts.map(String::as_str)).join("\n"))
    }
}
