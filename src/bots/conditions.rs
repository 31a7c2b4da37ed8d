//! The board and the limits that bots are got ready for.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::driver::Driver;
use super::form::Form;
use super::function::Loading;
use crate::base::time_limit::{TimeControl, TimeSpan};
use crate::othello::Size;
use crate::process::Launch;

/// What every game is played under.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Conditions {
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
    /// Whether those from a folder of several are. Runs before format 3 did not do that.
    #[serde(default)]
    pub sandbox_folders: bool,
    /// What a sandboxed bot may use without `memory_bytes`. Runs before format 3 had no such limit.
    #[serde(default)]
    pub sandbox_memory_bytes: Option<u64>,
    /// The `PYTHONHASHSEED` of each bot whose `env` has none. It fixes the order of a set of strings.
    /// Runs of release 1.2.0 and earlier did not set it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub python_hash_seed: Option<String>,
    /// A user to run sandboxed bots as, in place of bubblewrap.
    #[serde(skip)]
    pub bot_user: Option<u32>,
    pub sandbox_read: Vec<PathBuf>,
    /// For the bots about to be entered. Each then keeps its own.
    #[serde(skip)]
    pub driver: Option<Driver>,
    /// What is declared of the functions about to be entered, unless their own tables say.
    #[serde(skip)]
    pub form: Option<Form>,
    /// How the files of the functions about to be entered are imported.
    #[serde(skip)]
    pub loading: Loading,
    /// What a function that is to be tuned is tried with, in place of each `{NAME}`.
    #[serde(skip)]
    pub trial_values: BTreeMap<String, String>,
}

impl Conditions {
    pub fn memory_for(&self, launch: &Launch) -> Option<u64> {
        self.memory_bytes.or(self.sandbox_memory_bytes.filter(|_| launch.is_sandboxed))
    }
}
