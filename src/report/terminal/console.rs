//! The only way to the terminal. Whatever passes here has its control characters escaped.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};

use crate::base::text::printable_lines;

static IS_STDOUT_RESERVED: AtomicBool = AtomicBool::new(false);

/// From now on what is said to people goes to stderr, so that a program can read stdout.
pub fn reserve_stdout() {
    IS_STDOUT_RESERVED.store(true, Ordering::Relaxed);
}

/// Whether stdout is kept for the JSON that `--json` asks for.
pub fn is_stdout_reserved() -> bool {
    IS_STDOUT_RESERVED.load(Ordering::Relaxed)
}

/// Prints a result. A reader that has gone away, as `head` does, is no reason to stop a run.
pub fn say(text: impl AsRef<str>) -> Result<()> {
    if is_stdout_reserved() {
        note(text);
        return Ok(());
    }
    to_stdout(|out| Ok(writeln!(out, "{}", printable_lines(text.as_ref()))?))
}

/// Lets `write` put text that is already safe on stdout.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out)
        .and_then(|()| Ok(out.flush()?))
        .map_err(anyhow::Error::downcast::<io::Error>)
    {
        Ok(()) => Ok(()),
        Err(Ok(error)) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        Err(Ok(error)) => Err(error).context("cannot write to stdout"),
        Err(Err(other)) => Err(other),
    }
}

/// Prints progress or advice. There is nowhere to report a failure to do so.
pub fn note(text: impl AsRef<str>) {
    let _ = io::stderr().write_all(format!("{}\n", printable_lines(text.as_ref())).as_bytes());
}

pub fn warn(text: impl AsRef<str>) {
    note(format!("warning: {}", text.as_ref()));
}
