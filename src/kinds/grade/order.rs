//! One call of `referee grade`: from the work that it names to a run that marks it.

use std::path::Path;

use anyhow::Result;

use super::announcement::announce;
use super::assignment::{
    USUAL_ASSIGNMENT, is_mostly_other_work, refuse_missing_students, which_assignment,
};
use super::cases::{Case, cases};
use super::decisions::{DECISIONS, Decisions};
use super::deliveries::read_downloads;
use super::enrolment::Enrolment;
use super::goals::{GoalOptions, USUAL_OPPONENTS};
use super::perfect_play::goals_beyond_reach;
use super::settings::{Grade, Target};
use super::worksheet::Worksheet;
use crate::base::error::{bad_input, refuse};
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
use crate::session::play::play;
use crate::session::{Request, Status};
use crate::store::{LiveFolder, Manifest, Run, Settings};

const USUAL_ROUNDS: u64 = 100;

pub struct Order {
    pub work: Vec<String>,
    pub expecting: Expecting,
    pub options: GoalOptions,
    pub are_goals_the_files: bool,
    pub worksheet: Option<Worksheet>,
    pub bot_user: Option<u32>,
}

impl Order {
    pub fn carry_out(self, request: &mut Request, out: &Path) -> Result<Status> {
        let (locked, stored) =
            Run::exists_in(out).then(|| request.kinds.lock(out)).transpose()?.unzip();
        let mut grade = match &stored {
            Some(stored) => kind_of(stored)?.ok_or_else(|| {
                bad_input!(
                    "{} holds a run that is no grading. Choose another --out.",
                    out.display()
                )
            })?,
            None => Grade { assignment: USUAL_ASSIGNMENT.to_owned(), ..Grade::default() },
        };
        let is_new_assignment =
            self.is_new_assignment(&grade, stored.as_ref(), &request.conditions)?;
        let (settings, book) =
            self.settings(request, out, stored.as_ref(), is_new_assignment, &grade)?;
        grade.function = match &settings.conditions.driver {
            Some(Driver::Function(function)) => Some(function.clone()),
            _ => None,
        };
        let keeps_goals = stored.is_some() && self.options.goals.is_empty();
        let has_targets =
            !self.options.goals.is_empty() || (keeps_goals && grade.points_possible().is_some());
        if self.options.partial && !has_targets {
            refuse!("--partial means nothing without a goal. Add one, as in --goal random,0.9,40.");
        }
        let opponents = opponents(&self.options, self.are_goals_the_files, request)?;
        let (deliveries, downloads) =
            read_downloads(&self.work, &settings.conditions, self.expecting)?;
        if is_new_assignment {
            (grade.entries, grade.downloads) = Default::default();
        }
        let may_be_another =
            self.options.assignment.is_none() && grade.downloads.is_disjoint(&downloads);
        if may_be_another && grade.assignment != USUAL_ASSIGNMENT {
            return Err(which_assignment(&grade, out));
        }
        grade.assignment = self.options.assignment.clone().unwrap_or(grade.assignment);
        grade.downloads.extend(downloads);

        let decisions_path =
            if settings.anonymize { out.join(PRIVATE) } else { out.to_owned() }.join(DECISIONS);
        let mut decisions = match is_new_assignment {
            true => Decisions::none(decisions_path),
            false => Decisions::read(decisions_path)?,
        };
        let (mut cases, passed_over) = cases(deliveries, &mut decisions, &settings.conditions)?;
        request.key.iter_mut().try_for_each(|key| rename(&mut cases, key))?;
        cases.sort_by_cached_key(|it| {
            (it.entry.student.name.to_lowercase(), it.entry.student.clone())
        });
        if self.expecting == Expecting::Class {
            refuse_missing_students(&grade, &cases, out)?;
        }
        if may_be_another && is_mostly_other_work(&grade, &cases) {
            return Err(which_assignment(&grade, out));
        }
        announce(&cases, &passed_over, decisions.orphans, &settings)?;

        let folder = locked.map_or_else(|| LiveFolder::create(Some(out)), Ok)?;
        let mut manifest =
            stored.clone().unwrap_or_else(|| Manifest::new(settings.clone(), Vec::new()));
        manifest.settings = settings;
        manifest.key.clone_from(&request.key);
        grade.partial = self.options.partial || (keeps_goals && grade.partial);
        grade.worksheet = self.worksheet;
        let mut enrolment = Enrolment { grade, manifest: &mut manifest, folder: folder.path() };
        if !keeps_goals {
            enrolment.set_goals(opponents)?;
        }
        check_points(&enrolment.grade, &cases)?;
        enrolment.enter(cases)?;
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
            console::say(terms(&manifest))?;
        }
        let book = book.filter(|_| stored.is_none());
        let is_regraded = stored.is_some();
        let plan =
            Plan { folder, manifest, stored, book, changed_files: ChangedFiles::RefuseIfPlaying };
        let play = || play(plan, &request.running, request.kinds);
        if is_regraded { decisions.save_for(out, is_new_assignment, play) } else { play() }
    }

    /// A new title for the same downloads, goals and function only renames the gradebook's column.
    fn is_new_assignment(
        &self,
        grade: &Grade,
        stored: Option<&Manifest>,
        conditions: &Conditions,
    ) -> Result<bool> {
        let Some(title) = self.options.assignment.as_ref().filter(|it| **it != grade.assignment)
        else {
            return Ok(false);
        };
        let Some(stored) = stored else { return Ok(true) };
        let stored_goals =
            grade.goals.iter().map(|it| (&*stored.bots[it.opponent].name, it.target));
        let goals = self.options.goals.iter().map(|it| (&*it.opponent, Some(it.target)));
        let has_same_driver = conditions.driver.as_ref().is_none_or(|driver| {
            let mut earlier = stored.bots.iter().filter_map(|bot| bot.recipe()?.driver.as_ref());
            earlier.any(|it| it.name() == driver.name())
        });
        let is_renamed = (self.options.goals.is_empty() || goals.eq(stored_goals))
            && has_same_driver
            && read_downloads(&self.work, conditions, self.expecting)?
                .1
                .is_subset(&grade.downloads);
        if is_renamed {
            console::note(format!(
                "Renamed `{}` to `{title}`, with its marks and decisions",
                grade.assignment
            ));
        }
        Ok(!is_renamed)
    }

    /// Whatever was not given is as the folder has it, and whatever was must agree.
    fn settings(
        &self,
        request: &mut Request,
        out: &Path,
        stored: Option<&Manifest>,
        is_new_assignment: bool,
        grade: &Grade,
    ) -> Result<(Settings, Option<Book>)> {
        if let Some(stored) = stored {
            request.remember(stored)?;
            let function = grade.function.clone().map(|function| {
                let declared = request.conditions.form.clone().unwrap_or(function.declared);
                Driver::Function(Function { declared, ..function })
            });
            let beside = stored.bots.iter().rev().find_map(|bot| bot.recipe()?.driver_beside());
            if let (true, None, Some(Driver::Function(last))) =
                (is_new_assignment, &request.conditions.driver, &function)
            {
                refuse!(
                    "the last assignment had --function {}. Give this one's, or if it is whole programs, a new --out.",
                    last.name
                );
            }
            let earlier = function.or(beside.cloned()).filter(|_| !is_new_assignment);
            request.conditions.driver = request.conditions.driver.take().or(earlier);
        } else {
            request.conditions.sandbox =
                request.conditions.sandbox_folders && self.bot_user.is_none();
        }
        request.conditions.bot_user = self.bot_user;
        request.key = request.run.anonymize.then(|| Key::load_or_new(Some(out))).transpose()?;
        // So that a folder which holds a grading lends it its seed.
        request.run.out = Some(out.to_owned());
        request.run.carry_on = true;
        let (mut settings, book) = request.settings(&Grade::default(), Some(USUAL_ROUNDS))?;
        settings.keep_going = true;
        let Some(stored) = stored else { return Ok((settings, book)) };
        settings.rounds = request.run.rounds.or(stored.settings.rounds);
        if let Some(difference) = request.keep_terms(&mut settings, &stored.settings) {
            refuse!(
                "{} holds games that differ in their {difference}, and all students must meet the same. It has {}. Leave that option out, or choose another --out.",
                out.display(),
                conditions(stored).join(", ")
            );
        }
        Ok((settings, book))
    }
}

