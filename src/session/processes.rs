//! Prepares a command for building bots and starting their processes.

use anyhow::Result;

use crate::process::{adopt_orphans, signals};
use crate::report::terminal::console;

/// Catches Ctrl-C and adopts orphaned child processes, so that an interrupt ends the command
/// cleanly and leaves no bot running. Call it before starting any process.
pub fn take_charge_of_processes() -> Result<()> {
    signals::catch()?;
    Ok(adopt_orphans()?)
}

pub fn announce_build(bot: &str) {
    console::note(format!("Building {bot}"));
}
