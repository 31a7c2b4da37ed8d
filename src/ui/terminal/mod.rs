//! What is printed.

pub mod accuracy;
pub mod console;
mod contest;
pub mod echo;
pub mod grid;
pub mod league;
pub mod narration;
pub mod progress;
pub mod rate;
pub mod reporter;
mod searches;
pub mod summary;
mod tuning;
pub mod verdict;
