//! Lets a command-line argument refer to a `[[bot]]` table by name, and add a time control, a git
//! revision or more arguments.

use std::path::Path;

use super::command_line::CommandLine;
use super::entry::{BotSpec, CHECKPOINT_PLACEHOLDER};
use crate::base::files::stem_of;
use crate::engine::builtin::Builtin;
use crate::process::command_line::quote;

impl BotSpec {
    /// Returns the entry for a `BOT` argument. If the argument names one of the `[[bot]]` tables in
    /// `tables`, the entry is based on that table.
    pub fn from_argument_or_config_table(argument: &str, tables: &[BotSpec]) -> BotSpec {
        let table = |what: &str| {
            let is_taken = Builtin::is_builtin_name(what) || Path::new(what).exists();
            let is_meant = |entry: &&BotSpec| {
                (entry.name.is_some() || !is_taken)
                    && entry.name_or_program_stem().as_deref() == Some(what)
            };
            tables.iter().find(is_meant).cloned()
        };
        let at_revision = |what: &str| {
            let is_one_word = !what.contains(char::is_whitespace) && !Path::new(what).exists();
            let (label, rev) = what.split_once('@').filter(|_| is_one_word)?;
            Some(BotSpec {
                rev: Some(rev.to_owned()),
                name: Some(what.to_owned()),
                ..table(label)?
            })
        };
        // An argument such as `mine --depth 3` adds arguments to the `[[bot]]` table called `mine`,
        // but only if the table sets that `name` explicitly. The table is then used even if a file
        // called `mine` exists, because the file may be an old build.
        let with_words = |what: &str| {
            let (first, words) = what.split_once(' ').filter(|_| !Path::new(what).exists())?;
            let name = first.split('@').next();
            tables.iter().find(|entry| entry.name.as_deref() == name)?;
            let entry = table(first).or_else(|| at_revision(first))?;
            Some(BotSpec { command: entry.command_with_arguments(words)?, ..entry })
        };
        let typed = BotSpec::from_argument(argument);
        let adapted = || {
            let what = typed.command_text()?;
            if let Some(entry) = table(what) {
                return Some(BotSpec { name: typed.name.clone(), ..entry });
            }
            let mut timed = typed.clone();
            // An invalid time prefix is ignored here, and is reported later when the bot is looked
            // up.
            _ = timed.extract_time_control_prefix();
            let rest = timed.command_text()?;
            let mut entry =
                table(rest).or_else(|| at_revision(rest)).or_else(|| with_words(rest))?;
            if rest != what {
                entry = BotSpec { move_time: timed.move_time, tc: timed.tc, ..entry };
            }
            // The bot is normally named after the argument as it was typed. If the argument
            // contains `{}`, the placeholder for a training checkpoint, the name from the `[[bot]]`
            // table is used instead, because the checkpoints are versions of that bot.
            let name = entry
                .name
                .clone()
                .filter(|_| what.contains(CHECKPOINT_PLACEHOLDER))
                .unwrap_or(what.to_owned());
            Some(BotSpec { name: typed.name.clone().or(Some(name)), ..entry })
        };
        table(argument).or_else(adapted).unwrap_or(typed)
    }

    /// Returns the entry's command with the extra arguments `words` appended as they were typed.
    fn command_with_arguments(&self, words: &str) -> Option<CommandLine> {
        let more = CommandLine::Text(words.to_owned());
        Some(match &self.command {
            CommandLine::Text(text) if !self.path_exists(text) => {
                CommandLine::Text(format!("{text} {words}"))
            }
            CommandLine::Text(file) => CommandLine::Text(format!("{} {words}", quote(file))),
            CommandLine::Words(own) => {
                CommandLine::Words([own.clone(), more.words().ok()?].concat())
            }
        })
    }

    /// Returns the name by which an argument can refer to this `[[bot]]` table: its `name`, or else
    /// its program's name without the extension.
    pub fn name_or_program_stem(&self) -> Option<String> {
        let first_word = || Some(stem_of(Path::new(self.command.words().ok()?.first()?)));
        self.name.clone().or_else(first_word)
    }
}
