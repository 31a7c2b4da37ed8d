//! Reads openings from files in any of these formats: lists of moves, CSV, GGF, PGN, JSON lines and
//! WTHOR.

mod collector;
mod ggf;
mod json;
mod lines;
mod names;
mod pgn;
mod table;
#[cfg(test)]
mod tests;
mod wthor;

use std::path::Path;

use anyhow::Result;
use bytesize::ByteSize;

use crate::base::error::refuse;
use crate::base::files::{extension_of, read_bytes, read_text};
use crate::othello::Size;
use collector::OpeningCollector;

pub use collector::{ImportedOpenings, MovesToKeep};

const MAX_FILE_SIZE: ByteSize = ByteSize::mib(64);
/// The longest line that an openings file may have. There is a limit because parsing a line takes
/// many times its length in memory.
const MAX_LINE_SIZE: ByteSize = ByteSize::mib(1);

impl ImportedOpenings {
    pub fn read(path: &Path, size: Size, extent: MovesToKeep) -> Result<ImportedOpenings> {
        if extension_of(path) == "wtb" {
            let reader = OpeningCollector::new(path.display().to_string(), size, extent);
            parse_wthor(reader, &read_bytes(path, MAX_FILE_SIZE)?)
        } else {
            ImportedOpenings::parse(path, &read_text(path, MAX_FILE_SIZE)?, size, extent)
        }
    }

    /// Parses the openings in `text`, which has already been read from `path`.
    pub fn parse(
        path: &Path,
        text: &str,
        size: Size,
        extent: MovesToKeep,
    ) -> Result<ImportedOpenings> {
        parse_text(OpeningCollector::new(path.display().to_string(), size, extent), text)
    }
}

fn is_line_too_long(line: &str) -> bool {
    line.len() as u64 > MAX_LINE_SIZE.as_u64()
}

fn parse_wthor(mut reader: OpeningCollector, bytes: &[u8]) -> Result<ImportedOpenings> {
    wthor::read(bytes, &mut reader)?;
    reader.finish()
}

fn parse_text(mut reader: OpeningCollector, text: &str) -> Result<ImportedOpenings> {
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    if text.contains('\0') {
        refuse!(
            "{} is not text. Openings are read from lists of moves, CSV, GGF, PGN, and WTHOR files whose names end in .wtb.",
            reader.file
        );
    } else if json::matches_format(text) {
        json::read(text, &mut reader)?;
    } else if ggf::matches_format(text) {
        ggf::read(text, &mut reader)?;
    } else if let Some(index) = text.lines().position(is_line_too_long) {
        refuse!(
            "{}, line {}: it is over {MAX_LINE_SIZE}, the limit for a line. Write one opening on each line.",
            reader.file,
            index + 1
        );
    } else if pgn::matches_format(text) {
        pgn::read(text, &mut reader)?;
    } else if let Some(header) = table::find_header_row(text) {
        table::read(text, &header, &mut reader)?;
    } else {
        lines::read(text, &mut reader)?;
    }
    reader.finish()
}
