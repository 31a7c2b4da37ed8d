//! Defines [`Document`], which holds a command's results, and renders it as terminal text, HTML,
//! CSV or JSON.

use std::path::Path;

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::cards::Card;
use super::html::PageTemplate;
use super::matches::BracketMatch;
use super::replay::Replay;
use super::sections::games::RunResultCounts;
use super::sheet::DataSheet;
use super::table::Table;
use super::terminal::console;
use crate::base::files::write_atomically;
use crate::base::text::shell_quoted_path;

pub const REPORT_FILE: &str = "report.html";
const BODY_HTML: &str = include_str!("html/document.html");
const DOCUMENT_CSS: &str =
    concat!(include_str!("html/styles/document.css"), include_str!("html/styles/replay.css"));

/// The results that a command shows, in a form that can be rendered as terminal text, HTML, CSV or
/// JSON. Each renderer uses only the blocks that suit it.
///
/// A page's scripts receive the document serialized as JSON.
#[derive(Default, Serialize)]
pub struct Document<'a> {
    pub title: String,
    /// The conclusion, which a page shows under the title and a terminal prints last.
    pub summary: String,
    /// Short phrases, such as "200 games", that a page shows in a row under the summary.
    pub facts: Vec<String>,
    pub warnings: Vec<String>,
    #[serde(rename = "cards", serialize_with = "serialize_cards_only")]
    pub blocks: Vec<DocumentBlock<'a>>,
    /// The games that a reader can replay on the page.
    pub games: Vec<Replay>,
    /// The data for the list of games and the projector view, which replays games on a large board
    /// for an audience. Only the page of a whole run has it.
    #[serde(flatten)]
    pub run: Option<RunPageData>,
    /// Whether the warnings are printed on the terminal. The HTML page always shows them.
    #[serde(skip)]
    pub prints_warnings: bool,
}

/// One part of a [`Document`].
pub enum DocumentBlock<'a> {
    /// A titled box on the HTML page.
    Card(Card),
    /// A paragraph for the terminal. An empty paragraph is not printed.
    Paragraph(String),
    /// A table for the terminal.
    Table(Table),
    /// A table that is saved as a CSV file, and is also included in the output of `--json`.
    CsvAndJsonSheet(DataSheet<'a>),
    /// A table that is saved as a CSV file, but is not included in the output of `--json`.
    CsvOnlySheet(DataSheet<'a>),
    /// A key and its value in the output of `--json`. If two blocks have the same key, the later
    /// block wins.
    Json(&'static str, Value),
}

/// Serializes only the cards among `blocks`, since a page shows no other kind of block.
fn serialize_cards_only<S: Serializer>(
    blocks: &[DocumentBlock],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let cards = blocks.iter().filter_map(|block| match block {
        DocumentBlock::Card(card) => Some(card),
        DocumentBlock::Paragraph(_) | DocumentBlock::Table(_) => None,
        DocumentBlock::CsvAndJsonSheet(_)
        | DocumentBlock::CsvOnlySheet(_)
        | DocumentBlock::Json(..) => None,
    });
    serializer.collect_seq(cards)
}

/// The data that a run's page needs for its list of games and its projector view, which replays
/// games on a large board for an audience.
#[derive(Serialize)]
pub struct RunPageData {
    /// The name of each bot, indexed by bot id.
    pub bots: Vec<String>,
    /// Each bot's time control as `[base time, increment]` in milliseconds, or `None` for a bot
    /// with a fixed time per move.
    pub clocks: Vec<Option<[u128; 2]>>,
    /// The number of games that the run has played.
    pub played: u64,
    /// The run's folder, quoted for the shell commands that the page suggests. It is `None` for the
    /// anonymous copy of the page in `public/`, which suggests no commands.
    pub folder: Option<String>,
    /// Whether the page is following a run that is still playing games.
    pub is_live: bool,
    /// Whether the run has finished. An unfinished run can be resumed.
    pub is_complete: bool,
    pub counts: RunResultCounts,
    pub matches: Vec<BracketMatch>,
}

/// Returns the markup and styles of a run's page, with `script` as the JavaScript that starts the
/// page.
pub const fn run_page_template(script: &str) -> PageTemplate<'_> {
    PageTemplate {
        body: BODY_HTML,
        styles: &[DOCUMENT_CSS, include_str!("html/styles/report.css")],
        script,
    }
}

impl<'a> Document<'a> {
    /// Renders the document as a single HTML file that works offline.
    pub fn to_html(&self) -> Result<String> {
        let page = match self.run {
            Some(_) => run_page_template(
                "import { embedded } from 'document'; import { showReport } from 'report'; showReport(embedded());",
            ),
            None => {
                let script =
                    "import { embedded, showDocument } from 'document'; showDocument(embedded());";
                PageTemplate { body: BODY_HTML, styles: &[DOCUMENT_CSS], script }
            }
        };
        page.render(self)
    }

    /// Returns the document's data tables, each of which is saved as a CSV file.
    pub fn csv_sheets_mut(&mut self) -> impl Iterator<Item = &mut DataSheet<'a>> {
        self.blocks.iter_mut().filter_map(|block| match block {
            DocumentBlock::CsvAndJsonSheet(sheet) | DocumentBlock::CsvOnlySheet(sheet) => {
                Some(sheet)
            }
            DocumentBlock::Card(_)
            | DocumentBlock::Paragraph(_)
            | DocumentBlock::Table(_)
            | DocumentBlock::Json(..) => None,
        })
    }

    /// Writes the document's CSV files and its HTML page in `folder`. The caller must hold
    /// `Run::lock_report_files`.
    pub fn save(&mut self, folder: &Path) -> Result<()> {
        let remedy = format!("run: referee report {}", shell_quoted_path(folder));
        self.csv_sheets_mut()
            .try_for_each(|sheet| sheet.save_csv(&sheet.csv_path_in(folder), &remedy))?;
        write_atomically(&folder.join(REPORT_FILE), self.to_html()?)
    }

    /// Prints the paragraphs, the tables and the summary, each after a blank line.
    pub fn print(&self) -> Result<()> {
        self.warnings.iter().filter(|_| self.prints_warnings).for_each(console::warn);
        let parts = self.blocks.iter().filter_map(|block| match block {
            DocumentBlock::Paragraph(text) => Some(text.clone()),
            DocumentBlock::Table(table) => Some(table.to_string()),
            DocumentBlock::Card(_)
            | DocumentBlock::CsvAndJsonSheet(_)
            | DocumentBlock::CsvOnlySheet(_)
            | DocumentBlock::Json(..) => None,
        });
        let parts = parts.chain([self.summary.clone()]).filter(|part| !part.is_empty());
        console::print_result(format!("\n{}", Vec::from_iter(parts).join("\n\n")))
    }

    /// Prints the document as one JSON object on stdout if `--json` was given. Otherwise prints
    /// nothing.
    pub fn print_json_if_asked(&self) -> Result<()> {
        if !console::is_stdout_reserved_for_data() {
            return Ok(());
        }
        let entries = self.blocks.iter().filter_map(|block| match block {
            DocumentBlock::CsvAndJsonSheet(sheet) => Some((sheet.name, sheet.to_json())),
            DocumentBlock::Json(key, value) => Some((*key, value.clone())),
            DocumentBlock::Card(_)
            | DocumentBlock::Paragraph(_)
            | DocumentBlock::Table(_)
            | DocumentBlock::CsvOnlySheet(_) => None,
        });
        console::write_to_stdout(|out| Ok(writeln!(out, "{}", Value::from_iter(entries))?))
    }
}
