//! The programs in a folder that may be the bot.

use std::path::PathBuf;

use super::protocol::Protocol;
use super::recipe::Recipe;

/// One of the programs in a folder that may be the bot.
#[derive(Clone, Debug)]
pub struct Alternative {
    /// Its path in the folder, for a person. A program that can run from two places is there twice.
    pub label: String,
    pub traits: Traits,
    pub recipe: Recipe,
    pub protocol: Option<Protocol>,
}

/// What its files show.
#[derive(Clone, Debug, Default)]
pub struct Traits {
    /// Whether it seems to read requests. Nobody's `clean.sh` is run on the off chance.
    pub is_worth_trying: bool,
    /// Whether it, or what it uses, names the protocol's keys.
    pub speaks_protocol: bool,
    /// Whether its own file does.
    pub names_keys_itself: bool,
    /// `main.*` or `bot.*` at the top, with no numbered copy beside it.
    pub is_main: bool,
    pub is_unedited_starter: bool,
    pub is_test: bool,
    pub file: PathBuf,
    /// The other files that it imports or names.
    pub uses: Vec<PathBuf>,
    /// The same for two copies of a file that stands alone.
    pub digest: Option<String>,
}

impl Alternative {
    pub fn uses(&self, other: &Alternative) -> bool {
        self.traits.uses.contains(&other.traits.file)
    }
}
