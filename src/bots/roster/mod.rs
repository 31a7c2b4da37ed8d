//! Turns arguments and `[[bot]]` tables into named bots, and gets them ready to launch.
//!
//! An [`Entry`] is what the user wrote, and may stand for a whole folder of bots. A [`Bot`] is one
//! competitor as the run records it; until its name is final it is a `Candidate`. An [`Entrant`]
//! is a bot that has been built, and can be started.

mod at_revision;
mod bot;
mod bot_folder;
mod command_line;
mod entry;
mod folder;
mod names;
mod prefixes;
mod ready;

use anyhow::Result;

pub use super::protocol::Protocol;
pub use super::toolchain::copy_snapshots;
pub use bot::Bot;
pub use entry::Entry;
pub use ready::{Entrant, freeze, get_ready};

use crate::bots::Conditions;
use crate::bots::toolchain::Program;

#[derive(Debug, Default)]
pub struct Roster {
    pub bots: Vec<Bot>,
    /// What was passed over in folders, each with the reason.
    pub skipped: Vec<String>,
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
    pub fn assemble(entries: &[Entry], conditions: &Conditions) -> Result<Roster> {
        Roster::search(entries, conditions, false)
    }

    /// For the commands that take one bot. It may still turn out to be several.
    pub fn of_one(entry: Entry, conditions: &Conditions) -> Result<Roster> {
        Roster::search(&[entry], conditions, true)
    }

    fn search(entries: &[Entry], conditions: &Conditions, expects_one: bool) -> Result<Roster> {
        let mut candidates = Vec::new();
        let mut skipped = Vec::new();
        for entry in entries {
            let entry = entry.without_prefixes(conditions.driver.as_ref())?;
            candidates.extend(entry.resolve(&mut folder::Search {
                skipped: &mut skipped,
                follows_links: !conditions.sandbox,
                expects_one,
            })?);
        }
        let bots = names::make_unique(candidates)?;
        bots.iter().try_for_each(|bot| bot.check_size(conditions.size))?;
        Ok(Roster { bots, skipped })
    }
}
