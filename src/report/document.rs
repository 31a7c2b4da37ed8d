//! The one document behind every output, and the four ways to lay it out.

use std::path::Path;

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::cards::Card;
use super::html::bundle::Bundle;
use super::matches::ShownMatch;
use super::replay::Replay;
use super::sections::games::Counts;
use super::sheet::Sheet;
use super::table::Table;
use super::terminal::console;
use crate::base::files::replace;
use crate::base::text::shell_path;

pub const REPORT: &str = "report.html";
const BODY: &str = include_str!("html/document.html");
const STYLE: &str =
    concat!(include_str!("html/styles/document.css"), include_str!("html/styles/replay.css"));

/// Everything that a command has to show. Each renderer takes the blocks that suit it.
///
/// The serialized form is what a page's scripts are given.
#[derive(Default, Serialize)]
pub struct Document<'a> {
    pub title: String,
    pub summary: String,
    /// A few words each, in a row under the summary.
    pub facts: Vec<String>,
    pub warnings: Vec<String>,
    #[serde(rename = "cards", serialize_with = "cards_alone")]
    pub blocks: Vec<Block<'a>>,
    /// The games that the cards link to.
    pub games: Vec<Replay>,
    /// Makes the page a run's, with a list of games and a projector view.
    #[serde(flatten)]
    pub run: Option<RunData>,
    /// Whether a terminal shows the warnings, which a page always does.
    #[serde(skip)]
    pub prints_warnings: bool,
}

/// One part of a [`Document`].
pub enum Block<'a> {
    /// A box on the page.
    Card(Card),
    /// Text for the terminal. It is passed over if it is empty.
    Paragraph(String),
    /// A table for the terminal.
    Table(Table),
    /// A CSV file, whose rows `--json` has too.
    MainSheet(Sheet<'a>),
    /// A CSV file that `--json` leaves out.
    Sheet(Sheet<'a>),
    /// A key of `--json` and its value. Of two blocks with one key, the later counts.
    Json(&'static str, Value),
}

fn cards_alone<S: Serializer>(blocks: &[Block], serializer: S) -> Result<S::Ok, S::Error> {
    let cards = blocks.iter().filter_map(|block| match block {
        Block::Card(card) => Some(card),
        Block::Paragraph(_) | Block::Table(_) => None,
        Block::MainSheet(_) | Block::Sheet(_) | Block::Json(..) => None,
    });
    serializer.collect_seq(cards)
}

/// What the page of a run needs for its list of games and its projector view.
#[derive(Serialize)]
pub struct RunData {
    pub bots: Vec<String>,
    /// Each bot's time for a game and for each further move, in ms, if it plays on a clock.
    pub clocks: Vec<Option<[u128; 2]>>,
    pub played: u64,
    /// As a command takes it. A published page has none, and then gives no commands.
    pub folder: Option<String>,
    /// Whether more games are on their way to the page.
    pub is_live: bool,
    /// If not, the run may be resumed.
    pub is_complete: bool,
    pub counts: Counts,
    pub matches: Vec<ShownMatch>,
}

/// The page that `script` fills with a run's document.
pub const fn run_page(script: &str) -> Bundle<'_> {
    Bundle { body: BODY, styles: &[STYLE, include_str!("html/styles/report.css")], script }
}

impl<'a> Document<'a> {
    /// One file that works offline.
    pub fn html(&self) -> Result<String> {
        let page = match self.run {
            Some(_) => run_page(
                "import { embedded } from 'document'; import { showReport } from 'report'; showReport(embedded());",
            ),
            None => {
                let script =
                    "import { embedded, showDocument } from 'document'; showDocument(embedded());";
                Bundle { body: BODY, styles: &[STYLE], script }
            }
        };
        page.html(self)
    }

    /// Returns the sheets, each of which is a CSV file.
    pub fn sheets(&mut self) -> impl Iterator<Item = &mut Sheet<'a>> {
        self.blocks.iter_mut().filter_map(|block| match block {
            Block::MainSheet(sheet) | Block::Sheet(sheet) => Some(sheet),
            Block::Card(_) | Block::Paragraph(_) | Block::Table(_) | Block::Json(..) => None,
        })
    }

    /// Replaces the CSV files and the page in `folder`. The caller must hold `Run::lock_tables`.
    pub fn save(&mut self, folder: &Path) -> Result<()> {
        let remedy = format!("run: referee report {}", shell_path(folder));
        self.sheets().try_for_each(|sheet| sheet.save_as(&sheet.path_in(folder), &remedy))?;
        replace(&folder.join(REPORT), self.html()?)
    }

    /// Prints the paragraphs, the tables and the summary, each after a blank line.
    pub fn print(&self) -> Result<()> {
        self.warnings.iter().filter(|_| self.prints_warnings).for_each(console::warn);
        let parts = self.blocks.iter().filter_map(|block| match block {
            Block::Paragraph(text) => Some(text.clone()),
            Block::Table(table) => Some(table.to_string()),
            Block::Card(_) | Block::MainSheet(_) | Block::Sheet(_) | Block::Json(..) => None,
        });
        let parts = parts.chain([self.summary.clone()]).filter(|part| !part.is_empty());
        console::say(format!("\n{}", Vec::from_iter(parts).join("\n\n")))
    }

    /// Prints the object that `--json` asks for. Without that flag it prints nothing.
    pub fn print_json_if_asked(&self) -> Result<()> {
        if !console::is_stdout_reserved() {
            return Ok(());
        }
        let entries = self.blocks.iter().filter_map(|block| match block {
            Block::MainSheet(sheet) => Some((sheet.name, sheet.json())),
            Block::Json(key, value) => Some((*key, value.clone())),
            Block::Card(_) | Block::Paragraph(_) | Block::Table(_) | Block::Sheet(_) => None,
        });
        console::to_stdout(|out| Ok(writeln!(out, "{}", Value::from_iter(entries))?))
    }
}
