//! Lets an argument call a `[[bot]]` table by its name, with a time, a revision or further words.

use std::path::Path;

use super::command_line::CommandLine;
use super::entry::{BLANK, Entry};
use crate::base::files::stem_of;
use crate::engine::builtin::Builtin;
use crate::process::words::quote;

impl Entry {
    /// What a `BOT` argument enters. It may call one of `tables` by its name.
    pub fn among(argument: &str, tables: &[Entry]) -> Entry {
        let table = |what: &str| {
            let is_taken = Builtin::is_named_by(what) || Path::new(what).exists();
            let is_meant = |entry: &&Entry| {
                (entry.name.is_some() || !is_taken) && entry.label().as_deref() == Some(what)
            };
            tables.iter().find(is_meant).cloned()
        };
        let at_revision = |what: &str| {
            let is_one_word = !what.contains(char::is_whitespace) && !Path::new(what).exists();
            let (label, rev) = what.split_once('@').filter(|_| is_one_word)?;
            Some(Entry { rev: Some(rev.to_owned()), name: Some(what.to_owned()), ..table(label)? })
        };
        // Further words go to a table that has a `name`, since a file of that name may be its stale build.
        let with_words = |what: &str| {
            let (first, words) = what.split_once(' ').filter(|_| !Path::new(what).exists())?;
            let name = first.split('@').next();
            tables.iter().find(|entry| entry.name.as_deref() == name)?;
            let entry = table(first).or_else(|| at_revision(first))?;
            Some(Entry { command: entry.command_with(words)?, ..entry })
        };
        let typed = Entry::from_argument(argument);
        let adapted = || {
            let what = typed.command_text()?;
            if let Some(entry) = table(what) {
                return Some(Entry { name: typed.name.clone(), ..entry });
            }
            let mut timed = typed.clone();
            // A mistake in it is reported when the bot is looked for.
            _ = timed.take_time_prefix();
            let rest = timed.command_text()?;
            let mut entry =
                table(rest).or_else(|| at_revision(rest)).or_else(|| with_words(rest))?;
            if rest != what {
                entry = Entry { move_time: timed.move_time, tc: timed.tc, ..entry };
            }
            // Checkpoints are versions of the table itself.
            let name =
                entry.name.clone().filter(|_| what.contains(BLANK)).unwrap_or(what.to_owned());
            Some(Entry { name: typed.name.clone().or(Some(name)), ..entry })
        };
        table(argument).or_else(adapted).unwrap_or(typed)
    }

    /// Its command, followed by `words` as they were typed.
    fn command_with(&self, words: &str) -> Option<CommandLine> {
        let more = CommandLine::Text(words.to_owned());
        Some(match &self.command {
            CommandLine::Text(text) if !self.exists(text) => {
                CommandLine::Text(format!("{text} {words}"))
            }
            CommandLine::Text(file) => CommandLine::Text(format!("{} {words}", quote(file))),
            CommandLine::Words(own) => {
                CommandLine::Words([own.clone(), more.words().ok()?].concat())
            }
        })
    }

    /// The name that an argument can call this table by.
    pub fn label(&self) -> Option<String> {
        let first_word = || Some(stem_of(Path::new(self.command.words().ok()?.first()?)));
        self.name.clone().or_else(first_word)
    }
}
