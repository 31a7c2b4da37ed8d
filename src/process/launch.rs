//! How to start a program.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::observer::Observer;

#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub argv: Vec<String>,
    pub dir: PathBuf,
    pub env: BTreeMap<String, String>,
    /// Whether `argv` runs bubblewrap, which gets its limits as it starts.
    pub is_sandboxed: bool,
    /// The folder that a sandboxed build writes to, whose size is bounded.
    pub writable: Option<PathBuf>,
    /// Told of each file that the program uses, where the system allows that.
    pub observer: Option<Arc<dyn Observer>>,
}

impl Launch {
    pub fn new(argv: Vec<String>, dir: &Path) -> Launch {
        Launch { argv, dir: dir.to_owned(), ..Launch::default() }
    }

    pub(super) fn program(&self) -> &str {
        self.argv.first().map_or("", String::as_str)
    }

    pub(super) fn arguments(&self) -> &[String] {
        self.argv.get(1..).unwrap_or_default()
    }
}
