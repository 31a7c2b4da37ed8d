//! Loads and saves `run.json`, which holds the settings and bots that determine a run's games.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use bytesize::ByteSize;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::marks_migration::upgrade_student_records;
use super::migration::{CURRENT_FORMAT, upgrade_to_current};
use super::rules::RunKindProperties;
use super::settings::Settings;
use crate::base::digest::sha256;
use crate::base::error::{bad_input, refuse};
use crate::base::files::{parent_folder, read_text, write_atomically};
use crate::base::text::escape_control_characters;
use crate::bots::Bot;
use crate::bots::files::store::SnapshotStore;
use crate::classes::anonymity::{PRIVATE_FOLDER, PseudonymTable};
use crate::game::ScheduledGame;
use crate::intake::versions::have_same_name_command_and_settings;
use crate::othello::ByColor;
use crate::process::files::make_private_folder;

/// The contents of `run.json`: a run's settings and its bots.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// The version number of the run folder's file format.
    pub(super) format: u64,
    /// The version of the referee that began the run.
    pub(super) version: String,
    /// The short hash that identifies this run in the last column of each row of `games.csv`. A run
    /// begun in version 1 of the run folder's format has none.
    pub(super) stamp: Option<String>,
    #[serde(flatten)]
    pub settings: Settings,
    pub bots: Vec<Bot>,
    /// The names of the bots whose files changed during the run, which `--allow-changed` permits.
    pub changed_bots: BTreeSet<String>,
    /// The files and subfolders in a folder of bots that were not entered as bots, each with the
    /// reason.
    pub skipped: Vec<String>,
    /// The table of pseudonyms and real names, which is present under `--anonymize` while the run
    /// is open for playing. It is saved in a separate file.
    #[serde(skip)]
    pub key: Option<PseudonymTable>,
    /// The properties that follow from the kind of run. They are computed when the run is loaded.
    #[serde(skip)]
    pub rules: RunKindProperties,
}

/// A function that returns the [`RunKindProperties`] for a manifest's kind of run, or an error if
/// the manifest's settings are invalid for that kind.
pub type RunKindPropertiesResolver<'a> = &'a dyn Fn(&Manifest) -> Result<RunKindProperties>;

impl Manifest {
    pub fn new(settings: Settings, bots: Vec<Bot>) -> Manifest {
        Manifest {
            format: CURRENT_FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            settings,
            bots,
            changed_bots: BTreeSet::new(),
            stamp: None,
            skipped: Vec::new(),
            key: None,
            rules: RunKindProperties::default(),
        }
    }

    /// Reads the `run.json` at `path`, upgrades it to the current format, and checks its settings.
    pub(super) fn load(path: &Path, rules_of: RunKindPropertiesResolver) -> Result<Manifest> {
        let text = read_text(path, ByteSize::mib(64))?;
        let damaged = |problem: &dyn std::fmt::Display| {
            let problem = problem.to_string();
            let problem = problem.trim_end_matches('.');
            bad_input!(
                "{} is damaged: {problem}. Put back an earlier copy of the file. If you have \
                 none, start a new run in another folder.",
                path.display()
            )
        };
        let stored: Value = serde_json::from_str(&text).map_err(|error| damaged(&error))?;
        let format = stored["format"]
            .as_u64()
            .ok_or_else(|| damaged(&"the entry `format` is missing or is not a whole number"))?;
        if !(1..=CURRENT_FORMAT).contains(&format) {
            refuse!(
                "{} is in format {format}, and this referee reads formats 1 to {CURRENT_FORMAT}. Use a newer referee.",
                path.display()
            );
        }
        let mut current = upgrade_to_current(stored, format).ok_or_else(|| {
            damaged(&format!(
                "the file lacks some details of the run that its format, {format}, must have"
            ))
        })?;
        upgrade_student_records(&mut current, parent_folder(path));
        let mut manifest: Manifest =
            serde_json::from_value(current).map_err(|error| damaged(&error))?;
        let rules = manifest.settings.check().and_then(|()| rules_of(&manifest));
        manifest.rules = rules.map_err(|error| damaged(&error))?;
        manifest.bots.iter_mut().for_each(|bot| bot.name = escape_control_characters(&bot.name));
        Ok(manifest)
    }

