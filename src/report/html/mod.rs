//! Builds the HTML pages. Rust formats the text and the numbers, and the pages' scripts lay them
//! out.

pub mod bundle;
