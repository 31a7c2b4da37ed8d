//! Works out, from the named work and the teacher's decisions alone, what counts for each student.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use super::decisions::{Decision, Decisions, ticket};
use super::deliveries::Delivery;
use super::settings::{StudentWork, Work};
use crate::base::digest::digest_of;
use crate::base::text::counted;
use crate::bots::function::Function;
use crate::bots::junk::is_archive;
use crate::bots::submission::{Student, System};
use crate::bots::{Bot, Conditions};
use crate::intake::form::FormDoubt;
use crate::intake::programs::{ProgramChoice, choose, choose_named};

/// A student's entry, before its program has been tried.
pub struct Case {
    /// Its `work` holds only where there is no `bot`.
    pub entry: StudentWork,
    pub bot: Option<Bot>,
    pub has_lapsed_decision: bool,
}

struct Uploads {
    student: Student,
    system: System,
    deliveries: Vec<Delivery>,
    /// For mailed work that fits no student, or two.
    question: Option<String>,
    /// The mailed work that the teacher has given to this student.
    decided: Option<Delivery>,
}

/// Also gives the labels of the files that are nobody's, and no work.
pub fn cases(
    deliveries: Vec<Delivery>,
    decisions: &mut Decisions,
    conditions: &Conditions,
) -> Result<(Vec<Case>, Vec<String>)> {
    let (mut students, passed_over) = by_student(deliveries);
    decisions.match_rows(&Vec::from_iter(students.iter().map(|it| &it.student)))?;
    find_owners(&mut students, decisions)?;
    let mut open = Vec::new();
    for uploads in &students {
        let ticket = uploads.ticket()?;
        open.push((uploads, decisions.about(&ticket)?, ticket));
    }
    let cases = open
        .into_par_iter()
        .with_max_len(1)
        .map(|(uploads, decision, ticket)| uploads.case(decision, ticket, conditions));
    Ok((cases.collect::<Result<_>>()?, passed_over))
}

/// Beside a course system's download, a plain file or folder is mailed work. Otherwise its name is a student's.
fn by_student(deliveries: Vec<Delivery>) -> (Vec<Uploads>, Vec<String>) {
    fn add(
        students: &mut BTreeMap<String, Uploads>,
        key: String,
        student: &Student,
        delivery: &Delivery,
        question: Option<String>,
    ) {
        let new = || Uploads {
            student: student.clone(),
            system: delivery.submission.system.clone(),
            deliveries: Vec::new(),
            question,
            decided: None,
        };
        students.entry(key).or_insert_with(new).deliveries.push(delivery.clone());
    }
    let (plain, from_systems): (Vec<_>, Vec<_>) =
        deliveries.into_iter().partition(|it| it.submission.system == System::FOLDER);
    let mut students = BTreeMap::new();
    for delivery in &from_systems {
        delivery
            .submission
            .students
            .iter()
            .for_each(|it| add(&mut students, it.identity(), it, delivery, None));
    }
    let enrolled: Vec<Student> = students.values().map(|it| it.student.clone()).collect();
    let mut passed_over = Vec::new();
    for delivery in &plain {
        let author = &delivery.submission.students[0];
        let key = format!("plain {}", author.name.to_lowercase());
        match Vec::from_iter(enrolled.iter().filter(|it| it.goes_by(&author.name)))[..] {
            _ if enrolled.is_empty() => add(&mut students, key, author, delivery, None),
            [owner] => add(&mut students, owner.identity(), owner, delivery, None),
            [] if matches!(delivery.program, Err(Work::Fails(_)))
                && !is_archive(Path::new(&delivery.label)) =>
            {
                passed_over.push(delivery.label.clone())
            }
            ref fitting => {
                let how_many = if fitting.is_empty() {
                    "no student".to_owned()
                } else {
                    counted(fitting.len(), "student")
                };
                let question = format!(
                    "{} fits {how_many}. As `owner`, give the id of the student for whom it counts, or `new`",
                    delivery.label
                );
                add(&mut students, key, author, delivery, Some(question));
            }
        }
    }
    (students.into_values().collect(), passed_over)
}

/// Gives mailed work to the students whom the teacher has named.
fn find_owners(students: &mut Vec<Uploads>, decisions: &mut Decisions) -> Result<()> {
    for stray in (0..students.len()).rev() {
        if students[stray].question.is_none() {
            continue;
        }
        let owner = decisions.clone().about(&students[stray].ticket()?)?.owner;
        let is_owner = |it: &Uploads| it.system != System::FOLDER && it.student.goes_by(&owner);
        match Vec::from_iter((0..students.len()).filter(|&it| is_owner(&students[it])))[..] {
            _ if owner.eq_ignore_ascii_case("new") => students[stray].question = None,
            [owner]
                if students[stray].deliveries.len() == 1 && students[owner].decided.is_none() =>
            {
                decisions.about(&students[stray].ticket()?)?;
                students[owner].decided = students[stray].deliveries.pop();
                students.remove(stray);
            }
            _ => {}
        }
    }
    Ok(())
}

impl Uploads {
    /// The uploads that may be the one that counts. Several leave a doubt.
    fn contenders(&self) -> Vec<&Delivery> {
        let mut left: Vec<&Delivery> =
            self.decided.as_ref().map_or_else(|| self.deliveries.iter().collect(), |it| vec![it]);
        let programs: Vec<&Delivery> =
            left.iter().copied().filter(|it| it.program.is_ok()).collect();
        let is_outdated = |it: &Delivery| {
            programs.iter().any(|other| {
                let is_later = it
                    .submission
                    .stamp
                    .zip(other.submission.stamp)
                    .is_some_and(|(own, others)| own < others);
                // `ann.pdf` beside `ann.py` is her report, and no second upload.
                let is_beside = it.submission.system == System::FOLDER
                    && it.download == other.download
                    && it.program.is_err();
                is_beside || (is_later && it.submission.system == other.submission.system)
            })
        };
        left.retain(|it| !is_outdated(it));
        left.reverse();
        let mut seen = HashSet::new();
        left.retain(|it| seen.insert(&it.submission.digest));
        left.truncate(if programs.is_empty() { 1 } else { usize::MAX });
        left
    }

