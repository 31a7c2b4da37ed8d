//! Holds the code that every other folder needs: errors, escaping of text, atomic file writes, CSV
//! and TOML reading, random seeds and time limits.

pub mod as_text;
pub mod csv_cells;
pub mod digest;
pub mod error;
pub mod files;
pub mod number_set;
pub mod saved_table;
pub mod seed;
pub mod spreadsheet;
pub mod sync;
pub mod text;
pub mod time_limit;
pub mod toml_file;

#[cfg(test)]
pub mod testing;
