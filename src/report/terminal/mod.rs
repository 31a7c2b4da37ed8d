//! Prints messages, progress and games on the terminal.

pub mod bot_traffic;
pub mod console;
pub mod narration;
pub mod progress;
pub mod reporter;