    fn ticket(&self) -> Result<String> {
        ticket(
            &self.student,
            &BTreeSet::from_iter(self.contenders().iter().map(|it| &it.submission.digest)),
        )
    }

    fn case(&self, decision: Decision, ticket: String, conditions: &Conditions) -> Result<Case> {
        let mut contenders = self.contenders();
        let all = || self.deliveries.iter().chain(&self.decided);
        let is_named = |it: &&Delivery| Path::new(&it.label).ends_with(&decision.upload);
        let mut named = Vec::from_iter(contenders.iter().copied().filter(is_named));
        if named.is_empty() {
            named.extend(all().filter(is_named));
        }
        let is_answer_unclear = !decision.upload.is_empty() && named.len() != 1;
        if is_answer_unclear {
            contenders = all().rev().collect();
        } else if !decision.upload.is_empty() {
            contenders = named;
        }
        let Delivery { label, submission, program, .. } = contenders[0];
        let labels =
            || Vec::from_iter(contenders.iter().map(|it| format!("`{}`", it.label))).join(" or ");
        let outcome = match (&self.question, &contenders[..], program) {
            (Some(question), ..) => Err(Work::InDoubt(question.clone())),
            _ if is_answer_unclear => Err(Work::InDoubt(format!(
                "`{}` does not name one of the uploads. As `upload`, give {}",
                decision.upload,
                labels()
            ))),
            (_, [_, _, ..], Err(_))
                if contenders.iter().all(|it| it.submission.stamp.is_some()) =>
            {
                Err(Work::InDoubt(format!(
                    "the newest upload has no program. As `upload`, give {}",
                    labels()
                )))
            }
            (_, [_, _, ..], _) => Err(Work::InDoubt(format!(
                "the uploads cannot be put in order. As `upload`, give {}{}",
                labels(),
                if self.system == System::FOLDER {
                    ". If they are two students', rename one"
                } else {
                    ""
                }
            ))),
            (.., Err(work)) => Err(work.clone()),
            (.., Ok(bot)) => settle(bot, &decision, conditions)?.map_err(Work::InDoubt),
        };
        let bot = outcome.as_ref().ok().cloned();
        let form = bot
            .as_ref()
            .and_then(Bot::function)
            .map(|it| format!("{} {}", it.name, it.form.in_words()));
        let entry = StudentWork {
            student: self.student.clone(),
            system: self.system.clone(),
            is_late: submission.is_late,
            notes: bot
                .as_ref()
                .and_then(|it| it.submission.as_ref())
                .unwrap_or(submission)
                .notes
                .iter()
                .cloned()
                .chain(form)
                .collect(),
            work: outcome.err().unwrap_or(Work::Fails(String::new())),
            upload: digest_of(&(label, &submission.students))?,
            ticket,
            has_decided_form: decision.form.is_some(),
            decided_points: decision.points,
            comment: decision.comment,
        };
        Ok(Case { entry, bot, has_lapsed_decision: decision.has_lapsed })
    }
}

/// The bot as it is to play, or the question for the teacher.
fn settle(bot: &Bot, decision: &Decision, conditions: &Conditions) -> Result<Result<Bot, String>> {
    let (mut bot, mut file) = (bot.clone(), decision.program.as_str());
    let mut is_function_decided = false;
    if let Some(mut function) = bot.function().cloned() {
        let keywords_start = file.find('=').and_then(|sign| file[..sign].rfind(' '));
        let (what, keywords) = file.split_at(keywords_start.unwrap_or(file.len()));
        let (named_file, name) = what.rsplit_once(':').unwrap_or(("", what));
        is_function_decided = !name.to_lowercase().ends_with(".py") && Function::is_name(name);
        if is_function_decided {
            (file, function.name) = (named_file, name.to_owned());
            bot.add_arguments(&Vec::from_iter(keywords.split_whitespace()));
        }
        function.declared = decision.form.clone().unwrap_or(function.declared);
        bot = bot.calling(function);
    }
    let choice = match file {
        "" => choose(&bot, conditions)?,
        file => choose_named(&bot, file, conditions)?,
    };
    Ok(match choice {
        // The slip may be the teacher's.
        ProgramChoice::Plays(bot) if is_function_decided && bot.why_unusable().is_some() => {
            let reason = bot.why_unusable().and_then(|it| it.lines().next()).unwrap_or_default();
            Err(format!("{reason}. Mend `program`, or give `points`"))
        }
        ProgramChoice::Plays(bot) => Ok(*bot),
        ProgramChoice::InDoubt(doubt) => {
            Err(format!("{doubt}. As `program`, give the one that counts"))
        }
        ProgramChoice::FormInDoubt(FormDoubt { summary, can_play: false, .. }) => Err(format!(
            "{summary}. Give `points`, or to have it play as it is, give as `form` the one that you asked for"
        )),
        ProgramChoice::FormInDoubt(FormDoubt { summary, forms, .. }) => Err(match forms.first() {
            Some(form) => {
                format!("{summary}. As `form`, give the one that counts, such as `{form}`")
            }
            None => {
                format!("{summary}. As `program`, give the function that counts, or give `points`")
            }
        }),
    })
}
