//! Imitates the environment that the CodinGame website gives its bots: unbuffered output,
//! JavaScript globals and Rust crates.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::tools::{CommandWithReadablePaths, Toolchain};
use crate::base::files::{cannot_write_message, file_name_of, path_to_string};
use crate::bots::cache;

/// C source that turns off output buffering. It is compiled into each CodinGame bot written in C or
/// C++.
pub const UNBUFFERED_OUTPUT_SOURCE: &str = include_str!("codingame_unbuffered.c");
const NODE_GLOBALS_SCRIPT: &str = include_str!("codingame_globals.cjs");

/// The Rust crates that CodinGame provides, at the versions that its bots expect.
const CODINGAME_CRATE_VERSIONS: [(&str, &str); 6] = [
    ("chrono", "0.4"),
    ("itertools", "0.11"),
    ("libc", "0.2"),
    ("rand", "0.8"),
    ("regex", "1"),
    ("time", "0.3"),
];

impl Toolchain<'_> {
    /// Returns the Node.js flags that load CodinGame's global functions, such as `readline`.
    /// Returns no flags unless the bot uses the CodinGame protocol.
    pub fn node_flags(&self, job: &mut CommandWithReadablePaths) -> Result<Vec<String>> {
        const NODE_GLOBALS_FILE_NAME: &str = "codingame.cjs";
        if !self.is_codingame() {
            return Ok(Vec::new());
        }
        let folder = cache::get_or_create_verified_cache_folder(NODE_GLOBALS_SCRIPT, |folder| {
            fs::write(folder.join(NODE_GLOBALS_FILE_NAME), NODE_GLOBALS_SCRIPT)
                .with_context(|| cannot_write_message(folder))
        })?;
        job.readable_paths.push(folder.clone());
        Ok(vec!["--require".into(), path_to_string(&folder.join(NODE_GLOBALS_FILE_NAME))])
    }
}

/// Returns advice on building a Rust bot with Cargo, if the `output` of `rustc` shows that the bot
/// uses crates that CodinGame provides. The compiler's error is printed after the advice.
pub fn advice_on_missing_crates(output: &str, main: &Path, is_codingame: bool) -> Option<String> {
    let is_missing = |name: &str| {
        output.contains(&format!("crate `{name}`")) || output.contains(&format!("import `{name}"))
    };
    let missing = CODINGAME_CRATE_VERSIONS.iter().filter(|(name, _)| is_missing(name));
    let missing: Vec<String> = missing.map(|(name, version)| format!("{name}@{version}")).collect();
    let prefix = if is_codingame { "codingame:" } else { "" };
    (!missing.is_empty()).then(|| {
        let (file, crates) = (file_name_of(main), missing.join(" "));
        format!(
            "{file} uses crates (Rust libraries), so it must be built with Cargo. Run `cargo new \
             bot`, and copy {file} to bot/src/main.rs. In the folder bot, run `cargo add {crates}` \
             and `cargo build --release`. Then write the bot as \
             {prefix}bot/target/release/bot. Without the crates, the file does not compile"
        )
    })
}
