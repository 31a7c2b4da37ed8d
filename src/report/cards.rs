//! The pieces of a page, as `scripts/cards.js` draws them. All text stays text.

use serde::Serialize;

use super::chart::Chart;
use super::table::Table;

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
