//! Carries out one call of `referee grade`. It reads the marks folder and the submissions, asks
//! `plan` what to do, tries the students' programs, and plays the games.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::announcement::{announce_choices, announce_plan};
use super::cases::{Case, try_students};
use super::decisions::{DECISIONS, Decisions};
use super::deliveries::read_downloads;
use super::enrolment::Enrolment;
use super::goals::{GoalOptions, USUAL_OPPONENTS};
use super::marks::{MarkStatus, Marks};
use super::perfect_play::goals_beyond_reach;
use super::plan::{Call, GradingPlan, PlannedStudent, StoredGrading, plan};
use super::schedule::read_marks;
use super::settings::{Grade, Target};
use super::worksheet::Worksheet;
use crate::base::error::refuse;
use crate::base::files::folder_of;
use crate::bots::function::Function;
use crate::bots::{Bot, Conditions, Driver};
use crate::classes::Expecting;
use crate::classes::anonymity::{Key, Namer, PRIVATE};
use crate::game::opening::Book;
use crate::othello::Size;
use crate::report::terminal::console;
use crate::report::wording::{conditions, terms};
use crate::runner::{ChangedFiles, Plan};
use crate::session::config::single_bot;
use crate::session::kind::{kind_of, to_store};
use crate::session::play::play_with_hook;
use crate::session::public::{PUBLIC, publish_anonymously};
use crate::session::{Request, Status};
use crate::store::{LiveFolder, Manifest, Run, Settings};

const USUAL_ROUNDS: u64 = 100;

/// The arguments of one call of `referee grade`, apart from the options that every run has.
pub struct GradeRequest {
    /// The downloads, folders and files that hold the students' work.
    pub work: Vec<String>,
    pub expecting: Expecting,
    pub options: GoalOptions,
    /// Whether the goals come from `referee.toml`. If so, the opponents' paths are relative to the
    /// folder of `referee.toml`.
    pub are_goals_from_file: bool,
    pub worksheet: Option<Worksheet>,
    pub bot_user: Option<u32>,
}

impl GradeRequest {
    /// Grades the work into the folder `out`, which may hold an earlier grading.
    pub fn carry_out(self, request: &Request, out: &Path) -> Result<Status> {
        let (locked, stored) =
            Run::exists_in(out).then(|| request.kinds.lock(out)).transpose()?.unzip();
        let stored_marks = stored.as_ref().map(|it| read_stored_marks(it, out)).transpose()?;
        let earlier = stored.as_ref().zip(stored_marks.as_ref()).map(stored_grading);
        let remembered_driver = earlier.as_ref().and_then(|it| it.driver.clone());
        let (settings, book) = self.settings(request, stored.as_ref(), remembered_driver, out)?;
        let conditions = &settings.conditions;

        let opponents = self.opponents(request, conditions)?;
        let (deliveries, downloads) = read_downloads(&self.work, conditions, self.expecting)?;
        let call = Call {
            options: &self.options,
            driver: request.conditions.driver.as_ref(),
            deliveries,
            downloads,
            is_whole_class: self.expecting == Expecting::Class,
            out,
        };
        let private = if settings.anonymize { out.join(PRIVATE) } else { out.to_owned() };
        let planned = plan(earlier.as_ref(), call, Decisions::read(private.join(DECISIONS))?)?;
        announce_plan(&planned, &settings)?;
        let GradingPlan { mut grade, keeps_goals, students, decisions, .. } = planned;
        grade.worksheet = self.worksheet;
        grade.function = match &conditions.driver {
            Some(Driver::Function(function)) => {
                Some(Function { loading: conditions.loading.clone(), ..function.clone() })
            }
            Some(Driver::Tjhsst | Driver::Sustech | Driver::File(_)) | None => None,
        };

        let earlier_entries = earlier.as_ref().map_or(&[][..], |it| &it.grade.entries);
        let mut cases = try_students(&students, earlier_entries, conditions)?;
        let mut key = settings.anonymize.then(|| Key::load_or_new(Some(out))).transpose()?;
        key.iter_mut().try_for_each(|key| pseudonymize(&mut cases, key))?;
        announce_choices(&cases, &students, &settings);
        cases.sort_by_cached_key(|it| {
            (it.entry.student.name.to_lowercase(), it.entry.student.clone())
        });

        let folder = locked.map_or_else(|| LiveFolder::create(Some(out)), Ok)?;
        let mut manifest =
            stored.clone().unwrap_or_else(|| Manifest::new(settings.clone(), Vec::new()));
        (manifest.settings, manifest.key) = (settings, key);
        let mut enrolment = Enrolment { grade, manifest: &mut manifest, folder: folder.path() };
        if !keeps_goals {
            enrolment.set_goals(opponents)?;
        }
        check_points(&enrolment.grade, &students)?;
        let crashed = stored_marks.as_ref().map_or_else(BTreeSet::new, Marks::crashed_bots);
        enrolment.enter(cases, &crashed)?;
        let grade = enrolment.grade;
        manifest.settings.kind = to_store(&grade)?;
        manifest.rules = request.kinds.rules(&manifest)?;
        if !keeps_goals && manifest.settings.conditions.size == Size::Four {
            let Settings { openings, seed, .. } = &manifest.settings;
            let load =
                || openings.load(Size::Four, *seed, manifest.rules.last_round, folder.path());
            let loaded = book.is_none().then(load).transpose()?;
            let warnings =
                book.iter().chain(&loaded).flat_map(|it| goals_beyond_reach(&grade, &manifest, it));
            warnings.for_each(console::warn);
        }
        if stored.is_none() {
            console::print_result(terms(&manifest))?;
        }

        let book = book.filter(|_| stored.is_none());
        let games =
            Plan { folder, manifest, stored, book, changed_files: ChangedFiles::RefuseIfPlaying };
        // `decisions.csv` is saved only after `run.json`, so a call that is refused leaves the
        // teacher's decisions unchanged.
        let status = play_with_hook(games, &request.running, request.kinds, &|| decisions.save())?;
        if status == Status::Done && out.join(PUBLIC).is_dir() {
            let public = publish_anonymously(out, request.kinds, false)?;
            console::note(format!("Rewrote {} with the new marks.", public.display()));
        }
        Ok(status)
    }

