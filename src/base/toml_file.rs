//! Reads a user's TOML file, and names the line of any mistake in it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use bytesize::ByteSize;
use serde::de::DeserializeOwned;

use crate::base::error::bad_input;
use crate::base::files::read_text;
use crate::base::text::{printable, shortened};

const LARGEST_FILE: ByteSize = ByteSize::mib(1);

pub struct TomlFile {
    pub path: PathBuf,
    pub text: String,
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<TomlFile> {
        Ok(TomlFile { path: path.to_owned(), text: read_text(path, LARGEST_FILE)? })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let problem = usual_slip(self.line_at(offset).1).unwrap_or(error.message().trim_end());
            self.mistake_at(offset, problem)
        })
    }

    /// The line's number, counted from 1, and its text.
    fn line_at(&self, offset: usize) -> (usize, &str) {
        let lines_before = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        (lines_before + 1, self.text.lines().nth(lines_before).unwrap_or_default().trim())
    }

    /// `offset` is in bytes.
    pub fn mistake_at(&self, offset: usize, problem: &str) -> anyhow::Error {
        let (number, line) = self.line_at(offset);
        bad_input!(
            "{}, line {number}: {}\n    {}",
            self.path.display(),
            // The parser quotes keys and values, which may be of any length.
            shortened(&printable(problem), 400),
            shortened(line, 100)
        )
    }
}

/// The parser takes any bare value for a misspelt `true`, `false` or number, and says only that.
fn usual_slip(line: &str) -> Option<&'static str> {
    let parses = |line: &str| line.parse::<toml::Table>().is_ok();
    let (key, value) = line.split_once('=').filter(|_| !parses(line))?;
    if parses(&line.replace('\u{a0}', " ")) {
        Some("it has a no-break space, as text copied from a page may. Type the line afresh.")
    } else if !value.contains(['"', '[', '{']) && parses(&format!("{key}='{value}'")) {
        Some(
            "text and times need straight quotes, as in \"mine.py\" and \"1s\". Other values look like 1000, 0.05, true or false.",
        )
    } else {
        None
    }
}
