//! Writes each bot's stderr, from all of its processes, to one log file of limited size.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, Result};

use super::names::LOGS_FOLDER;
use super::run::Run;
use crate::base::files::{cannot_write_message, parent_folder};
use crate::base::sync::lock_ignoring_poison;
use crate::base::text::escape_bytes_for_display;
use crate::game::BotId;
use crate::process::{TrafficKind, TrafficRecorder, files};

const MAX_LOG_BYTES: u64 = 10 << 20;
const LOG_FULL_NOTICE: &[u8] = b"\n--- this log has reached 10 MiB; the rest is dropped ---\n";

/// The log file that collects the stderr of all the processes of one bot.
pub struct BotLog {
    path: PathBuf,
    state: Mutex<LogState>,
}

/// What has been written to a bot's log file so far.
struct LogState {
    length: u64,
    /// The number of the game whose output was written last. The bot's warm-up counts as game 0.
    game: Option<u64>,
    is_mid_line: bool,
}

impl BotLog {
    pub fn new(run: &Run, bot: BotId) -> BotLog {
        let bots = &run.manifest.bots;
        let name = &bots[bot].name;
        let plain = |c: char| if c.is_alphanumeric() || c == '_' || c == '-' { c } else { '_' };
        let mut stem: String = name.chars().map(plain).take(50).collect();
        if files::is_windows_device_name(&stem) {
            stem.push('_');
        }
        // Each bot needs a log file of its own. So the bot's number is appended, as in
        // `name.2.log`, if the name had to be changed to make a valid file name, or if it matches
        // an earlier bot's name apart from letter case, which some file systems ignore. Other log
        // names contain no dot before `.log`, so they cannot clash with a numbered name.
        if stem != *name
            || bots[..bot.0].iter().any(|other| other.name.to_lowercase() == name.to_lowercase())
        {
            stem += &format!(".{}", bot.0 + 1);
        }
        let path = run.path_for_bot_output(LOGS_FOLDER).join(stem + ".log");
        let length = path.metadata().map_or(0, |about| about.len());
        BotLog { path, state: Mutex::new(LogState { length, game: None, is_mid_line: false }) }
    }

    /// Appends a bot's stderr output to its log, under a heading that names the game. Output beyond
    /// the log's size limit is dropped.
    fn append(&self, game: u64, bytes: &[u8]) -> std::io::Result<()> {
        let mut state = lock_ignoring_poison(&self.state);
        let Some(room) = (MAX_LOG_BYTES - LOG_FULL_NOTICE.len() as u64).checked_sub(state.length)
        else {
            return Ok(());
        };
        let mut text = Vec::with_capacity(bytes.len() + 32);
        if state.game.replace(game) != Some(game) {
            let title = if game == 0 { "warm-up".to_owned() } else { format!("game {game}") };
            writeln!(text, "{}--- {title} ---", if state.is_mid_line { "\n" } else { "" })?;
        }
        // Control characters other than line breaks and tabs are made printable, because people
        // read logs in a terminal with `cat`.
        for piece in bytes.split_inclusive(|byte| b"\n\t".contains(byte)) {
            let end = piece.len() - usize::from(piece.ends_with(b"\n") || piece.ends_with(b"\t"));
            text.extend_from_slice(escape_bytes_for_display(&piece[..end]).as_bytes());
            text.extend_from_slice(&piece[end..]);
        }
        if text.len() as u64 > room {
            text.truncate(room as usize);
            text.extend_from_slice(LOG_FULL_NOTICE);
        }
        if state.length == 0 {
            fs::create_dir_all(parent_folder(&self.path))?;
        }
        state.length += text.len() as u64;
        state.is_mid_line = !text.ends_with(b"\n");
        // The file is opened for each write, because keeping the logs of hundreds of bots open
        // would use up the file descriptors.
        OpenOptions::new().create(true).append(true).open(&self.path)?.write_all(&text)
    }
}

impl TrafficRecorder for BotLog {
    fn record(&self, game: u64, _: TrafficKind, bytes: &[u8]) -> Result<()> {
        self.append(game, bytes).with_context(|| cannot_write_message(&self.path))
    }
}
