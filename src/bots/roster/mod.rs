//! Turns arguments and `[[bot]]` tables into named bots.

mod at_revision;
mod bot_folder;
mod command_line;
mod entry;
mod folder;
mod names;
mod prefixes;

use anyhow::Result;

use super::bot::Bot;
use super::conditions::Conditions;
use super::recipe::Program;

pub use entry::{Entry, UnknownBot};
pub use folder::{Expecting, Skipped};

#[derive(Debug, Default)]
pub struct Roster {
    pub bots: Vec<Bot>,
    /// What was passed over in folders, each with the reason.
    pub skipped: Vec<Skipped>,
}

/// A bot that may not have its final name yet.
struct Candidate {
    bot: Bot,
    is_named: bool,
}

impl Candidate {
    fn new(name: String, program: Program) -> Candidate {
        Candidate { bot: Bot::new(name, program), is_named: false }
    }
}

impl Roster {
    /// For the commands that take one bot. It may still turn out to be several.
    pub fn of_one(entry: Entry, conditions: &Conditions) -> Result<Roster> {
        Roster::search(&[entry], conditions, Expecting::One)
    }

    pub fn search(
        entries: &[Entry],
        conditions: &Conditions,
        expecting: Expecting,
    ) -> Result<Roster> {
        let mut candidates = Vec::new();
        let mut skipped = Vec::new();

        for entry in entries {
            let entry = entry.without_prefixes(conditions.driver.as_ref())?;
            candidates.extend(entry.resolve(&mut folder::Search {
                skipped: &mut skipped,
                follows_links: !conditions.sandbox,
                expecting,
                driver: entry.driver.as_ref(),
            })?);
        }
        let mut bots = names::make_unique(candidates)?;
        for bot in &mut bots {
            match bot.check_size(conditions.size) {
                // One student's `bot.toml` does not stop a grading.
                Err(error) if matches!(expecting, Expecting::Class | Expecting::Submission) => {
                    bot.program = Program::Unusable(error.to_string());
                }
                checked => checked?,
            }
        }
        Ok(Roster { bots, skipped })
    }

    /// A line on each choice that was made among somebody's files.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.bots.iter().flat_map(|bot| {
            let notes = bot.submission.iter().flat_map(|submission| &submission.notes);
            notes.map(|note| format!("{}: {note}", bot.name))
        })
    }
}
