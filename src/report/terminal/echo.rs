//! Shows all that passes between the referee and a bot.

use std::sync::Mutex;

use anyhow::Result;

use super::console;
use crate::base::sync::locked;
use crate::base::text::printable_bytes;
use crate::process::{MAX_LINE, Tap, Traffic};

/// Prints a bot's traffic under its name.
pub struct Echo {
    name: String,
    /// Python writes a line of stderr in pieces.
    unended: Mutex<Vec<u8>>,
}

impl Echo {
    pub fn new(name: &str) -> Echo {
        Echo { name: name.to_owned(), unended: Mutex::default() }
    }

    fn print(&self, mark: char, bytes: &[u8]) -> Result<()> {
        let mut lines = bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
        lines.try_for_each(|line| {
            console::say(format!("{} {mark} {}", self.name, printable_bytes(line)))
        })
    }
}

impl Drop for Echo {
    fn drop(&mut self) {
        // The failure of stdout shows in what is printed next.
        let _ = self.record(0, Traffic::Aside, b"\n");
    }
}

impl Tap for Echo {
    fn record(&self, _: u64, traffic: Traffic, bytes: &[u8]) -> Result<()> {
        match traffic {
            Traffic::Sent => self.print('>', bytes),
            Traffic::Received => self.print('<', bytes),
            Traffic::Aside => {
                let mut unended = locked(&self.unended);
                unended.extend_from_slice(bytes);
                let whole = match memchr::memrchr(b'\n', &unended) {
                    _ if unended.len() > MAX_LINE => unended.len(),
                    end => end.map_or(0, |end| end + 1),
                };
                self.print('!', unended.drain(..whole).as_slice())
            }
        }
    }

    fn follows_exchanges(&self) -> bool {
        true
    }
}
