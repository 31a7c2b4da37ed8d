//! The pieces of a page, as `scripts/cards.js` draws them. All text stays text.

use serde::Serialize;

use super::Chart;

#[derive(Serialize)]
pub struct Card {
    id: String,
    title: String,
    note: String,
    is_narrow: bool,
    blocks: Vec<Block>,
}

impl Card {
    /// `id` names the card in the page's address, and differs from every other card's.
    pub fn new(id: impl Into<String>, title: impl Into<String>) -> Card {
        Card {
            id: id.into(),
            title: title.into(),
            note: String::new(),
            is_narrow: false,
            blocks: Vec::new(),
        }
    }

    pub fn note(self, note: impl Into<String>) -> Card {
        Card { note: note.into(), ..self }
    }

    /// Two narrow cards share a row.
    pub fn narrow_if(self, is_narrow: bool) -> Card {
        Card { is_narrow, ..self }
    }

    pub fn with(mut self, block: impl Into<Block>) -> Card {
        self.blocks.push(block.into());
        self
    }
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Block {
    Text(String),
    Warning(String),
    Verbatim(String),
    Table(Table),
    Chart(Chart),
    /// Side by side, where there is room.
    Row(Vec<Block>),
    /// A menu, of which one item's blocks are shown.
    Choice {
        label: &'static str,
        items: Vec<(String, Vec<Block>)>,
    },
    /// Each bot's name, and its result against each of the others.
    HeatMap(Vec<(String, Vec<Option<Heat>>)>),
    /// The page's matches, in a column for each stage.
    Bracket {},
}

impl Block {
    pub fn text(text: impl Into<String>) -> Block {
        Block::Text(text.into())
    }

    /// Keeps its lines and spaces.
    pub fn verbatim(text: impl Into<String>) -> Block {
        Block::Verbatim(text.into())
    }
}

impl From<Table> for Block {
    fn from(table: Table) -> Block {
        Block::Table(table)
    }
}

impl From<Chart> for Block {
    fn from(chart: Chart) -> Block {
        Block::Chart(chart)
    }
}

#[derive(Serialize)]
pub struct Heat {
    pub percent: String,
    /// Whether the gap is beyond chance.
    pub is_clear: bool,
    pub record: String,
    pub link: String,
}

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
}

impl Cell {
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
