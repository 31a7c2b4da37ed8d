//! A bot that is ready to launch.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use super::bot::Batching;
use super::files::mismatch::OtherVersion;
use super::files::tracker::Tracker;
use super::protocol::Protocol;
use super::unfit::Unfit;
use crate::base::time_limit::TimeControl;
use crate::process::Launch;

/// A bot that has been built, with the command that starts it.
#[derive(Clone, Debug)]
pub struct Entrant {
    pub name: String,
    pub protocol: Protocol,
    pub time: TimeControl,
    pub send_clock: bool,
    pub batching: Batching,
    /// Whether it is a Python function, which a driver calls.
    pub is_function: bool,
    /// How to start it, or why it cannot be started.
    pub launch: Result<Launch, Unfit>,
    /// The values that have been filled into its command, as in `gap=0`.
    pub values: String,
    /// A file that was not as its list had it, when it got ready.
    pub changed_file: Option<String>,
    pub tracker: Arc<Tracker>,
}

impl Entrant {
    /// The same bot, with each `{NAME}` in its command's words and its environment filled in.
    pub fn with_values(&self, values: &BTreeMap<String, String>) -> Entrant {
        let mut filled = self.clone();
        filled.values =
            Vec::from_iter(values.iter().map(|(name, value)| format!("{name}={value}"))).join(" ");
        let texts =
            filled.launch.iter_mut().flat_map(|Launch { argv, env, fork_server, .. }| {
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

    /// Fails with [`OtherVersion`] unless its games so far are of the bot that was entered.
    pub fn check_files(&self) -> Result<()> {
        let other = |mismatch| Err(OtherVersion { bot: self.name.clone(), mismatch }.into());
        self.tracker.check()?.map_or(Ok(()), other)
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
}
