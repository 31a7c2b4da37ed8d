//! `run.json`: everything that decides a run's games.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use crate::base::error::{bad_input, refuse};
use crate::base::files::{read_text, replace};
use crate::base::text::printable;
use crate::bots::roster::Bot;
use crate::othello::ByColor;
use crate::results::schedule::{Fixture, Schedule};
use crate::results::settings::Settings;

/// Raise it only together with a migration: every release opens every earlier release's runs.
const FORMAT: u64 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    format: u64,
    /// Of the referee that began the run.
    version: String,
    #[serde(flatten)]
    pub settings: Settings,
    pub bots: Vec<Bot>,
    /// The bots whose files changed part-way, under `--allow-changed`.
    pub changed_bots: BTreeSet<String>,
}

impl Manifest {
    pub fn new(settings: Settings, bots: Vec<Bot>) -> Manifest {
        Manifest {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            settings,
            bots,
            changed_bots: BTreeSet::new(),
        }
    }

    pub(super) fn load(path: &Path) -> Result<Manifest> {
        #[derive(Deserialize)]
        struct Header {
            format: u64,
        }
        let text = read_text(path, ByteSize::mib(64))?;
        let damaged = |problem: &dyn std::fmt::Display| {
            bad_input!("{} is damaged: {problem}. Put back an earlier copy.", path.display())
        };
        let Header { format } = serde_json::from_str(&text).map_err(|error| damaged(&error))?;
        if format != FORMAT {
            refuse!(
                "{} is in format {format}, and this referee reads format {FORMAT}. Use a newer referee.",
                path.display()
            );
        }
        let mut manifest: Manifest =
            serde_json::from_str(&text).map_err(|error| damaged(&error))?;
        let checked = manifest
            .settings
            .check()
            .and_then(|()| manifest.settings.check_bot_count(manifest.bots.len()));
        checked.map_err(|error| damaged(&error))?;
        manifest.bots.iter_mut().for_each(|bot| bot.name = printable(&bot.name));
        Ok(manifest)
    }

    pub(super) fn save(&self, path: &Path) -> Result<()> {
        replace(path, serde_json::to_string_pretty(self)? + "\n")
    }

    pub fn schedule(&self) -> Schedule {
        Schedule::new(self.bots.len(), &self.settings)
    }

    pub fn names(&self, fixture: &Fixture) -> ByColor<&str> {
        fixture.bots.map(|bot| self.bots[bot].name.as_str())
    }

    /// What would make the two play different games, the contents of the bots' files aside.
    pub fn difference_from(&self, other: &Manifest) -> Option<String> {
        if let Some(setting) = self.settings.difference_from(&other.settings) {
            return Some(setting.to_owned());
        }
        let odd_one =
            self.bots.iter().zip(&other.bots).find(|(ours, theirs)| !ours.has_setup_of(theirs));
        let odd_one = odd_one.map(|(ours, _)| format!("bots, first at {}", ours.name));
        odd_one.or((self.bots.len() != other.bots.len()).then(|| "number of bots".to_owned()))
    }

    /// Each bot with a file that is not as it was in `earlier`, and that file.
    pub fn files_changed_since<'a>(&self, earlier: &'a Manifest) -> Vec<(&'a str, &'a str)> {
        let bots = self.bots.iter().zip(&earlier.bots);
        bots.filter_map(|(now, before)| {
            Some((before.name.as_str(), now.file_changed_since(before)?))
        })
        .collect()
    }
}
