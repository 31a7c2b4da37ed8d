//! Implements the kind of run that rates bots by playing them against the built-in levels.

mod command;
mod presentation;
mod schedule;
mod settings;

use std::ops::RangeInclusive;

use anyhow::Result;

use crate::base::error::refuse;
use crate::report::RunResultsForReport;
use crate::report::wording::describe_game_pair_limit;
use crate::results::standings::scale;
use crate::runner::{StagedScheduler, StoredGamesReader};
use crate::session::options::check_elo_margin;
use crate::session::{RegisteredRunKind, RunKind};
use crate::store::settings::MAX_BOTS;
use crate::store::{Manifest, RunKindProperties, Settings};
use schedule::RatingPlanner;
use settings::RatingSettings;

/// The entry for rating runs in the list of kinds of run.
pub const RUN_KIND_REGISTRATION: RegisteredRunKind =
    RegisteredRunKind::from_type::<RatingSettings>().with_subcommand::<command::Arguments>();

impl RunKind for RatingSettings {
    const SETTINGS_KEY: &str = "rate";
    const NAME: &str = "a rating";
    const ALLOWED_BOT_COUNT: RangeInclusive<usize> = 1..=MAX_BOTS;
    type Scheduler = StagedScheduler<RatingPlanner>;

    /// Returns the number of bots to check against the maximum for a run. Only the bots that the
    /// user entered count, and not the built-in opponents that `referee rate` adds.
    fn bot_count_for_limit_check(&self, _: &Manifest) -> usize {
        self.entered
    }

    fn check_settings(&self, _: &Settings) -> Result<()> {
        check_elo_margin(self.within)
    }

    fn run_kind_properties(&self, manifest: &Manifest) -> Result<RunKindProperties> {
        if manifest.bots.len().checked_sub(scale::fixed_scale_reference_bots().len())
            != Some(self.entered)
        {
            refuse!("the run's list of bots lacks some built-in opponents that a rating needs");
        }
        let schedule_description = format!(
            "Each bot plays the built-in opponents (levels) nearest to its strength, until its \
             rating is known to within {} Elo{}",
            self.within,
            describe_game_pair_limit(&manifest.settings)
        );
        Ok(RunKindProperties {
            schedule_description,
            user_bot_count: Some(self.entered),
            ..RunKindProperties::default()
        })
    }

    fn first_differing_setting(&self, other: &RatingSettings) -> Option<&'static str> {
        (self.within != other.within).then_some("--within")
    }

    fn scheduler(self, manifest: &Manifest, history: StoredGamesReader) -> Result<Self::Scheduler> {
        history
            .feed_results_to_scheduler(StagedScheduler::new(RatingPlanner::new(self, manifest), 1)?)
    }

    fn results_for_report(stages: &Self::Scheduler) -> Box<dyn RunResultsForReport> {
        Box::new(stages.planner.progress.clone())
    }
}
