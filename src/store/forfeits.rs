//! Saves and loads the explanation of each forfeit (its likely cause, the request, the reply and
//! the bot's stderr), as text for people and as JSON for the HTML pages.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use bytesize::ByteSize;

use super::migration::parse_format_2_evidence;
use super::names::{FORFEITS_FOLDER, FORFEITS_JSON_FOLDER};
use super::run::Run;
use crate::base::files::{cannot_write_message, parent_folder, read_text};
use crate::game::evidence::ForfeitEvidence;

const MAX_FORFEIT_EVIDENCE_SIZE: ByteSize = ByteSize::mib(1);

impl Run {
    /// Returns the path of the text file that explains the forfeit in game number `game`.
    pub fn forfeit_evidence_text_path(&self, game: u64) -> PathBuf {
        self.path_for_bot_output(FORFEITS_FOLDER).join(format!("{game}.txt"))
    }

    fn forfeit_evidence_json_path(&self, game: u64) -> PathBuf {
        self.path_for_bot_output(FORFEITS_JSON_FOLDER).join(format!("{game}.json"))
    }

    pub fn save_forfeit_evidence(&self, game: u64, evidence: &ForfeitEvidence) -> Result<()> {
        let files = [
            (self.forfeit_evidence_json_path(game), serde_json::to_string(evidence)?),
            (self.forfeit_evidence_text_path(game), evidence.to_string()),
        ];
        files.into_iter().try_for_each(|(path, text)| {
            let written =
                fs::create_dir_all(parent_folder(&path)).and_then(|()| fs::write(&path, text));
            written.with_context(|| cannot_write_message(&path))
        })
    }

    /// Loads the explanation of the forfeit in game number `game`, if it was saved.
    pub fn load_forfeit_evidence(&self, game: u64) -> Option<ForfeitEvidence> {
        let text =
            read_text(&self.forfeit_evidence_text_path(game), MAX_FORFEIT_EVIDENCE_SIZE).ok()?;
        let data =
            read_text(&self.forfeit_evidence_json_path(game), MAX_FORFEIT_EVIDENCE_SIZE).ok();
        data.and_then(|json| serde_json::from_str(&json).ok())
            .or_else(|| parse_format_2_evidence(&text))
    }
}
