//! What CodinGame gives its bots beyond their language.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::tools::{Job, Toolchain};
use crate::base::files::{cannot_write, name_of, text_of};
use crate::bots::cache;

/// Compiled into C and C++ bots.
pub const UNBUFFERED: &str = include_str!("codingame_unbuffered.c");
const GLOBALS: &str = include_str!("codingame_globals.cjs");

/// The crates that bots use there, at the versions whose interfaces they expect.
const CRATES: [(&str, &str); 6] = [
    ("chrono", "0.4"),
    ("itertools", "0.11"),
    ("libc", "0.2"),
    ("rand", "0.8"),
    ("regex", "1"),
    ("time", "0.3"),
];

impl Toolchain<'_> {
    /// The flags that give a JavaScript bot the site's globals, if it is such a bot.
    pub fn node_flags(&self, job: &mut Job) -> Result<Vec<String>> {
        const NAME: &str = "codingame.cjs";
        if !self.is_codingame() {
            return Ok(Vec::new());
        }
        let folder = cache::sealed_entry(GLOBALS, |folder| {
            fs::write(folder.join(NAME), GLOBALS).with_context(|| cannot_write(folder))
        })?;
        job.readable.push(folder.clone());
        Ok(vec!["--require".into(), text_of(&folder.join(NAME))])
    }
}

/// How to build a Rust file of which `rustc`'s `output` says that it lacks some of those crates.
pub fn advice_on_crates(output: &str, main: &Path, is_codingame: bool) -> Option<String> {
    let is_missing = |name: &str| {
        output.contains(&format!("crate `{name}`")) || output.contains(&format!("import `{name}"))
    };
    let missing = CRATES.iter().filter(|(name, _)| is_missing(name));
    let missing: Vec<String> = missing.map(|(name, version)| format!("{name}@{version}")).collect();
    let prefix = if is_codingame { "codingame:" } else { "" };
    (!missing.is_empty()).then(|| {
        format!(
            " by itself, since it uses crates. Run `cargo new bot`, copy {} to bot/src/main.rs, run \
             `cargo add {}` and `cargo build --release` in bot, and enter {prefix}bot/target/release/bot. Without them",
            name_of(main),
            missing.join(" ")
        )
    })
}
