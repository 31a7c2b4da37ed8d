//! A table for people, on a page or a terminal.

use std::fmt;

use serde::Serialize;

use super::figure::{Figure, Notation};
use super::terminal::grid::grid;

#[derive(Serialize)]
pub struct Table {
    titles: Vec<String>,
    rows: Vec<Vec<Cell>>,
    main_columns: usize,
}

impl Table {
    /// Each title that starts with `<` heads a left-aligned column; the others hold numbers.
    pub fn new(titles: &[impl AsRef<str>], rows: impl IntoIterator<Item = Vec<Cell>>) -> Table {
        Table {
            titles: titles.iter().map(|title| title.as_ref().to_owned()).collect(),
            rows: rows.into_iter().collect(),
            main_columns: titles.len(),
        }
    }

    /// On a phone, the columns after the first `main_columns` go on a line of their own.
    pub fn folding_after(self, main_columns: usize) -> Table {
        Table { main_columns, ..self }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cell {
    Name(String),
    #[serde(rename = "name")]
    NameAndStatus(String, &'static str),
    Tag(String),
    /// A sentence or more, which wraps.
    Prose(String),
    Link {
        text: String,
        to: String,
    },
    /// Places are percentages of the cell's width.
    Bar {
        from: f32,
        to: f32,
        point: Option<f32>,
        zero: Option<f32>,
    },
    #[serde(untagged)]
    Plain(String),
    #[serde(untagged)]
    Figure(Figure),
}

impl Cell {
    pub fn count(count: u64) -> Cell {
        Cell::Figure(Figure::Count(count))
    }

    pub fn decimal(value: Option<f64>, places_in_files: usize, form: Notation) -> Cell {
        Cell::Figure(Figure::Decimal { value, places_in_files, form })
    }

    /// What a terminal shows of it.
    pub fn text(&self) -> String {
        match self {
            Cell::Name(text)
            | Cell::NameAndStatus(text, _)
            | Cell::Tag(text)
            | Cell::Prose(text)
            | Cell::Link { text, .. }
            | Cell::Plain(text) => text.clone(),
            Cell::Bar { .. } => String::new(),
            Cell::Figure(figure) => String::from(*figure),
        }
    }

    pub fn name(name: impl Into<String>) -> Cell {
        Cell::Name(name.into())
    }

    /// A word that says what went wrong.
    pub fn tag(word: impl Into<String>) -> Cell {
        Cell::Tag(word.into())
    }

    /// Opens one of the document's games.
    pub fn game(number: u64) -> Cell {
        Cell::Link { text: format!("Game {number}"), to: format!("game-{number}") }
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Cell {
        Cell::Plain(text)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Cell {
        Cell::Plain(text.to_owned())
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.rows.iter().map(|row| row.iter().map(Cell::text).collect());
        f.write_str(&grid(&Vec::from_iter(self.titles.iter().map(String::as_str)), rows))
    }
}
