//! Defines `Entrant`, a bot that has been built and is ready to launch.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use super::bot::BatchRequestSupport;
use super::files::mismatch::BotChangedError;
use super::files::tracker::FileTracker;
use super::protocol::Protocol;
use super::setup_error::BotSetupError;
use crate::base::time_limit::TimeControl;
use crate::process::LaunchSpec;

/// A bot that has been built, with the command that starts it.
#[derive(Clone, Debug)]
pub struct Entrant {
    pub name: String,
    pub protocol: Protocol,
    pub time: TimeControl,
    pub send_clock: bool,
    pub batching: BatchRequestSupport,
    /// Whether the bot is a Python function, which a driver program calls.
    pub is_function: bool,
    /// The command that starts the bot, or the reason why the bot cannot be started.
    pub launch: Result<LaunchSpec, BotSetupError>,
    /// The parameter values that were substituted into the bot's command, as text such as `gap=0`.
    pub parameter_text: String,
    /// The name of a file of the bot that had changed, according to its saved hash, when the bot
    /// was prepared for launch.
    pub changed_file: Option<String>,
    pub tracker: Arc<FileTracker>,
}

impl Entrant {
    /// Returns a copy of this bot with each `{NAME}` in its command and environment replaced by the
    /// value in `values`.
    pub fn with_parameter_values(&self, values: &BTreeMap<String, String>) -> Entrant {
        let mut filled = self.clone();
        filled.parameter_text =
            Vec::from_iter(values.iter().map(|(name, value)| format!("{name}={value}"))).join(" ");
        let texts =
            filled.launch.iter_mut().flat_map(|LaunchSpec { argv, env, fork_server, .. }| {
                let of_server = fork_server.iter_mut().flat_map(|server| server.env.values_mut());
                argv.iter_mut().chain(env.values_mut()).chain(of_server)
            });
        for text in texts {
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

    /// Fails with [`BotChangedError`] if the bot's files have changed since the bot joined the run.
    pub fn ensure_files_unchanged(&self) -> Result<()> {
        let other = |mismatch| Err(BotChangedError { bot: self.name.clone(), mismatch }.into());
        self.tracker.check_files_and_update_copy()?.map_or(Ok(()), other)
    }

    /// Checks the files of a bot that has just failed. Returns an error if a file was removed from
    /// the referee's copy of the bot, or if the bot's files have changed since it joined the run.
    pub fn check_files_after_failure(&self) -> Result<()> {
        if let Some(file) = self.tracker.find_deleted_file() {
            anyhow::bail!(
                "{} was removed during the run. That file is part of the referee's own copy of the \
                 bot {}. Resume the run or repeat the command, and the referee will make a new \
                 copy.",
                file.display(),
                self.name
            );
        }
        self.ensure_files_unchanged()
    }
}
