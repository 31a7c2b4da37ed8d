//! The board and the limits that bots are got ready for.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::driver::Driver;
use crate::base::time_limit::{TimeControl, TimeSpan};
use crate::othello::Size;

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
    pub sandbox: bool,
    pub sandbox_read: Vec<PathBuf>,
    /// For the bots about to be entered. Each then keeps its own.
    #[serde(skip)]
    pub driver: Option<Driver>,
}
