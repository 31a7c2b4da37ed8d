//! Defines [`Table`], which people read on an HTML page or in a terminal.

use std::fmt;

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

/// A table for people to read. A page draws it from its JSON form, and `Display` aligns its columns
/// for a terminal.
#[derive(Default, Serialize)]
pub struct Table {
    columns: Vec<Column>,
    rows: Vec<Vec<Cell>>,
    /// How many columns stay on a row's first line on a narrow screen. The rest move to a second
    /// line.
    main_columns: usize,
    /// A line that a terminal prints above the table, unless it is empty.
    #[serde(skip)]
    caption: String,
    /// A line that a terminal prints below the table, unless it is empty.
    #[serde(skip)]
    footnote: String,
}

/// The title and the alignment of one column of a [`Table`].
#[derive(Serialize)]
struct Column {
    title: String,
    align: Align,
}

/// The side of a column to which its text is aligned.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Align {
    Left,
    Right,
}

impl Table {
    /// Starts building a table with one row for each of `items`, and no columns yet.
    pub fn builder<Item>(items: impl IntoIterator<Item = Item>) -> TableBuilder<Item> {
        let items = Vec::from_iter(items);
        let rows = items.iter().map(|_| Vec::new()).collect();
        TableBuilder { items, table: Table { rows, ..Table::default() } }
    }

    /// Makes a narrow screen show only the first `main_columns` columns on a row's first line, and
    /// the rest on a second line.
    pub fn wrap_rows_after_column(self, main_columns: usize) -> Table {
        Table { main_columns, ..self }
    }

    /// Adds a line for a terminal to print above the table.
    pub fn with_caption(self, caption: &str) -> Table {
        Table { caption: caption.to_owned(), ..self }
    }

    /// Adds a line for a terminal to print below the table.
    pub fn with_footnote(self, footnote: &str) -> Table {
        Table { footnote: footnote.to_owned(), ..self }
    }

    /// Capitalizes the first letter of each column title. Pages use capitals, and the terminal does
    /// not.
    pub fn with_capitalized_titles(mut self) -> Table {
        let initials = self.columns.iter_mut().filter_map(|column| column.title.get_mut(..1));
        initials.for_each(str::make_ascii_uppercase);
        self
    }
}

/// A builder for a [`Table`]. Each column is a title and a function that computes the column's cell
/// from a row's item.
pub struct TableBuilder<Item> {
    items: Vec<Item>,
    table: Table,
}

impl<Item> TableBuilder<Item> {
    /// Adds a left-aligned column, which is the usual choice for text.
    pub fn left_aligned_column<C: Into<Cell>>(
        self,
        title: &str,
        cell: impl Fn(&Item) -> C,
    ) -> Self {
        self.column(title, Align::Left, cell)
    }

    /// Adds a right-aligned column, which is the usual choice for numbers.
    pub fn right_aligned_column<C: Into<Cell>>(
        self,
        title: &str,
        cell: impl Fn(&Item) -> C,
    ) -> Self {
        self.column(title, Align::Right, cell)
    }

    /// Calls `add` to add more columns if `is_wanted` is true, and otherwise changes nothing.
    pub fn add_columns_if(self, is_wanted: bool, add: impl FnOnce(Self) -> Self) -> Self {
        if is_wanted { add(self) } else { self }
    }

    /// Returns the table with the columns that were added.
    pub fn build(self) -> Table {
        Table { main_columns: self.table.columns.len(), ..self.table }
    }

    fn column<C>(mut self, title: &str, align: Align, cell: impl Fn(&Item) -> C) -> Self
    where
        C: Into<Cell>,
    {
        self.table.columns.push(Column { title: title.to_owned(), align });
        for (row, item) in self.table.rows.iter_mut().zip(&self.items) {
            row.push(cell(item).into());
        }
        self
    }
}

/// What one cell of a [`Table`] holds. The variant says how a page draws it.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cell {
    /// The name of a bot, a student or a parameter.
    Name(String),
    /// A bot's name, followed on a page by a status such as "retired".
    #[serde(rename = "name")]
    NameAndStatus(String, &'static str),
    /// A short, highlighted label that says what went wrong, such as "timeout".
    Tag(String),
    /// Longer text, which the page may wrap over several lines.
    Prose(String),
    Link {
        text: String,
        to: String,
    },
    /// A horizontal bar from `from` to `to`, with optional marks at `point` and `zero`. All four
    /// are percentages of the cell's width.
    Bar {
        from: f32,
        to: f32,
        point: Option<f32>,
        zero: Option<f32>,
    },
    #[serde(untagged)]
    Plain(String),
}

impl Cell {
    /// Returns the text that a terminal shows for the cell.
    fn text(&self) -> &str {
        match self {
            Cell::Name(text)
            | Cell::NameAndStatus(text, _)
            | Cell::Tag(text)
            | Cell::Prose(text)
            | Cell::Link { text, .. }
            | Cell::Plain(text) => text,
            Cell::Bar { .. } => "",
        }
    }

    /// Returns a cell for the name of a bot, a student or a parameter.
    pub fn from_name(name: impl Into<String>) -> Cell {
        Cell::Name(name.into())
    }

    /// Returns a cell with a link that opens the replay of the game with this number.
    pub fn game_link(number: u64) -> Cell {
        Cell::Link { text: format!("Game {number}"), to: format!("game-{number}") }
    }
}

impl<T: fmt::Display> From<T> for Cell {
    fn from(value: T) -> Cell {
        Cell::Plain(value.to_string())
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let titles = Vec::from_iter(self.columns.iter().map(|column| column.title.as_str()));
        let cells = self.rows.iter().map(|row| row.iter().map(Cell::text).collect());
        let rows = Vec::from_iter([titles].into_iter().chain(cells));
        let mut lines = vec![String::new(); rows.len()];
        for (place, column) in self.columns.iter().enumerate() {
            let width = rows.iter().map(|row| row[place].width()).max().unwrap_or(0);
            for (line, row) in lines.iter_mut().zip(&rows) {
                let padding = " ".repeat(width - row[place].width());
                line.extend(match column.align {
                    Align::Left => [row[place], &padding, "  "],
                    Align::Right => [&padding, row[place], "  "],
                });
            }
        }
        let body = Vec::from_iter(lines.iter().map(|line| line.trim_end())).join("\n");
        let parts = [self.caption.as_str(), &body, &self.footnote];
        f.write_str(&Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_lines_up_each_column_by_its_width_on_screen() {
        let table = Table::builder([("棋士", 7), ("<b>", 1200)])
            .left_aligned_column("<bot", |row| Cell::from_name(row.0))
            .add_columns_if(false, |table| table.right_aligned_column("unwanted", |_| 0))
            .right_aligned_column("n", |row| row.1)
            .build();
        let table = table.with_footnote("Below.");
        assert_eq!(table.to_string(), "<bot     n\n棋士     7\n<b>   1200\nBelow.");
    }
}
