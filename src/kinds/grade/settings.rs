//! A grading's own settings: its goals, and each student's work.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::work::{Question, Work};
use super::worksheet::Worksheet;
use crate::base::error::refuse;
use crate::base::files::{extension_of, text_of};
use crate::bots::function::Function;
use crate::bots::submission::{Student, System};
use crate::game::BotId;

/// The most programs in a grading, old versions included.
pub const MOST_PROGRAMS: usize = 2000;

/// What `run.json` keeps of a grading, beside the settings and bots that every run has.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Grade {
    pub goals: Vec<Goal>,
    /// Whether a score short of a goal earns its share of the points.
    pub partial: bool,
    /// The title of the gradebook's column.
    pub assignment: String,
    /// The digests of the downloads that have been graded under this title.
    #[serde(default)]
    pub downloads: BTreeSet<String>,
    /// The function that was asked for. Each bot has its own, which a decision may have changed.
    #[serde(default)]
    pub function: Option<Function>,
    /// Moodle's grading worksheet, as it was given.
    #[serde(default)]
    pub worksheet: Option<Worksheet>,
    /// The work that the latest call named. Earlier work is still among the run's bots and games.
    pub entries: Vec<StudentWork>,
    /// The bots that goals name, or once named.
    pub opponents: BTreeSet<BotId>,
    /// The bots that played different games from the same seeds.
    pub unreproducible: BTreeSet<BotId>,
}

/// An opponent that every student meets, and what a score against it earns.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Goal {
    pub opponent: BotId,
    /// `None` where the score is only reported.
    pub target: Option<Target>,
}

/// The score that reaches a goal, and the points that it earns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// From 0 to 1.
    pub score: f64,
    pub points: f64,
}

/// One student's work. A team has one for each member.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StudentWork {
    pub student: Student,
    pub system: System,
    pub is_late: bool,
    /// The choices that were made among its files.
    pub notes: Vec<String>,
    pub work: Work,
    /// Which upload it is. The members of a team have the same.
    #[serde(default)]
    pub upload: String,
    /// What ties a row of `decisions.csv` to this student and this work.
    #[serde(default)]
    pub ticket: String,
    /// Whether the teacher has declared its function's form.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_decided_form: bool,
    /// Given by the teacher, in place of those that the games earn.
    #[serde(default)]
    pub decided_points: Option<f64>,
    #[serde(default)]
    pub comment: String,
    /// Whether the teacher has decided, with `--zero-unplayed`, that this work gets 0 if it never plays.
    pub gets_zero_if_unplayed: bool,
    /// The student's name for the program's file, which a copy of a lone file does not keep.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub own_file_name: Option<String>,
}

/// The name that the copy of a lone file has, so that identical files can share their games.
pub fn neutral_file_name(own_name: &str) -> String {
    text_of(&Path::new("submission").with_extension(extension_of(Path::new(own_name))))
}

impl StudentWork {
    /// The bot that plays for the student, if the work starts.
    pub fn bot(&self) -> Option<BotId> {
        match self.work {
            Work::Plays(bot) => Some(bot),
            Work::Fails(_) | Work::InDoubt(_) => None,
        }
    }

    /// Returns `text` with the student's own name for the program's file.
    pub fn with_own_file_name(&self, text: &str) -> String {
        let replace = |own: &String| text.replace(&neutral_file_name(own), own);
        self.own_file_name.as_ref().map_or(text.to_owned(), replace)
    }
}

impl Target {
    pub fn new(score: f64, points: f64) -> Result<Target, &'static str> {
        if !(0.0..=1.0).contains(&score) {
            Err("the score must be from 0 to 1, as in 0.9, or a percentage, as in 90%")
        } else if !(0.0..=1e6).contains(&points) {
            Err("the points must be from 0 to 1000000")
        } else {
            Ok(Target { score, points })
        }
    }
}

pub fn check_bot_count(bots: usize) -> Result<()> {
    if bots > MOST_PROGRAMS {
        refuse!(
            "a grading holds at most {MOST_PROGRAMS} different programs, opponents and old versions included. Grade into another --out."
        );
    }
    Ok(())
}

impl Grade {
    /// With nothing that a bot, a compiler or the teacher wrote, and no file's name.
    pub fn without_private_text(&self) -> Grade {
        let mut grade = Grade { worksheet: None, ..self.clone() };
        for entry in &mut grade.entries {
            (entry.notes, entry.comment, entry.own_file_name) = Default::default();
            match &mut entry.work {
                Work::Plays(_) => {}
                Work::Fails(failure) => {
                    failure.account = "it did not play; the cause is private".into()
                }
                Work::InDoubt(question) => {
                    let text = "it needs a decision".to_owned();
                    *question = Question { account: text.clone(), text, basis: None }
                }
            }
        }
        grade
    }

    /// The bots that are being marked.
    pub fn students_bots(&self) -> BTreeSet<BotId> {
        self.entries.iter().filter_map(StudentWork::bot).collect()
    }

    /// Goals with the same opponent share their games.
    pub fn current_opponents(&self) -> BTreeSet<BotId> {
        self.goals.iter().map(|goal| goal.opponent).collect()
    }

    /// `None` if no goal has points.
    pub fn points_possible(&self) -> Option<f64> {
        self.goals
            .iter()
            .filter_map(|goal| Some(goal.target?.points))
            .reduce(|sum, more| sum + more)
    }
}
