//! Defines the settings that only a grading has: its goals, and each student's work.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::work_state::{QuestionForTeacher, SubmissionState};
use super::worksheet::MoodleWorksheet;
use crate::base::error::refuse;
use crate::bots::files::snapshotter::generic_submission_file_name;
use crate::bots::function::PythonFunction;
use crate::bots::submission::{CourseWebsite, Student};
use crate::game::BotId;

/// The maximum number of bots in a grading, including opponents and students' old versions.
pub const MAX_BOTS_IN_GRADING: usize = 2000;

/// A grading's settings and students, as stored in `run.json` beside the settings and bots that
/// every run has.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GradingSettings {
    pub goals: Vec<Goal>,
    /// Whether a score short of a goal earns its share of the points.
    pub partial: bool,
    /// The title of the gradebook's column.
    pub assignment: String,
    /// The hashes of the folders and zips of submissions that have been graded for this assignment.
    #[serde(default)]
    pub downloads: BTreeSet<String>,
    /// The function that the students were asked to write. Each bot also stores its own function,
    /// which the teacher's decision may have changed.
    #[serde(default)]
    pub function: Option<PythonFunction>,
    /// The name of the file that the students were asked to write, as given with `--program`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    /// The Moodle grading worksheet, as the teacher supplied it.
    #[serde(default)]
    pub worksheet: Option<MoodleWorksheet>,
    /// An entry for each student in the latest call of `referee grade`. Work from earlier calls
    /// remains among the run's bots and games.
    pub entries: Vec<StudentGradingRecord>,
    /// The opponents of the current goals and of all earlier goals.
    pub opponents: BTreeSet<BotId>,
    /// The bots that played different games from the same seeds.
    pub unreproducible: BTreeSet<BotId>,
}

/// An opponent that every student plays, and the points that a score against the opponent earns.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Goal {
    pub opponent: BotId,
    /// The score to reach and its points, or `None` if the score is only reported.
    pub target: Option<GoalTarget>,
}

/// The score that a student needs to reach a goal, and the points that reaching the goal earns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GoalTarget {
    /// The required score, from 0 to 1. A win counts 1 and a draw a half.
    pub score: f64,
    pub points: f64,
}

/// One student's entry in a grading: the student, the state of the work, and the teacher's
/// decisions. Each member of a team has a separate entry.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StudentGradingRecord {
    pub student: Student,
    pub system: CourseWebsite,
    pub is_late: bool,
    /// Notes on the choices that were made among the student's files, such as which program plays.
    pub notes: Vec<String>,
    pub work: SubmissionState,
    /// A hash that identifies the upload. The members of a team have the same hash.
    #[serde(default)]
    pub upload: String,
    /// The work id: the text in the `work` column of `decisions.csv` that identifies this student
    /// and this work.
    #[serde(default)]
    pub ticket: String,
    /// Whether the teacher has specified, in `decisions.csv`, the board and move format of the
    /// student's Python function.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_decided_form: bool,
    /// The points that the teacher has given, which replace the points that the games earn.
    #[serde(default)]
    pub decided_points: Option<f64>,
    #[serde(default)]
    pub comment: String,
    /// Whether the teacher has decided, with `--zero-unplayed`, that this work gets 0 if it never
    /// plays.
    pub gets_zero_if_unplayed: bool,
    /// The student's name for the program's file. The name is kept here because a submission of one
    /// file is copied under a neutral name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub own_file_name: Option<String>,
}

impl StudentGradingRecord {
    /// Returns the bot that plays for the student, or `None` if the work fails or needs a decision.
    pub fn bot(&self) -> Option<BotId> {
        match self.work {
            SubmissionState::Plays(bot) => Some(bot),
            SubmissionState::Fails(_) | SubmissionState::InDoubt(_) => None,
        }
    }

    /// Returns `text` with the generic name of the copied file, such as `submission.py`, replaced
    /// by the name that the student gave the file.
    pub fn restore_file_name_in_text(&self, text: &str) -> String {
        let replace = |own: &String| text.replace(&generic_submission_file_name(own), own);
        self.own_file_name.as_ref().map_or(text.to_owned(), replace)
    }
}

impl GoalTarget {
    pub fn new(score: f64, points: f64) -> Result<GoalTarget, &'static str> {
        if !(0.0..=1.0).contains(&score) {
            Err("the score must be from 0 to 1, as in 0.9, or a percentage, as in 90%")
        } else if !(0.0..=1e6).contains(&points) {
            Err("the points must be from 0 to 1000000")
        } else {
            Ok(GoalTarget { score, points })
        }
    }
}

pub fn check_bot_count(bots: usize) -> Result<()> {
    if bots > MAX_BOTS_IN_GRADING {
        refuse!(
            "a grading holds at most {MAX_BOTS_IN_GRADING} different programs, opponents and old \
             versions included. Grade fewer submissions at once, or start a new marks folder \
             with --out."
        );
    }
    Ok(())
}

impl GradingSettings {
    /// Returns a copy of the grading for an anonymous run to show. The copy has no worksheet, no
    /// file names, and no text that a bot, a compiler or the teacher wrote about a student's work.
    pub fn without_private_text(&self) -> GradingSettings {
        let mut grade = GradingSettings { worksheet: None, ..self.clone() };
        for entry in &mut grade.entries {
            (entry.notes, entry.comment, entry.own_file_name) = Default::default();
            match &mut entry.work {
                SubmissionState::Plays(_) => {}
                SubmissionState::Fails(failure) => {
                    failure.account = "the bot did not play; the cause is private".into()
                }
                SubmissionState::InDoubt(question) => {
                    let text = "the submission needs a decision".to_owned();
                    *question = QuestionForTeacher {
                        account: text.clone(),
                        text,
                        ..QuestionForTeacher::default()
                    }
                }
            }
        }
        grade
    }

    /// Returns the students' bots that are being marked, without versions that have been replaced.
    pub fn current_student_bots(&self) -> BTreeSet<BotId> {
        self.entries.iter().filter_map(StudentGradingRecord::bot).collect()
    }

    /// Returns the opponents of the current goals. Goals with the same opponent share their games,
    /// so each opponent appears once.
    pub fn current_opponents(&self) -> BTreeSet<BotId> {
        self.goals.iter().map(|goal| goal.opponent).collect()
    }

    /// Returns the sum of the goals' points, or `None` if no goal has points.
    pub fn points_possible(&self) -> Option<f64> {
        self.goals
            .iter()
            .filter_map(|goal| Some(goal.target?.points))
            .reduce(|sum, more| sum + more)
    }
}
