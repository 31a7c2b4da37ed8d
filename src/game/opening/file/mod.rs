//! Reads openings from files in any of these formats: lists of moves, CSV, GGF, PGN, JSON lines and
//! WTHOR.

mod ggf;
mod json;
mod lines;
mod names;
mod pgn;
mod reader;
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
use reader::Reader;

pub use reader::{Extent, Import};

const LARGEST_FILE: ByteSize = ByteSize::mib(64);
/// The longest line that is accepted. Parsing a line takes many times its length in memory.
const LONGEST_LINE: ByteSize = ByteSize::mib(1);

impl Import {
    pub fn read(path: &Path, size: Size, extent: Extent) -> Result<Import> {
        if extension_of(path) == "wtb" {
            let reader = Reader::new(path.display().to_string(), size, extent);
            parse_wthor(reader, &read_bytes(path, LARGEST_FILE)?)
        } else {
            Import::parse(path, &read_text(path, LARGEST_FILE)?, size, extent)
        }
    }

    /// Parses the openings in `text`, which has already been read from `path`.
    pub fn parse(path: &Path, text: &str, size: Size, extent: Extent) -> Result<Import> {
        parse_text(Reader::new(path.display().to_string(), size, extent), text)
    }
}

fn is_too_long(line: &str) -> bool {
    line.len() as u64 > LONGEST_LINE.as_u64()
}

fn parse_wthor(mut reader: Reader, bytes: &[u8]) -> Result<Import> {
    wthor::read(bytes, &mut reader)?;
    reader.finish()
}

fn parse_text(mut reader: Reader, text: &str) -> Result<Import> {
    let text = &text.replace("\r\n", "\n").replace('\r', "\n");
    if text.contains('\0') {
        refuse!(
            "{} is not text. Openings are read from lists of moves, CSV, GGF, PGN, and WTHOR files whose names end in .wtb.",
            reader.file
        );
    } else if json::is_in(text) {
        json::read(text, &mut reader)?;
    } else if ggf::is_in(text) {
        ggf::read(text, &mut reader)?;
    } else if let Some(index) = text.lines().position(is_too_long) {
        refuse!(
            "{}, line {}: it is over {LONGEST_LINE}, the limit for a line. Write one opening on each line.",
            reader.file,
            index + 1
        );
    } else if pgn::is_in(text) {
        pgn::read(text, &mut reader)?;
    } else if let Some(header) = table::find_titles(text) {
        table::read(text, &header, &mut reader)?;
    } else {
        lines::read(text, &mut reader)?;
    }
    reader.finish()
}
