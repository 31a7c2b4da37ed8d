//! The only way to the terminal. Whatever passes here has its control characters escaped.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::json;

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
    say_as(MessageKind::Note, text)
}

/// Prints a result as [`say`] does. If stdout is reserved, the result goes to stderr as a message of this `kind`.
pub fn say_as(kind: MessageKind, text: impl AsRef<str>) -> Result<()> {
    if is_stdout_reserved() {
        tell(kind, text);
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

/// What a message on stderr is for. A program that reads the messages is told this with each one.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MessageKind {
    /// Advice, or a part of the results.
    Note,
    /// How far a job has come. The next such message replaces it.
    Progress,
    /// The address of a live page, which is of use only while the run lasts.
    Address,
    Warning,
    /// The reason why the command failed.
    Error,
    /// The command was interrupted. The text says how to carry on, if that is possible.
    Interrupted,
}

/// Whether messages are written as lines of JSON, which a program asks for with `REFEREE_MESSAGES=json`.
pub fn is_read_by_a_program() -> bool {
    std::env::var_os("REFEREE_MESSAGES").is_some_and(|format| format == "json")
}

/// Prints a message on stderr. There is nowhere to report a failure to do so.
pub fn tell(kind: MessageKind, text: impl AsRef<str>) {
    let text = printable_lines(text.as_ref());
    let line = match kind {
        _ if is_read_by_a_program() => json!({"kind": kind, "text": text}).to_string(),
        MessageKind::Warning => format!("warning: {text}"),
        MessageKind::Error => format!("error: {text}"),
        MessageKind::Note
        | MessageKind::Progress
        | MessageKind::Address
        | MessageKind::Interrupted => text,
    };
    let _ = io::stderr().write_all((line + "\n").as_bytes());
}

/// Prints advice on stderr.
pub fn note(text: impl AsRef<str>) {
    tell(MessageKind::Note, text);
}

/// Prints a warning on stderr.
pub fn warn(text: impl AsRef<str>) {
    tell(MessageKind::Warning, text);
}
