//! `run.json`: everything that decides a run's games.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use bytesize::ByteSize;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::earlier_marks::upgrade_students;
use super::migration::{FORMAT, upgraded};
use super::rules::Rules;
use super::settings::Settings;
use crate::base::digest::sha256;
use crate::base::error::{bad_input, refuse};
use crate::base::files::{folder_of, read_text, replace};
use crate::base::text::printable;
use crate::bots::Bot;
use crate::bots::files::store::Store;
use crate::classes::anonymity::{Key, PRIVATE};
use crate::game::Fixture;
use crate::intake::versions::have_same_setup;
use crate::othello::ByColor;
use crate::process::files::make_private_folder;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub(super) format: u64,
    /// Of the referee that began the run.
    pub(super) version: String,
    /// What each row of this run's `games.csv` ends in. A run begun in format 1 has none.
    pub(super) stamp: Option<String>,
    #[serde(flatten)]
    pub settings: Settings,
    pub bots: Vec<Bot>,
    /// The bots whose files changed part-way, under `--allow-changed`.
    pub changed_bots: BTreeSet<String>,
    /// What was passed over in folders of bots, each with the reason.
    pub skipped: Vec<String>,
    /// Under `--anonymize`, while the run may be played. It has a file of its own.
    #[serde(skip)]
    pub key: Option<Key>,
    #[serde(skip)]
    pub rules: Rules,
}

/// Gives the rules of a run's kind, or refuses its settings.
pub type RulesOf<'a> = &'a dyn Fn(&Manifest) -> Result<Rules>;

impl Manifest {
    pub fn new(settings: Settings, bots: Vec<Bot>) -> Manifest {
        Manifest {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            settings,
            bots,
            changed_bots: BTreeSet::new(),
            stamp: None,
            skipped: Vec::new(),
            key: None,
            rules: Rules::default(),
        }
    }

    pub(super) fn load(path: &Path, rules_of: RulesOf) -> Result<Manifest> {
        let text = read_text(path, ByteSize::mib(64))?;
        let damaged = |problem: &dyn std::fmt::Display| {
            bad_input!("{} is damaged: {problem}. Put back an earlier copy.", path.display())
        };
        let stored: Value = serde_json::from_str(&text).map_err(|error| damaged(&error))?;
        let format = stored["format"].as_u64().ok_or_else(|| damaged(&"it has no format"))?;
        if !(1..=FORMAT).contains(&format) {
            refuse!(
                "{} is in format {format}, and this referee reads formats 1 to {FORMAT}. Use a newer referee.",
                path.display()
            );
        }
        let mut current = upgraded(stored, format)
            .ok_or_else(|| damaged(&format!("it lacks a part of format {format}")))?;
        upgrade_students(&mut current, folder_of(path));
        let mut manifest: Manifest =
            serde_json::from_value(current).map_err(|error| damaged(&error))?;
        let rules = manifest.settings.check().and_then(|()| rules_of(&manifest));
        manifest.rules = rules.map_err(|error| damaged(&error))?;
        manifest.bots.iter_mut().for_each(|bot| bot.name = printable(&bot.name));
        Ok(manifest)
    }

    pub(super) fn save(&self, path: &Path) -> Result<()> {
        if self.settings.anonymize {
            make_private_folder(&folder_of(path).join(PRIVATE))?;
        }
        let store = Store::of(Some(folder_of(path)));
        self.bots.iter().try_for_each(|bot| bot.keep_files(&store))?;
        self.key.iter().try_for_each(|key| key.save(folder_of(path)))?;
        replace(path, serde_json::to_string_pretty(self)? + "\n")
    }

    /// Gives a new run its stamp. It follows from what decides the games, so that the same command
    /// writes the same rows, while another run's rows are known for what they are.
    pub(super) fn set_stamp(&mut self) -> Result<()> {
        let Settings { seed, openings, conditions, .. } = &self.settings;
        let bots = self.bots.iter().map(|bot| (&bot.name, bot.time, &bot.version));

        let facts = (
            seed,
            openings,
            conditions.size,
            conditions.time,
            Vec::from_iter(bots),
            &self.rules.hidden_facts,
            self.settings.pairs_share_seeds,
        );
        // The letter keeps a spreadsheet from taking it for a number.
        self.stamp = Some(format!("r{}", &sha256(&serde_json::to_vec(&facts)?[..])?[..7]));
        Ok(())
    }

    pub fn began_in_format_1(&self) -> bool {
        self.stamp.is_none()
    }

    /// Makes this, which was put together from a command given again, the run that `stored` is.
    pub fn take_over_from(&mut self, stored: &Manifest) {
        self.version.clone_from(&stored.version);
        self.stamp.clone_from(&stored.stamp);
        self.changed_bots.clone_from(&stored.changed_bots);
    }

    /// Whether `run.json` would be the same for both.
    pub fn is_same_as(&self, other: &Manifest) -> Result<bool> {
        Ok(serde_json::to_vec(self)? == serde_json::to_vec(other)?)
    }

    /// Whether a result can end the run, so that games must be counted in the order of their numbers.
    pub fn counts_in_order(&self) -> bool {
        self.rules.deciding_test.is_some() || self.settings.max_forfeits.is_some()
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
            self.bots.iter().zip(&other.bots).find(|(ours, theirs)| !have_same_setup(ours, theirs));
        let odd_one = odd_one.map(|(ours, _)| format!("bots, first at {}", ours.name));
        odd_one.or((self.bots.len() != other.bots.len()).then(|| "number of bots".to_owned()))
    }
}
