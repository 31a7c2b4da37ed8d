//! Implements tuning. One bot plays against itself with varied parameters, and then the tuned
//! values play a final match against the starting values.

mod command;
mod parameter;
mod presentation;
mod schedule;
mod settings;
mod spsa;

use std::collections::HashSet;
use std::ops::RangeInclusive;

use anyhow::Result;

use crate::base::error::refuse;
use crate::report::RunResultsForReport;
use crate::runner::{StagedScheduler, StoredGamesReader};
use crate::session::{RegisteredRunKind, RunKind};
use crate::store::{Manifest, RunKindProperties, Settings};
use schedule::{TuningPlanner, starting_values};
use settings::TuningSettings;

const MAX_GAME_PAIRS: u64 = 1_000_000;

const MAX_PARAMETERS: usize = 1000;

/// The entry for tuning runs in the list of kinds of run.
pub const RUN_KIND_REGISTRATION: RegisteredRunKind =
    RegisteredRunKind::from_type::<TuningSettings>().with_subcommand::<command::Arguments>();

impl RunKind for TuningSettings {
    const SETTINGS_KEY: &str = "tuning";
    const NAME: &str = "a tuning";
    const ALLOWED_BOT_COUNT: RangeInclusive<usize> =
        TuningSettings::BOT_NAMES.len()..=TuningSettings::BOT_NAMES.len();
    type Scheduler = StagedScheduler<TuningPlanner>;

    fn check_settings(&self, settings: &Settings) -> Result<()> {
        if !(1..=MAX_PARAMETERS).contains(&self.parameters.len()) {
            refuse!(
                "a tuning takes from 1 to {MAX_PARAMETERS} parameters, not {}. Give each as --param NAME=START,MIN,MAX, or in a --params FILE.",
                self.parameters.len()
            );
        }
        let mut names = HashSet::new();
        for parameter in &self.parameters {
            if let Err(problem) = parameter.check() {
                refuse!("{problem}.");
            } else if !names.insert(&parameter.name) {
                refuse!("the parameter {} is given twice. Keep one.", parameter.name);
            }
        }
        let is_in_range = |pairs: u64| (1..=MAX_GAME_PAIRS).contains(&pairs);
        if !settings.rounds.is_some_and(is_in_range) || !self.match_rounds.is_none_or(is_in_range) {
            refuse!("a tuning's --rounds and --match-rounds must be from 1 to {MAX_GAME_PAIRS}.");
        }
        if self.openings < 2 {
            refuse!(
                "a tuning needs several openings, because the final match uses openings that the tuning did not. Give a higher --opening-plies, or a longer --openings file."
            );
        }
        if settings.keep_going {
            refuse!(
                "--keep-going cannot be used for tuning, because a bot that does not start cannot \
                 be tuned. Drop --keep-going."
            );
        }
        Ok(())
    }

    fn first_differing_setting(&self, other: &TuningSettings) -> Option<&'static str> {
        let what =
            if self.parameters == other.parameters { "--match-rounds" } else { "parameters" };
        ((&self.parameters, self.match_rounds) != (&other.parameters, other.match_rounds))
            .then_some(what)
    }

    fn run_kind_properties(&self, manifest: &Manifest) -> Result<RunKindProperties> {
        Ok(RunKindProperties {
            schedule_description: presentation::describe_schedule(manifest, self),
            trial_values: Some(starting_values(&self.parameters)),
            extra_stamp_inputs: serde_json::to_value((self, manifest.settings.rounds))?,
            ..RunKindProperties::default()
        })
    }

    fn scheduler(self, manifest: &Manifest, history: StoredGamesReader) -> Result<Self::Scheduler> {
        history.feed_results_to_scheduler(StagedScheduler::new(
            TuningPlanner::new(&self, &manifest.settings),
            1,
        )?)
    }

    fn results_for_report(stages: &Self::Scheduler) -> Box<dyn RunResultsForReport> {
        Box::new(stages.planner.progress.clone())
    }
}
