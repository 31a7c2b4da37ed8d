//! Prints to the terminal. All output goes through this module, which escapes control characters in
//! messages.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::json;

use crate::base::text::escape_multiline_text;

/// Whether stdout is kept for JSON output, so that messages must go to stderr.
static IS_STDOUT_RESERVED_FOR_DATA: AtomicBool = AtomicBool::new(false);

/// Sends all later messages to stderr, so that stdout holds only output for a program to read.
pub fn reserve_stdout_for_data() {
    IS_STDOUT_RESERVED_FOR_DATA.store(true, Ordering::Relaxed);
}

/// Returns whether stdout is kept for the JSON that `--json` asks for.
pub fn is_stdout_reserved_for_data() -> bool {
    IS_STDOUT_RESERVED_FOR_DATA.load(Ordering::Relaxed)
}

/// Prints a result on stdout, or on stderr if stdout is reserved for JSON. A closed pipe, as after
/// `| head`, is not an error, so it does not stop a run.
pub fn print_result(text: impl AsRef<str>) -> Result<()> {
    print_result_with_stderr_fallback(MessageKind::Note, text)
}

/// Prints a result as [`print_result`] does. If stdout is reserved, the result goes to stderr as a
/// message of this `kind`.
pub fn print_result_with_stderr_fallback(kind: MessageKind, text: impl AsRef<str>) -> Result<()> {
    if is_stdout_reserved_for_data() {
        print_message(kind, text);
        return Ok(());
    }
    write_to_stdout(|out| Ok(writeln!(out, "{}", escape_multiline_text(text.as_ref()))?))
}

/// Calls `write` with a buffered stdout, and ignores a closed pipe. Nothing is escaped here, so
/// `write` must not pass on control characters from a bot.
pub fn write_to_stdout(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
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

/// The purpose of a message on stderr. With `REFEREE_MESSAGES=json`, each message includes its
/// kind.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MessageKind {
    /// Advice, or a part of the results.
    Note,
    /// A progress update, which the next progress update replaces.
    Progress,
    /// The URL of a live page, which works only while the run lasts.
    Address,
    Warning,
    /// The reason why the command failed.
    Error,
    /// A notice that the command was interrupted. The text says how to continue, if that is
    /// possible.
    Interrupted,
}

/// Returns whether messages are written as lines of JSON, which a program asks for with
/// `REFEREE_MESSAGES=json`.
pub fn uses_json_messages() -> bool {
    std::env::var_os("REFEREE_MESSAGES").is_some_and(|format| format == "json")
}

/// Prints a message on stderr. A failure to write is ignored, because there is nowhere left to
/// report it.
pub fn print_message(kind: MessageKind, text: impl AsRef<str>) {
    let text = escape_multiline_text(text.as_ref());
    let line = match kind {
        _ if uses_json_messages() => json!({"kind": kind, "text": text}).to_string(),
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
pub fn print_note(text: impl AsRef<str>) {
    print_message(MessageKind::Note, text);
}

/// Prints a warning on stderr.
pub fn warn(text: impl AsRef<str>) {
    print_message(MessageKind::Warning, text);
}

/// Tells the user that the bot named `bot` is being built.
pub fn announce_build(bot: &str) {
    print_note(format!("Building {bot}"));
}
