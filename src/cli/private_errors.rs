//! Stops error messages from revealing who is behind a pseudonym, for example on a projector.
//!
//! An error about a bot may quote the names or paths of its files, or its output, and any of these
//! may name the student. So an error that contains a pseudonym is never printed.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::base::text::escape_multiline_text;
use crate::classes::anonymity::find_pseudonym;

/// Returns the message to print for an error. If the error's `text` contains a pseudonym, the text
/// is saved to a private file, and the message only says where that file is.
pub fn redact_error_identifying_student(text: String) -> String {
    let Some(pseudonym) = find_pseudonym(&text) else { return text };
    let place = match save_to_private_file(&text) {
        Ok(path) => format!("Read the full error in {}", path.display()),
        Err(error) => format!("The full error could not be saved to a file either: {error}."),
    };
    format!(
        "there is a problem with {pseudonym}. The error is not shown here, because it may reveal \
         the student's real name. {place}"
    )
}

/// Saves an error's text to a temporary file that only its owner can read, and returns the path.
/// The run's folder is not used, because a run that fails to start has its folder removed.
fn save_to_private_file(text: &str) -> io::Result<PathBuf> {
    let mut file = tempfile::Builder::new().prefix("referee-error-").suffix(".txt").tempfile()?;
    writeln!(file, "{}", escape_multiline_text(text))?;
    Ok(file.keep()?.1)
}
