//! A grading's own settings: its goals, and each student's work.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::error::refuse;
use crate::bots::submission::{Student, System};
use crate::game::BotId;

/// With every version of everybody's work.
pub const MOST_PROGRAMS: usize = 2000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Grade {
    pub goals: Vec<Goal>,
    /// Whether a score short of a goal earns its share of the points.
    pub partial: bool,
    /// The title of the gradebook's column.
    pub assignment: String,
    /// Each student's latest work. What it replaced is still among the run's bots and games.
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
    /// Where each version of the student's work came from, ending with this one.
    pub history: Vec<Delivery>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    /// The name of a zip or a folder.
    pub download: String,
    /// `None` if it held no program.
    pub version: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    /// Students whose files are identical have the same bot.
    Plays(BotId),
    /// Why it cannot play. The first line sums it up.
    Fails(String),
    /// The machine cannot run its language, which is no fault of the student's.
    LacksTool(String),
}

impl StudentWork {
    /// Whether this work came from another download, and has already replaced `delivery`.
    pub fn has_replaced(&self, delivery: &Delivery) -> bool {
        self.history.contains(delivery)
            && self.history.last().is_some_and(|last| last.download != delivery.download)
    }

    pub fn bot(&self) -> Option<BotId> {
        match self.work {
            Work::Plays(bot) => Some(bot),
            Work::Fails(_) | Work::LacksTool(_) => None,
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
