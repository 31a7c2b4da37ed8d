//! Prints everything that passes between the referee and a bot, line by line.

use std::sync::Mutex;

use anyhow::Result;

use super::console;
use crate::base::sync::lock_ignoring_poison;
use crate::base::text::escape_bytes_for_display;
use crate::process::{MAX_LINE_BYTES, TrafficKind, TrafficRecorder};

/// A printer for a bot's requests (`>`), replies (`<`) and stderr (`!`), which puts the bot's name
/// before each line.
pub struct BotTrafficPrinter {
    name: String,
    /// The start of a stderr line whose newline has not arrived yet. Python writes one line in
    /// several pieces.
    partial_stderr_line: Mutex<Vec<u8>>,
}

impl BotTrafficPrinter {
    pub fn new(name: &str) -> BotTrafficPrinter {
        BotTrafficPrinter { name: name.to_owned(), partial_stderr_line: Mutex::default() }
    }

    /// Prints each non-empty line of `bytes` after the bot's name and `mark`.
    fn print(&self, mark: char, bytes: &[u8]) -> Result<()> {
        let mut lines = bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
        lines.try_for_each(|line| {
            console::print_result(format!(
                "{} {mark} {}",
                self.name,
                escape_bytes_for_display(line)
            ))
        })
    }
}

impl Drop for BotTrafficPrinter {
    fn drop(&mut self) {
        // A newline flushes any unfinished stderr line. An error is ignored here, because the next
        // write to stdout will report it.
        let _ = self.record(0, TrafficKind::OtherOutput, b"\n");
    }
}

impl TrafficRecorder for BotTrafficPrinter {
    fn record(&self, _: u64, traffic: TrafficKind, bytes: &[u8]) -> Result<()> {
        match traffic {
            TrafficKind::Sent => self.print('>', bytes),
            TrafficKind::Received => self.print('<', bytes),
            TrafficKind::OtherOutput => {
                let mut unended = lock_ignoring_poison(&self.partial_stderr_line);
                unended.extend_from_slice(bytes);
                let whole = match memchr::memrchr(b'\n', &unended) {
                    _ if unended.len() > MAX_LINE_BYTES => unended.len(),
                    end => end.map_or(0, |end| end + 1),
                };
                self.print('!', unended.drain(..whole).as_slice())
            }
        }
    }

    fn wants_requests_and_replies(&self) -> bool {
        true
    }
}
