//! The pieces of a page, as `scripts/cards.js` draws them. All text stays text.

use serde::Serialize;

use super::chart::Chart;
use super::table::Table;

/// A titled box on a page, which holds tables, charts and text.
#[derive(Serialize)]
pub struct Card {
    id: String,
    title: String,
    note: String,
    is_narrow: bool,
    contents: Vec<Content>,
}

impl Card {
    /// `id` names the card in the page's address, and differs from every other card's.
    pub fn new(id: impl Into<String>, title: impl Into<String>) -> Card {
        Card {
            id: id.into(),
            title: title.into(),
            note: String::new(),
            is_narrow: false,
            contents: Vec::new(),
        }
    }

    pub fn note(self, note: impl Into<String>) -> Card {
        Card { note: note.into(), ..self }
    }

    /// Two narrow cards share a row.
    pub fn narrow_if(self, is_narrow: bool) -> Card {
        Card { is_narrow, ..self }
    }

    pub fn with(mut self, content: impl Into<Content>) -> Card {
        self.contents.push(content.into());
        self
    }
}

/// One thing that a [`Card`] holds.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Text(String),
    Warning(String),
    /// Text that keeps its lines and spaces.
    Verbatim(String),
    Table(Table),
    Chart(Chart),
    /// Side by side, where there is room.
    Row(Vec<Content>),
    /// A menu, of which one item's contents are shown.
    Choice {
        label: &'static str,
        items: Vec<(String, Vec<Content>)>,
    },
    /// Each bot's name, and its result against each of the others.
    HeatMap(Vec<(String, Vec<Option<Heat>>)>),
    /// The page's matches, in a column for each stage.
    Bracket {},
}

impl From<Table> for Content {
    fn from(table: Table) -> Content {
        Content::Table(table)
    }
}

impl From<Chart> for Content {
    fn from(chart: Chart) -> Content {
        Content::Chart(chart)
    }
}

/// One cell of a heat map: a bot's result against one opponent.
#[derive(Serialize)]
pub struct Heat {
    pub percent: String,
    /// Whether the gap is beyond chance.
    pub is_clear: bool,
    pub record: String,
    pub link: String,
}
