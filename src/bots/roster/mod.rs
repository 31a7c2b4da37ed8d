//! Turns arguments and `[[bot]]` tables into named bots.

mod at_revision;
pub mod bot_folder;
pub mod candidate;
mod command_line;
mod entry;
mod names;
mod prefixes;
mod tables;

use std::collections::HashSet;

use anyhow::Result;

use super::bot::Bot;
use super::conditions::Conditions;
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
    /// The bots that `entries` name, each with a name of its own.
    pub fn find_bots(
        entries: &[Entry],
        conditions: &Conditions,
        read_folder: &mut FolderReader,
    ) -> Result<Vec<Bot>> {
        let mut candidates = Vec::new();
        for entry in entries {
            candidates.extend(entry.without_prefixes(conditions)?.resolve(read_folder)?);
        }
        names::make_unique(candidates)
    }

    /// A line on each choice that was made among somebody's files, and on each function's form.
    /// A line that several versions of one bot share comes once.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let mut said = HashSet::new();
        let lines = self.bots.iter().flat_map(|bot| {
            let notes = bot.submission.iter().flat_map(|submission| &submission.notes);
            let form = bot.function().filter(|it| it.form.is_whole() && !bot.is_graded());
            notes
                .map(|note| format!("{}: {note}", bot.name))
                .chain(form.map(|it| format!("{} {}.", bot.name, it.form.in_words())))
        });
        lines.filter(move |line| said.insert(line.clone()))
    }
}
