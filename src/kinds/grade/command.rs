//! `referee grade`: marks a class's work against goals, and marks it again as it changes.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;

use super::enrolment::Enrolment;
use super::goals::{GoalOptions, USUAL_OPPONENTS};
use super::gradebook::write_autograder_results;
use super::marks::MarkStatus;
use super::settings::{Grade, Target};
use crate::base::error::refuse;
use crate::base::files::folder_of;
use crate::base::text::counted;
use crate::bots::roster::Entry;
use crate::bots::{Bot, Conditions};
use crate::classes::Expecting;
use crate::report::terminal::console;
use crate::report::wording::{conditions, terms};
use crate::runner::{ChangedFiles, History, Plan};
use crate::session::config::single_bot;
use crate::session::kind::{kind_of, to_store};
use crate::session::play::play;
use crate::session::{Kind, KindCommand, Kinds, Request, RunArguments, Status};
use crate::store::{LiveFolder, Manifest, Run};

const USUAL_OUT: &str = "marks";
const USUAL_ROUNDS: u64 = 100;
const USUAL_ASSIGNMENT: &str = "Othello";
/// An autograder is started afresh for each student, and all must meet the same openings.
const AUTOGRADER_SEED: u64 = 1;

/// Mark a class's work against goals, with feedback for each student
#[derive(Parser)]
#[group(skip)]
#[command(name = "grade")]
#[command(mut_arg("out", |out| out.help("The folder for the marks; given again, only new and changed work plays [default: marks]")))]
#[command(mut_arg("rounds", |rounds| rounds.help("Openings to play against each opponent, once with each colour [default: 100]")))]
#[command(mut_args(|flag| {
    let is_moot = ["sandbox", "carry_on", "keep_going", "allow_changed", "max_forfeits"].contains(&flag.get_id().as_str());
    if is_moot { flag.hide(true) } else { flag }
}))]
pub struct Arguments {
    /// A download from Canvas, Moodle or Gradescope, or any folder or zip with an entry for each student
    #[arg(value_name = "WORK", required = true, value_hint = clap::ValueHint::AnyPath)]
    work: Vec<String>,
    /// Let the students' programs run with all your rights
    #[arg(long, conflicts_with_all = ["sandbox", "sandbox_read"])]
    no_sandbox: bool,
    /// Take WORK as one student's, and write a Gradescope autograder's results.json to FILE
    #[arg(long, value_name = "FILE", conflicts_with = "anonymize")]
    gradescope: Option<PathBuf>,
    #[command(flatten)]
    marks: GoalOptions,
    #[command(flatten)]
    shared: RunArguments,
}

impl KindCommand for Arguments {
    fn run(self, kinds: Kinds) -> Result<Status> {
        let Arguments { work, no_sandbox, gradescope, mut marks, mut shared } = self;
        shared.game.sandbox = !no_sandbox;
        let mut request = shared.load(kinds)?;
        request.conditions.sandbox = !no_sandbox;
        let are_goals_the_files = marks.fill_in(&request.config.options()?);
        let opponents = opponents(&marks, are_goals_the_files, &request)?;
        let Some(results) = gradescope else {
            let out = request.run.out.clone().unwrap_or(USUAL_OUT.into());
            return grade(&work, Expecting::Class, &marks, opponents, &mut request, &out);
        };

        if work.len() > 1 || !folder_of(&results).is_dir() {
            refuse!("--gradescope takes one submission, and a FILE in a folder that exists.");
        }
        request.run.seed.get_or_insert(AUTOGRADER_SEED);
        let scratch = tempfile::tempdir()?;
        let out = request.run.out.clone().unwrap_or_else(|| scratch.path().to_owned());
        let status = grade(&work, Expecting::Submission, &marks, opponents, &mut request, &out)?;
        if status == Status::Done {
            report_to_gradescope(&kinds.open(&out)?, &results)?;
        }
        Ok(status)
    }
}

