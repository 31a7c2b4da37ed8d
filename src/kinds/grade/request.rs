//! Carries out one call of `referee grade`. It reads the marks folder and the submissions, asks
//! `plan_grading` what to do, tries the students' programs, and plays the games.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::announcement::{announce_chosen_student_files, announce_grading_plan};
use super::builder::GradingRunEditor;
use super::decisions::{DECISIONS_FILE, TeacherDecisions};
use super::downloads::read_uploads_from_downloads;
use super::goals::{DEFAULT_OPPONENTS, GoalOptions};
use super::marks::{ClassMarks, MarkStatus};
use super::perfect_play::unreachable_goal_warnings;
use super::plan::{GradingInput, GradingPlan, PlannedStudent, PreviousGrading, plan_grading};
use super::resolve_programs::{StudentWithChosenBot, choose_bots_for_students};
use super::schedule::read_marks;
use super::settings::{GoalTarget, GradingSettings};
use super::worksheet::MoodleWorksheet;
use crate::base::error::refuse;
use crate::base::files::parent_folder;
use crate::bots::function::PythonFunction;
use crate::bots::{Bot, Driver, GameConditions};
use crate::classes::ExpectedFolderContents;
use crate::classes::anonymity::{PRIVATE_FOLDER, PseudonymTable, Pseudonymizer};
use crate::game::opening::OpeningBook;
use crate::othello::Size;
use crate::report::terminal::console;
use crate::report::wording::{describe_play_conditions, describe_run_settings};
use crate::runner::{ChangedFilesPolicy, RunPlan};
use crate::session::anonymous_report::{ANONYMOUS_RESULTS_FOLDER, publish_anonymously};
use crate::session::config::resolve_single_bot;
use crate::session::kind::{read_run_kind_settings, serialize_run_kind_settings};
use crate::session::play::play_run_with_start_callback;
use crate::session::{ExitStatus, RunRequest};
use crate::store::{LockedRunFolder, Manifest, Run, Settings};

const DEFAULT_ROUNDS: u64 = 100;

/// The arguments of one call of `referee grade`, apart from the options that every run has.
pub struct GradeRequest {
    /// The downloads, folders and files that hold the students' work.
    pub work_paths: Vec<String>,
    pub expected_input: ExpectedFolderContents,
    pub options: GoalOptions,
    /// Whether the goals come from `referee.toml`. If so, the opponents' paths are relative to the
    /// folder of `referee.toml`.
    pub are_goals_from_file: bool,
    pub worksheet: Option<MoodleWorksheet>,
    pub bot_user: Option<u32>,
}

