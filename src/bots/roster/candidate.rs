//! Defines `BotAwaitingUniqueName`, a bot that has been found but may not have its final name yet.

use std::path::Path;

use anyhow::Result;

use crate::bots::bot::Bot;
use crate::bots::driver::Driver;
use crate::bots::recipe::BotProgram;

/// A bot that has been found on disk, and that may still be renamed to make its name unique.
pub struct BotAwaitingUniqueName {
    pub bot: Bot,
    /// Whether the user chose the bot's name, which must then not be changed.
    pub is_named_by_user: bool,
    /// Whether the bot is one of several versions in a league that may share a name.
    pub is_league_version: bool,
}

impl BotAwaitingUniqueName {
    pub fn new(name: String, program: BotProgram) -> BotAwaitingUniqueName {
        BotAwaitingUniqueName {
            bot: Bot::new(name, program),
            is_named_by_user: false,
            is_league_version: false,
        }
    }
}

/// A callback that returns the bots in a folder or a zip. It also receives the wrapper program
/// (`Driver`) that will call those bots' code, if there is one.
pub type FindBotsInFolderFn<'a> =
    dyn FnMut(&Path, Option<&Driver>) -> Result<Vec<BotAwaitingUniqueName>> + 'a;
