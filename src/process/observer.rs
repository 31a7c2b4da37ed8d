//! Tells the referee which files a program uses.

use std::fmt::Debug;
use std::path::Path;

use serde::Deserialize;

/// What a program is about to do with a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Use {
    /// It asks whether the path exists, or for its size or date.
    Test,
    /// It reads a file, or lists a folder.
    Read,
    /// It runs the file as a program.
    Run,
    /// It opens the file both to read it and to write it.
    Update,
    /// It changes the contents without reading them.
    Append,
    /// It makes a file or a folder, or empties a file.
    Overwrite,
    /// It removes the path, or renames something else to it.
    Remove,
}

impl Use {
    /// Whether the program can learn the file's contents.
    pub fn reads(self) -> bool {
        matches!(self, Use::Read | Use::Run | Use::Update)
    }

    /// Whether the program can change the file.
    pub fn writes(self) -> bool {
        matches!(self, Use::Update | Use::Append | Use::Overwrite | Use::Remove)
    }
}

/// Is told of each path that a program uses.
pub trait Observer: Debug + Send + Sync {
    /// Notes one use. The program waits until this returns. `path` is absolute, and need not exist.
    fn saw(&self, path: &Path, how: Use);

    /// Whether to report [`Use::Test`] too, which makes a program slower to start.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    fn wants_tests(&self) -> bool;

    /// Notes that the program keeps its system calls from being read.
    fn lose_sight(&self);

    /// Notes that the program runs another, such as `sudo`, that does not get its rights while it is observed.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    fn note_hindrance(&self);

    /// Whether the next process is to be observed.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    fn has_sight(&self) -> bool;
}