    /// Writes `run.json` to `path`, after saving the bots' files and any table of pseudonyms.
    pub(super) fn save(&self, path: &Path) -> Result<()> {
        if self.settings.anonymize {
            make_private_folder(&parent_folder(path).join(PRIVATE_FOLDER))?;
        }
        let store = SnapshotStore::for_run_folder(Some(parent_folder(path)));
        self.bots.iter().try_for_each(|bot| bot.save_files_to_store(&store))?;
        self.key.iter().try_for_each(|key| key.save(parent_folder(path)))?;
        write_atomically(path, serde_json::to_string_pretty(self)? + "\n")
    }

    /// Computes a new run's stamp, the short hash that ends each row of its `games.csv`.
    ///
    /// The hash covers what determines the games. So the same command writes the same rows, while
    /// rows copied from another run can be detected.
    pub(super) fn assign_run_identity_hash(&mut self) -> Result<()> {
        let Settings { seed, openings, conditions, .. } = &self.settings;
        let bots = self.bots.iter().map(|bot| (&bot.name, bot.time, &bot.version));

        let facts = (
            seed,
            openings,
            conditions.size,
            conditions.time,
            Vec::from_iter(bots),
            &self.rules.extra_stamp_inputs,
            self.settings.pairs_share_seeds,
        );
        // The leading `r` stops a spreadsheet from reading the stamp as a number.
        self.stamp = Some(format!("r{}", &sha256(&serde_json::to_vec(&facts)?[..])?[..7]));
        Ok(())
    }

    pub fn was_created_in_storage_format_1(&self) -> bool {
        self.stamp.is_none()
    }

    /// Copies the referee's version, the hash that identifies the run in `games.csv` (the stamp)
    /// and the list of changed bots from `stored`. This lets a manifest that was built from a
    /// repeated command continue the stored run.
    pub fn copy_run_identity_from(&mut self, stored: &Manifest) {
        self.version.clone_from(&stored.version);
        self.stamp.clone_from(&stored.stamp);
        self.changed_bots.clone_from(&stored.changed_bots);
    }

    /// Returns whether both manifests would be saved as the same `run.json`.
    pub fn is_same_as(&self, other: &Manifest) -> Result<bool> {
        Ok(serde_json::to_vec(self)? == serde_json::to_vec(other)?)
    }

    /// Returns whether games must be counted in the order of their numbers. That is so when a
    /// result can end the run early, under `--sprt` or `--max-forfeits`.
    pub fn must_count_games_in_order(&self) -> bool {
        self.rules.sprt.is_some() || self.settings.max_forfeits.is_some()
    }

    /// Returns the names of the two bots that play `fixture`.
    pub fn bot_names(&self, fixture: &ScheduledGame) -> ByColor<&str> {
        fixture.bots.map(|bot| self.bots[bot].name.as_str())
    }

    /// Returns the name of the first setting or bot that would make the two runs play different
    /// games. The contents of the bots' files are not compared.
    pub fn first_differing_setting_or_bot(&self, other: &Manifest) -> Option<String> {
        if let Some(setting) = self.settings.first_differing_setting(&other.settings) {
            return Some(setting.to_owned());
        }
        let odd_one = self
            .bots
            .iter()
            .zip(&other.bots)
            .find(|(ours, theirs)| !have_same_name_command_and_settings(ours, theirs));
        let odd_one = odd_one.map(|(ours, _)| format!("bots, starting with {}", ours.name));
        odd_one.or((self.bots.len() != other.bots.len()).then(|| "number of bots".to_owned()))
    }
}
