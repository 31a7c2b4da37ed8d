//! What a command does before it starts bots.

use anyhow::Result;

use crate::process::{adopt_orphans, signals};
use crate::report::terminal::console;

/// Call before starting any process: from here on an interrupt unwinds, and leaves none behind.
pub fn take_charge_of_processes() -> Result<()> {
    signals::catch()?;
    Ok(adopt_orphans()?)
}

pub fn announce_build(bot: &str) {
    console::note(format!("Building {bot}"));
}
