//! Reads a user's TOML file, and names the line of any mistake in it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use bytesize::ByteSize;
use serde::de::DeserializeOwned;

use crate::error::bad_input;
use crate::files::read_text;
use crate::text::shortened;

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
            let (offset, problem) = (error.span().map_or(0, |span| span.start), error.message());
            match self.needs_quotes_at(offset) {
                true => self.mistake_at(offset, "this value needs quotes, as in key = \"value\""),
                false => self.mistake_at(offset, problem.trim_end()),
            }
        })
    }

    /// The parser takes a bare word for a misspelt `true`, `false` or number, and says so.
    fn needs_quotes_at(&self, offset: usize) -> bool {
        let Some((key, value)) = self.line_at(offset).1.split_once('=') else { return false };
        let parses = |line: String| line.parse::<toml::Table>().is_ok();
        !value.trim().is_empty()
            && !value.contains(['"', '\'', '[', '{'])
            && !parses(format!("{key}={value}"))
            && parses(format!("{key}='{value}'"))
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
            "{}, line {number}: {problem}\n    {}",
            self.path.display(),
            shortened(line, 100)
        )
    }
}
