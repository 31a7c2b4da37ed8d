//! Implements a league: a long-running rating list that new bots and new versions of bots can join
//! at any time.

mod best_version;
mod command;
mod editor;
mod entries;
mod presentation;
mod rating_chart;
mod schedule;
mod settings;

use std::ops::RangeInclusive;

use anyhow::Result;

use crate::bots::Bot;
use crate::classes::anonymity::Pseudonymizer;
use crate::game::BotId;
use crate::report::RunResultsForReport;
use crate::runner::{StagedScheduler, StoredGamesReader};
use crate::session::options::check_elo_margin;
use crate::session::{RegisteredRunKind, RunKind};
use crate::store::{Manifest, RunKindProperties, Settings};
use schedule::LeaguePlanner;
use settings::{LeagueSettings, MAX_BOT_VERSIONS};

/// The entry for leagues in the list of kinds of run.
pub const RUN_KIND_REGISTRATION: RegisteredRunKind =
    RegisteredRunKind::from_type::<LeagueSettings>().with_subcommand::<command::Arguments>();

impl RunKind for LeagueSettings {
    const SETTINGS_KEY: &str = "league";
    const NAME: &str = "a league";
    const ALLOWED_BOT_COUNT: RangeInclusive<usize> = 2..=MAX_BOT_VERSIONS;
    type Scheduler = StagedScheduler<LeaguePlanner>;

    fn check_settings(&self, _: &Settings) -> Result<()> {
        check_elo_margin(self.within)
    }

    fn run_kind_properties(&self, manifest: &Manifest) -> Result<RunKindProperties> {
        Ok(RunKindProperties {
            schedule_description: presentation::describe_schedule(self, manifest),
            can_be_extended: true,
            exempt_from_max_forfeits: BotId::all(manifest.bots.len())
                .filter(|&bot| !self.is_latest_active_version(bot))
                .collect(),
            // A league skips the usual test start of every bot before the first game. Each bot was
            // tested when it joined the league, and starting hundreds of old versions would take a
            // long time.
            has_trial_starts: false,
            ..RunKindProperties::default()
        })
    }

    fn scheduler(self, manifest: &Manifest, history: StoredGamesReader) -> Result<Self::Scheduler> {
        schedule::build_scheduler(self, manifest, history)
    }

    fn anonymize(&mut self, bots: &[Bot], _: &mut Pseudonymizer) -> Result<()> {
        for line in &mut self.lines {
            line.name = line
                .versions
                .iter()
                .min()
                .map(|&first| bots[first.0].name.clone())
                .unwrap_or_default();
        }
        Ok(())
    }

    fn results_for_report(stages: &Self::Scheduler) -> Box<dyn RunResultsForReport> {
        Box::new(stages.planner.state.clone())
    }
}
