//! The programs in a folder that may be the bot.

use super::protocol::Protocol;
use super::recipe::Recipe;

/// One of the programs in a folder that may be the bot.
#[derive(Clone, Debug)]
pub struct Alternative {
    /// Its path in the folder, for a person.
    pub label: String,
    /// Whether the files give no reason to prefer the one before it.
    pub is_tied: bool,
    /// Whether its code names the protocol's keys.
    pub speaks_protocol: bool,
    pub recipe: Recipe,
    pub protocol: Option<Protocol>,
}
