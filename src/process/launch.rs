//! Describes how to start a program: its command line, working folder and environment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::observer::FileObserver;

/// Everything that is needed to start a program, such as its command line, working folder and
/// environment variables.
#[derive(Clone, Debug, Default)]
pub struct LaunchSpec {
    pub argv: Vec<String>,
    pub dir: PathBuf,
    pub env: BTreeMap<String, String>,
    /// Whether `argv` runs the program inside the bubblewrap sandbox. If so, the sandbox's resource
    /// limits are set when the process starts.
    pub is_sandboxed: bool,
    /// The folder that a sandboxed build writes to. The build is stopped if it writes too much
    /// there.
    pub writable_folder: Option<PathBuf>,
    /// The observer to notify of each file that the program uses, on systems that can report file
    /// use.
    pub observer: Option<Arc<dyn FileObserver>>,
    /// How to start the fork server from which this program can be forked, on systems that support
    /// it.
    pub fork_server: Option<ForkServerCommand>,
}

/// The command that starts a fork server: a Python process that imports the libraries of a function
/// bot once, and then forks each time that the bot needs a new process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ForkServerCommand {
    /// The start of the bot's own command line: the Python interpreter and the driver script.
    pub argv: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// How long the fork server may take to import the bot's libraries.
    pub import_timeout: Duration,
}

impl LaunchSpec {
    pub fn new(argv: Vec<String>, dir: &Path) -> LaunchSpec {
        LaunchSpec { argv, dir: dir.to_owned(), ..LaunchSpec::default() }
    }

    pub(super) fn program(&self) -> &str {
        self.argv.first().map_or("", String::as_str)
    }

    pub(super) fn arguments(&self) -> &[String] {
        self.argv.get(1..).unwrap_or_default()
    }
}
