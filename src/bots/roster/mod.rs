//! Turns command-line arguments and `[[bot]]` tables into bots with unique names.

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
use super::conditions::GameConditions;
use super::submission::SkippedSubmission;
use candidate::FindBotsInFolderFn;

pub use entry::{BotSpec, UnknownBotError};

/// The bots that were found for a run, and the submissions that were skipped.
#[derive(Debug, Default)]
pub struct Roster {
    pub bots: Vec<Bot>,
    /// The submissions that were found in folders but left out of the run, each with the reason.
    pub skipped: Vec<SkippedSubmission>,
}

impl Roster {
    /// Finds the bots that `entries` name, and gives each a unique name.
    pub fn find_bots(
        entries: &[BotSpec],
        conditions: &GameConditions,
        read_folder: &mut FindBotsInFolderFn,
    ) -> Result<Vec<Bot>> {
        let mut candidates = Vec::new();
        for entry in entries {
            candidates
                .extend(entry.with_prefixes_parsed(conditions)?.resolve_to_bots(read_folder)?);
        }
        names::assign_unique_names(candidates)
    }

    /// Returns lines for the user about the choices made among each submission's files, and about
    /// each Python function's format for boards and moves. A line that several versions of a bot
    /// share is returned once.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let mut said = HashSet::new();
        let lines = self.bots.iter().flat_map(|bot| {
            let notes = bot.submission.iter().flat_map(|submission| &submission.notes);
            let form = bot
                .python_function()
                .filter(|it| it.form.is_fully_specified() && !bot.is_from_grade_results());
            notes
                .map(|note| format!("{}: {note}", bot.name))
                .chain(form.map(|it| format!("{} {}.", bot.name, it.form.describe())))
        });
        lines.filter(move |line| said.insert(line.clone()))
    }
}
