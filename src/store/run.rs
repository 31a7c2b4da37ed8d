//! Opens a run folder, and reads its settings, games and openings.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::manifest::{Manifest, RunKindPropertiesResolver};
use super::names::{GAMES_FILE, LOGS_FOLDER, MANIFEST_FILE, REPORT_LOCK_FILE};
use super::reader::{self, GamesFileSummary};
use super::row::RowFormat;
use crate::base::error::refuse;
use crate::classes::anonymity::PRIVATE_FOLDER;
use crate::game::opening::OpeningBook;
use crate::game::record::GameRecord;
use crate::process::files;

/// A run folder and its settings, opened for reading. Another referee may still be playing the run.
#[derive(Clone)]
pub struct Run {
    pub folder: PathBuf,
    pub manifest: Manifest,
}

impl Run {
    pub fn exists_in(folder: &Path) -> bool {
        folder.join(MANIFEST_FILE).exists()
    }

    /// Opens the run in the folder `named`, following a link such as `results/latest`.
    pub fn open(named: &Path, rules_of: RunKindPropertiesResolver) -> Result<Run> {
        // The link is resolved because `results/latest` may soon point to another run, and the
        // commands that the referee prints must keep working.
        let folder = match files::link_target(named) {
            Some(target) => named.parent().unwrap_or(named).join(target),
            None => named.to_owned(),
        };
        if !Run::exists_in(&folder) {
            refuse!(
                "{} is not a run folder: it has no {MANIFEST_FILE}. Name a run folder, such as \
                 results/latest.",
                named.display()
            );
        }
        Ok(Run { manifest: Manifest::load(&folder.join(MANIFEST_FILE), rules_of)?, folder })
    }

    /// Calls `visit` once with each game of the run, in the order of `games.csv`.
    pub fn read_games(
        &self,
        visit: impl FnMut(GameRecord) -> Result<()>,
    ) -> Result<GamesFileSummary> {
        let format = self.games_csv_row_format();
        reader::read_games_file(
            &self.folder.join(GAMES_FILE),
            &format,
            reader::UnterminatedLinePolicy::KeepIfComplete,
            visit,
        )
    }

    /// Returns every game, in the order of their numbers.
    pub fn all_games(&self) -> Result<Vec<GameRecord>> {
        let mut records = Vec::new();
        self.read_games(|record| {
            records.push(record);
            Ok(())
        })?;
        records.sort_by_key(|record| record.fixture.number);
        Ok(records)
    }

    /// Returns the run's openings.
    pub fn load_opening_book(&self) -> Result<OpeningBook> {
        let Manifest { settings, rules, .. } = &self.manifest;
        settings.openings.load(
            settings.conditions.size,
            settings.seed,
            rules.last_round,
            &self.folder,
        )
    }

    pub(super) fn games_csv_row_format(&self) -> RowFormat {
        // For a run begun in format 1, the openings are used to detect rows that were copied from
        // another run. If the openings cannot be loaded, that check is skipped, so that the games
        // can still be read.
        RowFormat::new(
            &self.manifest,
            self.manifest
                .was_created_in_storage_format_1()
                .then(|| self.load_opening_book().ok())
                .flatten(),
        )
    }

    /// Waits for the lock on the derived files, such as the standings and the report.
    ///
    /// Hold the lock from reading the games until those files are written, so that older results
    /// never replace newer ones.
    pub fn lock_report_files(&self) -> Result<File> {
        let path = self.folder.join(REPORT_LOCK_FILE);
        let file = File::options().create(true).write(true).truncate(false).open(&path);
        let file = file.with_context(|| format!("cannot write in {}", self.folder.display()))?;
        // A failure to lock is ignored, because some cluster file systems have no locks.
        let _ = file.lock();
        Ok(file)
    }

    /// Returns the path, relative to the run folder, for a file that may quote a bot's output.
    /// Under `--anonymize` such files go in the private subfolder.
    pub fn relative_path_for_bot_output(&self, name: &str) -> String {
        if self.manifest.settings.anonymize {
            format!("{PRIVATE_FOLDER}/{name}")
        } else {
            name.to_owned()
        }
    }

    /// Returns the full path for a file that may quote a bot's output. Under `--anonymize` such
    /// files go in the private subfolder.
    pub fn path_for_bot_output(&self, name: &str) -> PathBuf {
        self.folder.join(self.relative_path_for_bot_output(name))
    }

    pub fn has_logs(&self) -> bool {
        self.path_for_bot_output(LOGS_FOLDER).is_dir()
    }

    /// Saves `run.json` only if the manifest differs from `stored`, so that merely looking at an
    /// old run does not rewrite its settings.
    pub fn save_manifest_if_changed(&self, stored: &Manifest) -> Result<()> {
        if self.manifest.is_same_as(stored)? { Ok(()) } else { self.save_manifest() }
    }

    pub fn save_manifest(&self) -> Result<()> {
        self.manifest.save(&self.folder.join(MANIFEST_FILE))
    }
}
