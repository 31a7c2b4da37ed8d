//! Reads a user's TOML file, and names the line of any mistake in it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use bytesize::ByteSize;
use serde::de::DeserializeOwned;

use crate::base::error::bad_input;
use crate::base::files::read_text;
use crate::base::text::{escape_control_characters, truncate_with_ellipsis};

const MAX_FILE_SIZE: ByteSize = ByteSize::mib(1);

/// A TOML file's path and text, which are kept so that an error can quote the line at fault.
pub struct TomlFile {
    pub path: PathBuf,
    pub text: String,
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<TomlFile> {
        Ok(TomlFile { path: path.to_owned(), text: read_text(path, MAX_FILE_SIZE)? })
    }

    /// Deserializes the file. An error names and quotes the line at fault.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let problem = match advice_for_common_typo(self.line_at(offset).1) {
                Some(advice) => advice.to_owned(),
                None => format!("{}. Correct this line:", in_plain_words(error.message())),
            };
            self.error_at_offset(offset, &problem)
        })
    }

    /// Returns the number, counted from 1, and the text of the line that holds the byte at
    /// `offset`.
    fn line_at(&self, offset: usize) -> (usize, &str) {
        let lines_before = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        (lines_before + 1, self.text.lines().nth(lines_before).unwrap_or_default().trim())
    }

    /// Returns an error that states `problem`, and names and quotes the line that holds the byte at
    /// `offset`.
    pub fn error_at_offset(&self, offset: usize, problem: &str) -> anyhow::Error {
        let (number, line) = self.line_at(offset);
        bad_input!(
            "{}, line {number}: {}\n    {}",
            self.path.display(),
            // The message is shortened because the parser quotes keys and values, which may be of
            // any length.
            truncate_with_ellipsis(&escape_control_characters(problem), 400),
            truncate_with_ellipsis(line, 100)
        )
    }
}

/// Rewords a message of the TOML parser for a reader who does not know Rust.
fn in_plain_words(message: &str) -> String {
    const REWORDINGS: [(&str, &str); 6] = [
        ("duplicate key", "this key is set twice"),
        ("missing field", "the table that begins here needs the key"),
        ("unknown field", "unknown key"),
        ("expected u64", "expected a whole number"),
        ("expected usize", "expected a whole number"),
        ("expected f64", "expected a number"),
    ];
    let message = message.trim_end().trim_end_matches('.').to_owned();
    REWORDINGS.iter().fold(message, |text, (terse, plain)| text.replace(terse, plain))
}

/// Returns advice if `line` has a common typing mistake: a no-break space, or text without quotes.
/// The TOML parser's own message is misleading here, as it takes any unquoted value for a misspelt
/// `true`, `false` or number.
fn advice_for_common_typo(line: &str) -> Option<&'static str> {
    let parses = |line: &str| line.parse::<toml::Table>().is_ok();
    let (key, value) = line.split_once('=').filter(|_| !parses(line))?;
    if parses(&line.replace('\u{a0}', " ")) {
        Some(
            "this line has a no-break space, an invisible character that often comes with text \
             copied from a web page. Delete the line and type it again.",
        )
    } else if !value.contains(['"', '[', '{']) && parses(&format!("{key}='{value}'")) {
        Some(
            "text and times need straight quotes, as in \"mine.py\" and \"1s\". Numbers, true \
             and false are written without quotes.",
        )
    } else {
        None
    }
}