fn check_points(grade: &Grade, cases: &[Case]) -> Result<()> {
    let decided = cases.iter().filter_map(|case| case.entry.decided_points);
    let most = decided.chain(grade.points_possible()).fold(0.0, f64::max);
    if let Some(possible) = grade.points_possible().filter(|&it| most > it) {
        console::warn(format!(
            "{DECISIONS} gives {most} points, where the goals give at most {possible}."
        ));
    }
    grade.worksheet.iter().try_for_each(|sheet| sheet.check_maximum(most))
}

fn rename(cases: &mut [Case], key: &mut Key) -> Result<()> {
    let mut namer = Namer::new(key)?;
    cases.iter_mut().try_for_each(|case| {
        namer.rename_student(&mut case.entry.student)?;
        namer.rename_bots(case.bot.as_mut_slice())
    })
}

/// Each goal's opponent and target.
fn opponents(
    options: &GoalOptions,
    are_the_files: bool,
    request: &Request,
) -> Result<Vec<(Bot, Option<Target>)>> {
    let mut goals: Vec<_> =
        options.goals.iter().map(|it| (&*it.opponent, Some(it.target))).collect();
    if goals.is_empty() {
        goals.extend(USUAL_OPPONENTS.map(|opponent| (opponent, None)));
    }
    // The driver is for the students' code.
    let conditions = Conditions { driver: None, form: None, ..request.conditions.clone() };
    let find = |(opponent, target): (&str, Option<Target>)| {
        let mut entry = request.config.entry(opponent);
        if are_the_files {
            entry.base = folder_of(&request.config.path).to_owned();
        }
        Ok((single_bot(entry, opponent, &conditions)?, target))
    };
    goals.into_iter().map(find).collect()
}
