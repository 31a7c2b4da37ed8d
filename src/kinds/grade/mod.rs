//! Implements `referee grade`, which marks a class's bots. Every student's bot plays the same
//! opponents, with the same openings and seeds. `docs/teachers.md` describes the feature.
//!
//! In this module, a "call" is one invocation of the command. A "grading" is the run in the marks
//! folder, which later calls add to. A student's "work" is what the student submitted, and a
//! "download" is a folder or zip of submissions, such as a course website gives to the teacher.

mod announcement;
mod builder;
mod command;
mod decisions;
mod downloads;
mod feedback;
mod goals;
mod gradebook;
mod marks;
mod marks_tables;
mod output_files;
mod perfect_play;
mod plan;
mod presentation;
mod request;
mod resolve_programs;
mod roster;
mod schedule;
mod scores;
mod settings;
mod trial;
mod uploads;
mod wording;
mod work_state;
mod worksheet;
mod worst_moves;

use std::ops::RangeInclusive;

use anyhow::Result;

use crate::base::error::refuse;
use crate::bots::Bot;
use crate::bots::roster::Roster;
use crate::classes::anonymity::Pseudonymizer;
use crate::game::BotId;
use crate::report::RunResultsForReport;
use crate::runner::StoredGamesReader;
use crate::session::{RegisteredRunKind, RunKind};
use crate::store::{Manifest, Run, RunKindProperties, Settings};
use goals::GoalOptions;
use schedule::GradingScheduler;
use settings::{GradingSettings, MAX_BOTS_IN_GRADING};

const MAX_GRADING_ROUNDS: u64 = 10_000;

/// The entry for gradings in the list of kinds of run.
pub const RUN_KIND_REGISTRATION: RegisteredRunKind =
    RegisteredRunKind::from_type::<GradingSettings>()
        .with_subcommand::<command::Arguments>()
        .with_cli_options::<GoalOptions>();

impl RunKind for GradingSettings {
    const SETTINGS_KEY: &str = "grade";
    const NAME: &str = "a grading";
    /// Unlike a tournament, a grading may have just one bot. That happens if there is one opponent
    /// and no student's submission can be started.
    const ALLOWED_BOT_COUNT: RangeInclusive<usize> = 1..=MAX_BOTS_IN_GRADING;
    type Scheduler = GradingScheduler;

    fn check_settings(&self, settings: &Settings) -> Result<()> {
        if settings.rounds.is_none_or(|rounds| rounds > MAX_GRADING_ROUNDS) {
            refuse!("grading takes at most {MAX_GRADING_ROUNDS} --rounds. Try --rounds 100.");
        }
        if settings.max_forfeits.is_some() {
            refuse!(
                "--max-forfeits would let one student stop the grading: if that student's bot kept \
                 failing, the games would stop for the whole class. Remove --max-forfeits."
            );
        }
        Ok(())
    }

    fn run_kind_properties(&self, manifest: &Manifest) -> Result<RunKindProperties> {
        let named = self.current_student_bots().into_iter().chain(self.current_opponents());
        if named.max().is_some_and(|BotId(last)| last >= manifest.bots.len()) {
            refuse!("a student's bot or an opponent is missing from the run's list of bots");
        }
        let last_round = manifest.settings.rounds.unwrap_or(MAX_GRADING_ROUNDS);
        Ok(RunKindProperties {
            schedule_description: presentation::describe_schedule(manifest, self, last_round),
            can_be_extended: true,
            last_round,
            // Each bot was already started as a check when it was added to the run, so the usual
            // check before the first game is skipped. Also, the processes of a whole class could
            // not all be kept running until their games begin.
            has_trial_starts: false,
            // Batched requests are off, because each of a student's moves has to meet the time
            // limit by itself.
            allows_batches: false,
            ..RunKindProperties::default()
        })
    }

    fn scheduler(
        self,
        manifest: &Manifest,
        history: StoredGamesReader,
    ) -> Result<GradingScheduler> {
        GradingScheduler::from_manifest(self, manifest, history)
    }

    fn anonymize(&mut self, _: &[Bot], namer: &mut Pseudonymizer) -> Result<()> {
        self.entries
            .iter_mut()
            .try_for_each(|entry| namer.pseudonymize_student(&mut entry.student))?;
        self.entries.sort_by(|one, other| one.student.cmp(&other.student));
        Ok(())
    }

    fn bots_from_stored_run(run: &Run) -> Result<Option<Roster>> {
        roster::roster_from_graded_submissions(run).map(Some)
    }

    fn results_for_report(grading: &GradingScheduler) -> Box<dyn RunResultsForReport> {
        Box::new(grading.marks())
    }
}
