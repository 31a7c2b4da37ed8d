//! Defines the settings that all bots of a run are prepared for and play under.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::driver::Driver;
use super::form::BoardAndMoveFormat;
use super::function::ImportOptions;
use crate::base::time_limit::{TimeControl, TimeSpan};
use crate::othello::Size;
use crate::process::LaunchSpec;

/// The settings that apply to every game of a run: board size, time control, memory limit and
/// sandbox.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GameConditions {
    pub size: Size,
    pub time: TimeControl,
    pub time_margin: TimeSpan,
    pub startup_time: TimeSpan,
    pub memory_bytes: Option<u64>,
    pub restart: bool,
    #[serde(default)]
    pub send_clock: bool,
    /// Whether every bot is sandboxed.
    pub sandbox: bool,
    /// Whether bots found in a folder of several submissions are sandboxed. Always false for a run
    /// that was saved before version 3 of the file format.
    #[serde(default)]
    pub sandbox_folders: bool,
    /// The memory limit for a sandboxed bot when `memory_bytes` is not set. A run that was saved
    /// before version 3 of the file format has no such limit.
    #[serde(default)]
    pub sandbox_memory_bytes: Option<u64>,
    /// The value of the environment variable `PYTHONHASHSEED` for each bot that does not set its
    /// own. It makes Python iterate over a set of strings in the same order every time, so that
    /// games can be reproduced. `None` in runs of release 1.2.0 and earlier.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub python_hash_seed: Option<String>,
    /// The id of the system user that sandboxed bots run as, when bubblewrap is not used.
    #[serde(skip)]
    pub bot_user: Option<u32>,
    pub sandbox_read: Vec<PathBuf>,
    /// The driver (a wrapper program that calls a bot's code) for the bots that are being added to
    /// the run. Once added, each bot stores its own driver.
    #[serde(skip)]
    pub driver: Option<Driver>,
    /// The format for boards and moves that the user gave with `--form`, for the Python-function
    /// bots that are being added to the run. A bot's own `[[bot]]` table overrides it.
    #[serde(skip)]
    pub form: Option<BoardAndMoveFormat>,
    /// The options for importing the source file of each Python-function bot that is being added to
    /// the run.
    #[serde(skip)]
    pub loading: ImportOptions,
    /// The starting values of the parameters that a tuning run adjusts, keyed by name. They replace
    /// the `{NAME}` placeholders in the bot's command, so that the bot can be started as a test
    /// before the tuning begins.
    #[serde(skip)]
    pub trial_values: BTreeMap<String, String>,
}

impl GameConditions {
    /// Returns the memory limit in bytes for the process that `launch` starts, or `None` if there
    /// is no limit.
    pub fn memory_limit_for(&self, launch: &LaunchSpec) -> Option<u64> {
        self.memory_bytes.or(self.sandbox_memory_bytes.filter(|_| launch.is_sandboxed))
    }
}
