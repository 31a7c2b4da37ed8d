//! What is printed.

pub mod console;
pub mod echo;
pub mod narration;
pub mod progress;
pub mod reporter;
