//! How to start a program.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::observer::Observer;

/// A program's command line, folder and environment.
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
    /// The program from which this one can be forked, where the system allows that.
    pub fork_server: Option<ForkServerCommand>,
}

/// How to start a Python that imports a function's libraries once, and forks a child for each bot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ForkServerCommand {
    /// The first words of the bot's own command line: the interpreter and the driver.
    pub argv: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// How long the imports may take.
    pub patience: Duration,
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