/// Each goal's opponent and target.
fn opponents(
    options: &GoalOptions,
    are_the_files: bool,
    request: &Request,
) -> Result<Vec<(Bot, Option<Target>)>> {
    let mut goals: Vec<_> =
        options.goals.iter().map(|it| (&*it.opponent, Some(it.target))).collect();
    if goals.is_empty() && options.partial {
        refuse!("--partial means nothing without a goal. Add one, as in --goal random,0.9,40.");
    } else if goals.is_empty() {
        goals.extend(USUAL_OPPONENTS.map(|opponent| (opponent, None)));
    }
    // The driver is for the students' code.
    let conditions = Conditions { driver: None, ..request.conditions.clone() };
    let find = |(opponent, target): (&str, Option<Target>)| {
        let mut entry = request.config.entry(opponent);
        if are_the_files {
            entry.base = folder_of(&request.config.path).to_owned();
        }
        Ok((single_bot(entry, opponent, &conditions)?, target))
    };
    goals.into_iter().map(find).collect()
}

fn grade(
    work: &[String],
    expecting: Expecting,
    options: &GoalOptions,
    opponents: Vec<(Bot, Option<Target>)>,
    request: &mut Request,
    out: &Path,
) -> Result<Status> {
    let entries: Vec<Entry> = work.iter().map(|argument| Entry::from_argument(argument)).collect();
    let roster = request.roster(&entries, expecting, Some(out))?;
    let submissions = roster.bots.len() + roster.skipped.len();
    console::say(format!("Grading {}", counted(submissions, "submission")))?;
    roster.notes().for_each(console::note);

    // So that a folder which holds a grading lends it its seed and openings.
    request.run.out = Some(out.to_owned());
    request.run.carry_on = true;
    let (mut settings, book) = request.settings(&Grade::default(), Some(USUAL_ROUNDS))?;
    settings.keep_going = true;
    let (folder, stored) = match Run::exists_in(out) {
        true => request.kinds.lock(out).map(|(folder, stored)| (folder, Some(stored)))?,
        false => (LiveFolder::create(Some(out))?, None),
    };
    let mut manifest =
        stored.clone().unwrap_or_else(|| Manifest::new(settings.clone(), Vec::new()));
    let Some(mut grade) = kind_of::<Grade>(&manifest)? else {
        refuse!("{} holds a run that is no grading. Choose another --out.", out.display());
    };
    if let Some(stored) = &stored {
        settings.rounds = request.run.rounds.or(stored.settings.rounds);
        if let Some(difference) = settings.difference_from(&stored.settings) {
            refuse!(
                "{} holds games that differ in their {difference}, and all students must meet the same. It has {}. Give that as before, or choose another --out.",
                out.display(),
                conditions(stored).join(", ")
            );
        }
    }
    manifest.settings = settings;
    // Late work that is given with no goal is marked as the rest was.
    let keeps_goals = stored.is_some() && options.goals.is_empty();
    grade.partial = options.partial || (keeps_goals && grade.partial);
    if options.assignment.is_some() || stored.is_none() {
        grade.assignment = options.assignment.as_deref().unwrap_or(USUAL_ASSIGNMENT).to_owned();
    }

    manifest.key.clone_from(&request.key);
    let mut enrolment = Enrolment { grade, manifest: &mut manifest, folder: folder.path() };
    if !keeps_goals {
        enrolment.set_goals(opponents)?;
    }
    if expecting == Expecting::Submission {
        enrolment.grade.entries.clear();
    }
    enrolment.enter(roster)?;
    manifest.settings.kind = to_store(&enrolment.grade)?;
    manifest.rules = request.kinds.rules(&manifest)?;
    if stored.is_none() {
        console::say(terms(&manifest))?;
    }
    let book = book.filter(|_| stored.is_none());
    let changed_files = ChangedFiles::RefuseIfPlaying;
    play(Plan { folder, manifest, stored, book, changed_files }, &request.running, request.kinds)
}

fn report_to_gradescope(run: &Run, file: &Path) -> Result<()> {
    let grade: Grade = run.manifest.settings.kind.read()?;
    let marks = grade
        .scheduler(
            &run.manifest,
            History::new(|tell| run.read_games(|record| tell(&record)).map(drop)),
        )?
        .marks();
    match &marks.marks[..] {
        [mark] if mark.status != MarkStatus::Incomplete => {
            write_autograder_results(run, &marks, mark, file)
        }
        // With no results, Gradescope says that the autograder failed, and blames no student.
        _ => {
            anyhow::bail!("the mark is incomplete, so {} was not written", file.display())
        }
    }
}
