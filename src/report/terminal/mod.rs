//! What is printed.

pub mod console;
pub mod echo;
pub mod grid;
pub mod narration;
pub mod paragraph;
pub mod progress;
pub mod reporter;
