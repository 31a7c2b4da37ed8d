//! Implements Swiss and knockout tournaments, in which seeded bots play matches stage by stage.

mod knockout;
mod lookahead;
mod match_display;
mod matches;
mod options;
mod presentation;
mod schedule;
mod settings;
mod swiss;
mod swiss_pairing;

use anyhow::Result;

use crate::base::error::refuse;
use crate::report::RunResultsForReport;
use crate::runner::{StagedScheduler, StoredGamesReader};
use crate::session::{RegisteredRunKind, RunKind};
use crate::store::{Manifest, RunKindProperties, Settings};
use schedule::ContestPlanner;
use settings::{ContestFormat, ContestSettings};

pub use options::ContestOptions;

const MAX_STAGES: u32 = 1000;

const MAX_GAME_PAIRS_PER_MATCH: u64 = 10_000;

/// The entry for Swiss and knockout tournaments in the list of kinds of run.
pub const RUN_KIND_REGISTRATION: RegisteredRunKind =
    RegisteredRunKind::from_type::<ContestSettings>().with_cli_options::<ContestOptions>();

impl RunKind for ContestSettings {
    const SETTINGS_KEY: &str = "contest";
    const NAME: &str = "a Swiss or a knockout tournament";
    type Scheduler = StagedScheduler<ContestPlanner>;

    fn check_settings(&self, settings: &Settings) -> Result<()> {
        if matches!(self.system, ContestFormat::Swiss { stages } if !(1..=MAX_STAGES).contains(&stages))
        {
            refuse!("--swiss takes from 1 to {MAX_STAGES} stages. Try --swiss 5.");
        }
        if settings.rounds.is_none_or(|rounds| rounds > MAX_GAME_PAIRS_PER_MATCH) {
            refuse!(
                "a match can be at most {MAX_GAME_PAIRS_PER_MATCH} pairs of games. Lower --rounds \
                 to {MAX_GAME_PAIRS_PER_MATCH} or less."
            );
        }
        Ok(())
    }

    fn first_differing_setting(&self, other: &ContestSettings) -> Option<&'static str> {
        let system = (self.system != other.system).then_some("--swiss or --knockout");
        system.or((self.seeding != other.seeding).then_some("seeding"))
    }

    fn run_kind_properties(&self, manifest: &Manifest) -> Result<RunKindProperties> {
        Ok(RunKindProperties {
            schedule_description: presentation::describe_schedule(manifest, self),
            ..RunKindProperties::default()
        })
    }

    fn scheduler(self, manifest: &Manifest, history: StoredGamesReader) -> Result<Self::Scheduler> {
        history.feed_results_to_scheduler(StagedScheduler::new(
            ContestPlanner::new(&self, manifest)?,
            1,
        )?)
    }

    fn results_for_report(stages: &Self::Scheduler) -> Box<dyn RunResultsForReport> {
        Box::new(stages.planner.results())
    }
}
