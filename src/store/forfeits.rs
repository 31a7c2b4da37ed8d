//! Saves and loads the evidence of forfeits, as text for people and as JSON for the HTML pages.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use bytesize::ByteSize;

use super::migration::evidence_of_format_2;
use super::names::{FORFEITS, FORFEITS_DATA};
use super::run::Run;
use crate::base::files::{cannot_write, folder_of, read_text};
use crate::game::evidence::Evidence;

const LARGEST: ByteSize = ByteSize::mib(1);

impl Run {
    /// Returns the path of the text file that explains the forfeit in game number `game`.
    pub fn evidence_path(&self, game: u64) -> PathBuf {
        self.private_path(FORFEITS).join(format!("{game}.txt"))
    }

    fn evidence_data_path(&self, game: u64) -> PathBuf {
        self.private_path(FORFEITS_DATA).join(format!("{game}.json"))
    }

    pub fn save_evidence(&self, game: u64, evidence: &Evidence) -> Result<()> {
        let files = [
            (self.evidence_data_path(game), serde_json::to_string(evidence)?),
            (self.evidence_path(game), evidence.to_string()),
        ];
        files.into_iter().try_for_each(|(path, text)| {
            let written =
                fs::create_dir_all(folder_of(&path)).and_then(|()| fs::write(&path, text));
            written.with_context(|| cannot_write(&path))
        })
    }

    /// Loads the evidence of the forfeit in game number `game`, if it was saved.
    pub fn evidence(&self, game: u64) -> Option<Evidence> {
        let text = read_text(&self.evidence_path(game), LARGEST).ok()?;
        let data = read_text(&self.evidence_data_path(game), LARGEST).ok();
        data.and_then(|json| serde_json::from_str(&json).ok())
            .or_else(|| evidence_of_format_2(&text))
    }
}
