//! A grading's own settings: its goals, and each student's work.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::worksheet::Worksheet;
use crate::base::error::refuse;
use crate::bots::function::Function;
use crate::bots::submission::{Student, System};
use crate::game::BotId;

/// The most programs in a grading, old versions included.
pub const MOST_PROGRAMS: usize = 2000;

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

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Goal {
    pub opponent: BotId,
    /// `None` where the score is only reported.
    pub target: Option<Target>,
}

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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    /// Students whose files are identical have the same bot.
    Plays(BotId),
    /// Why it cannot play. The first line sums it up.
    Fails(String),
    /// Any mark would be a guess. This is the question for the teacher.
    #[serde(alias = "lacks_tool")]
    InDoubt(String),
}

impl StudentWork {
    pub fn bot(&self) -> Option<BotId> {
        match self.work {
            Work::Plays(bot) => Some(bot),
            Work::Fails(_) | Work::InDoubt(_) => None,
        }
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
            (entry.notes, entry.comment) = Default::default();
            match &mut entry.work {
                Work::Plays(_) => {}
                Work::Fails(reason) => *reason = "it did not play; the cause is private".into(),
                Work::InDoubt(question) => *question = "it needs a decision".into(),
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
