//! What may be written before a bot: its time limit, its protocol, and a course's driver.

use anyhow::Result;

use super::command_line::{CommandLine, quoted};
use super::entry::Entry;
use crate::base::error::refuse;
use crate::base::files::expand_home;
use crate::bots::driver::Driver;
use crate::bots::protocol::Protocol;

impl Entry {
    /// The same entry, with its prefixes as settings. `for_all` is the run's `--driver`.
    pub(super) fn without_prefixes(&self, for_all: Option<&Driver>) -> Result<Entry> {
        let mut entry = self.clone();
        entry.take_time_prefix();
        if let Some((protocol, rest)) = entry.command_text().and_then(Protocol::split_prefix) {
            entry.command = CommandLine::Text(rest.to_owned());
            entry.protocol = Some(protocol);
        }
        entry.take_time_prefix();
        if let Some(driver) = entry.take_prefix(Driver::built_in) {
            if !entry.names_files() {
                let what = quoted(entry.command_text().unwrap_or_default());
                let prefix = driver.name();
                refuse!(
                    "{prefix}: takes a file or a folder, and there is no `{what}`. Check the path."
                );
            }
            entry.driver = Some(driver);
        } else if entry.names_files() {
            entry.driver = for_all.cloned();
        }
        Ok(entry)
    }

    /// Takes `100ms:` or `10+0.1:` off the command.
    pub(super) fn take_time_prefix(&mut self) {
        if let Some(limit) = self.take_prefix(|text| text.parse().ok()) {
            self.move_time = Some(limit);
            self.tc = None;
        } else if let Some(clock) =
            self.take_prefix(|text| text.parse().ok().filter(|_| text.contains('+')))
        {
            self.move_time = None;
            self.tc = Some(clock);
        }
    }

    /// A file or a program that is really called so wins.
    fn take_prefix<T>(&mut self, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        let text = self.command_text()?;
        let (prefix, rest) = text.split_once(':')?;
        let value = read(prefix).filter(|_| !prefix.contains(char::is_whitespace))?;
        let program = self.command.words().ok().and_then(|words| words.into_iter().next());
        if self.exists(text) || program.is_some_and(|program| self.exists(&program)) {
            return None;
        }
        self.command = CommandLine::Text(rest.to_owned());
        Some(value)
    }

    /// Whether it is a file or a folder, perhaps at a revision, rather than a command line.
    fn names_files(&self) -> bool {
        self.command.whole().is_some_and(|whole| self.exists(whole))
            || self.split_revision().is_some()
    }

    pub(super) fn exists(&self, name: &str) -> bool {
        self.working_folder().join(expand_home(name)).exists()
    }
}
