//! The pages that a browser shows. Rust words every figure, and the scripts lay them out.

pub mod bundle;
pub mod cards;
mod chart;
mod document;
pub mod replay;
pub mod report;
pub mod tuning;

pub use chart::{Chart, Series, Tone};
pub use document::Document;
pub use replay::Replay;
