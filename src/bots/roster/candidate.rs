//! A bot that has been found, and may not have its final name yet.

use std::path::Path;

use anyhow::Result;

use crate::bots::bot::Bot;
use crate::bots::driver::Driver;
use crate::bots::recipe::Program;

/// A bot that may not have its final name yet.
pub struct Candidate {
    pub bot: Bot,
    pub is_named: bool,
    /// Whether it is one of several versions that share a name.
    pub is_version: bool,
}

impl Candidate {
    pub fn new(name: String, program: Program) -> Candidate {
        Candidate { bot: Bot::new(name, program), is_named: false, is_version: false }
    }
}

/// Gives the bots in a folder or a zip, which are to run through the driver if there is one.
pub type FolderReader<'a> = dyn FnMut(&Path, Option<&Driver>) -> Result<Vec<Candidate>> + 'a;