    /// Returns the run's settings, and its opening book if one was loaded. Options that the call
    /// leaves out are taken from the `stored` grading. A call whose options would make new games
    /// differ from the stored games is refused.
    fn settings(
        &self,
        request: &Request,
        stored: Option<&Manifest>,
        remembered_driver: Option<Driver>,
        out: &Path,
    ) -> Result<(Settings, Option<Book>)> {
        let mut wanted = request.conditions_after(stored, None)?;
        if stored.is_none() {
            wanted.sandbox = wanted.sandbox_folders && self.bot_user.is_none();
        }
        wanted.bot_user = self.bot_user;
        if let Some(Driver::Function(remembered)) = &remembered_driver {
            wanted.loading = wanted.loading.or(remembered.loading.clone());
        }
        wanted.driver = match (wanted.driver, remembered_driver) {
            (None, Some(Driver::Function(function))) => {
                let declared = wanted.form.clone().unwrap_or(function.declared);
                Some(Driver::Function(Function { declared, ..function }))
            }
            (named, remembered) => named.or(remembered),
        };
        let rounds = stored.map_or(Some(USUAL_ROUNDS), |stored| stored.settings.rounds);
        let (mut settings, book) =
            request.settings_after(stored, &Grade::default(), rounds, wanted)?;
        settings.keep_going = true;
        let Some(stored) = stored else { return Ok((settings, book)) };
        settings.anonymize |= stored.settings.anonymize;
        if let Some(difference) = request.keep_terms(&mut settings, &stored.settings) {
            refuse!(
                "{} holds games that differ in their {difference} from this command, and all \
                 students must play under the same conditions. The stored games used: {}. Leave \
                 out the option that differs, or choose another --out.",
                out.display(),
                conditions(stored).join(", ")
            );
        }
        Ok((settings, book))
    }

    /// Returns each goal's opponent and target.
    fn opponents(
        &self,
        request: &Request,
        conditions: &Conditions,
    ) -> Result<Vec<(Bot, Option<Target>)>> {
        let mut goals =
            Vec::from_iter(self.options.goals.iter().map(|it| (&*it.opponent, Some(it.target))));
        if goals.is_empty() {
            goals.extend(USUAL_OPPONENTS.map(|opponent| (opponent, None)));
        }
        // The driver and the function options apply only to the students' code, not to opponents.
        let conditions = Conditions {
            driver: None,
            form: None,
            loading: Default::default(),
            ..conditions.clone()
        };
        let find = |(opponent, target): (&str, Option<Target>)| {
            let mut entry = request.config.entry(opponent);
            if self.are_goals_from_file {
                entry.base = folder_of(&request.config.path).to_owned();
            }
            Ok((single_bot(entry, opponent, &conditions)?, target))
        };
        goals.into_iter().map(find).collect()
    }
}

fn read_stored_marks(manifest: &Manifest, out: &Path) -> Result<Marks> {
    if kind_of::<Grade>(manifest)?.is_none() {
        refuse!("{} holds a run that is not a grading. Choose another --out.", out.display());
    }
    read_marks(&Run { folder: out.to_owned(), manifest: manifest.clone() })
}

/// Collects what `plan` needs to know about the grading that the marks folder already holds.
fn stored_grading((manifest, marks): (&Manifest, &Marks)) -> StoredGrading {
    let Marks { grade, marks, .. } = marks;
    let driver = manifest.bots.iter().rev().find_map(|bot| bot.recipe()?.driver_beside());
    let goals = grade.goals.iter().map(|it| (manifest.bots[it.opponent].name.clone(), it.target));
    let zeroed = marks.iter().filter(|mark| matches!(mark.status, MarkStatus::Zeroed(_)));
    StoredGrading {
        grade: grade.clone(),
        key: manifest.key.clone(),
        goals: goals.collect(),
        driver: grade.function.clone().map(Driver::Function).or(driver.cloned()),
        zeroed: zeroed.map(|mark| mark.entry.ticket.clone()).collect(),
    }
}

/// Warns if the teacher has given a student more points than the goals add up to. Returns an error
/// if a mark could exceed the maximum grade in the Moodle worksheet.
fn check_points(grade: &Grade, students: &[PlannedStudent]) -> Result<()> {
    let decided = students.iter().filter_map(|student| student.decision.points);
    let most = decided.chain(grade.points_possible()).fold(0.0, f64::max);
    if let Some(possible) = grade.points_possible().filter(|&it| most > it) {
        console::warn(format!(
            "{DECISIONS} gives a student {most} points, but the goals give at most {possible}. \
             Check the `points` column."
        ));
    }
    grade.worksheet.iter().try_for_each(|sheet| sheet.check_maximum(most))
}

fn pseudonymize(cases: &mut [Case], key: &mut Key) -> Result<()> {
    let mut namer = Namer::new(key)?;
    cases.iter_mut().try_for_each(|case| {
        namer.rename_student(&mut case.entry.student)?;
        namer.rename_bots(case.bot.as_mut_slice())
    })
}