impl GradeRequest {
    /// Grades the work into `marks_folder`, which may hold an earlier grading.
    pub fn run_grading(self, request: &RunRequest, marks_folder: &Path) -> Result<ExitStatus> {
        let (locked, stored_manifest) = Run::exists_in(marks_folder)
            .then(|| request.kinds.lock_run(marks_folder))
            .transpose()?
            .unzip();
        let stored_marks =
            stored_manifest.as_ref().map(|it| read_stored_marks(it, marks_folder)).transpose()?;
        let earlier = stored_manifest.as_ref().zip(stored_marks.as_ref()).map(previous_grading);
        let remembered_driver = earlier.as_ref().and_then(|it| it.driver.clone());
        let (settings, book) = self.build_settings(
            request,
            stored_manifest.as_ref(),
            remembered_driver,
            marks_folder,
        )?;
        let conditions = &settings.conditions;

        let opponents = self.resolve_goal_opponents(request, conditions)?;
        let (uploads, download_hashes) =
            read_uploads_from_downloads(&self.work_paths, conditions, self.expected_input)?;
        let call = GradingInput {
            options: &self.options,
            driver: request.conditions.driver.as_ref(),
            uploads,
            download_hashes,
            is_whole_class: self.expected_input == ExpectedFolderContents::ClassSubmissions,
            marks_folder,
        };
        let private = if settings.anonymize {
            marks_folder.join(PRIVATE_FOLDER)
        } else {
            marks_folder.to_owned()
        };
        let planned = plan_grading(
            earlier.as_ref(),
            call,
            TeacherDecisions::read(private.join(DECISIONS_FILE))?,
        )?;
        announce_grading_plan(&planned, &settings)?;
        let GradingPlan { mut grade, keeps_goals, students, decisions, .. } = planned;
        grade.worksheet = self.worksheet;
        grade.function = match &conditions.driver {
            Some(Driver::Function(function)) => {
                Some(PythonFunction { loading: conditions.loading.clone(), ..function.clone() })
            }
            Some(Driver::Tjhsst | Driver::Sustech | Driver::File(_)) | None => None,
        };

        let earlier_entries = earlier.as_ref().map_or(&[][..], |it| &it.grade.entries);
        let mut resolved_students = choose_bots_for_students(
            &students,
            grade.program.as_deref(),
            earlier_entries,
            conditions,
        )?;
        let mut key = settings
            .anonymize
            .then(|| PseudonymTable::load_or_new(Some(marks_folder)))
            .transpose()?;
        key.iter_mut().try_for_each(|key| pseudonymize(&mut resolved_students, key))?;
        announce_chosen_student_files(&resolved_students, &students, &settings);
        resolved_students.sort_by_cached_key(|it| {
            (it.entry.student.name.to_lowercase(), it.entry.student.clone())
        });

        let folder = locked.map_or_else(|| LockedRunFolder::create(Some(marks_folder)), Ok)?;
        let mut manifest =
            stored_manifest.clone().unwrap_or_else(|| Manifest::new(settings.clone(), Vec::new()));
        (manifest.settings, manifest.key) = (settings, key);
        let mut builder =
            GradingRunEditor { grade, manifest: &mut manifest, folder: folder.path() };
        if !keeps_goals {
            builder.set_goals(opponents)?;
        }
        check_points_against_maximum(&builder.grade, &students)?;
        let crashed = stored_marks.as_ref().map_or_else(BTreeSet::new, ClassMarks::crashed_bots);
        builder.set_students(resolved_students, &crashed)?;
        let grade = builder.grade;
        manifest.settings.kind = serialize_run_kind_settings(&grade)?;
        manifest.rules = request.kinds.run_kind_properties(&manifest)?;
        if !keeps_goals && manifest.settings.conditions.size == Size::Four {
            let Settings { openings, seed, .. } = &manifest.settings;
            let load =
                || openings.load(Size::Four, *seed, manifest.rules.last_round, folder.path());
            let loaded = book.is_none().then(load).transpose()?;
            let warnings = book
                .iter()
                .chain(&loaded)
                .flat_map(|it| unreachable_goal_warnings(&grade, &manifest, it));
            warnings.for_each(console::warn);
        }
        if stored_manifest.is_none() {
            console::print_result(describe_run_settings(&manifest))?;
        }

        let book = book.filter(|_| stored_manifest.is_none());
        let games = RunPlan {
            folder,
            manifest,
            stored_manifest,
            book,
            changed_files: ChangedFilesPolicy::RefuseIfPlaying,
        };
        // `decisions.csv` is saved only after `run.json`, so a call that is refused leaves the
        // teacher's decisions unchanged.
        let status =
            play_run_with_start_callback(games, &request.execution, request.kinds, &|| {
                decisions.save()
            })?;
        if status == ExitStatus::Done && marks_folder.join(ANONYMOUS_RESULTS_FOLDER).is_dir() {
            let public = publish_anonymously(marks_folder, request.kinds, false)?;
            console::print_note(format!("Rewrote {} with the new marks.", public.display()));
        }
        Ok(status)
    }

    /// Returns the run's settings, and its opening book if one was loaded. Options that the user
    /// leaves out are taken from the `stored` run. Fails if the options would make new games differ
    /// from the stored games.
    fn build_settings(
        &self,
        request: &RunRequest,
        stored: Option<&Manifest>,
        remembered_driver: Option<Driver>,
        out: &Path,
    ) -> Result<(Settings, Option<OpeningBook>)> {
        let mut wanted = request.resolve_game_conditions(stored, None)?;
        if stored.is_none() {
            wanted.sandbox = wanted.sandbox_folders && self.bot_user.is_none();
        }
        wanted.bot_user = self.bot_user;
        if let Some(Driver::Function(remembered)) = &remembered_driver {
            wanted.loading = wanted.loading.with_defaults_from(remembered.loading.clone());
        }
        wanted.driver = match (wanted.driver, remembered_driver) {
            (None, Some(Driver::Function(function))) => {
                let declared = wanted.form.clone().unwrap_or(function.declared);
                Some(Driver::Function(PythonFunction { declared, ..function }))
            }
            (named, remembered) => named.or(remembered),
        };
        let rounds = stored.map_or(Some(DEFAULT_ROUNDS), |stored| stored.settings.rounds);
        let (mut settings, book) = request.build_settings_with_conditions(
            stored,
            &GradingSettings::default(),
            rounds,
            wanted,
        )?;
        settings.keep_going = true;
        let Some(stored) = stored else { return Ok((settings, book)) };
        settings.anonymize |= stored.settings.anonymize;
        if let Some(difference) =
            request.reconcile_with_stored_settings(&mut settings, &stored.settings)
        {
            refuse!(
                "{} holds games that differ in their {difference} from this command. All students \
                 must play under the same conditions. The earlier games used: {}. Leave out the \
                 option that differs, or choose another --out.",
                out.display(),
                describe_play_conditions(stored).join(", ")
            );
        }
        Ok((settings, book))
    }

