//! Turns arguments and `[[bot]]` tables into named bots.

mod at_revision;
pub mod bot_folder;
pub mod candidate;
mod command_line;
mod entry;
mod names;
mod prefixes;

use anyhow::Result;

use super::bot::Bot;
use super::driver::Driver;
use super::submission::Skipped;
use candidate::FolderReader;

pub use entry::{Entry, UnknownBot};

#[derive(Debug, Default)]
pub struct Roster {
    pub bots: Vec<Bot>,
    /// What was passed over in folders, each with the reason.
    pub skipped: Vec<Skipped>,
}

impl Roster {
    /// The bots that `entries` name, each with a name of its own. `driver` is the run's.
    pub fn find_bots(
        entries: &[Entry],
        driver: Option<&Driver>,
        read_folder: &mut FolderReader,
    ) -> Result<Vec<Bot>> {
        let mut candidates = Vec::new();
        for entry in entries {
            candidates.extend(entry.without_prefixes(driver)?.resolve(read_folder)?);
        }
        names::make_unique(candidates)
    }

    /// A line on each choice that was made among somebody's files.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.bots.iter().flat_map(|bot| {
            let notes = bot.submission.iter().flat_map(|submission| &submission.notes);
            notes.map(|note| format!("{}: {note}", bot.name))
        })
    }
}
