//! Keeps errors from telling a room who is behind a pseudonym.
//!
//! An error about a bot may quote its files' names, their paths or its own words, any of which may
//! name the student. So an error that holds a pseudonym is never printed, whatever else it holds.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::base::text::printable_lines;
use crate::classes::anonymity::pseudonym_in;

/// Returns what may be printed of an error's `text`. If it holds a pseudonym, the text goes to a file.
pub fn fit_to_print(text: String) -> String {
    let Some(pseudonym) = pseudonym_in(&text) else { return text };
    let place = match save(&text) {
        Ok(path) => format!("Read it in {}", path.display()),
        Err(error) => format!("It could not be saved either: {error}."),
    };
    format!(
        "there is a problem with {pseudonym}. Its description may name the student, so it is not shown here. {place}"
    )
}

/// The file can be read by its owner alone. It is not in the run's folder, which a refused run does not keep.
fn save(text: &str) -> io::Result<PathBuf> {
    let mut file = tempfile::Builder::new().prefix("referee-error-").suffix(".txt").tempfile()?;
    writeln!(file, "{}", printable_lines(text))?;
    Ok(file.keep()?.1)
}
