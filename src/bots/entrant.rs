//! A bot that is ready to launch.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use super::files::ledger::Mismatch;
use super::files::tracker::Tracker;
use super::protocol::Protocol;
use crate::base::text::printable;
use crate::base::time_limit::TimeControl;
use crate::process::Launch;

#[derive(Clone, Debug)]
pub struct Entrant {
    pub name: String,
    pub protocol: Protocol,
    pub time: TimeControl,
    pub send_clock: bool,
    /// How to start it, or why it cannot be started.
    pub launch: Result<Launch, String>,
    /// The values that have been filled into its command, as in `gap=0`.
    pub values: String,
    /// A file that was not as its list had it, when it got ready.
    pub changed_file: Option<String>,
    pub is_snapshot: bool,
    pub tracker: Arc<Tracker>,
}

/// A bot is no longer the version that was entered. The text names the file and the fix.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct OtherVersion(pub String);

impl Entrant {
    /// The same bot, with each `{NAME}` in its command's words and its environment filled in.
    pub fn with_values(&self, values: &BTreeMap<String, String>) -> Entrant {
        let mut filled = self.clone();
        filled.values =
            Vec::from_iter(values.iter().map(|(name, value)| format!("{name}={value}"))).join(" ");
        for text in
            filled.launch.iter_mut().flat_map(|it| it.argv.iter_mut().chain(it.env.values_mut()))
        {
            let mut pieces = text.split('{');
            let start = pieces.next().unwrap_or_default().to_owned();
            *text = pieces.fold(start, |text, piece| {
                match piece.split_once('}').and_then(|(name, rest)| Some((values.get(name)?, rest)))
                {
                    Some((value, rest)) => text + value + rest,
                    None => text + "{" + piece,
                }
            });
        }
        filled
    }

    /// Fails with [`OtherVersion`] unless its games so far are of the bot that was entered.
    pub fn check_files(&self) -> Result<()> {
        self.tracker
            .check()?
            .map_or(Ok(()), |mismatch| Err(OtherVersion(self.explain(&mismatch)).into()))
    }

    /// Like `check_files`, for a bot that has failed: the referee's own copy of it must be whole too.
    pub fn check_whole(&self) -> Result<()> {
        if let Some(file) = self.tracker.lost_file() {
            anyhow::bail!(
                "{}, which {} runs from, was removed during the run.",
                file.display(),
                self.name
            );
        }
        self.check_files()
    }

    pub fn explain(&self, mismatch: &Mismatch) -> String {
        let bot = &self.name;
        printable(&match mismatch {
            Mismatch::Changed(file) if self.is_snapshot => format!(
                "{bot} reads {file} where it lies, and that file is not as this version had it. Put the old file back, or in a league add --retire {}. To have a file kept with each version, name it in the bot's command.",
                if bot.contains('#') { bot.clone() } else { format!("{bot}#1") }
            ),
            Mismatch::ChangedBeforeUse(file) if self.is_snapshot => format!(
                "{bot} has now opened {file}, which has changed since it was entered. Add the file to its `files`, and in a league retire this version."
            ),
            Mismatch::Changed(file) | Mismatch::ChangedBeforeUse(file) => format!(
                "{file} (of {bot}) was changed or removed since the run began, which would mix two versions. Put the old file back, or resume with --allow-changed."
            ),
            Mismatch::ForeignProgram(file) => format!(
                "{bot} runs {file}, which lies outside its copy and may be another version's. Have its build put the program in its own folder, or add the file to its `files` if no build makes it."
            ),
            Mismatch::LeftBehind(file) => format!(
                "{bot} looks for {file}, which lies outside the folder that was copied. Add the file to its `files`."
            ),
        })
    }
}
