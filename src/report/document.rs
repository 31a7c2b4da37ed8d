//! The one document behind every output, and the four ways to lay it out.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::cards::Card;
use super::html::bundle::Bundle;
use super::matches::ShownMatch;
use super::replay::Replay;
use super::sections::games::Counts;
use super::sheet::Sheet;
use super::terminal::console;
use super::terminal::paragraph::Paragraph;
use crate::base::files::replace;

pub const REPORT: &str = "report.html";
const BODY: &str = include_str!("html/document.html");
const STYLE: &str =
    concat!(include_str!("html/styles/document.css"), include_str!("html/styles/replay.css"));

/// What is serialized is what a page's scripts are given.
#[derive(Default, Serialize)]
pub struct Document<'a> {
    pub title: String,
    pub summary: String,
    /// A few words each, in a row under the summary.
    pub facts: Vec<String>,
    pub warnings: Vec<String>,
    pub cards: Vec<Card>,
    /// The games that the cards link to.
    pub games: Vec<Replay>,
    /// Makes the page a run's, with a list of games and a projector view.
    #[serde(flatten)]
    pub run: Option<RunData>,
    /// What is printed above the summary.
    #[serde(skip)]
    pub paragraphs: Vec<Paragraph>,
    #[serde(skip)]
    pub prints_warnings: bool,
    /// Those that `--json` has too.
    #[serde(skip)]
    pub main_sheets: Vec<Sheet<'a>>,
    #[serde(skip)]
    pub other_sheets: Vec<Sheet<'a>>,
    #[serde(skip)]
    pub json: Vec<(&'static str, Value)>,
}

#[derive(Serialize)]
pub struct RunData {
    pub bots: Vec<String>,
    /// Each bot's time for a game and for each further move, in ms, if it plays on a clock.
    pub clocks: Vec<Option<[u128; 2]>>,
    pub played: u64,
    /// As a command takes it.
    pub folder: String,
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

impl Document<'_> {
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

    /// Replaces the CSV files and the page. Hold `Run::lock_tables`.
    pub fn save(&self, folder: &Path) -> Result<()> {
        self.main_sheets
            .iter()
            .chain(&self.other_sheets)
            .try_for_each(|sheet| sheet.save(folder))?;
        replace(&folder.join(REPORT), self.html()?)
    }

    pub fn print(&self) -> Result<()> {
        self.warnings.iter().filter(|_| self.prints_warnings).for_each(console::warn);
        let parts = self.paragraphs.iter().map(Paragraph::to_string).chain([self.summary.clone()]);
        console::say(format!(
            "\n{}",
            Vec::from_iter(parts.filter(|part| !part.is_empty())).join("\n\n")
        ))
    }

    pub fn print_json(&self) -> Result<()> {
        let mut object = Value::from_iter(self.json.iter().cloned());
        for sheet in &self.main_sheets {
            object[sheet.name] = sheet.json()?;
        }
        console::to_stdout(|out| Ok(writeln!(out, "{object}")?))
    }
}