    /// Returns each goal's opponent and target.
    fn resolve_goal_opponents(
        &self,
        request: &RunRequest,
        conditions: &GameConditions,
    ) -> Result<Vec<(Bot, Option<GoalTarget>)>> {
        let mut goals =
            Vec::from_iter(self.options.goals.iter().map(|it| (&*it.opponent, Some(it.target))));
        if goals.is_empty() {
            goals.extend(DEFAULT_OPPONENTS.map(|opponent| (opponent, None)));
        }
        // The options that say how to call a bot's code (its wrapper program, board format and
        // import settings) apply only to the students' code, not to opponents.
        let conditions = GameConditions {
            driver: None,
            form: None,
            loading: Default::default(),
            ..conditions.clone()
        };
        let find = |(opponent, target): (&str, Option<GoalTarget>)| {
            let mut entry = request.config.bot_spec_for_argument(opponent);
            if self.are_goals_from_file {
                entry.base = parent_folder(&request.config.path).to_owned();
            }
            Ok((resolve_single_bot(entry, opponent, &conditions)?, target))
        };
        goals.into_iter().map(find).collect()
    }
}

fn read_stored_marks(manifest: &Manifest, out: &Path) -> Result<ClassMarks> {
    if read_run_kind_settings::<GradingSettings>(manifest)?.is_none() {
        refuse!(
            "{} holds a run that is not a grading (`referee grade` did not write it). Choose \
             another --out.",
            out.display()
        );
    }
    read_marks(&Run { folder: out.to_owned(), manifest: manifest.clone() })
}

/// Collects what `plan_grading` needs to know about the grading that the marks folder already
/// holds.
fn previous_grading((manifest, marks): (&Manifest, &ClassMarks)) -> PreviousGrading {
    let ClassMarks { grade, marks, .. } = marks;
    let driver = manifest.bots.iter().rev().find_map(|bot| bot.recipe()?.driver_to_copy());
    let goals = grade.goals.iter().map(|it| (manifest.bots[it.opponent].name.clone(), it.target));
    let zeroed =
        marks.iter().filter(|mark| matches!(mark.status, MarkStatus::UnplayedGivenZero(_)));
    PreviousGrading {
        grade: grade.clone(),
        pseudonym_key: manifest.key.clone(),
        goals: goals.collect(),
        driver: grade.function.clone().map(Driver::Function).or(driver.cloned()),
        work_ids_given_zero: zeroed.map(|mark| mark.entry.ticket.clone()).collect(),
    }
}

/// Warns if the teacher has given a student more points than the goals add up to. Returns an error
/// if a mark could exceed the maximum grade in the Moodle worksheet.
fn check_points_against_maximum(
    grade: &GradingSettings,
    students: &[PlannedStudent],
) -> Result<()> {
    let decided = students.iter().filter_map(|student| student.decision.points);
    let most = decided.chain(grade.points_possible()).fold(0.0, f64::max);
    if let Some(possible) = grade.points_possible().filter(|&it| most > it) {
        console::warn(format!(
            "{DECISIONS_FILE} gives a student {most} points, but the goals give at most {possible}. \
             Check the `points` column."
        ));
    }
    grade.worksheet.iter().try_for_each(|sheet| sheet.check_maximum_grade(most))
}

fn pseudonymize(students: &mut [StudentWithChosenBot], key: &mut PseudonymTable) -> Result<()> {
    let mut namer = Pseudonymizer::new(key)?;
    students.iter_mut().try_for_each(|student| {
        namer.pseudonymize_student(&mut student.entry.student)?;
        namer.pseudonymize_bots(student.bot.as_mut_slice())
    })
}
