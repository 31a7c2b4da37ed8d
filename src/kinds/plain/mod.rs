//! Implements the default kind of run: a round robin with a fixed list of games. It can be split
//! into shards, or ended early by a sequential probability ratio test (SPRT).

mod command;
pub mod merge;
mod numbering;
mod options;
mod presentation;
mod schedule;
mod settings;
mod verdict;

use std::sync::Arc;

use anyhow::Result;

use crate::base::error::refuse;
use crate::report::RunResultsForReport;
use crate::runner::StoredGamesReader;
use crate::session::{RegisteredRunKind, RunKind};
use crate::store::settings::MAX_ROUNDS;
use crate::store::{Manifest, RunKindProperties, Settings};
use numbering::GameNumbering;
use options::PairingOptions;
use presentation::describe_schedule;
use schedule::RoundRobinScheduler;
use settings::{RoundRobinSettings, validate_sprt_parameters};

pub use command::Arguments;

/// The entry for round-robin runs in the list of kinds of run.
pub const RUN_KIND_REGISTRATION: RegisteredRunKind =
    RegisteredRunKind::from_type::<RoundRobinSettings>().with_cli_options::<PairingOptions>();

impl RunKind for RoundRobinSettings {
    const SETTINGS_KEY: &str = "round_robin";
    const NAME: &str = "a plain run";
    type Scheduler = RoundRobinScheduler;

    fn check_settings(&self, settings: &Settings) -> Result<()> {
        let Some(sprt) = &self.sprt else { return Ok(()) };
        validate_sprt_parameters(sprt)?;
        if self.shard.is_some() && settings.rounds.is_none() {
            refuse!(
                "--sprt with --shard needs a limit on its rounds. A shard plays only some of the \
                 games, so it cannot tell when the test is decided. Add a limit, as in --rounds \
                 10000."
            );
        }
        if settings.keep_going {
            refuse!(
                "--keep-going cannot be used with --sprt, because the test cannot judge a bot that \
                 does not start. Drop --keep-going."
            );
        }
        Ok(())
    }

    fn run_kind_properties(&self, manifest: &Manifest) -> Result<RunKindProperties> {
        let bots = manifest.bots.len();
        if self.sprt.is_some() && bots != 2 {
            refuse!(
                "--sprt compares exactly two bots, and {bots} are entered. Name the new bot, then the old one."
            );
        }
        let numbering = GameNumbering::new(self, manifest);
        Ok(RunKindProperties {
            schedule_description: describe_schedule(self, &numbering, &manifest.settings),
            can_be_extended: true,
            last_round: manifest.settings.rounds.unwrap_or(MAX_ROUNDS),
            fixtures: Some(Arc::new(numbering)),
            sprt: self.early_stopping_test(),
            heading_note: self.shard.map(|shard| format!("shard {shard}")),
            ..RunKindProperties::default()
        })
    }

    fn first_differing_setting(&self, other: &RoundRobinSettings) -> Option<&'static str> {
        self.first_differing_option(other).or((self.shard != other.shard).then_some("--shard"))
    }

    fn scheduler(
        self,
        manifest: &Manifest,
        history: StoredGamesReader,
    ) -> Result<RoundRobinScheduler> {
        history.feed_results_to_scheduler(RoundRobinScheduler::new(self, manifest))
    }

    fn results_for_report(scheduler: &RoundRobinScheduler) -> Box<dyn RunResultsForReport> {
        Box::new(scheduler.settings)
    }
}
