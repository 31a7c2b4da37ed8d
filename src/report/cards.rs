//! Defines the cards (titled boxes) of an HTML page, which `scripts/cards.js` draws. Their text is
//! never interpreted as HTML.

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
    contents: Vec<CardContent>,
}

impl Card {
    /// Creates an empty card. `id` names the card in the page's URL, and must be unique on the
    /// page.
    pub fn new(id: impl Into<String>, title: impl Into<String>) -> Card {
        Card {
            id: id.into(),
            title: title.into(),
            note: String::new(),
            is_narrow: false,
            contents: Vec::new(),
        }
    }

    /// Sets the line of explanation that is shown under the card's title.
    pub fn with_note(self, note: impl Into<String>) -> Card {
        Card { note: note.into(), ..self }
    }

    /// Makes the card half as wide as the page if `is_narrow` is true, so that two cards share a
    /// row.
    pub fn half_width_if(self, is_narrow: bool) -> Card {
        Card { is_narrow, ..self }
    }

    /// Adds a table, a chart or other content to the end of the card.
    pub fn with_content(mut self, content: impl Into<CardContent>) -> Card {
        self.contents.push(content.into());
        self
    }
}

/// One item in a [`Card`], such as a paragraph, a table or a chart.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CardContent {
    Text(String),
    Warning(String),
    /// Preformatted text, which is shown with its line breaks and spaces unchanged.
    Verbatim(String),
    Table(Table),
    Chart(Chart),
    /// Several items that are laid out side by side if the page is wide enough.
    Row(Vec<CardContent>),
    /// A drop-down menu. The page shows the contents of the selected item only.
    Choice {
        label: &'static str,
        items: Vec<(String, Vec<CardContent>)>,
    },
    /// A grid of head-to-head results. Each row has a bot's name and its result against each other
    /// bot.
    HeatMap(Vec<(String, Vec<Option<HeatMapCell>>)>),
    /// A tournament bracket, which shows the document's matches in one column for each stage.
    Bracket {},
}

impl From<Table> for CardContent {
    fn from(table: Table) -> CardContent {
        CardContent::Table(table)
    }
}

impl From<Chart> for CardContent {
    fn from(chart: Chart) -> CardContent {
        CardContent::Chart(chart)
    }
}

/// One cell of a heat map: a bot's result against one opponent.
#[derive(Serialize)]
pub struct HeatMapCell {
    /// The bot's score against the opponent, as a whole percentage.
    pub percent: String,
    /// Whether the difference between the two bots is statistically significant.
    pub is_clear: bool,
    /// The wins, draws, losses and Elo interval, shown when the mouse is over the cell.
    pub record: String,
    /// The URL fragment that opens the list of games between the two bots.
    pub link: String,
}
