//! A page of cards, with games to step through.

use anyhow::Result;
use serde::Serialize;

use super::Replay;
use super::bundle::Bundle;
use super::cards::Card;

pub const BODY: &str = include_str!("document.html");
pub const STYLE: &str =
    concat!(include_str!("styles/document.css"), include_str!("styles/replay.css"));

#[derive(Default, Serialize)]
pub struct Document {
    pub title: String,
    pub summary: String,
    /// A few words each, in a row under the summary.
    pub facts: Vec<String>,
    pub warnings: Vec<String>,
    pub cards: Vec<Card>,
    /// The games that the cards link to.
    pub games: Vec<Replay>,
}

impl Document {
    /// One file that works offline.
    pub fn html(&self) -> Result<String> {
        let script = "import { embedded, showDocument } from 'document'; showDocument(embedded());";
        Bundle { body: BODY, styles: &[STYLE], script }.html(self)
    }
}
