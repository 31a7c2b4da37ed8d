//! Implements `referee grade`, which marks a class's bots. Every student's bot plays the same
//! opponents, with the same openings and seeds. `docs/teachers.md` describes the feature.
//!
//! In this module, a "call" is one invocation of the command. A "grading" is the run in the marks
//! folder, which later calls add to. A student's "work" is what the student submitted, and a
//! "download" is a folder or zip of submissions, such as a course website gives to the teacher.

mod announcement;
mod cases;
mod command;
mod decisions;
mod deliveries;
mod enrolment;
mod feedback;
mod files;
mod goals;
mod gradebook;
mod marks;
mod order;
mod perfect_play;
mod plan;
mod presentation;
mod roster;
mod schedule;
mod scores;
mod settings;
mod sheet;
mod trial;
mod uploads;
mod wording;
mod work;
mod worksheet;
mod worst_moves;

use std::ops::RangeInclusive;

use anyhow::Result;

use crate::base::error::refuse;
use crate::bots::Bot;
use crate::bots::roster::Roster;
use crate::classes::anonymity::Namer;
use crate::game::BotId;
use crate::report::Presentation;
use crate::runner::History;
use crate::session::{Kind, KindEntry};
use crate::store::{Manifest, Rules, Run, Settings};
use goals::GoalOptions;
use schedule::GradingScheduler;
use settings::{Grade, MOST_PROGRAMS};

const MOST_ROUNDS: u64 = 10_000;

pub const ENTRY: KindEntry =
    KindEntry::of::<Grade>().with_command::<command::Arguments>().with_options::<GoalOptions>();

impl Kind for Grade {
    const KEY: &str = "grade";
    const NAME: &str = "a grading";
    /// A grading may have a single bot, the opponent, because every student's work may fail.
    const BOTS: RangeInclusive<usize> = 1..=MOST_PROGRAMS;
    type Scheduler = GradingScheduler;

    fn check(&self, settings: &Settings) -> Result<()> {
        if settings.rounds.is_none_or(|rounds| rounds > MOST_ROUNDS) {
            refuse!("grading takes at most {MOST_ROUNDS} --rounds. Try --rounds 100.");
        }
        if settings.max_forfeits.is_some() {
            refuse!(
                "--max-forfeits would let one student stop the grading. Remove --max-forfeits."
            );
        }
        Ok(())
    }

    fn rules(&self, manifest: &Manifest) -> Result<Rules> {
        let named = self.students_bots().into_iter().chain(self.current_opponents());
        if named.max().is_some_and(|BotId(last)| last >= manifest.bots.len()) {
            refuse!("the grading refers to a bot that is missing from its list of bots");
        }
        let last_round = manifest.settings.rounds.unwrap_or(MOST_ROUNDS);
        Ok(Rules {
            terms: presentation::terms(manifest, self, last_round),
            can_be_extended: true,
            last_round,
            // Each bot is already tried when it is added to the grading. Also, the processes of a
            // whole class could not all be kept running until their games begin.
            tries_bots_first: false,
            // Batched requests are off, because each of a student's moves has to meet the time
            // limit by itself.
            allows_batches: false,
            ..Rules::default()
        })
    }

    fn scheduler(self, manifest: &Manifest, history: History) -> Result<GradingScheduler> {
        GradingScheduler::of_run(self, manifest, history)
    }

    fn anonymize(&mut self, _: &[Bot], namer: &mut Namer) -> Result<()> {
        self.entries.iter_mut().try_for_each(|entry| namer.rename_student(&mut entry.student))?;
        self.entries.sort_by(|one, other| one.student.cmp(&other.student));
        Ok(())
    }

    fn roster(run: &Run) -> Result<Option<Roster>> {
        roster::students_of(run).map(Some)
    }

    fn presentation(grading: &GradingScheduler) -> Box<dyn Presentation> {
        Box::new(grading.marks())
    }
}
