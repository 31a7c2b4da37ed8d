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
            self.mistake_at(error.span().map_or(0, |span| span.start), error.message().trim_end())
        })
    }

    /// `offset` is in bytes.
    pub fn mistake_at(&self, offset: usize, problem: &str) -> anyhow::Error {
        let lines_before = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        let line = shortened(self.text.lines().nth(lines_before).unwrap_or_default().trim(), 100);
        bad_input!("{}, line {}: {problem}\n    {line}", self.path.display(), lines_before + 1)
    }
}
