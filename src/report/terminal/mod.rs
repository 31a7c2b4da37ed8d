//! Prints messages, progress and games on the terminal.

pub mod console;
pub mod echo;
pub mod narration;
pub mod progress;
pub mod reporter;
