//! Reads a bot's command, which the user writes either as one string or as an array of words.

use anyhow::Result;
use serde::Deserialize;

use crate::base::error::{bad_input, refuse};
use crate::base::files::expand_home;
use crate::base::text::{escape_control_characters, truncate_with_ellipsis};
use crate::process::command_line;

const SHELL_OPERATORS: [&str; 7] = ["&&", "||", "|", ";", ">", "2>", "<"];

/// A command as the user wrote it: one string that has yet to be split, or an array of words.
#[derive(Clone, Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a string, or an array of strings: put the command in quotes"
)]
pub enum CommandLine {
    Text(String),
    Words(Vec<String>),
}

impl CommandLine {
    /// Splits the command into words, and expands `~`. Fails if the command is empty, has an
    /// unclosed quote, or uses a shell operator such as `&&`.
    pub(super) fn words(&self) -> Result<Vec<String>> {
        let words = match self {
            CommandLine::Words(words) => words.clone(),
            CommandLine::Text(text) => command_line::split(text).map_err(|_| {
                bad_input!(
                    "`{}` is not a file, and as a command line it has an unclosed quote. \
                     Check the path, or close the quote.",
                    excerpt_for_message(text)
                )
            })?,
        };
        if let CommandLine::Text(text) = self
            && let Some(sign) = SHELL_OPERATORS.iter().find(|&&sign| {
                text.contains(&format!(" {sign} ")) && words.iter().any(|word| word == sign)
            })
        {
            refuse!(
                "`{}` has a `{sign}`, but commands run without a shell. Write it as sh -c '...', \
                 or put it in a script.",
                excerpt_for_message(text)
            );
        }
        if words.first().is_none_or(String::is_empty) {
            refuse!(
                "a bot's command is empty. Name a file, a folder, a command line or a built-in bot, such as greedy."
            );
        }
        Ok(words.iter().map(|word| expand_home(word).to_string_lossy().into_owned()).collect())
    }

    /// Returns the whole command as one string, if it could be the name of a single file, folder or
    /// built-in bot. Returns `None` for an array of several words.
    pub(super) fn as_path_or_builtin_name(&self) -> Option<&str> {
        let whole = match self {
            CommandLine::Text(text) => Some(text),
            CommandLine::Words(words) => words.first().filter(|_| words.len() == 1),
        };
        whole.map(String::as_str).filter(|whole| !whole.is_empty())
    }
}

/// Shortens text that the user typed and escapes its control characters, for use in an error
/// message.
pub(super) fn excerpt_for_message(text: &str) -> String {
    escape_control_characters(&truncate_with_ellipsis(text, 200))
}
