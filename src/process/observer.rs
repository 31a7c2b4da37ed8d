//! Tells the referee which files a program uses.

use std::fmt::Debug;
use std::path::Path;

/// What a program is about to do with a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Read,
    Run,
    /// It may read the contents, and change them.
    Update,
    /// It changes the contents without reading them.
    Append,
    /// It makes, empties or removes the file.
    Replace,
}

impl Use {
    /// For a file that is opened with these rights.
    pub fn of_open(reads: bool, writes: bool, empties: bool) -> Use {
        match (reads, writes) {
            (_, false) => Use::Read,
            _ if empties => Use::Replace,
            (true, true) => Use::Update,
            (false, true) => Use::Append,
        }
    }

    pub fn reads(self) -> bool {
        matches!(self, Use::Read | Use::Run | Use::Update)
    }

    pub fn writes(self) -> bool {
        matches!(self, Use::Update | Use::Append | Use::Replace)
    }
}

pub trait Observer: Debug + Send + Sync {
    /// The program waits until this returns. `path` is absolute, and need not exist.
    fn saw(&self, path: &Path, how: Use);

    /// The program keeps its calls from being read.
    fn lose_sight(&self);

    /// The program runs another, such as `sudo`, that does not get its rights while it is observed.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    fn note_hindrance(&self);

    /// Whether the next process is to be observed.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    fn has_sight(&self) -> bool;
}
